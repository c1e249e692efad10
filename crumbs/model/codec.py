"""Between a memory and the text of its file."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model.frontmatter import Document, Entry
from crumbs.model.memory import (
    ASPECTS,
    AUTHORITIES,
    BASES,
    FOLDERS,
    POLICIES,
    RISKS,
    TYPE_BY_WORD,
    UNATTENDED,
    VOLATILITIES,
    Memory,
    title_from,
)
from crumbs.model.names import derived_id
from crumbs.model.times import parse_instant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _text(entry: Entry) -> str:
    return one_line(entry.text())


def _command(entry: Entry) -> str:
    """Its spaces may matter."""
    return entry.text().strip()


def _id(entry: Entry) -> str:
    word = entry.word()
    if len(word) > 100 or not word.isprintable() or any(mark in word for mark in " <>"):
        raise ValueError("one word")
    return word


def _type(entry: Entry) -> str:
    word = entry.keyword()
    return word and TYPE_BY_WORD.get(word, TYPE_BY_WORD.get(word.removesuffix("s"), "fact"))


def _one_of(choices: tuple[str, ...]) -> Callable[[Entry], str]:
    def read(entry: Entry) -> str:
        word = entry.keyword()
        if word and word not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return word

    return read


def _instant(entry: Entry, *, is_expiry: bool = False) -> str:
    word = entry.word()
    if word.lower() in ("", "never", "none"):
        return ""
    if instant := parse_instant(word, local=is_expiry, end_of_day=is_expiry):
        return instant
    raise ValueError("a date such as 2026-09-01")


def _expiry(entry: Entry) -> str:
    return _instant(entry, is_expiry=True)


def _flag(entry: Entry) -> bool | str:
    word = entry.keyword()
    if not word:
        return ""
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "y", "on", "1")


def _fraction(entry: Entry) -> float | str:
    word = entry.word().replace(",", ".")
    try:
        number = word and float(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    except ValueError:
        number = -1.0
    if isinstance(number, float) and not 0 <= number <= 1:
        raise ValueError("a number from 0 to 1")
    return number


def _list(entry: Entry) -> tuple[str, ...]:
    return tuple(map(one_line, entry.items()))


def _records(example: str) -> Callable[[Entry], tuple[dict[str, str], ...]]:
    def read(entry: Entry) -> tuple[dict[str, str], ...]:
        records = entry.records()
        if not records and entry.items():
            raise ValueError(f"a list of tables such as `- {{{example}}}`")
        return records

    return read


# Each key in the order that it is written, with its reader and the other keys that are read as it.
FIELDS: dict[str, tuple[Callable[[Entry], Any], tuple[str, ...]]] = {
    "id": (_id, ()),
    "title": (_text, ("name",)),
    "description": (_text, ("metadata.description",)),
    "type": (_type, ("metadata.type",)),
    "status": (_one_of(tuple(FOLDERS)), ()),
    "created": (_instant, ("created_at", "date")),
    "updated": (_instant, ("updated_at",)),
    "expires": (_expiry, ("expires_at",)),
    "pinned": (_flag, ()),
    "tags": (_list, ("metadata.tags",)),
    "keywords": (_list, ("metadata.keywords",)),
    "paths": (_list, ("globs",)),
    "commands": (_list, ()),
    "derive": (_flag, ()),
    "manual": (_flag, ()),
    "cites": (_records("file: src/db.py"), ()),
    "subject": (_text, ()),
    "aspect": (_one_of(ASPECTS), ()),
    "options": (_list, ()),
    "outcomes": (_records("text: It held"), ()),
    "basis": (_one_of(BASES), ()),
    "evidence": (_text, ()),
    "volatility": (_one_of(VOLATILITIES), ()),
    "verify_with": (_command, ()),
    "verified": (_instant, ()),
    "risk": (_one_of(RISKS), ()),
    "policy": (_one_of(POLICIES), ()),
    "unattended": (_one_of(UNATTENDED), ()),
    "applies_to": (_text, ()),
    "authority": (_one_of(AUTHORITIES), ()),
    "confidence": (_fraction, ()),
    "source": (_text, ()),
    "author": (_text, ()),
    "origin": (_text, ()),
    "imported": (_id, ()),
    "loaded_by": (_list, ()),
    "written_for": (_list, ()),
    "passes_to": (_list, ()),
    "relations": (_records("predicate: solves, to: ID"), ()),
    "supersedes": (_list, ()),
    "forgets": (_list, ()),
}
_ORDER = tuple(FIELDS)
# Sorts by key, and a key's own name before the others that are read as it.
_SPELLINGS = {
    spelling: (rank, key, spelling)
    for rank, (key, spelling) in enumerate((key, name) for key in FIELDS for name in (key, *FIELDS[key][1]))
}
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
    for key in FIELDS:
        value = getattr(memory, key)
        is_owed = key in _ALWAYS_WRITTEN and original is None
        is_unwritten_id = key == "id" and not (key in document.entries and document.entries[key].word() == value)
        if value == getattr(found, key) and not is_owed and not is_unwritten_id:
            continue
        if value == getattr(Memory, key) and key not in _ALWAYS_WRITTEN:
            document.remove(key)
            if getattr(_read(document, memory.file)[0], key) == value:
                continue
        document.set(key, "" if value is None else value, _ORDER, is_text=FIELDS[key][0] in (_text, _command))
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
            if (value := FIELDS[key][0](entry)) != "":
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
