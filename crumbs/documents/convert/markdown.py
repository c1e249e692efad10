"""Markdown, as it is. Its front matter becomes text like the rest, so it can claim nothing."""

from __future__ import annotations

from crumbs.documents.convert.text import read
from crumbs.documents.convert.writer import Writer
from crumbs.model.frontmatter import Document, trim
from crumbs.model.sections import fence_after

_HEAD = 65_536


def convert(data: bytes, out: Writer) -> None:
    text = read(data, out).lstrip("\n")
    end = text.find("\n---", 0, _HEAD) if text.startswith("---") else -1
    front = Document(text[: end + 4]) if end > 0 else Document()
    if "title" in front.entries:
        out.title = front.entries["title"].text()
    has_front = bool(front.entries) and not front.body
    out.verbatim(trim(_with_marked_headings(text[end + 4 :] if has_front else text)))
    if has_front and set(front.entries) != {"title"}:
        out.code("\n".join(front.lines), "yaml")


def _with_marked_headings(text: str) -> str:
    """An underlined heading gets `#` marks, the one form that outlines and pages know."""
    lines, fence = ["", ""], ""
    for line in text.split("\n"):
        rule, above = line.rstrip(), lines[-1]
        is_rule = len(rule) > 1 and rule[0] in "=-" and not rule.strip(rule[0])
        if is_rule and not fence and not lines[-2].strip() and above.strip() and above[0] not in " \t#>|-*+`~<":
            lines[-1] = f"{'#' if rule[0] == '=' else '##'} {above}"
        else:
            lines.append(line)
            fence = fence_after(line, fence)
    return "\n".join(lines)
