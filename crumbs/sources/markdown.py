"""Makes the Markdown that wikis export plain enough for grep."""

from __future__ import annotations

import re
from collections.abc import Callable

from crumbs.base.text import one_line
from crumbs.model.fences import outside_fences

_INLINE_CODE = re.compile(r"(?<!\\)`[^`\n]+`")
_PLACEHOLDER = re.compile(r"\0(\d+)\0")
_INNERMOST_TABLE = re.compile(r"(?s)<table\b[^>]*>((?:(?!<table\b).)*?)</table>")
_CELL = re.compile(r"(?s)<t[dh]\b[^>]*>(.*?)</t[dh]>")
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")
_ESCAPE_WITHIN_LINE = re.compile(r"(?<=[^\n\\])\\([-_.+!(){}$^~&#])")
_BLANK_LINES = re.compile(r"\n{3,}")


def plain_markdown(markdown: str, clean_prose: Callable[[str], str]) -> str:
    """Applies `clean_prose`, drops the escapes inside words, and turns HTML tables into Markdown ones.

    Code is left as it is. It is replaced by numbered placeholders meanwhile.
    """
    code: list[str] = []

    def set_aside(text: str) -> str:
        code.append(text)
        return f"\0{len(code) - 1}\0"

    lines = []
    for line, is_prose in outside_fences(markdown.replace("\0", "")):
        if is_prose:
            lines.append(_INLINE_CODE.sub(lambda match: set_aside(match[0]), line))
        else:
            lines.append(set_aside(line))
    text = clean_prose("\n".join(lines))
    text = _INNERMOST_TABLE.sub(_markdown_table, text)
    text = _ESCAPE_WITHIN_LINE.sub(r"\1", text)
    text = _BLANK_LINES.sub("\n\n", text)
    text = _PLACEHOLDER.sub(lambda match: code[int(match[1])], text)
    return text.strip()


def _markdown_table(table: re.Match[str]) -> str:
    rows = []
    for row in table[1].split("</tr>"):
        cells = [_UNESCAPED_BAR.sub(r"\\|", one_line(cell)) for cell in _CELL.findall(row)]
        if cells:
            rows.append(cells)
    if not rows:
        return table[0]
    width = max(len(row) for row in rows)
    rows.insert(1, ["---" for _ in range(width)])
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
