"""What an import would do to one store. The plan that is shown and the one that is applied both come from here."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from crumbs.importing.harvest import Harvest
from crumbs.importing.leftovers import Leftovers
from crumbs.importing.matching import Held, Match, match
from crumbs.importing.source import ImportItem, ImportSite
from crumbs.importing.stamp import FOLLOWED, REACH, Stamp, fields_digest, reach_mark, read_stamp, stamp_of
from crumbs.model.memory import Memory, text_digest

ACTIONS = ("add", "update", "unchanged", "duplicate", "edited", "retired", "vanished", "dropped")

# Values for some of a memory's fields, by name.
Fields = dict[str, object]


@dataclass
class ImportStep:
    """`fields` are to be written: to a new memory, or to `old`. With a `stamp`, the memory follows `item` anew.

    `extra`, unless it is None, becomes the memory's `source_fields`.
    """

    action: str
    shown: Memory
    item: ImportItem | None = None
    old: Memory | None = None
    fields: Fields = field(default_factory=dict)
    stamp: Stamp | None = None
    extra: Mapping[str, str] | None = None


def plan(
    site: ImportSite,
    found: Harvest,
    items: list[ImportItem],
    memories: list[Memory],
    ledger: dict[str, str],
    origin: str,
) -> list[ImportStep]:
    """`ledger` has the stamp of each memory ever imported, by id, so it tells which were erased since."""

    @cache
    def is_accounted_for(file: str) -> bool:
        return file in found.read or not os.path.exists(site.located(file))

    store = [Held(memory) for memory in memories]
    ids = {memory.id for memory in memories}
    erased = {mark for id, word in ledger.items() if id not in ids for mark in (read_stamp(word) or ())[:2]}
    matches = match(items, store, is_accounted_for)
    steps = [_step(each, erased, is_everything=not origin) for each in matches]
    unfollowed = [each for each, step in zip(matches, steps, strict=True) if step.action in ("retired", "edited")]
    leftovers = Leftovers(found, items, unfollowed)
    matched = {id(each.held) for each in matches}
    for held in store:
        memory = held.memory
        if not held.file or memory.status != "active" or id(held) in matched:
            continue
        is_asked = not origin or held.file in found.read or origin in memory.loaded_by
        if held.stamp and leftovers.includes(held):
            # As if its source had retired it, so that it comes back if the source makes it a memory again.
            archived = memory.replace(status="archived")
            stamp = held.stamp._replace(said=fields_digest(archived))
            steps.append(ImportStep("dropped", archived, None, memory, {"status": "archived"}, stamp))
        elif memory.loaded_by and is_asked and is_accounted_for(held.file):
            # The memory stays. The agents that had it from its source now need it from crumbs.
            steps.append(ImportStep("vanished", memory, None, memory, {"loaded_by": ()}))
    return steps


def _step(each: Match, erased: set[str], *, is_everything: bool) -> ImportStep:
    item = each.item
    held = each.held
    draft = _merged([other.draft for other in (item, *each.copies)])
    stamp = stamp_of(item)._replace(reach=_reach_marks(draft))
    if held is None:
        if erased and any(erased.intersection(stamp_of(other)[:2]) for other in (item, *each.copies)):
            return ImportStep("retired", draft)
        return ImportStep("add", draft, item, None, _all_fields(draft), stamp, item.extra or None)
    old = held.memory
    was = held.stamp
    if old.status not in ("active", "pending") and not held.is_untouched:
        return ImportStep("retired", draft, None, old)
    if not was or not (held.is_untouched or each.is_owner):
        return ImportStep("duplicate", draft, None, old)
    if not held.is_untouched and draft.status == "pending":
        return _accepted_proposal(item, draft, stamp, old, was)
    if not is_everything or not each.is_owner:
        # A run over some sources cannot tell that the others no longer have this text.
        others = set(old.loaded_by) - {*draft.loaded_by, *item.not_loaded_by}
        if was.text == stamp.text or not each.is_owner:
            draft = draft.replace(loaded_by=tuple(sorted({*draft.loaded_by, *others})))
            if others and each.is_owner:
                stamp = stamp._replace(reach=was.reach)
    if not each.is_owner:
        fields = _differing(old, draft.replace(paths=_widest([old, draft])), "loaded_by", "paths")
        return ImportStep("update" if fields else "duplicate", old.replace(**fields), None, old, fields, was)
    if not held.is_untouched:
        return _edited(item, draft, stamp, old, was)
    if (was.place, was.said) != (stamp.place, stamp.said):
        return _changed(item, draft, stamp, old, was)
    if not is_everything:
        draft = draft.replace(paths=_widest([old, draft]))
    return _same_at_source(item, draft, stamp, old, was)


def _changed(item: ImportItem, draft: Memory, stamp: Stamp, old: Memory, was: Stamp) -> ImportStep:
    """The source has changed, and the user has left the memory alone."""
    fields: Fields = {name: getattr(draft, name) for name in (*FOLLOWED, "source", "loaded_by", "confidence", "author")}
    fields |= _beside_the_text(draft, stamp, old, was)
    if draft.cites:
        fields["cites"] = draft.cites
    if was.classified:
        fields |= {"type": draft.type if item.is_typed else old.type, "tags": draft.tags or old.tags}
    extra = item.extra if item.extra or was.hint else None
    return ImportStep(
        "update", draft.replace(**fields), item, old, fields, stamp._replace(classified=was.classified), extra
    )


def _same_at_source(item: ImportItem, draft: Memory, stamp: Stamp, old: Memory, was: Stamp) -> ImportStep:
    """Neither the text nor the memory has changed, but who loads it, its triggers or its hint may have."""
    fields = _differing(old, draft, "loaded_by", "paths", "source")
    if draft.cites:
        fields |= _differing(old, draft, "cites")
    fields |= _beside_the_text(draft, stamp, old, was)
    extra = item.extra if (fields and item.extra) or stamp.hint != was.hint else None
    stamp = was._replace(reach=stamp.reach, hint=stamp.hint)
    if stamp != was:
        fields["imported"] = str(stamp)
    return ImportStep("update" if fields else "unchanged", old.replace(**fields), item, old, fields, stamp, extra)


def _edited(item: ImportItem, draft: Memory, stamp: Stamp, old: Memory, was: Stamp) -> ImportStep:
    """All that the user can have edited stays. The rest still follows the source."""
    fields = _beside_the_text(draft, stamp, old, was)
    if text_digest(old.body) == stamp.text:
        fields |= _differing(old, draft, "loaded_by")
    if (stamp.reach, stamp.hint) != (was.reach, was.hint):
        fields["imported"] = str(was._replace(reach=stamp.reach, hint=stamp.hint))
    extra = item.extra if stamp.hint != was.hint else None
    if was.said != stamp.said:
        return ImportStep("edited", draft, None, old, fields, None, extra)
    return ImportStep("update" if fields else "unchanged", draft, None, old, fields, None, extra)


def _accepted_proposal(item: ImportItem, draft: Memory, stamp: Stamp, old: Memory, was: Stamp) -> ImportStep:
    """The user accepted the fact, so they decide on its successor too."""
    if was.text != stamp.text:
        fields = _all_fields(draft)
        fields["supersedes"] = (old.id,) if old.status == "active" else ()
        return ImportStep("add", draft, item, None, fields, stamp, item.extra or None)
    moved = _differing(old, draft.replace(cites=draft.cites or old.cites), "source", "cites")
    return ImportStep("update" if moved else "unchanged", draft, None, old, moved)


def _beside_the_text(draft: Memory, stamp: Stamp, old: Memory, was: Stamp) -> Fields:
    """The changes to a memory's reach and dates."""
    fields: Fields = {}
    if stamp.reach != was.reach:
        for name in REACH:
            is_as_import_left_it = reach_mark(old, name) == was.mark_of(name)
            if is_as_import_left_it:
                fields |= _differing(old, draft, name)
    # A date only ever moves back, so touching or committing a file is no change.
    if draft.created and draft.created < old.created:
        fields["created"] = draft.created
        if draft.updated > old.updated:
            fields["updated"] = draft.updated
    return fields


