"""The word in a memory's `imported`: what it was made from, and what import wrote."""

from __future__ import annotations

from typing import NamedTuple

from crumbs.base.digest import digest
from crumbs.importing.source import ImportItem
from crumbs.model.memory import Memory, text_digest

# What follows the source. A change to any of these in crumbs is an edit; a pin is not.
FOLLOWED = (
    *("title", "description", "body", "type", "status", "expires"),
    *("tags", "keywords", "paths", "subject", "relations", "supersedes"),
)

# These follow the source one by one, each until the user changes it. The letter starts its mark in a stamp.
REACH = {"manual": "m", "derive": "d", "written_for": "w"}


class Stamp(NamedTuple):
    """Digests of the item's `place` in its source, its `text`, all that the source `said`, and what was `written`.

    The rest share a fifth part, joined with dots, since older releases read no more than five. `classified` is "c"
    once a model has chosen the type and tags. `reach` has a mark for each field of REACH that the source sets, and
    `hint` one for what an index says of the note. Stored files hold all these, so none may change.
    """

    place: str
    text: str
    said: str
    written: str = ""
    classified: str = ""
    reach: tuple[str, ...] = ()
    hint: str = ""

    def __str__(self) -> str:
        marks = ".".join(filter(None, (self.classified, *self.reach, self.hint)))
        return "-".join(filter(None, (self.place, self.text, self.said, self.written, marks)))

    def mark_of(self, name: str) -> str:
        return next((mark for mark in self.reach if mark.startswith(REACH[name])), "")


def stamp_of(item: ImportItem) -> Stamp:
    hint = item.extra.get("index_hint")
    mark = "h" + digest(hint, 3).hex() if hint else ""
    return Stamp(place_of(item), text_digest(item.draft.body), fields_digest(item.draft), hint=mark)


def place_of(item: ImportItem) -> str:
    """A loose item has no place but its text."""
    text = text_digest(item.draft.body) if item.is_loose else ""
    return digest(f"{item.draft.file}#{item.part}#{text}", 6).hex()


def read_stamp(word: str) -> Stamp | None:
    parts = word.split("-")
    if len(parts) not in (4, 5):
        return None
    place, text, said, written = parts[:4]
    marks = {mark[:1]: mark for mark in "".join(parts[4:]).split(".")}
    reach = tuple(marks[letter] for letter in REACH.values() if letter in marks)
    return Stamp(place, text, said, written, marks.get("c", ""), reach, marks.get("h", ""))


def reach_mark(memory: Memory, name: str) -> str:
    """Stands for the value of a field of REACH. It is empty for the default."""
    value = getattr(memory, name)
    if value == getattr(Memory, name):
        return ""
    if isinstance(value, bool):
        return REACH[name]
    return REACH[name] + digest(" ".join(sorted(value)), 3).hex()


def fields_digest(memory: Memory) -> str:
    """White space at the ends of lines, which editors strip unasked, does not count."""

    def spelled(value: object) -> str:
        if isinstance(value, dict):
            return spelled(tuple(f"{key}={text}" for key, text in sorted(value.items())))
        if isinstance(value, tuple):
            return "\x1f".join(map(spelled, value))
        return "\n".join(line.rstrip() for line in str(value).split("\n"))

    return digest("\x1e".join(spelled(getattr(memory, name)) for name in FOLLOWED), 4).hex()
