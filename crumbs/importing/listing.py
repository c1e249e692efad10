"""Reads a MEMORY.md, which is an index of the notes beside it and often holds a few facts of its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from crumbs.base.text import one_line
from crumbs.importing import guard
from crumbs.importing.readers import by_section, whole
from crumbs.importing.scraps import is_scrap, is_stub, is_web_address
from crumbs.importing.sections import Section, is_blank, sections
from crumbs.importing.source import File, Hint, ImportItem, ReaderOutput, Remark
from crumbs.model.fences import outside_fences

_LINK = re.compile(
    r"\[(?P<name>(?:[^\[\]]|\[[^\[\]]{0,100}\]){0,300})\]\(<?(?P<file>[^:()<>#]{1,300}\.md)(?:#[^()]{0,200})?>?\)"
    r"|\[\[(?P<wiki>[^\[\]|#]{1,300})(?:[|#][^\[\]]{0,300})?\]\]"
)
_LIST_MARK = re.compile(r"\s*(?:[-*+]|\d+\.) +")
_SEPARATORS = " \t—–-:;,·|→*"
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u9fff\uac00-\ud7af]+")
_FOLDCRUMBS = re.compile(r"(?m)^# MEMORY\.md — foldcrumbs index$|^_\d+ memor.*_$| \*\(tentative\)\*$")
_BULLETS = ("- ", "* ", "+ ")
_MOST_WORDS_IN_A_LABEL = 6
_LAST_WORD_BEFORE_A_NUMBER = re.compile(r"(?i)(?:\b(?:PR|issue|merged|for|of|via|the)|[(—+,])$")
_DESCRIPTION_END_CHARACTERS = 20


class _NoteLink(NamedTuple):
    match: re.Match[str]
    path: str


def listing(file: File, text: str) -> Iterator[ReaderOutput]:
    """Yields a hint for each link to a note, and an item for each bullet or section of the remaining text."""
    item, remarks = whole(file, _FOLDCRUMBS.sub("", text))
    yield from remarks
    has_facts = False
    for section in sections(item.draft.body):
        if section.is_bare and is_stub(section.text):
            continue
        other_lines = []
        for line, is_prose in outside_fences(section.text):
            if is_prose and (hints := _hints(file, line)):
                yield from hints
            else:
                other_lines.append(line)
        facts = [Section(section.trail, fact) for fact in _facts("\n".join(other_lines).strip("\n"))]
        for found in by_section(item, facts):
            has_facts = True
            yield replace(found, is_loose=True, part=section.title)
    if not has_facts:
        yield Remark(file.path, "it only lists the notes beside it")


def with_hints(note: ImportItem, hints: list[Hint]) -> ImportItem:
    """Keeps what the index adds to a note, and describes a note that does not describe itself."""
    draft = note.draft
    note_words = set(words(f"{draft.title} {draft.description} {draft.body}"))
    additions = dict.fromkeys(hint.text for hint in hints if not note_words.issuperset(words(hint.text)))
    if additions:
        note = replace(note, extra={**note.extra, "index_hint": "; ".join(additions)})
    if draft.description and not _is_cut_short(draft.description):
        return note
    summary = max((_summary(hint) for hint in hints), key=len)
    if _has_all_words(f"{draft.title} {draft.description}", summary):
        return note
    if draft.description and not _has_all_words(summary, draft.description):
        summary = f"{draft.description} … {summary}"
    return note.replace(description=summary)


def words(text: str) -> list[str]:
    """Returns the words in lower case. Each Chinese, Japanese or Korean character counts as one."""
    return _WORD.findall(text.casefold())


def _has_all_words(text: str, other: str) -> bool:
    return set(words(text)).issuperset(words(other))


def _summary(hint: Hint) -> str:
    if hint.name and hint.text:
        return f"{hint.name}: {hint.text}"
    return hint.name or hint.text


def _is_cut_short(description: str) -> bool:
    """True if it seems to have lost its end.

    A YAML parser takes " #5251" for a comment, so a host that rewrites front matter drops the rest of the line.
    """
    has_open_bracket = description.count("(") > description.count(")")
    end = description[-_DESCRIPTION_END_CHARACTERS:]
    return has_open_bracket or bool(_LAST_WORD_BEFORE_A_NUMBER.search(end))


def _hints(file: File, line: str) -> list[Hint]:
    """Returns a hint for each link to a note, with the words up to the next. A statement of its own gives none."""
    links = []
    for match in _LINK.finditer(line):
        if path := _linked_note(file, match):
            links.append(_NoteLink(match, path))
    if not links:
        return []
    list_mark = _LIST_MARK.match(line)
    label_start = list_mark.end() if list_mark else 0
    label = line[label_start : links[0].match.start()].strip(_SEPARATORS)
    label_words = [word for word in label.split() if word.strip(_SEPARATORS)]
    is_table_row = line.startswith("|")
    if len(label_words) > _MOST_WORDS_IN_A_LABEL and not is_table_row:
        return []
    ends = [link.match.start() for link in links[1:]]
    ends.append(len(line))
    hints: list[Hint] = []
    for link, end in zip(links, ends, strict=True):
        text = line[link.match.end() : end].strip(_SEPARATORS)
        if label and not hints:
            text = f"{label}: {text}" if text else label
        hints.append(Hint(link.path, one_line(link.match["name"] or ""), one_line(text)))
    return hints


def _linked_note(index: File, link: re.Match[str]) -> str:
    """Returns the real path of the note, if it lies with the index and can be imported."""
    name = unquote(link["file"]) if link["file"] else link["wiki"].removesuffix(".md") + ".md"
    folder = os.path.dirname(index.real)
    note = File(os.path.join(folder, name.replace("\0", "")), folder, listing)
    try:
        guard.check(note)
        is_note = note.real != index.real and os.path.getsize(note.real) > 0
    except (guard.Skip, OSError):
        return ""
    return note.real if is_note else ""


def _facts(text: str) -> list[str]:
    """Returns each bullet of a list that says something, or else the whole text if it does."""
    if is_blank(text):
        return []
    parts = _bullets(text) or [text]
    return [part for part in parts if is_web_address(part) or not is_scrap(part)]


def _bullets(text: str) -> list[str]:
    """Returns the items of a text that is nothing but a list. Any other text would not make sense in parts."""
    items: list[str] = []
    for line, is_prose in outside_fences(text):
        if is_prose and line.startswith(_BULLETS):
            items.append(line)
        elif items and (not line or line.startswith((" ", "\t"))):
            items[-1] += "\n" + line
        else:
            return []
    return [_without_lone_bullet(item) for item in items]


def _without_lone_bullet(item: str) -> str:
    """Removes the bullet from an item of one line. One of several lines keeps it, since they are indented under it."""
    if "\n" in item.strip():
        return item
    return item[len("- ") :].strip()
