"""What a memory has left under state/, and clearing it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.locks import Lock
from crumbs.base.state import STATE
from crumbs.base.text import decode, encode
from crumbs.distill.bookmark import forget_summaries
from crumbs.model import codec
from crumbs.model.memory import Memory
from crumbs.store import journal, past
from crumbs.store.layout import Store
from crumbs.tasks import task
from crumbs.tasks import timeline as tasklog

_SHORTEST_TEXT, _SHORTEST_LINE = 5, 24
_PHRASE, _MOST_PHRASES = 200, 60
# The entries of state/ that are cleared in a way of their own, or that hold copies which `forget` must not change.
HANDLED_APART = tuple(entry.name for entry in STATE.values() if entry.erasing in ("special", "drop", "leave"))


class Traces:
    """Every text that a memory has had, and the phrases by which a copy of one is known."""

    def __init__(self, store: Store, memory: Memory) -> None:
        self.id, versions = memory.id, [memory, *versions_of(store, memory.id)]
        self.texts = list(dict.fromkeys(version.body for version in versions if version.body))
        lines = [line for v in versions for line in (v.title, v.description, *v.body.split("\n"))]
        telling = (line for line in lines if sum(map(str.isalnum, line)) >= _SHORTEST_LINE)
        phrases = dict.fromkeys(text.strip().rstrip(".…")[:_PHRASE] for text in (*self.texts, *telling))
        spellings = [
            spelled
            for phrase in list(phrases)[:_MOST_PHRASES]
            if len(encode(phrase)) >= _SHORTEST_TEXT
            for spelled in (phrase, fastjson.dumps(phrase)[1:-1], json.dumps(phrase)[1:-1])
        ]
        self._phrases = sorted({encode(spelled).lower() for spelled in spellings}, key=len, reverse=True)

    def are_in(self, content: bytes) -> bool:
        lowered = content.lower()
        return any(phrase in lowered for phrase in self._phrases)

    def blanked(self, content: bytes) -> bytes:
        """Of the same length, so that an offset into a transcript stays right."""
        return re.sub(b"(?i)" + b"|".join(map(re.escape, self._phrases)), lambda found: b"*" * len(found[0]), content)

    def out_of_task(self, file: str, content: bytes | None) -> bytes | None:
        """A task's timeline repeats each memory that it saved. Any other file comes back as it is."""
        if not (content and file.startswith(f"{task.FOLDER}/") and encode(self.id) in content):
            return content
        its = task.Task(file, decode(content))
        if all(entry.memory != self.id or entry.text == tasklog.ERASED for entry in its.timeline):
            return content
        its.timeline = [
            tasklog.TimelineEntry(e.time, e.kind, tasklog.ERASED, e.memory) if e.memory == self.id else e
            for e in its.timeline
        ]
        return encode(its.render())

    def belongs(self, memory: Memory) -> bool:
        return self.id in (memory.id, *memory.forgets) or memory.body in self.texts


def versions_of(store: Store, id: str) -> Iterator[Memory]:
    """As the journal has it, newest first."""
    for record in past.records([store], memory=id):
        edits = journal.edits_in(record.about)
        for side in (1, 0):
            for file in record.about["memories"].get(id, ()):
                if file in edits and (content := edits[file][side]):
                    yield codec.parse(decode(content), file)[0]


def clear(ctx: Context, store: Store, traces: Traces) -> None:
    for key in files.names_in(ctx.state("journal")):
        _scrub_journal(ctx, key, traces)
    _drop_caches(ctx, store)
    forget_summaries(ctx, store)
    for path in files_below(ctx.state_folder, skip=HANDLED_APART):
        entry = STATE.get(os.path.relpath(path, ctx.state_folder).split(os.sep)[0])
        erasing = entry.erasing if entry else "blank"
        content = files.read(path) or b""
        if erasing == "ledger" and path.endswith(".json") and (encode(traces.id) in content or traces.are_in(content)):
            _clear_ledger(ctx, path, traces)
        elif traces.are_in(content):
            if (state := files.load_state(path)) is not None:
                # Its offsets stay, or the transcript would be read again and bring the text back.
                files.save_state(path, _blanked_state(state, traces))
            elif erasing == "remove":
                files.remove(path)
            elif erasing == "lines":
                files.write(path, traces.blanked(content))


