"""Answers questions about a store from its disposable cache."""

from __future__ import annotations

import marshal

from crumbs.base.text import without_surrogates
from crumbs.model.fields import FOLDERS, TYPES
from crumbs.store.database import Damaged, Database
from crumbs.store.layout import time_zone
from crumbs.store.rows import CHECKSUM_BYTES, NEVER, POSTING_BYTES, name_key, read_summary, text_key, unpack
from crumbs.store.scan import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from sqlite3 import Connection
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.model.types import MemoryType, Status
    from crumbs.store.layout import Store
    from crumbs.store.rows import AnchorRow, Summary

    SqlValues = Sequence[object] | Mapping[str, object]

_IN_ORDER = "ORDER BY type_rank, created DESC, title, text_key, id, file"
_CURRENT = "status = :status AND until >= :now"
# A `+` before a column keeps SQLite from using that column's index, where another way is faster.
_TRIGGERED = "doc IN (SELECT doc FROM memories WHERE has_trigger) AND +status = 'active'"
_MAY_MOVE = f"is_astray OR until != '{NEVER}'"
_MOST_VARIABLES = 900
_MOST_WAIT_SECONDS = 10.0


class Catalog:
    """The memories of a store, as its files are at this moment.

    Without a `listing` the files are not looked at, and the cache is taken as of the last start or write.
    """

    def __init__(self, ctx: Context, store: Store, listing: Listing | None) -> None:
        self.store = store
        self.listing = listing
        self.unread = 0  # How many files could not be read before the deadline.
        self._deadline = ctx.deadline
        self._is_hurried = ctx.door == "hook"
        self._database = Database(store.catalog_path, min(_MOST_WAIT_SECONDS, ctx.seconds_left() / 2), self._prepare)
        self._is_first_connection = True
        self._database.run(lambda db: None)  # This opens the cache and brings it up to date.

    def close(self) -> None:
        self._database.close()

    def reread(self, files: Iterable[str]) -> None:
        from crumbs.store.cachefill import reread

        self._database.run(lambda db: reread(db, self.store, list(files), is_hurried=True))

    def is_in_step(self) -> bool:
        """True if the cache holds exactly the listed files, none of which can have changed unseen."""
        if not self.listing:
            return False
        return self._rows("SELECT fingerprint FROM summary") == [(self.listing.fingerprint,)]

    def everything(self) -> list[Memory]:
        return self._memories(f"1 {_IN_ORDER}")

    def with_status(self, status: Status, now: str) -> list[Memory]:
        return self._memories(f"{_CURRENT} {_IN_ORDER}", {"status": status, "now": now})

    def newest(self, type: MemoryType, now: str, limit: int, skip: int = 0) -> list[Memory]:
        values = {"status": "active", "now": now, "rank": list(TYPES).index(type), "limit": limit, "skip": skip}
        return self._memories(f"{_CURRENT} AND type_rank = :rank {_IN_ORDER} LIMIT :limit OFFSET :skip", values)

    def outline(self, now: str) -> list[tuple[int, str, str, str, str, str]]:
        """Returns each active memory's number, id, file, title, `note_name` and topics."""
        sql = f"SELECT doc, id, file, title, name, topics FROM memories WHERE +{_CURRENT}"
        return self._rows(sql, {"status": "active", "now": now})

    def anchors(self, keys: Sequence[str]) -> list[AnchorRow]:
        """Returns the anchors under these keys, of memories of any status. See `rows.anchor_key`."""
        keys = [without_surrogates(key) for key in keys]  # A file's name need not be text.
        return self._database.run(lambda db: _where_in(db, "SELECT * FROM anchors WHERE key", keys))

    def links(self) -> list[tuple[int, str]]:
        """Returns each link in a memory's text, as that memory's number and the name that it links to."""
        return self._rows("SELECT doc, name FROM anchors WHERE key >= 'link ' AND key < 'link!'")

    def pinned(self, now: str) -> list[Memory]:
        where = f"doc IN (SELECT doc FROM memories WHERE pinned) AND +{_CURRENT}"
        return self._memories(where, {"status": "active", "now": now})

    def for_roles(self, now: str) -> list[Memory]:
        where = f"doc IN (SELECT doc FROM memories WHERE has_role) AND +{_CURRENT}"
        return self._memories(where, {"status": "active", "now": now})

    def rule_texts(self, now: str) -> dict[str, bytes]:
        """Returns a digest of the text of each active rule, preference and decision, by its id."""
        sql = f"SELECT id, text_key FROM memories WHERE {_CURRENT} AND type_rank <= :rank"
        return dict(self._rows(sql, {"status": "active", "now": now, "rank": list(TYPES).index("decision")}))

    def triggered(self) -> list[Memory]:
        """Returns the active memories with a path or a command attached, expired or not."""
        return self._memories(f"{_TRIGGERED} {_IN_ORDER}")

    def triggers_version(self) -> bytes:
        """Returns the checksums of the `triggered` memories, so it changes when one of them does."""
        rows = self._rows(f"SELECT substr(fields, 1, {CHECKSUM_BYTES}) FROM memories WHERE {_TRIGGERED}")
        return b"".join(checksum for (checksum,) in rows)

    def linking(self) -> list[Memory]:
        """Returns the memories that supersede another, have a relation, or were shared as another."""
        return self._memories(f"doc IN (SELECT doc FROM memories WHERE has_links) {_IN_ORDER}")

    def with_subject(self, subject: str) -> list[Memory]:
        return self._memories(f"subject_key = ? {_IN_ORDER}", (name_key(subject),))

    def with_id(self, id: str) -> list[Memory]:
        return self._memories("id = ?", (id,))

    def with_id_prefix(self, prefix: str) -> list[Memory]:
        return self._memories("id >= ? AND id < ?", (prefix, prefix + "\U0010ffff"))

    def with_file_name(self, name: str) -> list[Memory]:
        """`name` may have folders in front, and may lack its `.md`."""
        where = "doc IN (SELECT doc FROM files WHERE substr('/' || file, -length(:ending)) = :ending)"
        return self._memories(where, {"ending": f"/{name}"}) or self._memories(where, {"ending": f"/{name}.md"})

    def at_file(self, file: str) -> list[Memory]:
        """Returns the memory at this path inside the store, if there is one."""
        return self._memories("doc IN (SELECT doc FROM files WHERE file = ?)", (file,))

    def imported_as(self, name: str) -> list[Memory]:
        """Returns the imported memories that have this `note_name`."""
        return self._memories("name = ? AND is_imported", (name,))

    def with_title(self, title: str) -> list[Memory]:
        return self._memories("title_key = ?", (name_key(title),))

    def with_text(self, body: str) -> list[Memory]:
        return self._memories(f"text_key = ? {_IN_ORDER}", (text_key(body),))

    def misplaced(self, now: str) -> list[Memory]:
        """Returns the memories that are not in the folder which their status and expiry call for."""
        found = []
        for memory in self._memories(_MAY_MOVE):
            folder = FOLDERS[memory.status_at(now)]
            if not memory.file.startswith(folder + "/"):
                found.append(memory)
        return found

    def next_expiry(self, now: str) -> str:
        """Returns when the next memory expires, or `NEVER`."""
        rows: list[tuple[str]] = self._rows(f"SELECT until FROM memories WHERE {_MAY_MOVE}")
        return min((until for (until,) in rows if until >= now), default=NEVER)

    def counts(self, now: str) -> dict[Status, int]:
        """Returns how many memories have each status."""
        counts = dict.fromkeys(FOLDERS, 0)
        rows = self._rows("SELECT status, until < ?, count(*) FROM memories GROUP BY 1, 2", (now,))
        for status, is_expired, number in rows:
            if is_expired and status in ("active", "pending"):
                status = "archived"
            counts[status] += number
        return counts

    def index_lines(self, now: str) -> list[tuple[int, bytes]]:
        values = {"status": "active", "now": now}
        return self._rows(f"SELECT type_rank, CAST(line AS BLOB) FROM memories WHERE {_CURRENT} {_IN_ORDER}", values)

    def problems(self) -> list[tuple[str, str]]:
        """Returns each file that was skipped or only partly understood, with the reason."""
        rows = self._rows("SELECT file, problems FROM files WHERE problems IS NOT NULL ORDER BY file")
        found = []
        for file, packed in rows:
            found += [(file, problem) for problem in marshal.loads(packed)]
        return found

    def is_empty(self) -> bool:
        return self._rows("SELECT documents FROM summary") == [(0,)]

    def lacks_postings(self) -> bool:
        """True if a hook or a large write has put off the postings of some memories. `size` adds them."""
        return bool(self._rows("SELECT 1 FROM unposted LIMIT 1"))

    def size(self) -> tuple[int, int]:
        """Returns the number of memories, and of terms in all of them. Every search starts with this."""
        self._database.run(self._finish_postings)
        documents, length = self._rows("SELECT documents, length FROM summary")[0]
        return documents, length

    def postings(self, terms: Sequence[str]) -> dict[str, memoryview]:
        """Returns the entries (see `rows.posting`) of those terms that occur."""

        def fetch(db: Connection) -> dict[str, memoryview]:
            rows = _where_in(db, "SELECT term, entries FROM postings WHERE term", terms)
            if not all(isinstance(entries, bytes) and len(entries) % POSTING_BYTES == 0 for _, entries in rows):
                raise Damaged
            return {term: memoryview(entries).cast("Q") for term, entries in rows}

        return self._database.run(fetch)

    def created_between(self, first: str, last: str, limit: int) -> list[int]:
        """Returns the numbers of the active memories from that time."""
        ranks = ",".join(map(str, range(len(TYPES))))
        where = f"status = 'active' AND type_rank IN ({ranks}) AND created BETWEEN ? AND ?"
        sql = f"SELECT doc FROM memories WHERE {where} ORDER BY created, id LIMIT ?"
        return [doc for (doc,) in self._rows(sql, (first, last, limit))]

    def numbered(self, docs: Sequence[int]) -> dict[int, Memory]:
        """Returns the memories that have these numbers."""
        sql = "SELECT doc, fields FROM memories WHERE doc"
        return self._database.run(lambda db: {doc: unpack(row, self.store) for doc, row in _where_in(db, sql, docs)})

    def _rows(self, sql: str, values: SqlValues = ()) -> list[Any]:
        return self._database.run(lambda db: db.execute(sql, values).fetchall())

    def _memories(self, where: str, values: SqlValues = ()) -> list[Memory]:
        sql = f"SELECT fields FROM memories WHERE {where}"
        return self._database.run(lambda db: [unpack(row, self.store) for (row,) in db.execute(sql, values)])

    def _prepare(self, db: Connection) -> None:
        """Brings a newly opened cache up to date. It runs again when a damaged cache is replaced."""
        is_first = self._is_first_connection
        self._is_first_connection = False
        summary = read_summary(db)
        may_touch_files = self.listing or self.store.scope != "peer"
        if summary and summary.zone != time_zone() and may_touch_files:
            from crumbs.store.cachefill import change_time_zone

            change_time_zone(db, self.store)
            summary = read_summary(db)
        if is_first and summary and self._can_use_as_it_is(summary):
            return
        from crumbs.store.cachefill import catch_up

        if self.store.scope == "peer" and not self.listing:
            self.store.is_unreachable = True  # There is nothing cached, and its root must not be touched now.
        if not is_first or not self.listing:
            self.listing = Listing(self.store)
        self.unread = catch_up(db, self.store, self.listing, self._deadline, is_hurried=self._is_hurried)

    def _finish_postings(self, db: Connection) -> None:
        if db.execute("SELECT 1 FROM unposted LIMIT 1").fetchone():
            from crumbs.store.cachefill import finish_postings

            finish_postings(db, self.store, self._deadline)

    def _can_use_as_it_is(self, summary: Summary) -> bool:
        if self.listing:
            return summary.fingerprint == self.listing.fingerprint
        # Without a listing, any cache will do that has been filled before.
        return bool(summary.fingerprint or summary.documents)


def _where_in(db: Connection, sql: str, values: Sequence[object]) -> list[Any]:
    """Runs `sql IN (values)`, in several statements if there are more values than SQLite takes at once."""
    rows = []
    for start in range(0, len(values), _MOST_VARIABLES):
        chunk = values[start : start + _MOST_VARIABLES]
        placeholders = ",".join("?" * len(chunk))
        rows += db.execute(f"{sql} IN ({placeholders})", chunk).fetchall()
    return rows
