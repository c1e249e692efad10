"""Brings a store's cache up to date with its files, parsing only those whose content changed."""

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
from crumbs.model.mentions import mentions_of, names_of_kind, note_name
from crumbs.model.native import beyond_the_cut, without_index_lines
from crumbs.model.terms import weighted_terms
from crumbs.model.topics import topics_of
from crumbs.store.layout import MAX_FILE_BYTES, SHELVES, edition
from crumbs.store.rows import NEVER, anchor_rows, name_key, pack, posting, read_summary, text_key, unpack
from crumbs.store.scan import NO_FILE, may_change_unseen, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from sqlite3 import Connection

    from crumbs.model.memory import Memory
    from crumbs.model.mentions import Mention
    from crumbs.store.layout import Store
    from crumbs.store.rows import AnchorRow
    from crumbs.store.scan import Listing

_BATCH = 5000
_UNSURE = 0  # The stamp of a file that must be read again, whatever its times say.

_SCHEMA = """
CREATE TABLE summary (edition, fingerprint, documents, length);
CREATE TABLE files (doc INTEGER PRIMARY KEY, file, stamp, content, problems);
CREATE UNIQUE INDEX files_by_name ON files (file, stamp);
CREATE TABLE memories (doc INTEGER PRIMARY KEY, id, file, title_key, text_key, status, until, is_astray,
                       type_rank, created, pinned, has_links, subject_key, has_trigger, line, title, name, topics,
                       is_imported, fields);
CREATE INDEX by_id ON memories (id);
CREATE INDEX by_text ON memories (text_key);
CREATE INDEX in_order ON memories (status, type_rank, created DESC, title, text_key, id, file, until, line);
CREATE INDEX pinned ON memories (doc) WHERE pinned;
CREATE INDEX linking ON memories (doc) WHERE has_links;
CREATE INDEX by_subject ON memories (subject_key) WHERE subject_key IS NOT NULL;
CREATE INDEX imported ON memories (name) WHERE is_imported;
CREATE INDEX triggered ON memories (doc) WHERE has_trigger;
CREATE INDEX may_move ON memories (doc) WHERE is_astray OR until != '~';
CREATE TABLE postings (term PRIMARY KEY, entries);
CREATE TABLE anchors (key, doc, name, count, total, PRIMARY KEY (key, doc, name)) WITHOUT ROWID;
"""
_APPEND = """
INSERT INTO postings VALUES (?, ?) ON CONFLICT (term) DO UPDATE SET entries = CAST(entries || excluded.entries AS BLOB)
"""


def catch_up(db: Connection, store: Store, listing: Listing, deadline: float) -> int:
    """Returns how many files are still unread when the deadline comes."""
    if not read_summary(db):
        _create_tables(db)
    version, listed = _version(db), listing.stamps
    known = dict(db.execute("SELECT file, stamp FROM files"))
    names = sorted([*(file for file, stamp in listed.items() if known.pop(file, None) != stamp), *known], key=_urgency)
    unread = reread(db, store, names, deadline)
    db.execute("BEGIN IMMEDIATE")
    rows = ((name, db.execute("SELECT stamp FROM files WHERE file = ?", (name,)).fetchone()) for name in names)
    is_as_listed = all((row[0] if row else NO_FILE) == listed.get(name, NO_FILE) for name, row in rows)
    if is_as_listed and version == _version(db):
        db.execute("UPDATE summary SET fingerprint = ?", (listing.fingerprint,))
    db.execute("COMMIT")
    return unread


def reread(db: Connection, store: Store, names: list[str], deadline: float = float("inf")) -> int:
    """Looks at each file as it is now, inside the transaction, so an old listing cannot undo a new write."""
    if len(names) > 1000:
        db.execute("PRAGMA cache_size = -16000")  # In KB. Rows arrive in no order, so a small one is mostly spilled.
    for start in range(0, len(names), _BATCH):
        db.execute("BEGIN IMMEDIATE")
        batch, done = _Batch(db, store), start
        for file in names[start : start + _BATCH]:
            if done % 100 == 99 and time.monotonic() > deadline:
                break
            batch.reread(file)
            done += 1
        batch.finish()
        db.execute("COMMIT")
        if done < min(len(names), start + _BATCH):
            return len(names) - done
    return 0


