"""How memories and postings are packed in the cache."""

from __future__ import annotations

import marshal

from crumbs.base.digest import digest
from crumbs.base.text import one_line
from crumbs.model.memory import Memory
from crumbs.store.database import Damaged
from crumbs.store.layout import edition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from crumbs.model.mentions import Kind, Mention
    from crumbs.store.layout import Store

    # The key, the memory's number, the name as it spells it, how often it does, and its total for that kind.
    AnchorRow = tuple[str, int, str, int, int]

NEVER = "~"  # Sorts after every instant.


def read_summary(db: Connection) -> tuple[bytes | None, int] | None:
    """The fingerprint of the files cached and the number of memories; None for an empty or outdated cache."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'summary'").fetchone():
        return None
    row = db.execute("SELECT fingerprint, documents FROM summary WHERE edition = ?", (edition(),)).fetchone()
    return (row[0], row[1]) if row else None


def pack(memory: Memory) -> bytes:
    fields = marshal.dumps(vars(memory))
    return digest(fields, 4) + fields


def unpack(packed: object, store: Store) -> Memory:
    if not isinstance(packed, bytes) or packed[:4] != digest(packed[4:], 4):
        raise Damaged
    return store.placed(Memory(**marshal.loads(packed[4:])))


def text_key(text: str) -> bytes:
    """Equal for texts that differ only in white space."""
    return digest(one_line(text))


def name_key(name: str) -> bytes:
    return text_key(name.casefold().rstrip("."))


def anchor_key(kind: Kind, name: str) -> str:
    """A path is filed under its last part, since notes give paths from any folder. `scripts/deploy` may be a file."""
    if kind in ("file", "folder"):
        return "path " + name.rpartition("/")[2]
    return f"{kind} {name}"


def anchor_rows(doc: int, mentions: dict[Mention, int]) -> list[AnchorRow]:
    totals: dict[str, int] = {}
    for (kind, _), count in mentions.items():
        totals[kind] = totals.get(kind, 0) + count
    # An issue number and a hash are two ways to name a change, and a name without an extension may be a file's.
    totals["number"] = totals["commit"] = totals.get("number", 0) + totals.get("commit", 0)
    totals["folder"] = totals.get("file", 0) + 1
    rows = {}
    for (kind, name), count in mentions.items():
        key = anchor_key(kind, name)
        rows[key, name] = (key, doc, name, count, totals[kind])
    return list(rows.values())


def posting(doc: int, length: int, weight: int) -> int:
    """One 64-bit entry of a term's list: 41 bits of document, 15 of its length, 8 of the term's weight."""
    return doc << 23 | min(length, 0x7FFF) << 8 | min(weight, 0xFF)
