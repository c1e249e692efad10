"""Brings a store's cache up to date with its files, and parses only those whose content has changed."""

from __future__ import annotations

import marshal
import os
import sys
import time

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.text import MISREAD, decode, is_misread, unix_lines
from crumbs.model import codec, index, times
from crumbs.model.fields import FOLDERS
from crumbs.model.mentions import mentions_of, note_name, paths_in
from crumbs.model.native import beyond_the_cut, without_index_lines
from crumbs.model.terms import weighted_terms
from crumbs.model.topics import topics_of
from crumbs.store.layout import edition, time_zone
from crumbs.store.loading import UNSURE, LoadedFile, load
from crumbs.store.rows import NEVER, POSTING_BYTES, anchor_rows, name_key, pack, posting, read_summary, text_key, unpack
from crumbs.store.scan import NO_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from crumbs.model.memory import Memory
    from crumbs.model.mentions import Mention
    from crumbs.store.layout import Store
    from crumbs.store.rows import AnchorRow
    from crumbs.store.scan import Listing


_FILES_PER_TRANSACTION = 5000
_FILES_PER_DEADLINE_CHECK = 100
_MANY_FILES = 1000
_FEWEST_PUT_OFF = 100

# `doc` is a file's number. `until` is a memory's expiry. `is_astray` means that it is not in its status's folder.
# An `unposted` memory has no postings yet, since a start needs none and they take half of the time.
_SCHEMA = """
CREATE TABLE summary (edition, fingerprint, documents, length, zone);
CREATE TABLE files (doc INTEGER PRIMARY KEY, file, stamp, content, problems);
CREATE UNIQUE INDEX files_by_name ON files (file, stamp);
CREATE TABLE memories (doc INTEGER PRIMARY KEY, id, file, title_key, text_key, status, until, is_astray,
                       type_rank, created, pinned, has_links, subject_key, has_trigger, line, title, name, topics,
                       is_imported, has_role, fields);
CREATE INDEX by_id ON memories (id);
CREATE INDEX by_text ON memories (text_key);
CREATE INDEX in_order ON memories (status, type_rank, created DESC, title, text_key, id, file, until, line);
CREATE INDEX pinned ON memories (doc) WHERE pinned;
CREATE INDEX linking ON memories (doc) WHERE has_links;
CREATE INDEX by_subject ON memories (subject_key) WHERE subject_key IS NOT NULL;
CREATE INDEX imported ON memories (name) WHERE is_imported;
CREATE INDEX for_roles ON memories (doc) WHERE has_role;
CREATE INDEX triggered ON memories (doc) WHERE has_trigger;
CREATE INDEX may_move ON memories (doc) WHERE is_astray OR until != '~';
CREATE TABLE postings (term PRIMARY KEY, entries);
CREATE TABLE unposted (doc INTEGER PRIMARY KEY);
CREATE TABLE anchors (key, doc, name, count, total, PRIMARY KEY (key, doc, name)) WITHOUT ROWID;
"""
_APPEND = """
INSERT INTO postings VALUES (?, ?) ON CONFLICT (term) DO UPDATE SET entries = CAST(entries || excluded.entries AS BLOB)
"""


def catch_up(db: Connection, store: Store, listing: Listing, deadline: float, *, is_hurried: bool) -> int:
    """Rereads every file that differs from the listing. Returns how many are still unread at the deadline."""
    if not read_summary(db):
        _create_tables(db)
    version = _data_version(db)
    listed = listing.stamps
    cached = dict(db.execute("SELECT file, stamp FROM files"))
    changed = [file for file, stamp in listed.items() if cached.get(file) != stamp]
    gone = [file for file in cached if file not in listed]
    names = sorted(changed + gone, key=_reading_order)
    unread = reread(db, store, names, deadline, is_hurried=is_hurried)

    # The listing's fingerprint lets the next reader skip all this, so it is saved only if the cache matches it.
    db.execute("BEGIN IMMEDIATE")
    is_as_listed = all(_cached_stamp(db, name) == listed.get(name, NO_FILE) for name in names)
    if is_as_listed and version == _data_version(db):
        db.execute("UPDATE summary SET fingerprint = ?", (listing.fingerprint,))
    db.execute("COMMIT")
    return unread