class _Batch:
    def __init__(self, db: Connection, store: Store) -> None:
        self._db, self._store, self._parse = db, store, _parser(store)
        self._added: dict[str, bytearray] = {}
        self._dropped: dict[str, set[int]] = {}
        self._anchors: list[AnchorRow] = []
        self._documents = self._length = 0

    def reread(self, file: str) -> None:
        db = self._db
        known = db.execute("SELECT doc, content FROM files WHERE file = ?", (file,)).fetchone()
        stamp, data, problem = _load(self._store, file)
        content = digest(problem or data or b"")
        if known and data is not None and known[1] == content:
            db.execute("UPDATE files SET stamp = ? WHERE doc = ?", (stamp, known[0]))
            return
        if known:
            self._drop(known[0])
        if data is None:
            return
        doc, problems = self._free_number(file), [problem] if problem else []
        text = "" if problem or index.is_ours(data) else decode(data)
        if self._store.is_flat:
            memory, problems = _read_native(text, self._store, file) if text else (None, problems)
        else:
            memory, problems = self._parse(text, file) if text else (None, problems)
        if memory:
            problems += [MISREAD] * is_misread(data)
            self._add(doc, memory)
        row = (doc, file, stamp, content, marshal.dumps(problems) if problems else None)
        db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)

    def finish(self) -> None:
        db = self._db
        for term, dropped in self._dropped.items():
            row = db.execute("SELECT entries FROM postings WHERE term = ?", (term,)).fetchone()
            if entries := row and _without(row[0], dropped):
                db.execute("UPDATE postings SET entries = ? WHERE term = ?", (entries, term))
            else:
                db.execute("DELETE FROM postings WHERE term = ?", (term,))
        db.executemany(_APPEND, sorted(self._added.items()))
        db.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?, ?)", sorted(self._anchors))
        if self._anchors:
            files.touch(self._store.anchors_flag)
        db.execute(
            "UPDATE summary SET fingerprint = NULL, documents = documents + ?, length = length + ?",
            (self._documents, self._length),
        )

    def _free_number(self, file: str) -> int:
        """From the file's name, so that ties between equal scores never depend on the cache's history."""
        doc = int.from_bytes(digest(file, 5), "big")
        while self._db.execute("SELECT 1 FROM files WHERE doc = ?", (doc,)).fetchone():
            doc += 1
        return doc

    def _add(self, doc: int, memory: Memory) -> None:
        mentions = self._mentions(memory)
        self._anchors += anchor_rows(doc, mentions)
        if named_files := names_of_kind(mentions, "file"):
            memory = memory.replace(named_files=tuple(named_files))
        weights = weighted_terms(memory)
        length = sum(weights.values())
        added = self._added
        entries = {weight: posting(doc, length, weight).to_bytes(8, sys.byteorder) for weight in set(weights.values())}
        for term, weight in weights.items():
            if term in added:
                added[term] += entries[weight]
            else:
                added[term] = bytearray(entries[weight])
        self._documents, self._length = self._documents + 1, self._length + length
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
            "has_links": bool(memory.supersedes or memory.relations),
            "subject_key": name_key(memory.subject) if memory.subject else None,
            "has_trigger": bool(memory.attached_paths or memory.commands),
            "line": index.index_line(memory),
            "title": memory.title,
            "name": note_name(memory),
            "topics": " ".join(topics_of(memory)),
            "is_imported": bool(memory.imported),
            "fields": pack(memory),
        }
        self._db.execute(f"INSERT INTO memories VALUES ({','.join('?' * len(row))})", tuple(row.values()))

    def _drop(self, doc: int) -> None:
        if row := self._db.execute("SELECT fields FROM memories WHERE doc = ?", (doc,)).fetchone():
            memory = unpack(row[0], self._store)
            keys = [(anchor[0], doc) for anchor in anchor_rows(doc, self._mentions(memory))]
            self._db.executemany("DELETE FROM anchors WHERE key = ? AND doc = ?", keys)
            weights = weighted_terms(memory)
            length = sum(weights.values())
            for term, weight in weights.items():
                self._dropped.setdefault(term, set()).add(posting(doc, length, weight))
            self._documents, self._length = self._documents - 1, self._length - length
            self._db.execute("DELETE FROM memories WHERE doc = ?", (doc,))
        self._db.execute("DELETE FROM files WHERE doc = ?", (doc,))

    def _mentions(self, memory: Memory) -> dict[Mention, int]:
        """Tasks and documents come up only when they are searched for, and so does a host's index."""
        if self._store.shelf or memory.file == "MEMORY.md":
            return {}
        return mentions_of(memory)


