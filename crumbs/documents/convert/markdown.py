"""Keeps Markdown as it is. Its front matter becomes ordinary text, so that it cannot set any field of a memory."""

from __future__ import annotations

from crumbs.documents.convert.text import read_text
from crumbs.documents.convert.writer import Writer
from crumbs.model.fences import fence_after
from crumbs.model.frontmatter import Document, trim

_FRONT_MATTER_END = "\n---"
_LONGEST_FRONT_MATTER = 65_536
_BLOCK_MARKS = " \t#>|-*+`~<"  # A line that starts with one of these is not the text of a heading.


def convert(data: bytes, out: Writer) -> None:
    text = read_text(data, out).lstrip("\n")
    length = _front_matter_length(text)
    front = Document(text[:length]) if length else Document()
    if "title" in front.entries:
        out.title = front.entries["title"].text()
    has_front_matter = bool(front.entries) and not front.body
    if has_front_matter:
        text = text[length:]
    out.verbatim(trim(_with_hash_headings(text)))
    if has_front_matter and set(front.entries) != {"title"}:
        out.code("\n".join(front.lines), "yaml")


def _front_matter_length(text: str) -> int:
    """Returns the length of what looks like front matter, with both of its marker lines, or 0."""
    if not text.startswith("---"):
        return 0
    end = text.find(_FRONT_MATTER_END, 0, _LONGEST_FRONT_MATTER)
    if end < 0:
        return 0
    return end + len(_FRONT_MATTER_END)


def _with_hash_headings(text: str) -> str:
    """Rewrites each underlined heading with `#` marks, the only form that outlines and pages know."""
    lines = ["", ""]  # With these, there are always two earlier lines to look at.
    fence = ""
    for line in text.split("\n"):
        if not fence and _is_underline(line) and _could_be_heading(lines[-1], line_above=lines[-2]):
            marks = "#" if line.startswith("=") else "##"
            lines[-1] = f"{marks} {lines[-1]}"
        else:
            lines.append(line)
            fence = fence_after(line, fence)
    return "\n".join(lines)


def _is_underline(line: str) -> bool:
    return line.startswith(("==", "--")) and not line.rstrip().strip(line[0])


def _could_be_heading(line: str, line_above: str) -> bool:
    return bool(line.strip()) and line[0] not in _BLOCK_MARKS and not line_above.strip()
