"""A Markdown file with front matter, read leniently and edited without disturbing the rest."""

from __future__ import annotations

from crumbs.base.text import line_end, unix_lines
from crumbs.model import scalars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.model.scalars import Value

_CONFLICT_MARKERS = ("<<<<<<< ", "=======", ">>>>>>> ", "||||||| ")


class FrontMatterEntry:
    """One key, with the rest of its line and the lines that continue its value."""

    def __init__(self, key: str, first: str, start: int) -> None:
        self.key, self.first, self.start = key, first, start
        self.more: list[str] = []

    @property
    def end(self) -> int:
        return self.start + 1 + len(self.more)

    def text(self) -> str:
        return scalars.read_text(self.first, self.more)

    def word(self) -> str:
        return scalars.read_word(self.first, self.more)

    def keyword(self) -> str:
        """One of a fixed set of words, in any case or width, and with or without a full stop."""
        word = self.word()
        if not word.isascii():
            from unicodedata import normalize

            word = normalize("NFKC", word)
        return word.lower().removesuffix(".")

    def items(self) -> tuple[str, ...]:
        return scalars.read_list(self.first, self.more)

    def records(self) -> tuple[dict[str, str], ...]:
        """A list of small tables, each written as `{a: b, c: d}` or as an indented block."""
        is_flow = self.first[:1] in ("[", "{")
        items = (
            [[item] for item in scalars.flow_items(self.first, self.more)]
            if is_flow
            else scalars.block_items(self.more)
        )
        tables = (scalars.pairs(scalars.joined(lines)) if lines[0][:1] == "{" else lines for lines in items)
        records = ({key: entry.text() for key, entry in _entries(lines).items()} for lines in tables)
        return tuple(filter(None, records))

    def children(self) -> dict[str, FrontMatterEntry]:
        """The keys one level down, of a nested block or of `{a: b}`."""
        if self.first.startswith("{"):
            return _entries(scalars.pairs(self.first))
        indent = min((len(line) - len(line.lstrip()) for line in self.more if line.strip()), default=0)
        return _entries([line[indent:] for line in self.more])


class Document:
    """`lines` are the front matter between its fences; `entries` index them by lower-case key."""

    def __init__(self, text: str = "") -> None:
        self.problems: list[str] = []
        self._newline = line_end(text)
        text = unix_lines(text)
        if "<<<<<<< " in text and "\n<<<<<<< " in "\n" + text and "\n>>>>>>> " in text:
            self.problems.append("it holds merge conflict markers; keep one side")
        self.lines, self._rest = self._split(text)
        self.entries = _entries(self.lines)
        if stray := next(filter(_is_prose, self.lines), ""):
            self.problems.append(f"the line `{stray[:40]}` in its front matter has no key; move it below the `---`")

    @property
    def body(self) -> str:
        return trim(self._rest)

    @body.setter
    def body(self, body: str) -> None:
        self._rest = f"\n{body}\n" if body else ""

    def set(self, key: str, value: Value, order: Sequence[str] = (), *, is_text: bool = True) -> None:
        """Replaces a key in its place, or adds it after the last key that comes before it in `order`.

        A comment after the old value stays, except in text, where `#` was part of the value.
        """
        line, *more = f"{key}:{scalars.write_value(value)}".split("\n")
        if entry := self.entries.get(key):
            position = entry.start
            line += "" if is_text else scalars.trailing_comment(entry.first)
            self._cut(key)
        elif key in order:
            earlier = (self.entries.get(name) for name in order[: order.index(key)])
            position = max((entry.end for entry in earlier if entry), default=self._after_strays())
        else:
            position = len(self.lines)
        self.lines[position:position] = [line, *more]
        self.entries = _entries(self.lines)

    def remove(self, key: str) -> None:
        """The last key is only emptied if other lines remain, since without a key they would be read as the body."""
        if key in self.entries:
            self._cut(key)
            if len(self.entries) == 1 and "".join(self.lines).strip():
                self.lines.append(f"{key}:")
            self.entries = _entries(self.lines)

    def render(self) -> str:
        return "\n".join(["---", *self.lines, "---", self._rest]).replace("\n", self._newline)

    def _cut(self, key: str) -> None:
        """Its comment lines stay, at the margin, where no value above can take them in."""
        for entry in reversed([entry for entry in _every_entry(self.lines) if entry.key == key]):
            self.lines[entry.start : entry.end] = [line for line in map(str.lstrip, entry.more) if line[:1] == "#"]

    def _after_strays(self) -> int:
        """A key put above a line that belongs to none would take that line for part of its value."""
        first = min((entry.start for entry in self.entries.values()), default=len(self.lines))
        return max((n + 1 for n in range(first) if self.lines[n].strip() and self.lines[n][0] != "#"), default=0)

    def _split(self, text: str) -> tuple[list[str], str]:
        bare: tuple[list[str], str] = [], "\n" + text if text else ""
        if not text.lstrip().startswith("---"):
            return bare
        opening, *lines = text.lstrip().split("\n")
        if opening.rstrip() != "---":
            return bare
        for number, line in enumerate(lines):
            if line.rstrip() in ("---", "..."):
                is_front_matter = any(map(_key_of, lines[:number])) or not "".join(lines[:number]).strip()
                return (lines[:number], "\n".join(lines[number + 1 :])) if is_front_matter else bare
            if number and not lines[number - 1].strip() and _is_prose(line):
                break
        # No closing fence: the keys at the top still count, and all else is kept as the body.
        keys = 0
        while keys < len(lines) and (_key_of(lines[keys]).islower() or (keys and lines[keys][:1] in (" ", "-"))):
            keys += 1
        self.problems.append("its front matter has no closing `---`; add one")
        return (lines[:keys], "\n".join(lines[keys:])) if keys else bare


def trim(body: str) -> str:
    """Without blank lines at either end. The first line keeps its indent."""
    body = body.rstrip()
    blank = len(body) - len(body.lstrip())
    return body[body.rfind("\n", 0, blank) + 1 :]


def _key_of(line: str) -> str:
    name, colon, rest = line.partition(":")
    if colon and name.isidentifier():  # Nearly every key.
        return "" if rest.startswith("//") else name
    name = name.rstrip().strip("\"'")
    is_name = name.replace("-", "_").replace(".", "_").replace(" ", "_", 2).isidentifier()
    return name if colon and is_name and line[0] not in " \t-" and not rest.startswith("//") else ""


def _is_prose(line: str) -> bool:
    return bool(line) and not (line[0] in " \t#-]" or _key_of(line) or line.startswith(_CONFLICT_MARKERS))


def _entries(lines: Sequence[str]) -> dict[str, FrontMatterEntry]:
    """A repeated key counts the first time."""
    entries: dict[str, FrontMatterEntry] = {}
    for entry in _every_entry(lines):
        entries.setdefault(entry.key, entry)
    return entries


def _every_entry(lines: Sequence[str]) -> list[FrontMatterEntry]:
    """Comments and blank lines after a value are not part of it."""
    entries = []
    current = None
    for number, line in enumerate(lines):
        if key := _key_of(line):
            current = FrontMatterEntry(key.lower(), line.partition(":")[2].strip(), number)
            entries.append(current)
        elif line.startswith(_CONFLICT_MARKERS):
            current = None
        elif current and line.strip() and not line.startswith("#"):
            current.more += lines[current.end : number + 1]
    return entries
