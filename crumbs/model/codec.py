"""Between a memory and the text of its file."""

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
    from typing import Any

    from crumbs.model.fields import Field, Kind


def _text(entry: FrontMatterEntry) -> str:
    return one_line(entry.text())


def _command(entry: FrontMatterEntry) -> str:
    """Its spaces may matter."""
    return entry.text().strip()


def _id(entry: FrontMatterEntry) -> str:
    word = entry.word()
    if len(word) > 100 or not word.isprintable() or any(mark in word for mark in " <>"):
        raise ValueError("one word")
    return word


def _type(entry: FrontMatterEntry) -> str:
    word = entry.keyword()
    return word and TYPE_BY_WORD.get(word, TYPE_BY_WORD.get(word.removesuffix("s"), "fact"))


def _one_of(choices: tuple[str, ...]) -> Callable[[FrontMatterEntry], str]:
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
    if instant := parse_instant(word, local=is_expiry, end_of_day=is_expiry):
        return instant
    raise ValueError("a date such as 2026-09-01")


def _expiry(entry: FrontMatterEntry) -> str:
    return _instant(entry, is_expiry=True)


def _flag(entry: FrontMatterEntry) -> bool | str:
    word = entry.keyword()
    if not word:
        return ""
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "y", "on", "1")


def _fraction(entry: FrontMatterEntry) -> float | str:
    word = entry.word().replace(",", ".")
    try:
        number = word and float(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    except ValueError:
        number = -1.0
    if isinstance(number, float) and not 0 <= number <= 1:
        raise ValueError("a number from 0 to 1")
    return number


def _list(entry: FrontMatterEntry) -> tuple[str, ...]:
    return tuple(map(one_line, entry.items()))


def _records(example: str) -> Callable[[FrontMatterEntry], tuple[dict[str, str], ...]]:
    def read(entry: FrontMatterEntry) -> tuple[dict[str, str], ...]:
        records = entry.records()
        if not records and entry.items():
            raise ValueError(f"a list of tables such as `- {{{example}}}`")
        return records

    return read


_READERS: dict[Kind, Callable[[FrontMatterEntry], object]] = {
    "text": _text,
    "word": _id,
    "command": _command,
    "flag": _flag,
    "list": _list,
    "instant": _instant,
    "expiry": _expiry,
    "fraction": _fraction,
}


def _reader(field: Field) -> Callable[[FrontMatterEntry], object]:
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


def _spellings() -> dict[str, tuple[int, str, str]]:
    """Each key that a file may have, with a rank that puts a field's own name first, the field, and the key."""
    spellings: dict[str, tuple[int, str, str]] = {}
    for key in KEYS:
        for spelling in (key, *FIELDS[key].also):
            spellings[spelling] = len(spellings), key, spelling
    return spellings


_SPELLINGS = _spellings()
_ALWAYS_WRITTEN = ("id", "type", "authority")

# A file that states no status has that of the folder it was put in.
_STATUS_BY_FOLDER = {"inbox": "pending", "archive": "archived"}


def parse(text: str, file: str) -> tuple[Memory, list[str]]:
    """Any text is a memory. Also returns what is wrong with the file, for `doctor`."""
    return _read(Document(text), file)


def render(memory: Memory, original: str | None = None) -> str:
    """A new file's text, or `original` with only the values that differ changed."""
    document = Document(original or "")
    if document.body != memory.body:
        document.body = memory.body
    found = _read(document, memory.file)[0]
    for key in KEYS:
        value = getattr(memory, key)
        is_owed = key in _ALWAYS_WRITTEN and original is None
        is_unwritten_id = key == "id" and not (key in document.entries and document.entries[key].word() == value)
        if value == getattr(found, key) and not is_owed and not is_unwritten_id:
            continue
        if value == getattr(Memory, key) and key not in _ALWAYS_WRITTEN:
            document.remove(key)
            if getattr(_read(document, memory.file)[0], key) == value:
                continue
        document.set(key, "" if value is None else value, KEYS, is_text=FIELDS[key].kind in ("text", "command"))
    return document.render()


def _read(document: Document, file: str) -> tuple[Memory, list[str]]:
    entries, problems = document.entries, list(document.problems)
    if "metadata" in entries:
        entries = entries | {f"metadata.{key}": entry for key, entry in entries["metadata"].children().items()}
    fields: dict[str, Any] = {"file": file, "body": document.body}
    last = ""
    for _, key, spelling in sorted(_SPELLINGS[spelling] for spelling in entries if spelling in _SPELLINGS):
        if key == last:
            continue
        entry, last = entries[spelling], key
        try:
            if (value := _READER_OF[key](entry)) != "":
                fields[key] = value
        except ValueError as expected:
            written = one_line(" ".join([entry.first, *entry.more]))
            problems.append(f"`{entry.key}: {written[:60]}` is ignored; make it {expected}")
    if "status" not in fields and (status := _STATUS_BY_FOLDER.get(file.partition("/")[0])):
        fields["status"] = status
    if "id" not in fields:
        fields["id"] = derived_id(file)
    if "title" not in fields:
        stem = file.rpartition("/")[2].rpartition(".")[0]
        fields["title"] = title_from(fields["body"]) or title_from(fields.get("description", "")) or stem
    return Memory(**fields), problems