def finish_postings(db: Connection, store: Store, deadline: float) -> None:
    """Adds the postings that were put off, in steps that let other processes come between."""
    while time.monotonic() < deadline:
        db.execute("BEGIN IMMEDIATE")
        sql = "SELECT doc, fields FROM memories WHERE doc IN (SELECT doc FROM unposted LIMIT ?)"
        rows = db.execute(sql, (_MANY_FILES,)).fetchall()
        batch = _Batch(db, store, with_postings=True)
        for doc, packed in rows:
            batch.add_postings(doc, unpack(packed, store))
        batch.write_postings()
        db.executemany("DELETE FROM unposted WHERE doc = ?", [(doc,) for doc, _ in rows])
        db.execute("COMMIT")
        if len(rows) < _MANY_FILES:
            return


def change_time_zone(db: Connection, store: Store) -> None:
    """Rereads the memories that expire, which are all that the time zone matters to."""
    expiring = [file for (file,) in db.execute("SELECT file FROM memories WHERE until != ?", (NEVER,))]
    db.execute("BEGIN IMMEDIATE")
    db.executemany("UPDATE files SET stamp = ?, content = NULL WHERE file = ?", [(UNSURE, file) for file in expiring])
    db.execute("UPDATE summary SET zone = ?", (time_zone(),))
    db.execute("COMMIT")
    reread(db, store, expiring)


def reread(
    db: Connection, store: Store, names: list[str], deadline: float = float("inf"), *, is_hurried: bool = False
) -> int:
    """Rereads these files, and returns how many are still unread at the deadline.

    Each is read inside the transaction, so an old listing cannot undo a new write. If it `is_hurried` and there are
    many, their postings are left to `finish_postings`.
    """
    with_postings = not is_hurried or len(names) < _FEWEST_PUT_OFF
    if len(names) > _MANY_FILES:
        # This is 16 MB. Rows arrive in no order, so SQLite would keep spilling a small page cache to disk.
        db.execute("PRAGMA cache_size = -16000")
    done = 0
    is_late = False
    while done < len(names) and not is_late:
        db.execute("BEGIN IMMEDIATE")
        batch = _Batch(db, store, with_postings=with_postings)
        for file in names[done : done + _FILES_PER_TRANSACTION]:
            is_late = (done + 1) % _FILES_PER_DEADLINE_CHECK == 0 and time.monotonic() > deadline
            if is_late:
                break
            batch.reread(file)
            done += 1
        batch.finish()
        db.execute("COMMIT")
    return len(names) - done