def _merged(drafts: list[Memory]) -> Memory:
    """The first of several copies of one text, reaching as far as any of them does."""
    agents = {agent for draft in drafts for agent in draft.loaded_by}
    automatic = [draft for draft in drafts if not draft.manual] or drafts
    addressed = set()
    if all(draft.written_for for draft in drafts):
        addressed = {agent for draft in drafts for agent in draft.written_for}
    return drafts[0].replace(
        loaded_by=tuple(sorted(agents)),
        paths=_widest(automatic),
        manual=automatic[0].manual,
        written_for=tuple(sorted(addressed)),
    )


def _widest(memories: list[Memory]) -> tuple[str, ...]:
    """A rule without paths applies everywhere. An exclusion holds only if every copy has it."""
    if not all(memory.paths for memory in memories):
        return ()
    paths = dict.fromkeys(path for memory in memories for path in memory.paths)
    return tuple(path for path in paths if not path.startswith("!") or all(path in m.paths for m in memories))


def _reach_marks(draft: Memory) -> tuple[str, ...]:
    return tuple(filter(None, (reach_mark(draft, name) for name in REACH)))


def _all_fields(draft: Memory) -> Fields:
    return {name: value for name, value in vars(draft).items() if name not in ("file", "scope")}


def _differing(old: Memory, new: Memory, *names: str) -> Fields:
    return {name: getattr(new, name) for name in names if getattr(new, name) != getattr(old, name)}
