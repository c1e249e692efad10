"""Reads the files that were found, and collects their items."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crumbs.base.text import MISREAD, one_line
from crumbs.importing import guard
from crumbs.importing.dates import commit_dates, with_dates
from crumbs.importing.foldcrumbs import with_supersedes
from crumbs.importing.listing import listing, with_hints
from crumbs.importing.scraps import is_only_includes, without_comments
from crumbs.importing.source import File, Found, Hint, ImportItem, ImportScope, ImportSite, Remark, is_inside
from crumbs.importing.versions import with_other_versions
from crumbs.model import times

_SHORTEST_SENTENCE = 30
_GENERATED_NOTICE = re.compile(r"(?i)<!--[^>\n]{0,100}\b(?:generated|synced|built|copied|source)\b([^>\n]{0,300})-->")
_NOTICE_WITHIN_CHARACTERS = 5000
_MARKDOWN_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.mdc?\b")

_LONG_NOTE = 500  # In characters. A short text by itself may look like a secret where its file did not.


class SourceText(NamedTuple):
    """The text of a file that was opened, and the scope that it was read for."""

    scope: ImportScope
    text: str


@dataclass
class Collected:
    """All that the files gave.

    Each item's draft has its `scope`, `source`, `loaded_by` and dates. Its `file` is the portable path of its source.
    `texts` has each file that was opened, by that path. `redacted` has the kind of each secret that was removed.
    """

    items: list[ImportItem] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    texts: dict[str, SourceText] = field(default_factory=dict)
    redacted: list[str] = field(default_factory=list)
    clean_bodies: set[str] = field(default_factory=set)  # Each was redacted as the whole body of its file.


class _ReadFile(NamedTuple):
    file: File
    items: list[ImportItem]
    hints: list[Hint]


def collect(site: ImportSite, found: Iterable[Found]) -> Collected:
    """Reads each file, and then completes its items with what the other files and git say about them."""
    collected = Collected()
    read_files = []
    for file in found:
        if isinstance(file, Remark):
            collected.remarks.append(file)
        else:
            read_files.append(_read(site, file, collected))

    with_items = [each for each in read_files if each.items]
    items_by_path = {each.items[0].draft.file: each.items for each in with_items}
    hints_by_note = _hints_by_note(read_files)
    commits = commit_dates(site.ctx, {each.file.real for each in with_items})
    now = times.stamp(site.ctx.clock())
    for file, items, hints in with_items:
        if file.type == "rule":
            original = _generated_from(collected.texts[site.portable(file.real, file.scope)].text)
            if original in items_by_path and items_by_path[original] is not items:
                items = _with_original_text(items_by_path[original], items)
        if hints:
            items = _not_in_a_note(file, items, read_files)
        if items and file.real in hints_by_note:
            first, *rest = items
            items = [with_hints(first, hints_by_note[file.real]), *rest]
        for item in items:
            if not item.cited:  # A fact from a manifest is as old as its proposal.
                item = with_dates(item, file.real, commits.get(file.real), now)
            collected.items.append(item)
    collected.items = with_supersedes(with_other_versions(collected.items))
    return collected


def _read(site: ImportSite, file: File, collected: Collected) -> _ReadFile:
    """Returns a file's items and hints, and adds its text, its remarks and its secrets' kinds to `collected`."""
    portable = site.portable(file.real, file.scope)
    try:
        if is_inside(file.real, site.crumbs_home):
            raise guard.Skip("it is in crumbs' own folder")
        opened = guard.read_safely(file)
    except guard.Skip as skip:
        collected.remarks.append(Remark(file.path, str(skip)))
        if isinstance(skip, guard.NoText):
            collected.texts[portable] = SourceText(file.scope, "")
        return _ReadFile(file, [], [])

    loaded_starts = _loaded_starts(file, opened.text)
    items = []
    hints = []
    remarks = []
    for output in file.read(file, opened.text):
        if isinstance(output, Remark):
            remarks.append(output)
        elif isinstance(output, Hint):
            hints.append(output)
        elif not is_only_includes(output.draft.body):
            items.append(_with_source(site, file, output, loaded_starts))
    if opened.is_misread:
        remarks.append(Remark(file.path, MISREAD, is_skip=False))
    if not items and not any(remark.is_skip for remark in remarks):
        remarks.append(Remark(file.path, "it says nothing of its own"))
    collected.remarks += remarks
    collected.redacted += opened.redacted
    if opened.is_redacted and len(items) == 1:
        body = items[0].draft.body
        if len(body) >= _LONG_NOTE and opened.text.rstrip().endswith(f"\n{body}"):
            collected.clean_bodies.add(body)
    collected.texts[portable] = SourceText(file.scope, opened.text)
    return _ReadFile(file, items, hints)


def _loaded_starts(file: File, text: str) -> dict[str, str]:
    """Returns the part of the text that each agent loads, for the agents that do not load all of it.

    It is there both with and without its comments, since an item's text may have lost them.
    """
    starts = {}
    for agent, limit in file.limits.items():
        start = limit.loaded_part(text)
        if start != text:
            starts[agent] = f"{start}\n{without_comments(start)}"
    return starts


def _with_source(site: ImportSite, file: File, item: ImportItem, loaded_starts: dict[str, str]) -> ImportItem:
    """Returns the item with its scope, its source, and the agents that do and do not load it from there."""
    draft = item.draft
    scope = draft.scope or file.scope
    path = one_line(site.portable(file.real, scope))
    place = f"{path}#{item.part}" if item.part else path
    agents = []
    if item.is_loaded:
        for agent in file.loaded_by:
            if agent not in loaded_starts or draft.body in loaded_starts[agent]:
                agents.append(agent)
    item = item.replace(scope=scope, file=path, source=draft.source or place, loaded_by=tuple(agents))
    return replace(item, not_loaded_by=frozenset((*file.loaded_by, *file.kept_by)).difference(agents))


def _hints_by_note(read_files: list[_ReadFile]) -> dict[str, list[Hint]]:
    """Returns what the indexes say of each note. An index beside a note counts even if this run does not import it."""
    hints = []
    for each in read_files:
        hints += each.hints
    already_read = {each.file.real for each in read_files}
    folders = {os.path.dirname(each.file.real) for each in read_files if each.items}
    for folder in sorted(folders):
        index = File(os.path.join(folder, "MEMORY.md"), folder, listing)
        if index.real in already_read:
            continue
        try:
            text = guard.read_safely(index).text
        except guard.Skip:
            continue
        hints += [output for output in listing(index, text) if isinstance(output, Hint)]
    by_note = defaultdict(list)
    for hint in hints:
        by_note[hint.path].append(hint)
    return by_note


def _not_in_a_note(index: File, facts: list[ImportItem], read_files: list[_ReadFile]) -> list[ImportItem]:
    """Returns an index's facts, without those that an active note beside it has word for word as a line."""
    folder = os.path.dirname(index.real)
    lines: set[str] = set()
    for each in read_files:
        if each.file.real == index.real or not is_inside(each.file.real, folder):
            continue
        for item in each.items:
            if item.draft.status == "active":
                lines.update(line.strip(" -*+") for line in item.draft.body.split("\n"))
    return [fact for fact in facts if len(fact.draft.body) < _SHORTEST_SENTENCE or fact.draft.body not in lines]


def _generated_from(text: str) -> str:
    """Returns the file that a comment near the top says this one was generated from, if any."""
    notice = _GENERATED_NOTICE.search(text[:_NOTICE_WITHIN_CHARACTERS])
    if not notice:
        return ""
    name = _MARKDOWN_FILE_NAME.search(notice[1])
    return name[0].removeprefix("./") if name else ""


def _with_original_text(originals: list[ImportItem], copies: list[ImportItem]) -> list[ImportItem]:
    """Gives its original's text to each copy that differs only in the names of Markdown files, so that it counts once.

    A script that copies rules for another host often puts in that host's file names.
    """
    texts = {_without_file_names(item): item.draft.body for item in originals}
    return [copy.replace(body=texts.get(_without_file_names(copy), copy.draft.body)) for copy in copies]


def _without_file_names(item: ImportItem) -> tuple[str, str]:
    return item.draft.title, _MARKDOWN_FILE_NAME.sub("", item.draft.body)
