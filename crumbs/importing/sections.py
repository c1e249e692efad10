"""Cutting Markdown at its headings, and text that is still too long at its paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from crumbs.base.text import encode, one_line
from crumbs.model.fences import outside_fences
from crumbs.model.frontmatter import trim
from crumbs.model.memory import MAX_TEXT_BYTES

_HEADING = re.compile(r" ?(#{1,6})[ \t\xa0\u3000]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_DECORATION = re.compile(r"(?s)(?:<!--.*?-->|[\s*_=-])*+")
_FILE_NAME = re.compile(r"(?i)[\w.-]+\.md|(claude|agents|gemini|qwen|memory|memories|memory index)")


@dataclass(frozen=True)
class Section:
    """`trail` is its heading after those above it. `text` is all that stands under it, up to the next.

    If nothing does, it `is_bare`, and has its heading as its text.
    """

    trail: tuple[str, ...]
    text: str
    is_bare: bool = False

    @property
    def title(self) -> str:
        return " › ".join(self.trail)


def sections(text: str, deepest: int = 6) -> Iterator[Section]:
    """A heading with nothing under it may be the whole message, so it becomes its section's text."""
    found: list[tuple[int, str, list[str]]] = [(0, "", [])]
    is_comment = False
    for line, is_prose in outside_fences(text):
        lines = found[-1][2]
        level, heading = _heading(line, lines) if is_prose and not is_comment else (0, "")
        if is_prose and ("-->" in line or line.lstrip().startswith("<!--")):
            is_comment = line.rfind("<!--") > line.rfind("-->")
        if not 0 < level <= deepest:
            lines.append(line)
            continue
        if _UNDERLINE.fullmatch(line):
            lines.pop()
        found.append((level, heading, []))
    above: list[tuple[int, str]] = []
    for number, (level, heading, lines) in enumerate(found):
        above = [entry for entry in above if entry[0] < level]
        # A title such as "CLAUDE.md" says nothing, and would tell a section from its copy in AGENTS.md.
        is_telling = bool(heading) and not (number == 1 and _FILE_NAME.fullmatch(heading))
        above += [(level, heading)] * is_telling
        body = trim("\n".join(lines))
        has_children = number + 1 < len(found) and found[number + 1][0] > level
        if not is_blank(body):
            yield Section(tuple(name for _, name in above), body)
        elif is_telling and not has_children:
            yield Section(tuple(name for _, name in above), heading, is_bare=True)


def is_blank(text: str) -> bool:
    """Rules and comments alone tell an agent nothing."""
    return bool(_DECORATION.fullmatch(text))


def pieces(text: str) -> Iterator[str]:
    """The text in parts that each fit a memory."""
    data, start = encode(text), 0
    while len(data) - start > MAX_TEXT_BYTES:
        window = data[start : start + MAX_TEXT_BYTES].decode("utf-8", "ignore")
        ends = (window.rfind(gap, len(window) // 2) for gap in ("\n#", "\n\n", "\n", " "))
        piece = window[: next((end + 1 for end in ends if end > 0), len(window))]
        start += len(encode(piece))
        yield from filter(None, [trim(piece)])
    yield from filter(None, [trim(data[start:].decode())])


def _heading(line: str, before: list[str]) -> tuple[int, str]:
    if match := _HEADING.fullmatch(line):
        words, _, last = one_line(match[2]).rpartition(" ")
        return len(match[1]), words if words and not last.strip("#") else one_line(match[2])
    # Dashes under a sentence are meant as a rule, whatever Markdown makes of them.
    stands_alone = bool(before) and before[-1][:1].isalnum() and not "".join(before[-2:-1]).strip()
    if stands_alone and _UNDERLINE.fullmatch(line) and len(before[-1]) < 80 and before[-1].rstrip()[-1] not in ".。":
        return 1 if line[0] == "=" else 2, one_line(before[-1])
    return 0, ""
