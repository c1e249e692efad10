"""Recognises the text of a memory that is being erased, in any file that may hold a copy."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterator

from crumbs.base import fastjson
from crumbs.base.text import decode, encode
from crumbs.history.changes import parse_memory
from crumbs.model.memory import Memory
from crumbs.store import journal, past
from crumbs.store.layout import Store
from crumbs.tasks import task
from crumbs.tasks.timeline import ERASED, TimelineEntry

_SHORTEST_PHRASE = 5  # In bytes.
_LONGEST_PHRASE = 200  # In characters.
_MOST_PHRASES = 60
_SHORTEST_LINE = 24  # A line with fewer letters and digits may stand in other texts by chance.


class Traces:
    """Every text that a memory has had, and the phrases by which a copy of one is recognised."""

    def __init__(self, store: Store, memory: Memory) -> None:
        self.id = memory.id
        versions = [memory, *past_versions(store, memory.id)]
        self._texts = [version.body for version in versions if version.body]
        self._phrases = _phrases_of(self._texts + _distinctive_lines(versions))

    def are_in(self, content: bytes) -> bool:
        lowered = content.lower()
        return any(phrase in lowered for phrase in self._phrases)

    def id_or_text_is_in(self, content: bytes) -> bool:
        return encode(self.id) in content or self.are_in(content)

    def blanked(self, content: bytes) -> bytes:
        """Replaces each phrase by asterisks. The length stays, so that an offset into a transcript stays right."""
        pattern = b"|".join(re.escape(phrase) for phrase in self._phrases)
        return re.sub(pattern, lambda match: b"*" * len(match[0]), content, flags=re.IGNORECASE)

    def removed_from_task(self, file: str, content: bytes | None) -> bytes | None:
        """Removes the text from a task's timeline, which repeats each memory that it saved.

        Any other file is returned as it is.
        """
        if not content or not file.startswith(f"{task.FOLDER}/") or encode(self.id) not in content:
            return content
        parsed = task.Task(file, decode(content))
        if not any(entry.memory == self.id and entry.text != ERASED for entry in parsed.timeline):
            return content
        parsed.timeline = [self._without_text(entry) for entry in parsed.timeline]
        return encode(parsed.render())

    def is_version(self, file: str, content: bytes) -> bool:
        """True if the file is the memory itself, a request to forget it, or a memory with the same text."""
        memory = parse_memory(file, content)
        return self.id == memory.id or self.id in memory.forgets or memory.body in self._texts

    def _without_text(self, entry: TimelineEntry) -> TimelineEntry:
        if entry.memory != self.id:
            return entry
        return TimelineEntry(entry.time, entry.kind, ERASED, entry.memory)


def _distinctive_lines(versions: list[Memory]) -> list[str]:
    lines = []
    for version in versions:
        lines += [version.title, version.description, *version.body.split("\n")]
    return [line for line in lines if sum(map(str.isalnum, line)) >= _SHORTEST_LINE]


def _phrases_of(texts: list[str]) -> list[bytes]:
    """Returns the start of each text in lower case, as it is and as JSON spells it, longest first."""
    starts = list(dict.fromkeys(text.strip().rstrip(".…")[:_LONGEST_PHRASE] for text in texts))
    phrases = set()
    for start in starts[:_MOST_PHRASES]:
        if len(encode(start)) < _SHORTEST_PHRASE:
            continue
        in_json = fastjson.dumps(start)[1:-1]  # Without the quotes.
        in_ascii_json = json.dumps(start)[1:-1]
        for spelling in (start, in_json, in_ascii_json):
            phrases.add(encode(spelling).lower())
    return sorted(phrases, key=len, reverse=True)


def past_versions(store: Store, id: str) -> Iterator[Memory]:
    """Yields each version of a memory that the journal holds, newest first."""
    for record in past.records([store], memory=id):
        edits = journal.edits_in(record.about)
        its_files = [file for file in record.about["memories"].get(id, ()) if file in edits]
        for file in its_files:
            _, after = edits[file]
            if after:
                yield parse_memory(file, after)
        for file in its_files:
            before, _ = edits[file]
            if before:
                yield parse_memory(file, before)


def files_below(top: str, skip: Collection[str] = ()) -> Iterator[str]:
    """Yields the path of every file below `top`, outside `.git` and the folders directly in `top` that `skip` names."""
    for folder, subfolders, names in os.walk(top):
        skipped = {".git", *skip} if folder == top else {".git"}
        subfolders[:] = sorted(name for name in subfolders if name not in skipped)
        for name in sorted(names):
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                yield path


def name_in_store(store: Store, path: str) -> str:
    return os.path.relpath(path, store.root).replace(os.sep, "/")
