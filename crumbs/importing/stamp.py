"""The stamp in a memory's `imported` field, which tells what it was made from and what import wrote."""

from __future__ import annotations

from typing import NamedTuple

from crumbs.base.digest import digest
from crumbs.importing.source import ImportItem
from crumbs.model.memory import Memory, text_digest

# These fields follow the source together. A change to any of them in crumbs is an edit; a pin is not.
# Stored stamps digest them in this order, so the list may not change.
FOLLOWED = (
    *("title", "description", "body", "type", "status", "expires"),
    *("tags", "keywords", "paths", "subject", "relations", "supersedes"),
)

# These say when and to whom a memory is given. Each follows the source by itself, until the user changes it.
# The letter starts its token in a stamp.
DELIVERY = {"manual": "m", "derive": "d", "written_for": "w"}
_CLASSIFIED = "c"
_HINT = "h"


class Stamp(NamedTuple):
    """Four digests and some tokens. Stored files hold them, so none may change.

    It is written as the digests with hyphens between them. The tokens share a fifth part, with dots between them,
    since older releases read no more than five.
    """

    place: str  # Of the item's file, and its place in that.
    text: str  # Of its text.
    at_source: str  # Of the FOLLOWED fields as the source gave them.
    written: str = ""  # Of the FOLLOWED fields as import wrote them.
    is_classified: bool = False  # Whether a model has chosen the type and tags.
    delivery: tuple[str, ...] = ()  # A token for each DELIVERY field that the source sets.
    hint: str = ""  # A token for what an index says of the note.

    def __str__(self) -> str:
        tokens = list(self.delivery)
        if self.is_classified:
            tokens.insert(0, _CLASSIFIED)
        if self.hint:
            tokens.append(self.hint)
        parts = (self.place, self.text, self.at_source, self.written, ".".join(tokens))
        return "-".join(part for part in parts if part)

    def token_for(self, name: str) -> str:
        """Returns the token of a DELIVERY field, which is empty if the source did not set it."""
        return next((token for token in self.delivery if token.startswith(DELIVERY[name])), "")


def stamp_of(item: ImportItem) -> Stamp:
    hint = item.extra.get("index_hint")
    hint_token = _HINT + digest(hint, 3).hex() if hint else ""
    return Stamp(place_of(item), text_digest(item.draft.body), fields_digest(item.draft), hint=hint_token)


def place_of(item: ImportItem) -> str:
    """Digests where the item stands in its source. A loose item has no fixed place, so its text stands in."""
    text = text_digest(item.draft.body) if item.is_loose else ""
    return digest(f"{item.draft.file}#{item.part}#{text}", 6).hex()


def read_stamp(word: str) -> Stamp | None:
    """Parses the value of `imported`. Returns None if that is no stamp."""
    match word.split("-"):
        case [place, text, at_source, written]:
            return Stamp(place, text, at_source, written)
        case [place, text, at_source, written, tokens]:
            by_letter = {token[:1]: token for token in tokens.split(".")}
            delivery = tuple(by_letter[letter] for letter in DELIVERY.values() if letter in by_letter)
            return Stamp(place, text, at_source, written, _CLASSIFIED in by_letter, delivery, by_letter.get(_HINT, ""))
    return None


def delivery_tokens(memory: Memory) -> tuple[str, ...]:
    tokens = [delivery_token(memory, name) for name in DELIVERY]
    return tuple(token for token in tokens if token)


def delivery_token(memory: Memory, name: str) -> str:
    """Returns the token that stands for the value of a DELIVERY field. It is empty for the default."""
    value = getattr(memory, name)
    if value == getattr(Memory, name):
        return ""
    if isinstance(value, bool):
        return DELIVERY[name]
    return DELIVERY[name] + digest(" ".join(sorted(value)), 3).hex()


def fields_digest(memory: Memory) -> str:
    """Digests the FOLLOWED fields. White space at the ends of lines, which editors strip unasked, does not count."""
    return digest("\x1e".join(_as_text(getattr(memory, name)) for name in FOLLOWED), 4).hex()


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return _as_text(tuple(f"{key}={text}" for key, text in sorted(value.items())))
    if isinstance(value, tuple):
        return "\x1f".join(_as_text(item) for item in value)
    return "\n".join(line.rstrip() for line in str(value).split("\n"))
