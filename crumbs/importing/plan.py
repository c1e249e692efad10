"""Plans what an import does to one store. The plan that is shown and the one that is applied both come from here."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from crumbs.base.text import one_line
from crumbs.importing.collect import Collected
from crumbs.importing.matching import Match, StoredMemory, match
from crumbs.importing.results import ImportAction
from crumbs.importing.source import ImportItem, ImportSite
from crumbs.importing.stamp import (
    DELIVERY,
    FOLLOWED,
    Stamp,
    delivery_token,
    delivery_tokens,
    fields_digest,
    read_stamp,
    stamp_of,
)
from crumbs.memories.validation import as_fields
from crumbs.model.memory import Memory, text_digest
from crumbs.model.shapes import MemoryFields

# Import sets none of these, so a value in one shows that the user cares about the memory.
_SIGNS_OF_CARE = (
    "pinned",
    "commands",
    "cites",
    "verified",
    "outcomes",
    "evidence",
    "risk",
    "policy",
    "applies_to",
    "role",
)


@dataclass
class ImportStep:
    """What happens to one memory. `shown` is the memory as the report describes it.

    `fields` are written to `old`, or to a new memory if there is none. A `stamp` is written with them, and then the
    memory counts as unedited. `extra`, unless it is None, becomes the memory's `source_fields`.
    """

    action: ImportAction
    shown: Memory
    item: ImportItem | None = None
    old: Memory | None = None
    fields: MemoryFields = field(default_factory=MemoryFields)
    stamp: Stamp | None = None
    extra: Mapping[str, str] | None = None


def plan(
    site: ImportSite,
    collected: Collected,
    items: list[ImportItem],
    memories: list[Memory],
    ledger: dict[str, str],
    origin: str,
) -> list[ImportStep]:
    """Returns the steps that bring a store's `memories` up to date with the `items` that are meant for it.

    `ledger` has the stamp of each memory ever imported, by id. `origin` is empty in a run over all sources.
    """

    @cache
    def is_accounted_for(file: str) -> bool:
        return file in collected.texts or not os.path.exists(site.full_path(file))

    store = [StoredMemory(memory) for memory in memories]
    matches = match(items, store, is_accounted_for)
    erased = _erased_digests(ledger, memories)
    leftovers = _Leftovers(collected, items)
    steps = []
    for each in matches:
        step = _step_for(each, erased, is_full_run=not origin)
        steps.append(step)
        if step.action in ("retired", "edited"):
            leftovers.note_changed_by_user(each)

    matched = {each.stored for each in matches}
    for stored in store:
        memory = stored.memory
        if not stored.file or memory.status != "active" or stored in matched:
            continue
        is_in_this_run = not origin or stored.file in collected.texts or origin in memory.loaded_by
        if stored.stamp and leftovers.includes(stored):
            # It is stamped as if its source had retired it, so it comes back if the source makes it a memory again.
            archived = memory.replace(status="archived")
            stamp = stored.stamp._replace(at_source=fields_digest(archived))
            steps.append(ImportStep("dropped", archived, old=memory, fields={"status": "archived"}, stamp=stamp))
        elif memory.loaded_by and is_in_this_run and is_accounted_for(stored.file):
            # The memory stays. The agents that had it from its source now need it from crumbs.
            steps.append(ImportStep("vanished", memory, old=memory, fields={"loaded_by": ()}))
    return steps


def _erased_digests(ledger: dict[str, str], memories: list[Memory]) -> set[str]:
    """Returns the digests of the place and the text of each memory that was imported, and has been erased since."""
    ids = {memory.id for memory in memories}
    digests: set[str] = set()
    for id, word in ledger.items():
        if id not in ids and (stamp := read_stamp(word)):
            digests.update((stamp.place, stamp.text))
    return digests


def _was_erased(item: ImportItem, erased: set[str]) -> bool:
    stamp = stamp_of(item)
    return stamp.place in erased or stamp.text in erased


def _step_for(each: Match, erased: set[str], *, is_full_run: bool) -> ImportStep:
    draft = _merge_copies([item.draft for item in each.all_items])
    stamp = stamp_of(each.item)._replace(delivery=delivery_tokens(draft))
    stored = each.stored
    if stored is None:
        if erased and any(_was_erased(item, erased) for item in each.all_items):
            return ImportStep("retired", draft)
        return _add_step(each.item, draft, stamp)
    old = stored.memory
    is_edited = not stored.is_untouched
    if is_edited and old.status not in ("active", "pending"):
        return ImportStep("retired", draft, old=old)
    if stored.stamp is None or (is_edited and not each.is_owner):
        return ImportStep("duplicate", draft, old=old)

    rerun = _Rerun(each.item, draft, stamp, old, stored.stamp)
    if is_edited and draft.status == "pending":
        return rerun.for_accepted_proposal()
    if not each.is_owner:
        return rerun.for_second_source()
    if not is_full_run:
        rerun.allow_for_unread_sources()
    if is_edited:
        return rerun.for_edited_memory()
    if stored.stamp.place != stamp.place or stored.stamp.at_source != stamp.at_source:
        return rerun.for_changed_source()
    return rerun.for_unchanged_source(is_full_run)


def _add_step(item: ImportItem, draft: Memory, stamp: Stamp) -> ImportStep:
    fields = draft.fields()
    # In a draft, these two describe its source.
    fields.pop("file", None)
    fields.pop("scope", None)
    return ImportStep("add", draft, item=item, fields=fields, stamp=stamp, extra=item.extra or None)


@dataclass
class _Rerun:
    """An item whose memory was imported before. Each `for_` method returns the step for one case.

    `draft` and `stamp` are what the source gives now. `old` and `old_stamp` are what the store has.
    """

    item: ImportItem
    draft: Memory
    stamp: Stamp
    old: Memory
    old_stamp: Stamp

    def allow_for_unread_sources(self) -> None:
        """Keeps what other sources added, since a run over only some cannot tell that they have dropped this text."""
        if self.old_stamp.text == self.stamp.text and self._other_agents():
            self.draft = self.draft.replace(loaded_by=self._all_agents())
            self.stamp = self.stamp._replace(delivery=self.old_stamp.delivery)

    def for_second_source(self) -> ImportStep:
        """The memory follows another file. This one only adds its agents and its paths."""
        widened = self.draft.replace(loaded_by=self._all_agents(), paths=_widest_paths([self.old, self.draft]))
        fields = _differences(self.old, widened, "loaded_by", "paths")
        action: ImportAction = "update" if fields else "duplicate"
        return ImportStep(action, self.old.replace(**fields), old=self.old, fields=fields, stamp=self.old_stamp)

    def for_changed_source(self) -> ImportStep:
        """The source has changed, and the user has left the memory alone."""
        draft = self.draft
        fields = _values_of(draft, *FOLLOWED, "source", "loaded_by", "confidence", "author")
        fields.update(self._delivery_and_dates())
        if draft.cites:
            fields["cites"] = draft.cites
        if self.old_stamp.is_classified:
            fields["type"] = draft.type if self.item.is_typed else self.old.type
            fields["tags"] = draft.tags or self.old.tags
        stamp = self.stamp._replace(is_classified=self.old_stamp.is_classified)
        step = ImportStep("update", draft.replace(**fields), item=self.item, old=self.old, fields=fields, stamp=stamp)
        if self.item.extra or self.old_stamp.hint:
            step.extra = self.item.extra
        return step

    def for_unchanged_source(self, is_full_run: bool) -> ImportStep:
        """Neither the text nor the memory has changed, but who loads it, its triggers or its hint may have."""
        draft = self.draft
        if not is_full_run:
            draft = draft.replace(paths=_widest_paths([self.old, draft]))
        fields = _differences(self.old, draft, "loaded_by", "paths", "source")
        if draft.cites:
            fields.update(_differences(self.old, draft, "cites"))
        fields.update(self._delivery_and_dates())
        extra = None
        if (fields and self.item.extra) or self.stamp.hint != self.old_stamp.hint:
            extra = self.item.extra
        stamp = self._refreshed_stamp()
        if stamp != self.old_stamp:
            fields["imported"] = str(stamp)
        action: ImportAction = "update" if fields else "unchanged"
        shown = self.old.replace(**fields)
        return ImportStep(action, shown, item=self.item, old=self.old, fields=fields, stamp=stamp, extra=extra)

    def for_edited_memory(self) -> ImportStep:
        """All that the user can have edited stays. The rest still follows the source."""
        fields = self._delivery_and_dates()
        if text_digest(self.old.body) == self.stamp.text:
            fields.update(_differences(self.old, self.draft, "loaded_by"))
        stamp = self._refreshed_stamp()
        if stamp != self.old_stamp:
            fields["imported"] = str(stamp)
        action: ImportAction = "update" if fields else "unchanged"
        if self.old_stamp.at_source != self.stamp.at_source:
            action = "edited"
        extra = self.item.extra if self.stamp.hint != self.old_stamp.hint else None
        return ImportStep(action, self.draft, old=self.old, fields=fields, extra=extra)

    def for_accepted_proposal(self) -> ImportStep:
        """The user accepted this fact, so a change to it is a proposal too."""
        if self.old_stamp.text != self.stamp.text:
            step = _add_step(self.item, self.draft, self.stamp)
            step.fields["supersedes"] = (self.old.id,) if self.old.status == "active" else ()
            return step
        fields = _differences(self.old, self.draft, "source")
        if self.draft.cites:
            fields.update(_differences(self.old, self.draft, "cites"))
        return ImportStep("update" if fields else "unchanged", self.draft, old=self.old, fields=fields)

    def _other_agents(self) -> set[str]:
        """Returns the agents that load the memory's text from some other file."""
        return set(self.old.loaded_by) - {*self.draft.loaded_by, *self.item.not_loaded_by}

    def _all_agents(self) -> tuple[str, ...]:
        return tuple(sorted({*self.draft.loaded_by, *self._other_agents()}))

    def _refreshed_stamp(self) -> Stamp:
        return self.old_stamp._replace(delivery=self.stamp.delivery, hint=self.stamp.hint)

    def _delivery_and_dates(self) -> MemoryFields:
        """Returns the changes to the memory's dates, and to those DELIVERY fields that the user has not changed."""
        fields: MemoryFields = {}
        if self.stamp.delivery != self.old_stamp.delivery:
            for name in DELIVERY:
                if delivery_token(self.old, name) == self.old_stamp.token_for(name):
                    fields.update(_differences(self.old, self.draft, name))
        # A date only ever moves back, so touching or committing a file is no change.
        if self.draft.created and self.draft.created < self.old.created:
            fields["created"] = self.draft.created
            if self.draft.updated > self.old.updated:
                fields["updated"] = self.draft.updated
        return fields


