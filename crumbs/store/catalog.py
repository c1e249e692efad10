"""Answers questions about a store from its disposable cache."""

from __future__ import annotations

import marshal
import os

from crumbs.model.fields import FOLDERS, TYPES
from crumbs.store.database import Damaged, Database
from crumbs.store.rows import NEVER, name_key, read_summary, text_key, unpack
from crumbs.store.scan import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from sqlite3 import Connection
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.model.types import MemoryType, Status
    from crumbs.store.layout import Store
    from crumbs.store.rows import AnchorRow

_IN_ORDER = "ORDER BY type_rank, created DESC, title, text_key, id, file"
_CURRENT = "status = :status AND until >= :now"
_TRIGGERED = "doc IN (SELECT doc FROM memories WHERE has_trigger) AND +status = 'active'"
_MOST_VARIABLES = 900


class Catalog:
    """A store as its files are at this moment. `unread` counts those that the deadline left out.

    Without a `listing` the files are not looked at, and the cache is taken as of the last start or write.
    """

    def __init__(self, ctx: Context, store: Store, listing: Listing | None) -> None:
        self.store, self.listing, self.unread = store, listing, 0
        self._deadline = ctx.deadline
        path = os.path.join(store.cache_folder, "catalog.sqlite")
        self._database = Database(path, min(10.0, ctx.seconds_left() / 2), self._prepare)
        self._is_first_connection = True
        self._database.run(lambda db: None)

    def close(self) -> None:
        self._database.close()

    def reread(self, files: Iterable[str]) -> None:
        from crumbs.store.cachefill import reread

        self._database.run(lambda db: reread(db, self.store, list(files)))

    def is_in_step(self) -> bool:
        """Whether the cache holds exactly the listed files, none of which can have changed unseen."""
        return bool(self.listing and self._rows("SELECT fingerprint FROM summary") == [(self.listing.fingerprint,)])

    def everything(self) -> list[Memory]:
        return self._memories(f"1 {_IN_ORDER}")

    def with_status(self, status: Status, now: str) -> list[Memory]:
        return self._memories(f"{_CURRENT} {_IN_ORDER}", {"status": status, "now": now})

    def newest(self, type: MemoryType, now: str, limit: int, skip: int = 0) -> list[Memory]:
        values = {"status": "active", "now": now, "rank": list(TYPES).index(type), "limit": limit, "skip": skip}
        return self._memories(f"{_CURRENT} AND type_rank = :rank {_IN_ORDER} LIMIT :limit OFFSET :skip", values)

    def outline(self, now: str) -> list[tuple[int, str, str, str, str, str]]:
        """Each active memory's number, id, file, title, `note_name` and topics."""
        sql = f"SELECT doc, id, file, title, name, topics FROM memories WHERE +{_CURRENT}"
        return self._rows(sql, {"status": "active", "now": now})

    def anchors(self, keys: Sequence[str]) -> list[AnchorRow]:
        """What the memories, of any status, name under these keys; see `rows.anchor_key`."""
        return self._database.run(lambda db: _where_in(db, "SELECT * FROM anchors WHERE key", keys))

    def links(self) -> list[tuple[int, str]]:
        """Each link in a memory's text: that memory's number, and the name that it links to."""
        return self._rows("SELECT doc, name FROM anchors WHERE key >= 'link ' AND key < 'link!'")

    def pinned(self, now: str) -> list[Memory]:
        where = f"doc IN (SELECT doc FROM memories WHERE pinned) AND +{_CURRENT}"
        return self._memories(where, {"status": "active", "now": now})

    def triggered(self) -> list[Memory]:
        """Those with a path or a command attached, expired or not."""
        return self._memories(f"{_TRIGGERED} {_IN_ORDER}")

    def triggers_version(self) -> bytes:
        """Changes when one of those does: each row starts with its checksum."""
        return b"".join(
            start for (start,) in self._rows(f"SELECT substr(fields, 1, 4) FROM memories WHERE {_TRIGGERED}")
        )

    def linking(self) -> list[Memory]:
        """Those that supersede another or have a relation."""
        return self._memories(f"doc IN (SELECT doc FROM memories WHERE has_links) {_IN_ORDER}")

    def with_subject(self, subject: str) -> list[Memory]:
        return self._memories(f"subject_key = ? {_IN_ORDER}", (name_key(subject),))

    def with_id(self, id: str) -> list[Memory]:
        return self._memories("id = ?", (id,))

    def with_id_prefix(self, prefix: str) -> list[Memory]:
        return self._memories("id >= ? AND id < ?", (prefix, prefix + "\U0010ffff"))

    def with_file_name(self, name: str) -> list[Memory]:
        """`name` may have folders in front, and may lack its `.md`."""
        where = "doc IN (SELECT doc FROM files WHERE substr('/' || file, -length(?)) = ?)"
        return self._memories(where, ("/" + name,) * 2) or self._memories(where, (f"/{name}.md",) * 2)

    def at_file(self, file: str) -> list[Memory]:
        """The memory at this path inside the store, if there is one."""
        return self._memories("doc IN (SELECT doc FROM files WHERE file = ?)", (file,))

    def imported_as(self, name: str) -> list[Memory]:
        """The imported memories that have this `note_name`."""
        return self._memories("name = ? AND is_imported", (name,))

    def with_title(self, title: str) -> list[Memory]:
        return self._memories("title_key = ?", (name_key(title),))

    def with_text(self, body: str) -> list[Memory]:
        return self._memories(f"text_key = ? {_IN_ORDER}", (text_key(body),))

    def astray(self, now: str) -> list[Memory]:
        """The memories that are not in the folder which their status and expiry call for."""
        watched = self._memories(f"is_astray OR until != '{NEVER}'")
        return [m for m in watched if not m.file.startswith(FOLDERS[m.status_at(now)] + "/")]

    def next_expiry(self, now: str) -> str:
        watched = self._rows(f"SELECT until FROM memories WHERE is_astray OR until != '{NEVER}'")
        return str(min((until for (until,) in watched if until >= now), default=NEVER))

    def counts(self, now: str) -> dict[Status, int]:
        """How many memories have each status."""
        counts = dict.fromkeys(FOLDERS, 0)
        for status, is_expired, number in self._rows(
            "SELECT status, until < ?, count(*) FROM memories GROUP BY 1, 2", (now,)
        ):
            counts["archived" if is_expired and status in ("active", "pending") else status] += number
        return counts

    def index_lines(self, now: str) -> list[tuple[int, bytes]]:
        values = {"status": "active", "now": now}
        return self._rows(f"SELECT type_rank, CAST(line AS BLOB) FROM memories WHERE {_CURRENT} {_IN_ORDER}", values)

    def problems(self) -> list[tuple[str, str]]:
        """Each file that was skipped or only partly understood, with the reason."""
        rows = self._rows("SELECT file, problems FROM files WHERE problems IS NOT NULL ORDER BY file")
        return [(file, problem) for file, packed in rows for problem in marshal.loads(packed)]

    def size(self) -> tuple[int, int]:
        """The number of memories, and of terms in all of them."""
        documents, length = self._rows("SELECT documents, length FROM summary")[0]
        return documents, length

    def postings(self, terms: Sequence[str]) -> dict[str, memoryview]:
        """The entries (see `rows.posting`) of those terms that occur."""

        def fetch(db: Connection) -> dict[str, memoryview]:
            rows = _where_in(db, "SELECT term, entries FROM postings WHERE term", terms)
            if not all(isinstance(entries, bytes) and len(entries) % 8 == 0 for _, entries in rows):
                raise Damaged
            return {term: memoryview(entries).cast("Q") for term, entries in rows}

        return self._database.run(fetch)

    def created_between(self, first: str, last: str, limit: int) -> list[int]:
        """The numbers of the active memories from that time."""
        ranks = ",".join(map(str, range(len(TYPES))))
        where = f"status = 'active' AND type_rank IN ({ranks}) AND created BETWEEN ? AND ?"
        sql = f"SELECT doc FROM memories WHERE {where} ORDER BY created, id LIMIT ?"
        return [doc for (doc,) in self._rows(sql, (first, last, limit))]

    def numbered(self, docs: Sequence[int]) -> dict[int, Memory]:
        sql = "SELECT doc, fields FROM memories WHERE doc"
        return self._database.run(lambda db: {doc: unpack(row, self.store) for doc, row in _where_in(db, sql, docs)})

    def _rows(self, sql: str, values: Any = ()) -> list[Any]:
        return self._database.run(lambda db: db.execute(sql, values).fetchall())

    def _memories(self, where: str, values: Any = ()) -> list[Memory]:
        sql = f"SELECT fields FROM memories WHERE {where}"
        return self._database.run(lambda db: [unpack(row, self.store) for (row,) in db.execute(sql, values)])

    def _prepare(self, db: Connection) -> None:
        is_first, self._is_first_connection = self._is_first_connection, False
        summary = read_summary(db)
        if is_first and summary and (summary[0] == self.listing.fingerprint if self.listing else any(summary)):
            return
        from crumbs.store.cachefill import catch_up

        if self.store.scope == "peer" and not self.listing:
            self.store.is_unreachable = True  # There is nothing cached, and its root must not be touched now.
        if not (is_first and self.listing):
            self.listing = Listing(self.store)
        self.unread = catch_up(db, self.store, self.listing, self._deadline)


def _where_in(db: Connection, sql: str, values: Sequence[object]) -> list[Any]:
    chunks = (values[start : start + _MOST_VARIABLES] for start in range(0, len(values), _MOST_VARIABLES))
    return [row for chunk in chunks for row in db.execute(f"{sql} IN ({','.join('?' * len(chunk))})", chunk)]
