"""Finds the headings of a Markdown text, and cuts a long text into parts."""

from __future__ import annotations

from crumbs.model.fences import fence_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_LONGEST_HEADING = 200
_DEEPEST_LEVEL = 6


class Section:
    """A heading's line and the lines up to the next heading. `level` is 0 for the text before the first heading."""

    def __init__(self, level: int, heading: str) -> None:
        self.level = level
        self.heading = heading
        self.lines: list[str] = []

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def has_body(self) -> bool:
        """True if it has any text besides its heading."""
        below_heading = self.lines[1:] if self.level else self.lines
        return any(map(str.strip, below_heading))


def sections(text: str) -> list[Section]:
    return list(_sections(text.split("\n")))


def parts(text: str | Iterable[str], size: int) -> Iterator[tuple[list[str], str]]:
    """Yields parts of about `size` characters, each after the headings that it is under.

    The cuts are at headings where possible. A huge text can be given as its lines.
    """
    lines = text.split("\n") if isinstance(text, str) else text
    for headings, part in _untrimmed_parts(lines, size):
        if part.strip():
            yield headings, part.strip("\n")


def is_table_rule(line: str) -> bool:
    """True for the line below a table's header."""
    return "|" in line and "-" in line and not line.strip("|-: ")


def _sections(lines: Iterable[str]) -> Iterator[Section]:
    section = Section(0, "")
    fence = ""
    for line in lines:
        if line[:1] == "#" and not fence:
            marks, _, heading = line.partition(" ")
            if len(marks) <= _DEEPEST_LEVEL and not marks.strip("#") and heading.strip():
                if section.level or section.has_body:
                    yield section
                section = Section(len(marks), heading.strip()[:_LONGEST_HEADING])
        fence = fence_after(line, fence)
        section.lines.append(line)
    if section.level or section.has_body:
        yield section


def _untrimmed_parts(lines: Iterable[str], size: int) -> Iterator[tuple[list[str], str]]:
    enclosing: list[Section] = []  # The current section, after those that it is under.
    headings: list[str] = []
    part = ""
    has_body = False
    for section in _sections(lines):
        enclosing = [above for above in enclosing if above.level < section.level]
        if section.level:
            enclosing.append(section)
        length = sum(map(len, section.lines)) + len(section.lines) - 1
        # A short run of bare headings stays with the text that follows it.
        can_stand_alone = has_body or len(part) > size // 2
        if part and len(part) + length > size and can_stand_alone:
            yield headings, part
            part = ""
            has_body = False
        pieces = _pieces(section.lines, size) if length > size else [section.text]
        for number, piece in enumerate(pieces):
            if number > 0:
                yield headings, part
                part = ""
            if not part:
                headings = [above.heading for above in enclosing]
            part += piece + "\n"
        has_body = has_body or section.has_body
    yield headings, part


def _pieces(lines: list[str], size: int) -> Iterator[str]:
    """Cuts a long section into pieces that stand alone. A table repeats its header, and a code block its fences."""
    piece: list[str] = []
    table_header: list[str] = []
    length = 0
    fence = ""
    previous = ""
    for line in _wrapped(lines, size):
        starts_paragraph = not previous and not fence and bool(line.strip())
        is_nearly_full = length > size * 3 // 4
        is_full = length + len(line) > size and length > size // 8
        if is_full and is_table_rule(line) and length < 2 * size:
            is_full = False  # The rule stays with its header.
        if is_full or (starts_paragraph and is_nearly_full):
            yield "\n".join([*piece, fence])
            length = 0
            if fence:
                piece = [fence]
            elif "|" in line:
                piece = list(table_header)
            else:
                piece = []
        if not fence and is_table_rule(line) and len(previous) + len(line) < size:
            table_header = [previous, line]
        elif "|" not in line:
            table_header = []
        piece.append(line)
        length += len(line) + 1
        fence = fence_after(line, fence)
        previous = line
    yield "\n".join(piece)


def _wrapped(lines: list[str], size: int) -> Iterator[str]:
    """Yields the lines, with any that is longer than `size` cut into several, after a space where possible."""
    for line in lines:
        start = 0
        while len(line) - start > size:
            space = line.rfind(" ", start + size // 2, start + size)
            end = space + 1 if space >= 0 else start + size
            yield line[start:end]
            start = end
        yield line[start:]
