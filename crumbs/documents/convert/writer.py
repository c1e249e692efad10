"""The Markdown that every converter writes. Emphasis is left out, so that grep finds a phrase across it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from crumbs.base.text import one_line
from crumbs.documents.convert.limits import MOST_CELLS, MOST_TEXT, check_columns, too_large

_LOOKS_STRUCTURAL = re.compile(r"^(?=#{1,6} |```|~~~)", re.MULTILINE)
_URL_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29"})
_LONGEST_URL, _DEEPEST_ITEM, _MOST_CAPTIONS = 2000, 8, 20
_ROW_COST = 8  # In cells.
_ROLES = {
    "title": "title",
    **dict.fromkeys(("quote", "intense quote", "block text", "quotations", "block quotation"), "quote"),
    **dict.fromkeys(("code", "source code", "html preformatted", "preformatted text"), "code"),
}


class Writer:
    """`title` is what the document calls itself, if anything, and `warning` what the user should know of the result.

    `quoted` is the depth of quotation to write at.
    """

    def __init__(self) -> None:
        self.title, self.warning, self.quoted = "", "", 0
        self._pieces: list[str] = []
        self._size = self._cells = 0
        self._last = self._section = ""
        self._depth = -1

    def text(self) -> str:
        self._pieces[1:] = ["".join(self._pieces[1:]).strip("\n")] * bool(self._pieces)  # Held once, however large.
        return "".join(self._pieces[1:])

    def verbatim(self, markdown: str) -> None:
        self._add(markdown, "verbatim")

    def heading(self, level: int, text: str) -> None:
        if text := one_line(text):
            self._add(f"{'#' * min(max(level, 1), 6)} {text}", "heading")

    def section(self, name: str) -> None:
        """The heading of a sheet, slide or page, which is written only if something follows it."""
        self._section = name and f"## {one_line(name)}"

    def slide(self, number: int, title: str) -> None:
        self.section("" if title.strip() else f"Slide {number}")
        self.heading(2, title.strip() and f"Slide {number}: {title}")

    def paragraph(self, text: str) -> None:
        self._add(_LOOKS_STRUCTURAL.sub(r"\\", "\n".join(filter(None, map(one_line, text.split("\n"))))), "paragraph")

    def paragraphs(self, text: str) -> None:
        """Plain text, with its spacing as it is."""
        self._add(_LOOKS_STRUCTURAL.sub(r"\\", text), "paragraph")

    def quotation(self, text: str) -> None:
        self.quoted += 1
        self.paragraph(text)
        self.quoted -= 1

    def item(self, depth: int, text: str, number: int | None = None) -> None:
        if text := one_line(text):
            # Markdown would take an item that skips a level for code.
            depth = min(depth, _DEEPEST_ITEM, self._depth + 1 if self._last == "item" else 0)
            self._add(f"{'    ' * depth}{'-' if number is None else f'{number}.'} {text}", "item")
            self._depth = depth

    def code(self, text: str, language: str = "") -> None:
        if text.strip():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
            self._add("\n".join([fence + language, text.lstrip("\n").rstrip(), fence]), "code")

    def table(self, rows: Iterable[Sequence[str]], *, may_have_caption: bool = False) -> None:
        """Without its empty rows and columns. A caption is a cell or two above a wider header, as sheets have."""
        lines, size = [], 0  # A row is held as one string, which takes a fraction of the memory.
        for row in rows:
            check_columns(len(row))
            self._cells += len(row) + _ROW_COST
            if self._cells > MOST_CELLS:
                raise too_large("its tables have too many cells")
            self._check(size := size + sum(map(len, filter(None, row))))
            if line := "\t".join([cell and one_line(cell) for cell in row]).rstrip("\t"):
                lines.append(line)
        filled = [[cell for cell in line.split("\t") if cell] for line in lines[: _MOST_CAPTIONS + 1]]
        fewest = 3 if any(len(cells) > 4 for cells in filled) else 2
        captions = next((n for n, cells in enumerate(filled) if len(cells) >= fewest), 0) * may_have_caption
        for cells in filled[:captions]:
            self.paragraph(" ".join(cells))
        if lines := lines[captions:]:
            used = sorted({n for line in lines for n, cell in enumerate(line.split("\t")) if cell})
            self._check(3 * len(used) * len(lines))
            for number, line in enumerate(lines):
                cells = line.replace("|", "\\|").split("\t")
                lines[number] = f"| {' | '.join([cells[n] if n < len(cells) else '' for n in used])} |"
            lines.insert(1, "|" + " --- |" * len(used))
            self._add("\n".join(lines), "table")

    def _add(self, block: str, kind: str) -> None:
        if not block:
            return
        if self._section:
            self._pieces += ["\n\n", self._section]
            self._size += len(self._section)
            self._last = self._section = ""
        if self.quoted:
            mark = "> " * min(self.quoted, 4)
            block = mark + block.replace("\n", "\n" + mark)
        self._check(len(block))
        self._size += len(block) + 2
        self._pieces += ["\n" if kind == self._last == "item" else "\n\n", block]
        self._last = kind

    def _check(self, more: int) -> None:
        if self._size + more > MOST_TEXT:
            raise too_large("its text would take more than 150 MB")


def link(text: str, target: str) -> str:
    """A jump within the document, a script or embedded data leaves only its text."""
    label, target = one_line(text), one_line(target) if len(target) <= _LONGEST_URL else ""
    if not label or not target or target.lower().startswith(("#", "javascript:", "vbscript:", "data:")):
        return text
    if label.rstrip("/") == target.removeprefix("mailto:").rstrip("/"):
        return text
    label = label.replace("[", "\\[").replace("]", "\\]")
    return f"{' ' * text[0].isspace()}[{label}]({target.translate(_URL_ESCAPES)}){' ' * text[-1].isspace()}"


def raised(text: str) -> str:
    """A superscript. Without a mark, ten to the third would read as 103."""
    return "^" + text if text.lstrip("[-−")[:1].isdigit() else text


def picture(description: str) -> str:
    return f" (image: {one_line(description)}) " if description.strip() else ""


def field_link(instruction: str, text: str) -> str:
    """The text of a Word or RTF field, as a link if the field is one."""
    target = re.match(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]+))', instruction)
    return link(text, target[1] or target[2] or "") if target else text


def style_role(name: str) -> str:
    """What a word processor's paragraph style is for: a heading's level, title, quote, code, contents or nothing."""
    name = name.strip().lower()
    if re.fullmatch(r"heading ?[1-9]", name):
        return name[-1]
    return "contents" if re.fullmatch(r"(?:toc|contents) (?:\d|heading)", name) else _ROLES.get(name, "")
