"""The shapes that other tools' Markdown comes in: a note, a decision record, a rule and a file of instructions."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from crumbs.base.text import encode, one_line
from crumbs.importing.audience import addressed_hosts
from crumbs.importing.rulefiles import as_it_applies
from crumbs.importing.scraps import is_scrap, is_stub, is_web_address, tidied, without_comments
from crumbs.importing.sections import Section, pieces, sections
from crumbs.importing.source import File, ImportItem, Remark
from crumbs.importing.status import stated_in, with_status
from crumbs.model import codec
from crumbs.model.fences import outside_fences
from crumbs.model.fields import FIELDS
from crumbs.model.frontmatter import Document, FrontMatterEntry
from crumbs.model.memory import MAX_TEXT_BYTES, TYPE_BY_WORD, Memory, title_from
from crumbs.model.times import parse_instant

# What a file may say about itself. Not its id or authority, nor anything that acts on other memories.
_TAKEN = (
    *("title", "description", "type", "status", "created", "updated", "expires"),
    *("tags", "keywords", "paths", "subject", "confidence", "author", "relations", "derive", "manual"),
)
_FIELD_BY_KEY = {key: name for name in _TAKEN for key in (name, *FIELDS[name].also)}
_LONG_RULE = 4000
_RECORD_NAME = re.compile(r"(?i)adr[-_ ]?\d|\d{4}-[a-z]")
_SLUG = re.compile(r"[a-z0-9.]+(?:[-_][a-z0-9.]+)+")
_LINK = re.compile(r"[-*] +([A-Za-z_][\w-]*) +\[\[([^\]\n]+)\]\]\s*")


def note(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """One memory with the file's body verbatim, unless that is more than a memory holds."""
    item, remarks = whole(file, text)
    yield from remarks
    is_record = bool(_RECORD_NAME.match(os.path.basename(file.path)))
    yield from _split_beyond(MAX_TEXT_BYTES, with_status(item, is_record=is_record))


