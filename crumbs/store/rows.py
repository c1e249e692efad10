"""Packs memories, anchors and postings into the rows of a store's cache."""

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

    # A row of the `anchors` table: the key, the memory's number, the name as the memory spells it, how often the
    # memory has that name, and how often it has any name of that kind.
    AnchorRow = tuple[str, int, str, int, int]

NEVER = "~"  # The expiry of a memory that has none. It sorts after every instant.
POSTING_BYTES = 8
CHECKSUM_BYTES = 4


class Summary:
    """What a cache says of itself. `fingerprint` is that of the listing which it matches, if it matches one."""

    def __init__(self, fingerprint: bytes | None, documents: int, zone: str) -> None:
        self.zone = zone  # The time zone in which its expiries were read.
        self.fingerprint = fingerprint
        self.documents = documents


def read_summary(db: Connection) -> Summary | None:
    """Returns None for a cache that is empty, or was written by another edition."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'summary'").fetchone():
        return None
    row = db.execute("SELECT fingerprint, documents, zone FROM summary WHERE edition = ?", (edition(),)).fetchone()
    return Summary(*row) if row else None


def pack(memory: Memory) -> bytes:
    fields = marshal.dumps(vars(memory))
    return digest(fields, CHECKSUM_BYTES) + fields


def unpack(packed: object, store: Store) -> Memory:
    if not isinstance(packed, bytes):
        raise Damaged
    fields = packed[CHECKSUM_BYTES:]
    if packed[:CHECKSUM_BYTES] != digest(fields, CHECKSUM_BYTES):
        raise Damaged
    return store.placed(Memory(**marshal.loads(fields)))


def text_key(text: str) -> bytes:
    """Returns the same key for texts that differ only in white space."""
    return digest(one_line(text))


def name_key(name: str) -> bytes:
    return text_key(name.casefold().rstrip("."))


def anchor_key(kind: Kind, name: str) -> str:
    """Returns the key under which an anchor is looked up.

    A path is filed under its last part, since notes give paths from any folder. Files and folders share their keys,
    since a name such as `scripts/deploy` may be either.
    """
    if kind in ("file", "folder"):
        return "path " + name.rpartition("/")[2]
    return f"{kind} {name}"


def anchor_rows(doc: int, mentions: dict[Mention, int]) -> list[AnchorRow]:
    totals: dict[str, int] = {}
    for (kind, _), count in mentions.items():
        totals[kind] = totals.get(kind, 0) + count
    # An issue number and a hash are two ways to name a change, and a name without an extension may be a file's.
    changes = totals.get("number", 0) + totals.get("commit", 0)
    totals["number"] = changes
    totals["commit"] = changes
    totals["folder"] = totals.get("file", 0) + 1
    rows = {}
    for (kind, name), count in mentions.items():
        key = anchor_key(kind, name)
        rows[key, name] = (key, doc, name, count, totals[kind])
    return list(rows.values())


def posting(doc: int, length: int, weight: int) -> int:
    """Packs one entry of a term's list: 41 bits of the memory's number, 15 of its length and 8 of the term's weight.

    `search.corpus` takes these bits apart in its own loops, for speed.
    """
    return doc << 23 | min(length, 0x7FFF) << 8 | min(weight, 0xFF)
