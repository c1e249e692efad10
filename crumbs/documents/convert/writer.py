"""Builds the Markdown that every converter produces. Emphasis is left out, so that grep finds a phrase across it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Literal

from crumbs.base.text import one_line
from crumbs.documents.convert.limits import MOST_CELLS, MOST_TEXT, check_columns, too_large
from crumbs.documents.convert.marks import finished
from crumbs.documents.convert.omissions import Omissions

# This stands for a cell that is merged with the one above. It repeats that one's text, so that each row is whole.
AS_ABOVE = "\ufdd5"

# This matches the start of a line that Markdown would take for a heading or a code fence.
_LOOKS_LIKE_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~)", re.MULTILINE)
_HYPERLINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]+))')
_URL_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29"})
_USELESS_TARGETS = ("#", "javascript:", "vbscript:", "data:")
_LONGEST_URL = 2000
_DEEPEST_HEADING = 6
_DEEPEST_ITEM = 8
_DEEPEST_QUOTE = 4
_MOST_CAPTION_ROWS = 20
_ROW_COST = 8  # Towards the limit on cells, a row counts as this many more than it has.

# What a word processor's paragraph style is for. A number is the level of a heading.
StyleRole = Literal["", "title", "quote", "code", "contents"] | int
_ROLES: dict[str, StyleRole] = {
    "title": "title",
    "quote": "quote",
    "intense quote": "quote",
    "block text": "quote",
    "quotations": "quote",
    "block quotation": "quote",
    "code": "code",
    "source code": "code",
    "html preformatted": "code",
    "preformatted text": "code",
}


class Writer:
    """Collects a document block by block. A block that has no text is left out."""

    def __init__(self) -> None:
        self.warning = ""  # What the user should know of the result, besides the omissions.
        self.omissions = Omissions()
        self.quote_depth = 0  # Blocks are written inside this many levels of quotation.
        self._title = ""
        self._pieces: list[str] = []
        self._characters = 0
        self._cells = 0
        self._waiting_heading = ""
        self._last_item_depth: int | None = None  # None unless the last block was a list item.

    @property
    def title(self) -> str:
        """What the document calls itself, if anything."""
        return self._title

    @title.setter
    def title(self, text: str) -> None:
        self._title = finished(text)

    def warnings(self) -> list[str]:
        own = [self.warning] if self.warning else []
        return own + self.omissions.warnings()

    def text(self) -> str:
        # The joined text replaces its pieces, so that a large one is held in memory only once.
        self._pieces = ["".join(self._pieces).strip("\n")]
        return self._pieces[0]

    def verbatim(self, markdown: str) -> None:
        self._add(markdown)

    def heading(self, level: int, text: str) -> None:
        text = one_line(finished(text))
        if text:
            level = min(max(level, 1), _DEEPEST_HEADING)
            self._add(f"{'#' * level} {text}")

    def section(self, name: str) -> None:
        """Starts a sheet, slide or page. Its heading is written only if something follows it."""
        self._waiting_heading = f"## {one_line(name)}" if name else ""

    def slide(self, number: int, title: str) -> None:
        if title.strip():
            self._waiting_heading = ""
            self.heading(2, f"Slide {number}: {title}")
        else:
            self.section(f"Slide {number}")

    def speaker_notes(self, text: str) -> None:
        if text.strip():
            self.quotation(f"Notes: {text}")

    def paragraph(self, text: str) -> None:
        lines = [one_line(line) for line in finished(text).split("\n")]
        self.plain_text("\n".join(line for line in lines if line))

    def plain_text(self, text: str) -> None:
        """Writes text with its spacing as it is. A line that would read as a heading or a fence is escaped."""
        if "#" in text or "`" in text or "~" in text:  # This test takes far less time than the search.
            text = _LOOKS_LIKE_MARKUP.sub(r"\\", text)
        self._add(text)

    def quotation(self, text: str) -> None:
        self.quote_depth += 1
        self.paragraph(text)
        self.quote_depth -= 1

    def item(self, depth: int, text: str, number: int | None = None) -> None:
        """Writes a list item, which has a bullet if it has no number. The outermost list has depth 0."""
        text = one_line(finished(text))
        if not text:
            return
        # An item goes at most one level deeper than the last, since Markdown would take a deeper one for code.
        deepest = 0 if self._last_item_depth is None else self._last_item_depth + 1
        depth = min(depth, deepest, _DEEPEST_ITEM)
        marker = "-" if number is None else f"{number}."
        self._add(f"{'    ' * depth}{marker} {text}", item_depth=depth)

    def outline(self, items: Iterable[tuple[int, str]]) -> None:
        """Writes a list from the depth and the text of each item."""
        for depth, text in items:
            self.item(depth, text)

    def code(self, text: str, language: str = "") -> None:
        text = finished(text)
        if not text.strip():
            return
        longest_run = max((len(run) for run in re.findall("`{3,}", text)), default=2)
        fence = "`" * (longest_run + 1)
        self._add("\n".join([fence + language, text.lstrip("\n").rstrip(), fence]))

    def table(self, rows: Iterable[Sequence[str]], *, may_have_caption: bool = False) -> None:
        """Writes a table without its empty rows and columns. Caption rows, as sheets have, become paragraphs."""
        lines = self._collect_rows(rows)
        if may_have_caption:
            captions = _count_caption_rows(lines)
            for line in lines[:captions]:
                self.paragraph(line)
            del lines[:captions]
        if not lines:
            return
        columns = _used_columns(lines)
        self._check_room(len(" | ") * len(columns) * len(lines))
        for index, line in enumerate(lines):
            cells = line.replace("|", "\\|").split("\t")
            used = [cells[column] if column < len(cells) else "" for column in columns]
            lines[index] = f"| {' | '.join(used)} |"
        lines.insert(1, "|" + " --- |" * len(columns))
        self._add("\n".join(lines))

    def _collect_rows(self, rows: Iterable[Sequence[str]]) -> list[str]:
        """Returns each row that is not empty as one string with tabs, which takes far less memory than a list."""
        lines = []
        characters = 0
        above: Sequence[str] = []
        for row in rows:
            check_columns(len(row))
            self._cells += len(row) + _ROW_COST
            if self._cells > MOST_CELLS:
                raise too_large("its tables have too many cells")
            has_own_text = True
            if AS_ABOVE in row:
                has_own_text = any(cell.strip() for cell in row if cell != AS_ABOVE)
                row = _with_merged_cells(row, above)
            above = row
            characters += sum(map(len, row))
            self._check_room(characters)
            cells = [one_line(finished(cell)) if cell else "" for cell in row]
            line = "\t".join(cells).rstrip("\t")
            if line and has_own_text:
                lines.append(line)
        return lines

    def _add(self, block: str, item_depth: int | None = None) -> None:
        if not block:
            return
        if self._waiting_heading:
            self._append("\n\n", self._waiting_heading)
            self._waiting_heading = ""
            self._last_item_depth = None
        if self.quote_depth:
            prefix = "> " * min(self.quote_depth, _DEEPEST_QUOTE)
            block = prefix + block.replace("\n", "\n" + prefix)
        self._check_room(len(block))
        continues_list = item_depth is not None and self._last_item_depth is not None
        self._append("\n" if continues_list else "\n\n", block)
        self._last_item_depth = item_depth

    def _append(self, separator: str, block: str) -> None:
        if self._pieces:  # The first block gets none, so that a huge one need not be copied to be joined.
            self._pieces.append(separator)
        self._pieces.append(block)
        self._characters += len(separator) + len(block)

    def _check_room(self, characters: int) -> None:
        if self._characters + characters > MOST_TEXT:
            raise too_large("its text would take more than 150 MB")


def _with_merged_cells(row: Sequence[str], above: Sequence[str]) -> list[str]:
    cells = list(row)
    for column, cell in enumerate(row):
        if cell == AS_ABOVE:
            cells[column] = above[column] if column < len(above) else ""
    return cells


def _count_caption_rows(lines: list[str]) -> int:
    """Counts the rows above the header that have only one cell, or only two above a table of five columns or more."""
    widths = []
    for line in lines[: _MOST_CAPTION_ROWS + 1]:
        filled = [cell for cell in line.split("\t") if cell]
        widths.append(len(filled))
    narrowest_header = 3 if max(widths, default=0) >= 5 else 2
    for index, width in enumerate(widths):
        if width >= narrowest_header:
            return index
    return 0


def _used_columns(lines: list[str]) -> list[int]:
    used = set()
    for line in lines:
        for column, cell in enumerate(line.split("\t")):
            if cell:
                used.add(column)
    return sorted(used)


def pad_row(cells: list[str], width: int) -> None:
    """Adds empty cells to a row until it has this many."""
    cells.extend(repeat("", width - len(cells)))


def link(text: str, target: str) -> str:
    """Returns a Markdown link. A jump within the document, a script or embedded data leaves only the text."""
    if len(target) > _LONGEST_URL:
        return text
    label = one_line(text)
    target = one_line(target)
    if not label or not target or target.lower().startswith(_USELESS_TARGETS):
        return text
    shows_its_target = label.rstrip("/") == target.removeprefix("mailto:").rstrip("/")
    if shows_its_target:
        return text
    label = label.replace("[", "\\[").replace("]", "\\]")
    space_before = " " if text[0].isspace() else ""
    space_after = " " if text[-1].isspace() else ""
    return f"{space_before}[{label}]({target.translate(_URL_ESCAPES)}){space_after}"


def field_link(instruction: str, text: str) -> str:
    """Returns the text of a Word or RTF field, as a link if the field is one."""
    match = _HYPERLINK_FIELD.match(instruction)
    if not match:
        return text
    return link(text, match[1] or match[2] or "")


def picture(description: str) -> str:
    return f" (image: {one_line(description)}) " if description.strip() else ""


def style_role(name: str) -> StyleRole:
    """Returns what a paragraph style is for, going by its name."""
    name = name.strip().lower()
    if re.fullmatch(r"heading ?[1-9]", name):
        return int(name[-1])
    if re.fullmatch(r"(?:toc|contents) (?:\d|heading)", name):
        return "contents"
    return _ROLES.get(name, "")
