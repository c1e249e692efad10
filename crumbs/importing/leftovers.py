"""Memories that an earlier import made, and that this one no longer makes of the same text: scraps and copies."""

from __future__ import annotations

from collections import defaultdict

from crumbs.base.text import one_line
from crumbs.importing.harvest import Harvest
from crumbs.importing.matching import Held, Match
from crumbs.importing.source import ImportItem
from crumbs.importing.stamp import REACH, reach_mark

# Import sets none of these, so a value in one shows that the user cares about the memory.
_SIGNS_OF_CARE = ("pinned", "commands", "cites", "verified", "outcomes", "evidence", "risk", "policy", "applies_to")


class Leftovers:
    """`items` are those for this store. `unfollowed` are the matches whose memory the user retired or reworded."""

    def __init__(self, found: Harvest, items: list[ImportItem], unfollowed: list[Match]) -> None:
        self._read = found.read
        self._files = {item.draft.file for item in items}
        self._source_lines: dict[str, set[str]] = {}
        self._unfollowed_lines: dict[str, set[str]] = defaultdict(set)
        for each in unfollowed:
            for item in (each.item, *each.copies):
                self._unfollowed_lines[item.draft.file] |= _lines(item.draft.body)

    def includes(self, held: Held) -> bool:
        """For a memory that no item matched. If its text has left the source, it is a fact that only crumbs has."""
        read = self._read.get(held.file)
        if read is None or not _is_as_imported(held):
            return False
        if read.scope != held.memory.scope and held.file not in self._files:
            return False  # This run takes the file to another store.
        lines = _lines(held.memory.body)
        if lines & self._unfollowed_lines[held.file]:
            return False  # The user may have removed the other copy, and kept this one.
        if held.file not in self._source_lines:
            self._source_lines[held.file] = _lines(read.text)
        return lines <= self._source_lines[held.file]


def _is_as_imported(held: Held) -> bool:
    memory = held.memory
    if not (held.stamp and held.is_untouched and memory.authority == "import"):
        return False
    if any(reach_mark(memory, name) != held.stamp.mark_of(name) for name in REACH):
        return False
    return not any(getattr(memory, name) for name in _SIGNS_OF_CARE)


def _lines(text: str) -> set[str]:
    """Without the marks of lists and headings, which a memory's text may have lost."""
    return {one_line(line).strip("#-*+ ") for line in text.split("\n")} - {""}