def _read_native(text: str, store: Store, file: str) -> tuple[Memory | None, list[str]]:
    """Another tool's note as import would take it: without secrets, dated, and a MEMORY.md without its pointers."""
    from crumbs.base.redact import redact

    text = redact(unix_lines(text))[0]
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


def _parser(store: Store) -> Callable[[str, str], tuple[Memory, list[str]]]:
    if not store.shelf:
        return codec.parse
    __import__(SHELVES[store.shelf])
    searchable: Callable[[str, str], tuple[Memory, list[str]]] = sys.modules[SHELVES[store.shelf]].searchable
    return searchable


def _create_tables(db: Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    if not read_summary(db):
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f'DROP TABLE "{table}"')
        for statement in _SCHEMA.split(";"):
            db.execute(statement)
        db.execute("INSERT INTO summary VALUES (?, NULL, 0, 0)", (edition(),))
    db.execute("COMMIT")


def _version(db: Connection) -> object:
    """Changes when another process writes to the cache."""
    return db.execute("PRAGMA data_version").fetchone()


def _urgency(file: str) -> tuple[bool, bool, str]:
    """If time runs out, the rules and preferences should be among what was read."""
    return not file.startswith(("memory/rule_", "memory/preference_")), not file.startswith("memory/"), file


def _load(store: Store, file: str) -> tuple[int, bytes | None, str]:
    """A file's stamp, its bytes (None when it is gone), and the reason to skip it, if any."""
    path = os.path.join(store.root, file)
    try:
        if store.leads_outside(path):
            return _UNSURE, None, ""
        status = os.stat(path)
        stamp = _UNSURE if may_change_unseen(status) else stamp_of(status)
        if status.st_mode & 0o170000 != 0o100000:
            return stamp, b"", "it is skipped because it is not a regular file; move it away"
        if status.st_size > MAX_FILE_BYTES:
            return stamp, b"", "it is skipped because it is larger than 1 MB; split it into single facts"
        with open(path, "rb", buffering=0) as opened:
            data = opened.read()
    except (FileNotFoundError, NotADirectoryError):
        return _UNSURE, None, ""
    except OSError as error:
        return (
            _UNSURE,
            b"",
            f"it is skipped because it cannot be read ({error.strerror}); check its permissions",
        )
    if not data.strip():
        return stamp, b"", "it is skipped because it is empty; fill or delete it"
    if b"\0" in data and "\0" in decode(data):
        return stamp, b"", "it is skipped because it is not text; save it as UTF-8"
    return stamp, data, ""


def _without(entries: bytes, dropped: Iterable[int]) -> bytes:
    for entry in dropped:
        packed = entry.to_bytes(8, sys.byteorder)
        at = entries.find(packed)
        while at > 0 and at % 8:
            at = entries.find(packed, at + 1)
        if at >= 0:
            entries = entries[:at] + entries[at + 8 :]
    return entries
