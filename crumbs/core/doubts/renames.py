"""Where a missing file went. Git's history is asked first; a shallow clone has none, so then the text is sought."""

from __future__ import annotations

import os
import time

from crumbs.base import git
from crumbs.core.doubts import fingerprints as anchors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_MOST_RENAMES = 20
_MOST_SEARCHED = 3000
_SHORTEST_SOUGHT = 40  # Less text than this could be in another file by chance.


class Renames:
    """It gives up once `deadline` has passed on the monotonic clock."""

    def __init__(self, env: Mapping[str, str], top: str, deadline: float) -> None:
        self._env, self._top, self._deadline = {**env, "GIT_LITERAL_PATHSPECS": "1"}, top, deadline
        self._answers: dict[tuple[str, ...], list[str]] = {}
        self._removed: dict[str, str] = {}

    def successor(self, cite: dict[str, str]) -> str:
        """The file that took the cited one's place, or nothing."""
        file = cite["file"]
        for _ in range(_MOST_RENAMES):
            file = self._removals("diff", "HEAD").get(file) or self._renamed_in_history(file)
            if not file:
                break
            if os.path.isfile(os.path.join(self._top, file)):
                return file
        return self._holder(cite)

    def files(self) -> list[str]:
        """All that git tracks or would track."""
        return self._ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def _renamed_in_history(self, file: str) -> str:
        """One commit often moves a whole folder, so what it says of the other files is kept."""
        if file not in self._removed:
            commit = "".join(self._ask("log", "-1", "--diff-filter=D", "--format=%H", "--", file)).strip()
            if commit.isalnum():
                self._removed = self._removals("diff-tree", "-r", "--no-commit-id", commit) | self._removed
        return self._removed.get(file, "")

    def _removals(self, command: str, *more: str) -> dict[str, str]:
        """Each file's new name, or nothing for one that was deleted."""
        fields = iter(self._ask(command, "-z", "-M", "--name-status", "--diff-filter=DR", *more, "--"))
        return {next(fields, ""): next(fields, "") if status.startswith("R") else "" for status in fields}

    def _holder(self, cite: dict[str, str]) -> str:
        name, suffix = os.path.basename(cite["file"]), os.path.splitext(cite["file"])[1]
        is_telling = anchors.length_of(cite) >= _SHORTEST_SOUGHT or not cite.get("lines")
        new = self._ask("ls-files", "-z", "--others", "--exclude-standard")
        likely = [file for file in self.files() if os.path.basename(file) == name]
        likely += [file for file in (*new, *self.files()) if is_telling and file.endswith(suffix)]
        for file in list(dict.fromkeys(likely))[:_MOST_SEARCHED] if anchors.length_of(cite) > 0 else ():
            if self.is_late():
                break
            lines = anchors.read_lines(self._top, file)
            if lines is not None and anchors.locate(cite, lines) is not None:
                return file
        return ""

    def _ask(self, *arguments: str) -> list[str]:
        if arguments not in self._answers and not self.is_late():
            seconds = min(30.0, self._deadline - time.monotonic())
            output = git.run(self._env, self._top, *arguments, timeout=seconds) if "\0" not in arguments[-1] else ""
            self._answers[arguments] = [] if self.is_late() else (output or "").split("\0")
        return [field for field in self._answers.get(arguments, ()) if field]

    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline
