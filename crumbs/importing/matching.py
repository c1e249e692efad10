"""Works out which memory of a store, if any, each item already is."""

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
from crumbs.model.overlap import Overlap

_SOURCE = re.compile(r"(?P<file>.*?\.\w+)(?:#.*|:\d+-\d+)?")
_SHORTEST_SENTENCE = 30
_LEAST_OVERLAP = 0.75
_MOST_COMPARED = 500


class StoredMemory:
    """A memory of the store, with what is known of its import.

    `file` is the file that it was imported from, if any. It `is_untouched` while it says just what import wrote.
    It `is_claimed` once an item of this run has become its owner.
    """

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.stamp = read_stamp(memory.imported)
        self.file = ""
        self.is_untouched = False
        self.is_claimed = False
        if self.stamp:
            self.is_untouched = self.stamp.written == fields_digest(memory)
            if source := _SOURCE.fullmatch(memory.source):
                self.file = source["file"]

    @cached_property
    def words(self) -> set[str]:
        return set(words(self.memory.body))

    @property
    def is_whole_file(self) -> bool:
        return self.memory.source == self.file

    @property
    def is_replaced_manifest_fact(self) -> bool:
        """True if it is a fact from a manifest that the user accepted, and that has since been superseded."""
        is_from_manifest = self.stamp is not None and self.memory.source.startswith(self.file + ":")
        return is_from_manifest and self.memory.status == "superseded" and self.memory.authority == "user"


@dataclass
class Match:
    """An item, its `copies` in other files, and the `stored` memory that says the same.

    That memory follows the item's changes only if the item `is_owner`.
    """

    item: ImportItem
    copies: list[ImportItem] = field(default_factory=list)
    stored: StoredMemory | None = None
    is_owner: bool = False

    @property
    def all_items(self) -> list[ImportItem]:
        return [self.item, *self.copies]

    def claim(self, stored: StoredMemory, by: ImportItem | None = None) -> None:
        """Makes the item the memory's owner. `by` is the copy that it came from, which then becomes the item."""
        if by:
            self.copies = [other for other in self.all_items if other is not by]
            self.item = by
        self.stored = stored
        self.is_owner = True
        stored.is_claimed = True


def match(
    items: Iterable[ImportItem], store: list[StoredMemory], is_accounted_for: Callable[[str], bool]
) -> list[Match]:
    """Matches the items, by the surest signs first. A file `is_accounted_for` if this run read it, or it is gone."""
    matches = _group_copies(items)
    matcher = _Matcher(store)
    linked_ids = _linked_ids(matches)
    for each in matches:
        matcher.by_id_or_unchanged(each)
    for each in matches:
        if not each.stored and not _must_keep_id(each.item.draft, linked_ids):
            matcher.by_text(each, is_accounted_for)
    for try_to_match in (matcher.by_place, matcher.by_overlap):
        for each in matches:
            if not each.stored and not each.item.draft.id:
                try_to_match(each)
    return matches