class _Batch:
    """The files of one transaction. Their postings and anchors are collected, and `finish` writes them together."""

    def __init__(self, db: Connection, store: Store, *, with_postings: bool) -> None:
        self._with_postings = with_postings
        self._db = db
        self._store = store
        self._parser = store.parser or codec.parse
        self._added_postings: dict[str, bytearray] = {}
        self._dropped_postings: dict[str, set[int]] = {}
        self._anchors: list[AnchorRow] = []
        # How much the number of memories has grown, and the number of terms in all of them.
        self._more_documents = 0
        self._more_length = 0

    def reread(self, file: str) -> None:
        db = self._db
        known = db.execute("SELECT doc, content FROM files WHERE file = ?", (file,)).fetchone()
        loaded = load(self._store, file)
        if loaded is None:
            if known:
                self._drop(known[0])
            return
        content_digest = digest(loaded.why_skipped or loaded.data)
        if known:
            old_doc, old_digest = known
            if old_digest == content_digest:
                db.execute("UPDATE files SET stamp = ? WHERE doc = ?", (loaded.stamp, old_doc))
                return
            self._drop(old_doc)
        doc = self._free_number(file)
        memory, problems = self._parse(file, loaded)
        if memory:
            if is_misread(loaded.data):
                problems.append(MISREAD)
            self._add(doc, memory)
        packed_problems = marshal.dumps(problems) if problems else None
        db.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?)", (doc, file, loaded.stamp, content_digest, packed_problems)
        )

    def finish(self) -> None:
        self.write_postings()
        self._db.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?, ?)", sorted(self._anchors))
        if self._anchors:
            files.touch(self._store.anchors_flag)
        self._db.execute("UPDATE summary SET fingerprint = NULL, documents = documents + ?", (self._more_documents,))

    def write_postings(self) -> None:
        db = self._db
        for term, dropped in self._dropped_postings.items():
            row = db.execute("SELECT entries FROM postings WHERE term = ?", (term,)).fetchone()
            entries = _without_postings(row[0], dropped) if row else b""
            if entries:
                db.execute("UPDATE postings SET entries = ? WHERE term = ?", (entries, term))
            else:
                db.execute("DELETE FROM postings WHERE term = ?", (term,))
        db.executemany(_APPEND, sorted(self._added_postings.items()))
        db.execute("UPDATE summary SET length = length + ?", (self._more_length,))

    def _parse(self, file: str, loaded: LoadedFile) -> tuple[Memory | None, list[str]]:
        """Returns the file's memory, if it holds one, and what is wrong with the file."""
        if loaded.why_skipped:
            return None, [loaded.why_skipped]
        if index.is_ours(loaded.data):
            return None, []
        text = decode(loaded.data)
        if not text:
            return None, []
        if self._store.is_flat:
            return _parse_host_note(text, self._store, file)
        return self._parser(text, file)

    def _free_number(self, file: str) -> int:
        """Derives a number from the file's name, so that ties between scores never depend on the cache's history."""
        doc = int.from_bytes(digest(file, 5), "big")
        while self._db.execute("SELECT 1 FROM files WHERE doc = ?", (doc,)).fetchone():
            doc += 1
        return doc

    def _add(self, doc: int, memory: Memory) -> None:
        mentions = self._mentions(memory)
        self._anchors += anchor_rows(doc, mentions)
        named_files = paths_in(mentions)
        if named_files:
            memory = memory.replace(named_files=tuple(named_files))
        if self._with_postings:
            self.add_postings(doc, memory)
        else:
            self._db.execute("INSERT INTO unposted VALUES (?)", (doc,))
        self._more_documents += 1
        _insert_memory(self._db, doc, memory)

    def add_postings(self, doc: int, memory: Memory) -> None:
        weights = weighted_terms(memory)
        length = sum(weights.values())
        # Most terms of a memory have the same few weights, so each posting is packed once.
        packed = {weight: _as_bytes(posting(doc, length, weight)) for weight in set(weights.values())}
        added = self._added_postings
        for term, weight in weights.items():
            if term in added:
                added[term] += packed[weight]
            else:
                added[term] = bytearray(packed[weight])
        self._more_length += length

    def _drop(self, doc: int) -> None:
        """Removes a file from the cache. Its anchors and postings are found by deriving them again."""
        row = self._db.execute("SELECT fields FROM memories WHERE doc = ?", (doc,)).fetchone()
        if row:
            memory = unpack(row[0], self._store)
            keys = [(key, doc) for key, *_ in anchor_rows(doc, self._mentions(memory))]
            self._db.executemany("DELETE FROM anchors WHERE key = ? AND doc = ?", keys)
            was_unposted = self._db.execute("DELETE FROM unposted WHERE doc = ?", (doc,)).rowcount
            weights = {} if was_unposted else weighted_terms(memory)
            length = sum(weights.values())
            for term, weight in weights.items():
                self._dropped_postings.setdefault(term, set()).add(posting(doc, length, weight))
            self._more_documents -= 1
            self._more_length -= length
            self._db.execute("DELETE FROM memories WHERE doc = ?", (doc,))
        self._db.execute("DELETE FROM files WHERE doc = ?", (doc,))

    def _mentions(self, memory: Memory) -> dict[Mention, int]:
        """Tasks, documents and a host's index have no anchors, since they come up only when they are searched for."""
        if self._store.only_folder or memory.file == "MEMORY.md":
            return {}
        return mentions_of(memory)