class _Leftovers:
    """Finds the scraps and second copies that an earlier import made memories of, and that this one does not."""

    def __init__(self, collected: Collected, items: list[ImportItem]) -> None:
        self._texts = collected.texts
        self._files_for_this_store = {item.draft.file for item in items}
        # Both are by file.
        self._source_lines: dict[str, set[str]] = {}
        self._lines_changed_by_user: dict[str, set[str]] = defaultdict(set)

    def note_changed_by_user(self, each: Match) -> None:
        """Notes an item whose memory the user has retired or reworded."""
        for item in each.all_items:
            self._lines_changed_by_user[item.draft.file] |= _bare_lines(item.draft.body)

    def includes(self, stored: StoredMemory) -> bool:
        """True if a memory that no item matched is a leftover.

        One whose text has left the source is not: it is a fact that only crumbs has.
        """
        source = self._texts.get(stored.file)
        if source is None or not _is_as_imported(stored):
            return False
        if source.scope != stored.memory.scope and stored.file not in self._files_for_this_store:
            return False  # This run takes the file to another store.
        lines = _bare_lines(stored.memory.body)
        if lines & self._lines_changed_by_user[stored.file]:
            return False  # The user may have removed the other copy, and kept this one.
        if stored.file not in self._source_lines:
            self._source_lines[stored.file] = _bare_lines(source.text)
        return lines <= self._source_lines[stored.file]


