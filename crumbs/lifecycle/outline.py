"""Gathers the titles, topics and links of all memories in view, for the map in the start context."""

from __future__ import annotations

import os

from crumbs.model.topics import Note, topic_map

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.store.catalog import Catalog

_OUTGOING = 0.5  # What a link from a note counts for, where a link to it counts for 1.


class Outline:
    """Nothing is read until a map is asked for, and no memory's text is read at all."""

    def __init__(self, catalogs: list[Catalog], now: str) -> None:
        self._catalogs = catalogs
        self._now = now
        self._notes: dict[str, Note] | None = None

    def map(self, left_out: set[str], room: int) -> str:
        """Returns a map of all memories but those whose paths are `left_out`."""
        if self._notes is None:
            self._notes = self._read()
        return topic_map([note for path, note in self._notes.items() if path not in left_out], room)

    def _read(self) -> dict[str, Note]:
        """Returns each note by its path, with its connections counted."""
        notes: dict[str, Note] = {}
        by_name: dict[str, Note] = {}
        links: list[tuple[Note, str]] = []
        for catalog in self._catalogs:
            in_nearer_stores = set(by_name)
            by_number = {}
            for number, id, file, title, name, topics in catalog.outline(self._now):
                if name in in_nearer_stores:  # It is a live note that has been imported.
                    continue
                note = Note(id, title, topics.split())
                notes[catalog.store.root + os.sep + file.replace("/", os.sep)] = note
                by_number[number] = note
                by_name[id] = note
                by_name.setdefault(name, note)
            links += [(by_number[number], name) for number, name in catalog.links() if number in by_number]
            for memory in catalog.linking():
                if memory.id in by_name:
                    links += [(by_name[memory.id], relation.get("to", "")) for relation in memory.relations]
        for note, name in links:
            target = by_name.get(name)
            if target and target is not note:
                target.connections += 1
                note.connections += _OUTGOING
        return notes