def record(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """A decision record: a note that often gives its status and date in its first lines."""
    item, remarks = whole(file, text)
    yield from remarks
    if not item.draft.created:
        item = item.replace(created=parse_instant(stated_in(item.draft.body, "date")[:10]) or "")
    yield from _split_beyond(MAX_TEXT_BYTES, with_status(replace(item, is_typed=True), is_record=True))


def rule(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """One memory, or one a section of a long rule, that applies when its host would apply it."""
    item, remarks = whole(file, text)
    yield from remarks
    item = as_it_applies(file, item, has_front_matter=bool(Document(text).entries))
    body = without_comments(item.draft.body)
    item = item.replace(body=body, title=item.draft.title if item.draft.has_own_title else title_from(body))
    if "status" in item.extra:
        item = with_status(item)
    yield from _instructing(file, _split_beyond(_LONG_RULE, item))


def instructions(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """One memory a section, however short the file is now, so that each keeps its identity as the file grows."""
    item, remarks = whole(file, text)
    yield from remarks
    yield from _instructing(file, by_section(item, sections(without_comments(item.draft.body))))


def _instructing(file: File, items: Iterable[ImportItem]) -> Iterator[ImportItem]:
    """The items that say something, each with the hosts that it is written for."""
    for item in items:
        draft = item.draft
        body = tidied(draft.body)
        if item.part and is_web_address(body):
            yield item.replace(body=body, type="reference")
        elif not (is_scrap(body) or (item.is_bare and is_stub(body))):
            title = draft.title if draft.has_own_title or body == draft.body else title_from(body)
            yield item.replace(title=title, body=body, written_for=addressed_hosts(file, title, body))


def whole(file: File, text: str) -> tuple[ImportItem, list[Remark]]:
    """The file as one item of any length."""
    parsed, problems = codec.parse(text, os.path.basename(file.path))
    entries = Document(text).entries
    if "metadata" in entries and (nested := entries["metadata"].children()):
        entries = {k: v for k, v in entries.items() if k != "metadata"} | {
            f"metadata.{k}": v for k, v in nested.items()
        }
    fields = {name: value for name, value in vars(parsed).items() if name in _TAKEN}
    stated = entries.get("type") or entries.get("metadata.type")
    is_typed = bool(stated and stated.keyword().removesuffix("s") in TYPE_BY_WORD)
    fields["type"] = parsed.type if is_typed else file.type
    fields["paths"] = parsed.paths or (entries["applyto"].items() if "applyto" in entries else file.paths)
    if "[[" in parsed.body and not parsed.relations:
        fields["relations"] = _typed_links(parsed.body)
    is_named = any(key in entries and entries[key].text() for key in ("title", "name"))
    stem = os.path.splitext(os.path.basename(file.path))[0]
    if not is_named and _is_titled_by_name(file, stem, parsed.body):
        fields["title"] = one_line(stem) or parsed.title
    if "metadata.derive" in entries:  # Claude Code moves the keys that it does not know there.
        fields.setdefault("derive", entries["metadata.derive"].keyword() not in ("false", "no", "off"))
    extra = {key: _flat(entry) for key, entry in entries.items() if not _is_taken(key, entries, fields, is_typed)}
    body = parsed.body or parsed.description or (parsed.title if is_named else "")
    item = ImportItem(Memory(**fields, body=body), is_typed=is_typed, extra={k: v for k, v in extra.items() if v})
    # A status such as "accepted" is that tool's own word, and is kept with the other keys.
    worth_saying = (problem for problem in problems if not problem.startswith(("`status:", "`id:")))
    return item, [Remark(file.path, problem, is_skip=False) for problem in worth_saying]


def by_section(item: ImportItem, found: Iterable[Section], title: str = "") -> Iterator[ImportItem]:
    """Each section's title is its heading trail. What describes the whole file goes with the first alone."""
    seen: Counter[str] = Counter()
    for section in found:
        trail = section.trail if section.trail[:1] == (title,) or not title else (title, *section.trail)
        for number, piece in enumerate(pieces(section.text), 1):
            name = " › ".join(trail) or title_from(piece)
            seen[section.title] += 1
            part = section.title
            if seen[section.title] > 1:
                part += f" ({seen[section.title]})"
            if number > 1:
                name += f" (part {number})"
            yield replace(item.replace(title=name, body=piece), part=part.strip(), is_bare=section.is_bare)
            item = replace(item.replace(description="", relations=(), id="", supersedes=()), extra={})


def _split_beyond(limit: int, item: ImportItem) -> Iterator[ImportItem]:
    if len(encode(item.draft.body)) <= limit:
        if item.draft.body:
            yield item
        return
    # The first section takes over the memory that the file had while it was short.
    title = item.draft.title if item.draft.has_own_title else ""
    for number, piece in enumerate(by_section(item, sections(item.draft.body), title)):
        yield piece if number else replace(piece, part="")


def _is_titled_by_name(file: File, stem: str, body: str) -> bool:
    """The first of several headings is no title. In an Obsidian vault, only a slug yields to the note's heading."""
    if sum(is_prose and line.startswith("# ") for line, is_prose in outside_fences(body)) > 1:
        return True
    if file.type == "rule" or (body.startswith("# ") and _SLUG.fullmatch(stem)):
        return False
    folder = os.path.dirname(file.path)
    while not os.path.isdir(os.path.join(folder, ".obsidian")):
        if folder == os.path.dirname(folder):
            return False
        folder = os.path.dirname(folder)
    return True


def _is_taken(key: str, entries: dict[str, FrontMatterEntry], fields: dict[str, object], is_typed: bool) -> bool:
    name = _FIELD_BY_KEY.get(key, "")
    if name not in fields or (name == "type" and not is_typed):
        return False
    return key == next(other for other in (name, *FIELDS[name].also) if other in entries)


def _flat(entry: FrontMatterEntry) -> str:
    is_list = not entry.first and "".join(entry.more).lstrip().startswith("- ")
    return one_line(", ".join(entry.items()) if is_list and not entry.records() else entry.text())


def _typed_links(body: str) -> tuple[dict[str, str], ...]:
    """Basic Memory's `- depends_on [[Note]]`."""
    heading, links = "", []
    for line, is_prose in outside_fences(body):
        if is_prose and line.startswith("#"):
            heading = line.strip("# ").lower()
        elif is_prose and heading == "relations" and (match := _LINK.fullmatch(line)):
            links.append({"predicate": match[1], "entity": one_line(match[2])})
    return tuple(links)
