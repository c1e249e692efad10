"""MEMORY.md: a map of the notes beside it, which often holds a few facts that are in none of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from crumbs.base.text import one_line
from crumbs.importing import guard
from crumbs.importing.readers import by_section, whole
from crumbs.importing.scraps import is_scrap, is_stub, is_web_address
from crumbs.importing.sections import Section, is_blank, sections
from crumbs.importing.source import File, Hint, ImportItem, Remark, Said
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


def listing(file: File, text: str) -> Iterator[Said]:
    item, remarks = whole(file, _FOLDCRUMBS.sub("", text))
    yield from remarks
    is_empty = True
    for section in sections(item.draft.body):
        if section.is_bare and is_stub(section.text):
            continue
        kept = []
        for line, is_prose in outside_fences(section.text):
            hints = _hints(file, line) if is_prose else []
            yield from hints
            if not hints:
                kept.append(line)
        rest = "\n".join(kept).strip("\n")
        parts = [] if is_blank(rest) else _bullets(rest) or [rest]
        facts = [Section(section.trail, part) for part in parts if is_web_address(part) or not is_scrap(part)]
        for found in by_section(item, facts):
            is_empty = False
            yield replace(found, is_loose=True, part=section.title)
    if is_empty:
        yield Remark(file.path, "it only lists the notes beside it")


def with_hints(note: ImportItem, hints: list[Hint]) -> ImportItem:
    """Keeps what the index adds to a note, and describes a note that does not describe itself."""
    draft = note.draft
    said = set(words(f"{draft.title} {draft.description} {draft.body}"))
    news = dict.fromkeys(hint.text for hint in hints if not said.issuperset(words(hint.text)))
    if news:
        note = replace(note, extra={**note.extra, "index_hint": "; ".join(news)})
    if draft.description and not _is_cut_short(draft.description):
        return note
    summary = max((": ".join(filter(None, (hint.name, hint.text))) for hint in hints), key=len)
    if set(words(f"{draft.title} {draft.description}")).issuperset(words(summary)):
        return note
    if draft.description and not set(words(summary)).issuperset(words(draft.description)):
        summary = f"{draft.description} … {summary}"
    return note.replace(description=summary)


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _is_cut_short(description: str) -> bool:
    """A YAML parser takes " #5251" for a comment, so a host that rewrites front matter drops the rest."""
    has_open_bracket = description.count("(") > description.count(")")
    return has_open_bracket or bool(_LAST_WORD_BEFORE_A_NUMBER.search(description[-20:]))


def _hints(file: File, line: str) -> list[Hint]:
    """One for each link to a note, with the words up to the next. None if the line is a statement of its own."""
    links = [(link, path) for link in _LINK.finditer(line) if (path := _note_at(file, link))]
    if not links:
        return []
    mark = _LIST_MARK.match(line)
    label = line[mark.end() if mark else 0 : links[0][0].start()].strip(_SEPARATORS)
    label_words = [word for word in label.split() if word.strip(_SEPARATORS)]
    if len(label_words) > _MOST_WORDS_IN_A_LABEL and not line.startswith("|"):
        return []
    ends = [link.start() for link, _ in links[1:]] + [len(line)]
    hints: list[Hint] = []
    for (link, path), end in zip(links, ends, strict=True):
        text = line[link.end() : end].strip(_SEPARATORS)
        if label and not hints:
            text = f"{label}: {text}" if text else label
        hints.append(Hint(path, one_line(link["name"] or ""), one_line(text)))
    return hints


def _note_at(index: File, link: re.Match[str]) -> str:
    """The real path of the note, if it lies with the index and can be imported."""
    name = unquote(link["file"]) if link["file"] else link["wiki"].removesuffix(".md") + ".md"
    folder = os.path.dirname(index.real)
    note = File(os.path.join(folder, name.replace("\0", "")), folder, listing)
    try:
        guard.check(note)
        is_note = note.real != index.real and os.path.getsize(note.real) > 0
    except (guard.Skip, OSError):
        return ""
    return note.real if is_note else ""


def _bullets(text: str) -> list[str]:
    """The items of a text that is nothing but a list. Any other text would not make sense in parts."""
    items: list[str] = []
    for line, is_prose in outside_fences(text):
        if is_prose and line.startswith(_BULLETS):
            items.append(line)
        elif items and line[:1] in ("", " ", "\t"):
            items[-1] += "\n" + line
        else:
            return []
    return [item if "\n" in item.strip() else item[2:].strip() for item in items]
