"""Reading the files that were found."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crumbs.base.text import MISREAD, one_line
from crumbs.importing import guard
from crumbs.importing.dates import dated, histories
from crumbs.importing.foldcrumbs import with_successions
from crumbs.importing.listing import listing, with_hints
from crumbs.importing.mirrors import in_the_words_of, original_of
from crumbs.importing.scraps import is_only_includes, without_comments
from crumbs.importing.source import File, Hint, ImportItem, ImportSite, Remark, is_inside
from crumbs.model import times

_SENTENCE = 30


class Read(NamedTuple):
    """The text of a file that was opened, and the scope that it was read for."""

    scope: str
    text: str


@dataclass
class Harvest:
    """Each draft has its `scope`, `source`, `loaded_by` and dates, and as its `file` the portable path of its source.

    `read` has each file that was opened by that path, and `redacted` the kind of each secret left behind.
    """

    items: list[ImportItem] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    read: dict[str, Read] = field(default_factory=dict)
    redacted: list[str] = field(default_factory=list)


class _Yield(NamedTuple):
    """What one file gave."""

    file: File
    items: list[ImportItem]
    hints: list[Hint]


def harvest(site: ImportSite, found: Iterable[File | Remark]) -> Harvest:
    result = Harvest()
    yields = []
    for file in found:
        if isinstance(file, Remark):
            result.remarks.append(file)
        else:
            yields.append(_read(site, file, result))
    hints = _hints_by_note(yields)
    history = histories(site.ctx, {file.real for file, items, _ in yields if items})
    now = times.stamp(site.ctx.clock())
    items_by_file = {each.items[0].draft.file: each.items for each in yields if each.items}
    for file, items, its_hints in yields:
        if items and file.type == "rule":
            original = original_of(result.read[site.portable(file.real, file.scope)].text)
            if original in items_by_file and items_by_file[original] is not items:
                items = in_the_words_of(items_by_file[original], items)
        if its_hints:
            items = _not_in_a_note(file, items, yields)
        if items and file.real in hints:
            items = [with_hints(items[0], hints[file.real]), *items[1:]]
        for item in items:
            # A fact from a manifest is as old as its proposal.
            result.items.append(item if item.cited else dated(item, file.real, history.get(file.real), now))
    result.items = with_successions(result.items)
    return result


def _read(site: ImportSite, file: File, result: Harvest) -> _Yield:
    """Adds to `result` all but the items."""
    portable = site.portable(file.real, file.scope)
    try:
        if is_inside(file.real, site.crumbs_home):
            raise guard.Skip("it is in crumbs' own folder")
        text, redacted, is_misread = guard.opened(file)
    except guard.Skip as skip:
        result.remarks.append(Remark(file.path, str(skip)))
        if str(skip) in guard.NOTHING_THERE:
            result.read[portable] = Read(file.scope, "")
        return _Yield(file, [], [])
    said = list(file.read(file, text))
    items = [item for item in said if isinstance(item, ImportItem) and not is_only_includes(item.draft.body)]
    remarks = [remark for remark in said if isinstance(remark, Remark)]
    if is_misread:
        remarks.append(Remark(file.path, MISREAD, is_skip=False))
    if not items and not any(remark.is_skip for remark in remarks):
        remarks.append(Remark(file.path, "it says nothing of its own"))
    result.remarks += remarks
    result.redacted += redacted
    result.read[portable] = Read(file.scope, text)
    heads = {agent: cut.head(text) for agent, cut in file.cuts.items()}
    heads = {agent: f"{head}\n{without_comments(head)}" for agent, head in heads.items() if head != text}
    placed = [_placed(site, file, item, heads) for item in items]
    return _Yield(file, placed, [hint for hint in said if isinstance(hint, Hint)])


def _placed(site: ImportSite, file: File, item: ImportItem, heads: dict[str, str]) -> ImportItem:
    """`heads` has the start of the file for each agent that does not load all of it."""
    draft = item.draft
    scope = draft.scope or file.scope
    path = one_line(site.portable(file.real, scope))
    source = draft.source or (f"{path}#{item.part}" if item.part else path)
    agents: tuple[str, ...] = ()
    if item.is_loaded:
        agents = tuple(agent for agent in file.loaded_by if agent not in heads or draft.body in heads[agent])
    others = frozenset((*file.loaded_by, *file.kept_by)).difference(agents)
    return replace(item.replace(scope=scope, file=path, source=source, loaded_by=agents), not_loaded_by=others)


def _hints_by_note(yields: list[_Yield]) -> dict[str, list[Hint]]:
    """An index speaks for the notes beside it also in a run that imports only some of them."""
    hints = [hint for each in yields for hint in each.hints]
    read = {each.file.real for each in yields}
    for folder in sorted({os.path.dirname(each.file.real) for each in yields if each.items}):
        index = File(os.path.join(folder, "MEMORY.md"), folder, listing)
        if index.real in read:
            continue
        try:
            hints += [said for said in listing(index, guard.opened(index).text) if isinstance(said, Hint)]
        except guard.Skip:
            continue
    by_note = defaultdict(list)
    for hint in hints:
        by_note[hint.path].append(hint)
    return by_note


def _not_in_a_note(index: File, facts: list[ImportItem], yields: list[_Yield]) -> list[ImportItem]:
    """An index's facts, without those that a current note beside it has word for word as a line."""
    folder = os.path.dirname(index.real)
    notes = (each for each in yields if each.file.real != index.real and is_inside(each.file.real, folder))
    bodies = (item.draft.body for each in notes for item in each.items if item.draft.status == "active")
    lines = {line.strip(" -*+") for body in bodies for line in body.split("\n")}
    return [fact for fact in facts if len(fact.draft.body) < _SENTENCE or fact.draft.body not in lines]
