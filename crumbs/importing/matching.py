"""Which memory, if any, each item already is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from crumbs.base.text import one_line
from crumbs.importing.listing import words
from crumbs.importing.source import ImportItem
from crumbs.importing.stamp import fields_digest, place_of, read_stamp
from crumbs.model.memory import Memory, text_digest

_FILE = re.compile(r"(.*?\.\w+)(?:#.*|:\d+-\d+)?")
_SENTENCE = 30
_ALIKE = 0.75
_MOST_COMPARED = 500


class Held:
    """A memory of the store. It is `untouched` while it says just what import wrote."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.stamp = memory, read_stamp(memory.imported)
        self.file = found[1] if self.stamp and (found := _FILE.fullmatch(memory.source)) else ""
        self.is_untouched = bool(self.stamp and self.stamp.written == fields_digest(memory))
        self.is_claimed = False

    @cached_property
    def words(self) -> set[str]:
        return set(words(self.memory.body))


@dataclass
class Match:
    """An item with its `copies` in other files. Its memory is `held`, and follows it only if it `is_owner`."""

    item: ImportItem
    copies: list[ImportItem] = field(default_factory=list)
    held: Held | None = None
    is_owner: bool = False

    def claim(self, held: Held, by: ImportItem | None = None) -> None:
        if by and by is not self.item:
            self.item, self.copies = by, [other for other in (self.item, *self.copies) if other is not by]
        self.held, self.is_owner, held.is_claimed = held, True, True


def match(items: Iterable[ImportItem], store: list[Held], is_accounted_for: Callable[[str], bool]) -> list[Match]:
    """The surest signs go first. A file `is_accounted_for` when this run read it, or when it is gone."""
    matches, index = _grouped(items), _Index(store)
    linked = {id for m in matches for id in (*m.item.draft.supersedes, *(r.get("to") for r in m.item.draft.relations))}
    for each in matches:
        index.by_id_or_unchanged(each)
    for each in (m for m in matches if not m.held and not _must_keep_id(m.item.draft, linked)):
        index.by_text(each, is_accounted_for)
    for step in (index.by_place, index.by_likeness):
        for each in (m for m in matches if not m.held and not m.item.draft.id):
            step(each)
    return matches


class _Index:
    def __init__(self, store: list[Held]) -> None:
        self._ids = {held.memory.id: held for held in store}
        self._places: dict[str, list[Held]] = defaultdict(list)
        self._texts: dict[str, list[Held]] = defaultdict(list)
        self._files: dict[str, list[Held]] = defaultdict(list)
        self._unclaimed: dict[str, list[Held]] = {}  # By file, once only `by_likeness` is left.
        for held in sorted(store, key=lambda held: (held.memory.status != "pending", held.memory.status != "active")):
            if held.memory.status == "superseded" and held.stamp and held.memory.authority == "user" and _cites(held):
                continue  # A manifest may well go back to what it said before.
            for text in {text_digest(held.memory.body), held.stamp.text if held.stamp else ""}:
                self._texts[text].append(held)
            if held.stamp:
                self._places[held.stamp.place].append(held)
                self._files[held.file].append(held)

    def by_id_or_unchanged(self, each: Match) -> None:
        if each.item.draft.id in self._ids:
            return each.claim(self._ids[each.item.draft.id])
        for item in (each.item, *each.copies) if not each.item.draft.id else ():
            for held in self._places[place_of(item)]:
                if held.stamp and held.stamp.text == text_digest(item.draft.body) and not held.is_claimed:
                    return each.claim(held, item)
        return None

    def by_text(self, each: Match, is_accounted_for: Callable[[str], bool]) -> None:
        """The item has moved, or another source or the user has said the same."""
        draft = each.item.draft
        for held in self._texts[text_digest(draft.body)]:
            if held.is_untouched and held.memory.status not in ("active", "pending"):
                continue  # Its own source retired it; the user did not.
            if held.file and not held.is_claimed and not draft.id and is_accounted_for(held.file):
                return each.claim(held)
            if _is_same(draft, held.memory.replace(file=held.file)):
                each.held = each.held or held
        return None

    def by_place(self, each: Match) -> None:
        """The item's text has changed."""
        for item in (each.item, *each.copies):
            for held in self._places[place_of(item)]:
                if not (held.is_claimed and held.is_untouched):
                    return each.claim(held, item)
        return None

    def by_likeness(self, each: Match) -> None:
        """Its text has changed a little and it has no fixed place, or its file has just been split."""
        draft = each.item.draft
        if draft.status == "pending":
            return
        own, text = set(words(draft.body)), one_line(draft.body)
        if draft.file not in self._unclaimed:
            self._unclaimed[draft.file] = [h for h in self._files[draft.file] if not h.is_claimed or _is_whole(h)]
        siblings = self._unclaimed[draft.file]
        shares = ((len(own & h.words) / max(len(own), len(h.words), 1), h) for h in siblings[:_MOST_COMPARED])
        share, best = max((pair for pair in shares if not pair[1].is_claimed), key=lambda p: p[0], default=(0.0, None))
        if best and share >= _ALIKE:
            each.claim(best)
            if not _is_whole(best):
                siblings.remove(best)
        elif each.item.part:
            wholes = (h for h in siblings[:_MOST_COMPARED] if _is_whole(h) and not h.is_untouched)
            each.held = next((held for held in wholes if text in one_line(held.memory.body)), None)


def _grouped(items: Iterable[ImportItem]) -> list[Match]:
    matches: list[Match] = []
    by_text: dict[str, list[Match]] = defaultdict(list)
    for item in items:
        rivals = [] if item.draft.id else by_text[f"{item.draft.status} {text_digest(item.draft.body)}"]
        if same := next((m for m in rivals if _is_same(item.draft, m.item.draft)), None):
            same.copies.append(item)
        else:
            matches.append(Match(item))
            rivals.append(matches[-1])
    return matches


def _is_same(one: Memory, other: Memory) -> bool:
    """Whether equal texts are one fact. Under "Do" and "Don't" they are not, and a few words need their heading."""
    if one.file == other.file:
        return one.title == other.title
    headings = {memory.title.rpartition(" › ")[2].casefold() for memory in (one, other) if memory.has_own_title}
    return len(headings) < 2 or len(one.body) >= _SENTENCE


def _must_keep_id(draft: Memory, linked: set[str | None]) -> bool:
    return bool(draft.id and (draft.id in linked or draft.relations or draft.supersedes or draft.status != "active"))


def _is_whole(held: Held) -> bool:
    return held.memory.source == held.file


def _cites(held: Held) -> bool:
    return held.memory.source.startswith(held.file + ":")