class _Matcher:
    """Looks up the store's memories. Each `by_` method tries one way to find an item's memory."""

    def __init__(self, store: list[StoredMemory]) -> None:
        self._ids = {stored.memory.id: stored for stored in store}
        self._places: dict[str, list[StoredMemory]] = defaultdict(list)
        self._texts: dict[str, list[StoredMemory]] = defaultdict(list)
        self._files: dict[str, list[StoredMemory]] = defaultdict(list)
        self._candidates: dict[str, list[StoredMemory]] = {}  # By file, for `by_overlap`.
        for stored in sorted(store, key=_pending_then_active):
            if stored.is_replaced_manifest_fact:
                continue  # A manifest may well go back to what it said before.
            text = text_digest(stored.memory.body)
            self._texts[text].append(stored)
            if stored.stamp:
                if stored.stamp.text != text:
                    self._texts[stored.stamp.text].append(stored)
                self._places[stored.stamp.place].append(stored)
                self._files[stored.file].append(stored)

    def by_id_or_unchanged(self, each: Match) -> None:
        """Matches an item that brings its own id, or that has the same text in the same place as before."""
        id = each.item.draft.id
        if id:
            if id in self._ids:
                each.claim(self._ids[id])
            return
        for item in each.all_items:
            for stored in self._places[place_of(item)]:
                if stored.stamp and stored.stamp.text == text_digest(item.draft.body) and not stored.is_claimed:
                    each.claim(stored, item)
                    return

    def by_text(self, each: Match, is_accounted_for: Callable[[str], bool]) -> None:
        """Matches an item that has moved, or whose text another source or the user has given already."""
        draft = each.item.draft
        for stored in self._texts[text_digest(draft.body)]:
            if stored.is_untouched and stored.memory.status not in ("active", "pending"):
                continue  # Its own source retired it; the user did not.
            if stored.file and not stored.is_claimed and not draft.id and is_accounted_for(stored.file):
                each.claim(stored)
                return
            if not each.stored and _is_same_fact(draft, stored.memory.replace(file=stored.file)):
                each.stored = stored

    def by_place(self, each: Match) -> None:
        """Matches an item whose text has changed, by its file and its heading."""
        for item in each.all_items:
            for stored in self._places[place_of(item)]:
                if not stored.is_claimed or not stored.is_untouched:
                    each.claim(stored, item)
                    return

    def by_overlap(self, each: Match) -> None:
        """Matches an item that has no fixed place and has changed a little, or whose file has just been split."""
        draft = each.item.draft
        if draft.status == "pending":
            return
        candidates = self._candidates_from(draft.file)
        compared = candidates[:_MOST_COMPARED]
        if best := _most_alike(draft, compared):
            each.claim(best)
            if not best.is_whole_file:
                candidates.remove(best)
        elif each.item.part:
            each.stored = _edited_file_containing(draft, compared)

    def _candidates_from(self, file: str) -> list[StoredMemory]:
        if file not in self._candidates:
            memories = self._files[file]
            self._candidates[file] = [stored for stored in memories if not stored.is_claimed or stored.is_whole_file]
        return self._candidates[file]


def _pending_then_active(stored: StoredMemory) -> int:
    return {"pending": 0, "active": 1}.get(stored.memory.status, 2)


def _most_alike(draft: Memory, candidates: list[StoredMemory]) -> StoredMemory | None:
    """Returns the unclaimed memory that shares the most words with the draft, if that is enough."""
    own_words = set(words(draft.body))
    best = None
    best_overlap = 0.0
    for stored in candidates:
        if stored.is_claimed:
            continue
        overlap = Overlap(own_words, stored.words).of_larger
        if overlap > best_overlap:
            best = stored
            best_overlap = overlap
    return best if best_overlap >= _LEAST_OVERLAP else None


def _edited_file_containing(section: Memory, candidates: list[StoredMemory]) -> StoredMemory | None:
    """Returns a memory of the whole file that the user has edited, and that still has this section's text."""
    text = one_line(section.body)
    for stored in candidates:
        if stored.is_whole_file and not stored.is_untouched and text in one_line(stored.memory.body):
            return stored
    return None


def _group_copies(items: Iterable[ImportItem]) -> list[Match]:
    """Returns one match for each fact, however many files state it. An item with its own id is never a copy."""
    matches: list[Match] = []
    by_text: dict[tuple[str, str], list[Match]] = defaultdict(list)
    for item in items:
        if item.draft.id:
            matches.append(Match(item))
            continue
        same_text = by_text[item.draft.status, text_digest(item.draft.body)]
        first = next((each for each in same_text if _is_same_fact(item.draft, each.item.draft)), None)
        if first:
            first.copies.append(item)
        else:
            new = Match(item)
            matches.append(new)
            same_text.append(new)
    return matches


def _is_same_fact(one: Memory, other: Memory) -> bool:
    """True if two equal texts are one fact. Under "Do" and "Don't" they are not, and a few words need their heading."""
    if one.file == other.file:
        return one.title == other.title
    headings = {memory.title.rpartition(" › ")[2].casefold() for memory in (one, other) if memory.has_own_title}
    return len(headings) < 2 or len(one.body) >= _SHORTEST_SENTENCE


def _linked_ids(matches: list[Match]) -> set[str]:
    """Returns the ids that the items supersede or have a relation to."""
    ids: set[str] = set()
    for each in matches:
        ids.update(each.item.draft.supersedes)
        ids.update(relation["to"] for relation in each.item.draft.relations if "to" in relation)
    return ids


def _must_keep_id(draft: Memory, linked_ids: set[str]) -> bool:
    """True if the draft has an id of its own, and merging it with an equal text would lose a link or its status."""
    if not draft.id:
        return False
    has_links = bool(draft.relations or draft.supersedes) or draft.id in linked_ids
    return has_links or draft.status != "active"