def files_below(top: str, skip: tuple[str, ...] = ()) -> Iterator[str]:
    """`skip` names folders that lie directly in `top`."""
    for folder, inside, names in os.walk(top):
        inside[:] = sorted(name for name in inside if name != ".git" and not (folder == top and name in skip))
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in sorted(names)))


def _blanked_state(value: Any, traces: Traces) -> Any:
    if isinstance(value, dict):
        return dict(_blanked_state(list(value.items()), traces))
    if isinstance(value, list | tuple | set):
        return type(value)(_blanked_state(item, traces) for item in value)
    if isinstance(value, str):
        return traces.blanked(encode(value)).decode("utf-8", "replace")
    return traces.blanked(value) if isinstance(value, bytes) else value


def _scrub_journal(ctx: Context, key: str, traces: Traces) -> None:
    """Of every store, since the memory may have been shared or promoted. The fact of each change stays."""
    with Lock(ctx.state("locks", key), ctx.settings["store.lock_wait"]):
        for path in files_below(ctx.state("journal", key)):
            content = files.read(path) or b""
            if path.endswith(journal.KEYS_FILE) or not (encode(traces.id) in content or traces.are_in(content)):
                continue
            if (record := past.load(path)) is None:
                files.remove(path)
            elif os.path.basename(path) != "pending.json" and (scrubbed := _without(record, traces)):
                journal.write_record(path, scrubbed)


def _without(record: dict[str, Any], traces: Traces) -> dict[str, Any] | None:
    edits, memories = journal.edits_in(record), record["memories"]

    def is_its(file: str) -> bool:
        return any(traces.belongs(codec.parse(decode(side), file)[0]) for side in edits.get(file, ()) if side)

    ids = [id for id, its_files in memories.items() if its_files and (id == traces.id or any(map(is_its, its_files)))]
    gone = {file for id in ids for file in memories[id]}
    # Every version of a task loses the same line, so its changes can still be undone.
    rest = {f: (traces.out_of_task(f, old), traces.out_of_task(f, new)) for f, (old, new) in edits.items()}
    if not ids and rest == edits:
        return None
    return record | {
        "memories": memories | {id: [] for id in ids},
        "tidied": [file for file in record.get("tidied", ()) if file not in gone],
        "files": journal.spelled({f: edit for f, edit in rest.items() if f not in gone and edit[0] != edit[1]}),
        "scrubbed": True,
    }


def _drop_caches(ctx: Context, store: Store) -> None:
    """Any may hold it, as a peer's or in a freed page. Other stores' embeddings stay, since those cost model calls."""
    its = os.path.basename(store.cache_folder).rpartition("-")[0]
    for path in list(files_below(ctx.state("cache"))):
        folder, name = os.path.split(path)
        if not name.startswith("vectors-") or os.path.basename(folder).rpartition("-")[0] == its:
            files.discard(path)


def _clear_ledger(ctx: Context, path: str, traces: Traces) -> None:
    """Its own entry goes. A note on another memory may quote it."""
    with Lock(path + ".lock", ctx.settings["store.lock_wait"]):
        try:
            entries = {id: entry for id, entry in fastjson.loads(files.read(path) or b"").items() if id != traces.id}
        except (ValueError, AttributeError):
            return
        for entry in entries.values():
            if isinstance(entry, dict) and "note" in entry:
                entry["note"] = _blanked_state(entry["note"], traces)
        files.write(path, encode(fastjson.dumps(entries) + "\n"))