def _is_as_imported(stored: StoredMemory) -> bool:
    """True if the user has changed nothing at all in the memory."""
    memory = stored.memory
    if not stored.stamp or not stored.is_untouched or memory.authority != "import":
        return False
    if delivery_tokens(memory) != stored.stamp.delivery:
        return False
    return not any(getattr(memory, name) for name in _SIGNS_OF_CARE)


def _bare_lines(text: str) -> set[str]:
    """Returns the lines without the signs of lists and headings, which a memory's text may have lost."""
    return {one_line(line).strip("#-*+ ") for line in text.split("\n")} - {""}


def _merge_copies(drafts: list[Memory]) -> Memory:
    """Returns the first of several copies of one text, made to apply wherever any of them does."""
    loaded_by: set[str] = set()
    written_for: set[str] = set()
    for draft in drafts:
        loaded_by.update(draft.loaded_by)
        written_for.update(draft.written_for)
    if not all(draft.written_for for draft in drafts):
        written_for = set()  # One copy is for every agent.
    automatic = [draft for draft in drafts if not draft.manual]
    return drafts[0].replace(
        loaded_by=tuple(sorted(loaded_by)),
        paths=_widest_paths(automatic or drafts),
        manual=not automatic,
        written_for=tuple(sorted(written_for)),
    )


def _widest_paths(memories: list[Memory]) -> tuple[str, ...]:
    """Unites their paths. A rule without paths applies everywhere, and an exclusion holds only if all have it."""
    if not all(memory.paths for memory in memories):
        return ()
    paths = []
    for memory in memories:
        for path in memory.paths:
            if not path.startswith("!") or all(path in other.paths for other in memories):
                paths.append(path)
    return tuple(dict.fromkeys(paths))


def _values_of(memory: Memory, *names: str) -> MemoryFields:
    return as_fields({name: getattr(memory, name) for name in names})


def _differences(old: Memory, new: Memory, *names: str) -> MemoryFields:
    """Returns the new values of those of the named fields that differ."""
    changed = [name for name in names if getattr(new, name) != getattr(old, name)]
    return _values_of(new, *changed)
