"""Embeddings of a store's memories, cached on this machine by model and content."""

from __future__ import annotations

import os
from collections.abc import Mapping
from sqlite3 import Connection

from crumbs.base.digest import digest
from crumbs.store.database import Database
from crumbs.store.layout import Store


class Vectors:
    def __init__(self, store: Store, model: str) -> None:
        path = os.path.join(store.cache_folder, f"vectors-{digest(model).hex()}.sqlite")
        self._database = Database(path, 2, _create)

    def close(self) -> None:
        self._database.close()

    def all(self) -> dict[bytes, bytes]:
        """Returns every vector, by the digest of its text."""
        return self._database.run(lambda db: dict(db.execute("SELECT content, vector FROM vectors")))

    def add(self, vectors: Mapping[bytes, bytes]) -> None:
        def insert(db: Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())
            db.execute("COMMIT")

        self._database.run(insert)


def _create(db: Connection) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS vectors (content PRIMARY KEY, vector)")
