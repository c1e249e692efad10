"""Reads a memory from the text of its file, and writes it back."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model.fields import FIELDS
from crumbs.model.frontmatter import Document, FrontMatterEntry
from crumbs.model.memory import TYPE_BY_WORD, Memory, title_from
from crumbs.model.names import derived_id
from crumbs.model.times import parse_instant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crumbs.model.fields import Field, Kind
    from crumbs.model.types import Status

    # A reader returns a field's value, or the empty text if there is none.
    # For a wrong value it raises a ValueError whose message says what was expected.
    Reader = Callable[[FrontMatterEntry], object]

_LONGEST_ID = 100
_TRUE_WORDS = ("true", "yes", "y", "on", "1")
_FALSE_WORDS = ("false", "no", "n", "off", "0")


def _text(entry: FrontMatterEntry) -> str:
    return one_line(entry.text())


def _command(entry: FrontMatterEntry) -> str:
    """Keeps the spaces inside it, since they may matter."""
    return entry.text().strip()


def _id(entry: FrontMatterEntry) -> str:
    word = entry.word()
    if len(word) > _LONGEST_ID or not word.isprintable() or any(mark in word for mark in " <>"):
        raise ValueError("one word")
    return word


def _type(entry: FrontMatterEntry) -> str:
    word = entry.keyword()
    if not word:
        return ""
    return TYPE_BY_WORD.get(word) or TYPE_BY_WORD.get(word.removesuffix("s")) or "fact"


def _one_of(choices: tuple[str, ...]) -> Reader:
    def read(entry: FrontMatterEntry) -> str:
        word = entry.keyword()
        if word and word not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return word

    return read


def _instant(entry: FrontMatterEntry, *, is_expiry: bool = False) -> str:
    word = entry.word()
    if word.lower() in ("", "never", "none"):
        return ""
    instant = parse_instant(word, local=is_expiry, end_of_day=is_expiry)
    if not instant:
        raise ValueError("a date such as 2026-09-01")
    return instant


def _expiry(entry: FrontMatterEntry) -> str:
    return _instant(entry, is_expiry=True)


def _flag(entry: FrontMatterEntry) -> bool | str:
    word = entry.keyword()
    if not word:
        return ""
    if word not in _TRUE_WORDS and word not in _FALSE_WORDS:
        raise ValueError("true or false")
    return word in _TRUE_WORDS


def _fraction(entry: FrontMatterEntry) -> float | str:
    word = entry.word().replace(",", ".")
    if not word:
        return ""
    expected = "a number from 0 to 1"
    try:
        number = float(word.removesuffix("%"))
    except ValueError:
        raise ValueError(expected) from None
    if word.endswith("%"):
        number /= 100
    if not 0 <= number <= 1:
        raise ValueError(expected)
    return number


def _list(entry: FrontMatterEntry) -> tuple[str, ...]:
    return tuple(map(one_line, entry.items()))


def _records(example: str) -> Reader:
    def read(entry: FrontMatterEntry) -> tuple[dict[str, str], ...]:
        records = entry.records()
        if not records and entry.items():
            raise ValueError(f"a list of tables such as `- {{{example}}}`")
        return records

    return read


_READERS: dict[Kind, Reader] = {
    "text": _text,
    "word": _id,
    "command": _command,
    "flag": _flag,
    "list": _list,
    "instant": _instant,
    "expiry": _expiry,
    "fraction": _fraction,
}


def _reader(field: Field) -> Reader:
    if field.name == "type":
        return _type
    if field.kind == "choice":
        return _one_of(field.choices)
    if field.kind == "records":
        return _records(field.example)
    return _READERS[field.kind]


# The keys of the front matter, in the order in which they are written.
KEYS = tuple(field.name for field in FIELDS.values() if field.kind != "body")
_READER_OF = {key: _reader(FIELDS[key]) for key in KEYS}


def _fields_by_spelling() -> dict[str, str]:
    """Returns the field for each key that a file may have. A field's own name comes before its other spellings."""
    fields = {}
    for key in KEYS:
        for spelling in (key, *FIELDS[key].also):
            fields[spelling] = key
    return fields


_FIELD_OF = _fields_by_spelling()
_RANK_OF = {spelling: rank for rank, spelling in enumerate(_FIELD_OF)}
_ALWAYS_WRITTEN = ("id", "type", "authority")

# A file that states no status has that of the folder it was put in.
_STATUS_BY_FOLDER: dict[str, Status] = {"inbox": "pending", "archive": "archived"}


def parse(text: str, file: str) -> tuple[Memory, list[str]]:
    """Reads any text as a memory. It also returns what is wrong with the file, for `doctor`."""
    return _read(Document(text), file)


def render(memory: Memory, original: str | None = None) -> str:
    """Returns a new file's text, or `original` with only those values changed that differ from the memory's."""
    document = Document(original or "")
    if document.body != memory.body:
        document.body = memory.body
    found, _ = _read(document, memory.file)
    # An id that is only derived from the path would change when the file moves, so it is always written.
    has_id = "id" in document.entries and document.entries["id"].word() == memory.id
    for key in KEYS:
        value = getattr(memory, key)
        is_required = (key in _ALWAYS_WRITTEN and original is None) or (key == "id" and not has_id)
        if value == getattr(found, key) and not is_required:
            continue
        if value == FIELDS[key].default and key not in _ALWAYS_WRITTEN:
            # A default is left out, unless another spelling or the folder would then give a different value.
            document.remove(key)
            without_key, _ = _read(document, memory.file)
            if getattr(without_key, key) == value:
                continue
        document.set(key, "" if value is None else value, KEYS, is_text=FIELDS[key].kind in ("text", "command"))
    return document.render()


def _read(document: Document, file: str) -> tuple[Memory, list[str]]:
    entries = document.entries
    if "metadata" in entries:
        nested = entries["metadata"].children()
        entries = entries | {f"metadata.{key}": entry for key, entry in nested.items()}

    memory = Memory(file=file, body=document.body)
    problems = list(document.problems)
    previous_key = ""
    for spelling in sorted(entries.keys() & _RANK_OF.keys(), key=_RANK_OF.__getitem__):
        key = _FIELD_OF[spelling]
        if key == previous_key:  # Only the first spelling of a field counts.
            continue
        previous_key = key
        entry = entries[spelling]
        try:
            value = _READER_OF[key](entry)
        except ValueError as expected:
            written = one_line(" ".join([entry.first, *entry.more]))
            problems.append(f"`{entry.key}: {written[:60]}` is ignored; make it {expected}")
            continue
        if value != "":
            setattr(memory, key, value)
    if memory.paths or memory.commands:
        memory.paths = _usable_patterns(memory.paths, problems)
        memory.commands = _usable_patterns(memory.commands, problems)
    _derive_missing_fields(memory)
    return memory, problems


def _usable_patterns(patterns: tuple[str, ...], problems: list[str]) -> tuple[str, ...]:
    from crumbs.model.globs import why_unusable

    usable = []
    for pattern in patterns:
        if reason := why_unusable(pattern):
            problems.append(f"the pattern `{one_line(pattern[:40])}…` is ignored: {reason}")
        else:
            usable.append(pattern)
    return tuple(usable)


def _derive_missing_fields(memory: Memory) -> None:
    folder = memory.file.partition("/")[0]
    if folder in _STATUS_BY_FOLDER and "status" not in vars(memory):
        memory.status = _STATUS_BY_FOLDER[folder]
    if not memory.id:
        memory.id = derived_id(memory.file)
    if not memory.title:
        stem = memory.name.rpartition(".")[0]
        memory.title = title_from(memory.body) or title_from(memory.description) or stem
