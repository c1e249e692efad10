"""Cuts Markdown at its headings, and text that is still too long at its paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from crumbs.base.text import cut_to_bytes, one_line
from crumbs.model.fences import outside_fences
from crumbs.model.frontmatter import trim
from crumbs.model.memory import MAX_TEXT_BYTES

_HEADING = re.compile(r" ?(?P<hashes>#{1,6})[ \t\xa0\u3000]+(?P<text>\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_DECORATION = re.compile(r"(?s)(?:<!--.*?-->|[\s*_=-])*+")
_FILE_NAME = re.compile(r"(?i)[\w.-]+\.md|(claude|agents|gemini|qwen|memory|memories|memory index)")
_LONGEST_UNDERLINED = 79
_BREAKS = ("\n#", "\n\n", "\n", " ")  # Where a long text is cut, from the best place to the worst.


@dataclass(frozen=True)
class Section:
    """The text under a heading, up to the next. `trail` has the headings above it, and then its own.

    A heading with nothing under it `is_bare`, and is its own text.
    """

    trail: tuple[str, ...]
    text: str
    is_bare: bool = False

    @property
    def title(self) -> str:
        return " › ".join(self.trail)


@dataclass
class _Heading:
    """A heading and the lines under it. The start of the text counts as an empty one of level 0."""

    level: int
    text: str
    lines: list[str] = field(default_factory=list)


def sections(text: str, deepest: int = 6) -> Iterator[Section]:
    """Yields the sections that say something. Headings below the level `deepest` do not start one."""
    headings = _split_at_headings(text, deepest)
    open_headings: list[_Heading] = []
    for number, heading in enumerate(headings):
        open_headings = [above for above in open_headings if above.level < heading.level]
        # A title such as "CLAUDE.md" says nothing, and would tell a section from its copy in AGENTS.md.
        is_file_title = number == 1 and _FILE_NAME.fullmatch(heading.text)
        is_meaningful = heading.text and not is_file_title
        if is_meaningful:
            open_headings.append(heading)
        trail = tuple(above.text for above in open_headings)
        body = trim("\n".join(heading.lines))
        has_children = number + 1 < len(headings) and headings[number + 1].level > heading.level
        if not is_blank(body):
            yield Section(trail, body)
        elif is_meaningful and not has_children:  # The heading may be the whole message.
            yield Section(trail, heading.text, is_bare=True)


def is_blank(text: str) -> bool:
    """True if the text has only horizontal rules and comments, which tell an agent nothing."""
    return bool(_DECORATION.fullmatch(text))


def pieces(text: str) -> Iterator[str]:
    """Yields the text in parts that each fit a memory."""
    start = 0
    while start < len(text):
        piece = cut_to_bytes(text[start : start + MAX_TEXT_BYTES], MAX_TEXT_BYTES)
        if start + len(piece) < len(text):
            piece = _up_to_a_break(piece)
        start += len(piece)
        if trimmed := trim(piece):
            yield trimmed


def _up_to_a_break(text: str) -> str:
    """Cuts the text at the best place in its second half, if there is one."""
    for gap in _BREAKS:
        position = text.rfind(gap, len(text) // 2)
        if position > 0:
            return text[: position + 1]
    return text


def _split_at_headings(text: str, deepest: int) -> list[_Heading]:
    headings = [_Heading(0, "")]
    is_in_comment = False
    for line, is_prose in outside_fences(text):
        lines = headings[-1].lines
        heading = None
        if is_prose and not is_in_comment:
            heading = _hash_heading(line) or _underlined_heading(line, lines)
        if is_prose and ("-->" in line or line.lstrip().startswith("<!--")):
            is_in_comment = line.rfind("<!--") > line.rfind("-->")
        if heading is None or heading.level > deepest:
            lines.append(line)
            continue
        if _UNDERLINE.fullmatch(line):
            lines.pop()  # That was the heading's text.
        headings.append(heading)
    return headings


def _hash_heading(line: str) -> _Heading | None:
    match = _HEADING.fullmatch(line)
    if not match:
        return None
    text = one_line(match["text"])
    words, _, last_word = text.rpartition(" ")
    if words and not last_word.strip("#"):  # As in "## Title ##".
        text = words
    return _Heading(len(match["hashes"]), text)


def _underlined_heading(line: str, before: list[str]) -> _Heading | None:
    """Returns the heading that this line underlines. Dashes under a sentence are meant as a horizontal rule."""
    if not before or not _UNDERLINE.fullmatch(line):
        return None
    text = before[-1]
    starts_paragraph = len(before) == 1 or not before[-2].strip()
    if not starts_paragraph or not text[:1].isalnum():
        return None
    if len(text) > _LONGEST_UNDERLINED or text.rstrip().endswith((".", "。")):
        return None
    return _Heading(1 if line.startswith("=") else 2, one_line(text))
