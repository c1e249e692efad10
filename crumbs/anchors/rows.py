"""What is known of one path's past, and how the cached tables spell it."""

from __future__ import annotations


class Removal:
    """When a path left the repository. `moved_to` is empty if the file was deleted."""

    def __init__(self, time: str, moved_to: str) -> None:
        self.time = time
        self.moved_to = moved_to

    @classmethod
    def parse(cls, row: str) -> Removal:
        time, _, moved_to = row.partition(" ")
        return cls(time, moved_to)

    def row(self) -> str:
        return f"{self.time} {self.moved_to}"


class FileCommit:
    """A commit that changed a file, with the issue numbers in its subject."""

    def __init__(self, files_changed: int, hash: str, numbers: list[str]) -> None:
        self.files_changed = files_changed
        self.hash = hash
        self.numbers = numbers

    @classmethod
    def parse(cls, word: str) -> FileCommit:
        files_changed, hash, *numbers = word.split(",")
        return cls(int(files_changed), hash, numbers)

    def word(self) -> str:
        return ",".join([str(self.files_changed), self.hash, *self.numbers])


class Changes:
    """A file's past: the paths that it had, and its latest commits."""

    def __init__(self, former_paths: list[str], commits: list[FileCommit]) -> None:
        self.former_paths = former_paths
        self.commits = commits

    @classmethod
    def parse(cls, row: str) -> Changes:
        listed, *former_paths = row.split("\t")
        return cls(former_paths, [FileCommit.parse(word) for word in listed.split()])

    def row(self) -> str:
        listed = " ".join(commit.word() for commit in self.commits)
        return "\t".join([listed, *self.former_paths])