def _insert_memory(db: Connection, doc: int, memory: Memory) -> None:
    """The row's values are in the order of the table's columns."""
    row = {
        "doc": doc,
        "id": memory.id,
        "file": memory.file,
        "title_key": name_key(memory.title),
        "text_key": text_key(memory.body),
        "status": memory.status,
        "until": memory.expires or NEVER,
        "is_astray": not memory.file.startswith(FOLDERS[memory.status] + "/"),
        "type_rank": index.TYPE_RANKS.get(memory.type, 0),
        "created": memory.created,
        "pinned": memory.pinned,
        "has_links": bool(memory.supersedes or memory.relations or memory.shared_as),
        "subject_key": name_key(memory.subject) if memory.subject else None,
        "has_trigger": bool(memory.attached_paths or memory.commands),
        "line": index.index_line(memory),
        "title": memory.title,
        "name": note_name(memory),
        "topics": " ".join(topics_of(memory)),
        "is_imported": bool(memory.imported),
        "has_role": bool(memory.role),
        "fields": pack(memory),
    }
    db.execute(f"INSERT INTO memories VALUES ({','.join('?' * len(row))})", tuple(row.values()))


def _parse_host_note(text: str, store: Store, file: str) -> tuple[Memory | None, list[str]]:
    """Reads another tool's note as `import` would: without secrets, with a date, and without a MEMORY.md's links."""
    from crumbs.base.redact import redact

    text, _ = redact(unix_lines(text))
    facts = without_index_lines(text) if file == "MEMORY.md" else text
    if not facts:
        return None, []
    memory, problems = codec.parse(facts, file)
    if file == "MEMORY.md":
        memory = memory.replace(unloaded=beyond_the_cut(text))
    if not memory.created:
        memory = memory.replace(created=memory.updated or _last_changed(os.path.join(store.root, file)))
    return memory, problems


def _last_changed(path: str) -> str:
    try:
        return times.stamp(os.path.getmtime(path))
    except OSError:
        return ""


def _create_tables(db: Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    if not read_summary(db):  # Another process may have made them while this one waited.
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f'DROP TABLE "{table}"')
        for statement in _SCHEMA.split(";"):
            db.execute(statement)
        db.execute("INSERT INTO summary VALUES (?, NULL, 0, 0, ?)", (edition(), time_zone()))
    db.execute("COMMIT")


def _data_version(db: Connection) -> object:
    """Returns a value that changes when another process writes to the cache."""
    return db.execute("PRAGMA data_version").fetchone()


def _cached_stamp(db: Connection, file: str) -> object:
    row = db.execute("SELECT stamp FROM files WHERE file = ?", (file,)).fetchone()
    return row[0] if row else NO_FILE


def _reading_order(file: str) -> tuple[int, str]:
    """Rules and preferences come first, and then the other active memories, in case time runs out."""
    if file.startswith(("memory/rule_", "memory/preference_")):
        return 0, file
    if file.startswith("memory/"):
        return 1, file
    return 2, file


def _as_bytes(entry: int) -> bytes:
    return entry.to_bytes(POSTING_BYTES, sys.byteorder)


def _without_postings(entries: bytes, dropped: Iterable[int]) -> bytes:
    for packed in map(_as_bytes, dropped):
        position = entries.find(packed)
        while position > 0 and position % POSTING_BYTES != 0:  # This match straddles two postings.
            position = entries.find(packed, position + 1)
        if position >= 0:
            entries = entries[:position] + entries[position + POSTING_BYTES :]
    return entries
