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
        self.key = key
        self.first = first
        self.start = start  # The number of its first line in the front matter.
        self.more: list[str] = []

    @property
    def end(self) -> int:
        return self.start + 1 + len(self.more)

    def text(self) -> str:
        return scalars.read_text(self.first, self.more)

    def word(self) -> str:
        return scalars.read_word(self.first, self.more)

    def keyword(self) -> str:
        """Reads one of a fixed set of words, in any case or width, and with or without a full stop."""
        word = self.word()
        if not word.isascii():
            from unicodedata import normalize

            word = normalize("NFKC", word)
        return word.lower().removesuffix(".")

    def items(self) -> tuple[str, ...]:
        return scalars.read_list(self.first, self.more)

    def records(self) -> tuple[dict[str, str], ...]:
        """Reads a list of small tables, each written as `{a: b, c: d}` or as an indented block."""
        if self.first.startswith(("[", "{")):
            items = [[item] for item in scalars.flow_items(self.first, self.more)]
        else:
            items = scalars.block_items(self.more)
        records = []
        for lines in items:
            if lines[0].startswith("{"):
                lines = scalars.pairs(scalars.joined(lines))
            record = {key: entry.text() for key, entry in _entries(lines).items()}
            if record:
                records.append(record)
        return tuple(records)

    def children(self) -> dict[str, FrontMatterEntry]:
        """Returns the keys one level down, of a nested block or of `{a: b}`."""
        if self.first.startswith("{"):
            return _entries(scalars.pairs(self.first))
        return _entries(scalars.dedented(self.more))


class Document:
    """A file's text. `lines` are the front matter between its `---` lines, and `entries` has it by lower-case key."""

    def __init__(self, text: str = "") -> None:
        self.problems: list[str] = []
        self._newline = line_end(text)
        text = unix_lines(text)
        if _has_merge_conflict(text):
            self.problems.append("it holds merge conflict markers; keep one side")
        self.lines, self._rest = self._split(text)
        self.entries = _entries(self.lines)
        stray = next(filter(_is_prose, self.lines), "")
        if stray:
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
        if key in self.entries:
            old = self.entries[key]
            position = old.start
            if not is_text:
                line += scalars.trailing_comment(old.first)
            self._cut(key)
        elif key in order:
            earlier = [self.entries[name] for name in order[: order.index(key)] if name in self.entries]
            position = max((entry.end for entry in earlier), default=self._after_stray_lines())
        else:
            position = len(self.lines)
        self.lines[position:position] = [line, *more]
        self.entries = _entries(self.lines)

    def remove(self, key: str) -> None:
        """Removes a key. If only lines without a key would remain, it is emptied, or they would be read as the body."""
        if key in self.entries:
            self._cut(key)
            if len(self.entries) == 1 and "".join(self.lines).strip():
                self.lines.append(f"{key}:")
            self.entries = _entries(self.lines)

    def render(self) -> str:
        return "\n".join(["---", *self.lines, "---", self._rest]).replace("\n", self._newline)

    def _cut(self, key: str) -> None:
        """Removes a key's lines. Comments among them stay, at the margin, so that the value above cannot take them."""
        for entry in reversed(_every_entry(self.lines)):
            if entry.key == key:
                comments = [line for line in map(str.lstrip, entry.more) if line.startswith("#")]
                self.lines[entry.start : entry.end] = comments

    def _after_stray_lines(self) -> int:
        """Returns the first place for a new key. Above a line that has no key, it would take that line as its own."""
        first_key = min((entry.start for entry in self.entries.values()), default=len(self.lines))
        position = 0
        for number, line in enumerate(self.lines[:first_key], 1):
            if line.strip() and not line.startswith("#"):
                position = number
        return position

    def _split(self, text: str) -> tuple[list[str], str]:
        """Returns the lines of the front matter, and the text after it."""
        if not text.lstrip().startswith("---"):
            return _without_front_matter(text)
        opening, *lines = text.lstrip().split("\n")
        if opening.rstrip() != "---":
            return _without_front_matter(text)
        for number, line in enumerate(lines):
            if line.rstrip() in ("---", "..."):
                front = lines[:number]
                if any(map(_key_of, front)) or not "".join(front).strip():
                    return front, "\n".join(lines[number + 1 :])
                return _without_front_matter(text)  # These were two horizontal rules.
            if number > 0 and not lines[number - 1].strip() and _is_prose(line):
                break  # The body has begun, so a later `---` is a horizontal rule.

        # The keys at the top still count, and all else is kept as the body.
        self.problems.append("its front matter has no closing `---`; add one")
        end = _end_of_keys(lines)
        if end == 0:
            return _without_front_matter(text)
        return lines[:end], "\n".join(lines[end:])


def trim(body: str) -> str:
    """Removes blank lines at either end. The first line keeps its indent."""
    body = body.rstrip()
    first_character = len(body) - len(body.lstrip())
    line_start = body.rfind("\n", 0, first_character) + 1
    return body[line_start:]


def _without_front_matter(text: str) -> tuple[list[str], str]:
    """The text gains a blank line above it, which sets it apart from front matter that is added later."""
    rest = "\n" + text if text else ""
    return [], rest


def _end_of_keys(lines: list[str]) -> int:
    """Counts the lines at the top that have a lower-case key or continue one."""
    for number, line in enumerate(lines):
        is_continuation = number > 0 and line.startswith((" ", "-"))
        if not (_key_of(line).islower() or is_continuation):
            return number
    return len(lines)


def _has_merge_conflict(text: str) -> bool:
    return "\n>>>>>>> " in text and (text.startswith("<<<<<<< ") or "\n<<<<<<< " in text)


def _key_of(line: str) -> str:
    """Returns the key that a line starts with, or the empty text. The start of a URL is not a key."""
    name, colon, rest = line.partition(":")
    if not colon or rest.startswith("//"):
        return ""
    if name.isidentifier():  # Nearly every key is like this.
        return name
    if line[0] in " \t-":
        return ""
    name = name.rstrip().strip("\"'")
    # A key may have hyphens, dots and up to two spaces.
    is_name = name.replace("-", "_").replace(".", "_").replace(" ", "_", 2).isidentifier()
    return name if is_name else ""


def _is_prose(line: str) -> bool:
    """True for a line that has no key, and is no comment, conflict marker or continuation of a value."""
    if not line or line[0] in " \t#-]":
        return False
    return not (_key_of(line) or line.startswith(_CONFLICT_MARKERS))


def _entries(lines: Sequence[str]) -> dict[str, FrontMatterEntry]:
    """Returns the entries by key. Of a repeated key, the first counts."""
    entries: dict[str, FrontMatterEntry] = {}
    for entry in _every_entry(lines):
        entries.setdefault(entry.key, entry)
    return entries


def _every_entry(lines: Sequence[str]) -> list[FrontMatterEntry]:
    """Returns the entries in order, with any repeats. Comments and blank lines after a value are not part of it."""
    entries = []
    current = None
    for number, line in enumerate(lines):
        key = _key_of(line)
        if key:
            current = FrontMatterEntry(key.lower(), line.partition(":")[2].strip(), number)
            entries.append(current)
        elif line.startswith(_CONFLICT_MARKERS):
            current = None
        elif current and line.strip() and not line.startswith("#"):
            current.more += lines[current.end : number + 1]
    return entries
