"""Finds where a missing file went. It asks git's history first, and then looks for the text, as in a shallow clone."""

from __future__ import annotations

import os
import time

from crumbs.base import git
from crumbs.core.doubts import fingerprints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_MOST_RENAMES = 20
_MOST_SEARCHED = 3000
_SHORTEST_SOUGHT = 40  # Less text than this could be in another file by chance.
_GIT_SECONDS = 30.0


class Renames:
    """Follows files in one checkout. It gives up once `deadline` has passed on the monotonic clock."""

    def __init__(self, env: Mapping[str, str], top: str, deadline: float) -> None:
        self._env = {**env, "GIT_LITERAL_PATHSPECS": "1"}
        self._top = top
        self._deadline = deadline
        self._git_outputs: dict[tuple[str, ...], list[str]] = {}
        self._new_names: dict[str, str] = {}

    def successor(self, cite: dict[str, str]) -> str:
        """Returns the file that took the cited one's place, or the empty string."""
        file = cite["file"]
        for _ in range(_MOST_RENAMES):
            uncommitted = self._removals("diff", "HEAD")
            file = uncommitted.get(file) or self._renamed_in_history(file)
            if not file:
                break
            if os.path.isfile(os.path.join(self._top, file)):
                return file
        return self._file_with_text(cite)

    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    def _renamed_in_history(self, file: str) -> str:
        """Returns the new name that a commit gave the file. It keeps the commit's other renames for later."""
        if file not in self._new_names:
            commit = "".join(self._git("log", "-1", "--diff-filter=D", "--format=%H", "--", file)).strip()
            if commit.isalnum():
                self._new_names = self._removals("diff-tree", "-r", "--no-commit-id", commit) | self._new_names
        return self._new_names.get(file, "")

    def _removals(self, command: str, *arguments: str) -> dict[str, str]:
        """Returns each file that a diff removes, with its new name, which is empty if it was deleted."""
        fields = iter(self._git(command, "-z", "-M", "--name-status", "--diff-filter=DR", *arguments, "--"))
        new_names = {}
        for status in fields:
            old_name = next(fields, "")
            new_names[old_name] = next(fields, "") if status.startswith("R") else ""
        return new_names

    def _file_with_text(self, cite: dict[str, str]) -> str:
        if fingerprints.length_of(cite) <= 0:
            return ""
        for file in self._likely_files(cite):
            if self.is_late():
                break
            lines = fingerprints.read_lines(self._top, file)
            if lines is not None and fingerprints.locate(cite, lines) is not None:
                return file
        return ""

    def _likely_files(self, cite: dict[str, str]) -> list[str]:
        """Returns the files with the same name. If the text is distinctive, those with the same suffix follow."""
        untracked = self._git("ls-files", "-z", "--others", "--exclude-standard")
        all_files = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        name = os.path.basename(cite["file"])
        likely = [file for file in all_files if os.path.basename(file) == name]
        is_distinctive = fingerprints.length_of(cite) >= _SHORTEST_SOUGHT or not cite.get("lines")
        if is_distinctive:
            suffix = os.path.splitext(name)[1]
            likely += [file for file in untracked + all_files if file.endswith(suffix)]
        return list(dict.fromkeys(likely))[:_MOST_SEARCHED]

    def _git(self, *arguments: str) -> list[str]:
        """Runs git once for these arguments, and returns its output split at NULs. After the deadline it is empty."""
        if arguments in self._git_outputs:
            return self._git_outputs[arguments]
        if self.is_late() or "\0" in arguments[-1]:  # A cited name can hold a NUL, and an argument cannot.
            return []
        seconds = min(_GIT_SECONDS, self._deadline - time.monotonic())
        output = git.run(self._env, self._top, *arguments, timeout=seconds)
        if not output or self.is_late():
            output = ""
        self._git_outputs[arguments] = [field for field in output.split("\0") if field]
        return self._git_outputs[arguments]
