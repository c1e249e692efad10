"""Removes an erased memory's text from state/. The registry in `base.state` says how for each entry."""

from __future__ import annotations

import os
from collections.abc import Iterator

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.locks import Lock
from crumbs.base.state import STATE
from crumbs.base.text import encode
from crumbs.distill.bookmark import forget_summaries
from crumbs.history.traces import Traces, files_below
from crumbs.store import journal, past
from crumbs.store.layout import Store


def scrub_state(ctx: Context, store: Store, traces: Traces) -> None:
    # The memory may have been shared or promoted, so any store's journal may hold it.
    for key in files.names_in(ctx.state("journal")):
        _scrub_journal(ctx, key, traces)
    for entry in STATE.values():
        if entry.erasing == "drop":
            _drop_caches(os.path.join(ctx.state_folder, entry.name), store)
    forget_summaries(ctx, store)
    for path in searched_state_files(ctx):
        _scrub_file(ctx, path, traces)


def searched_state_files(ctx: Context) -> Iterator[str]:
    """Yields the files under state/ that are searched one by one for the text.

    The other entries are dropped whole, are scrubbed in a way of their own, or hold copies that must not change.
    """
    others = [entry.name for entry in STATE.values() if entry.erasing in ("drop", "special", "leave")]
    return files_below(ctx.state_folder, skip=others)


def _scrub_file(ctx: Context, path: str, traces: Traces) -> None:
    entry_name = os.path.relpath(path, ctx.state_folder).split(os.sep)[0]
    erasing = STATE[entry_name].erasing if entry_name in STATE else "blank"
    content = files.read(path) or b""
    if erasing == "ledger" and path.endswith(".json") and traces.id_or_text_is_in(content):
        _scrub_ledger(ctx, path, traces)
        return
    if not traces.are_in(content):
        return
    saved = files.load_state(path)
    if saved is not None:
        # The file keeps its offsets. Without them a transcript would be read again, and bring the text back.
        files.save_state(path, _blanked_value(saved, traces))
    elif erasing == "remove":
        files.remove(path)
    elif erasing == "lines":
        files.write(path, traces.blanked(content))


def _blanked_value(value: object, traces: Traces) -> object:
    """Blanks the phrases in every text inside a saved value."""
    if isinstance(value, dict):
        return {_blanked_value(key, traces): _blanked_value(item, traces) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return type(value)(_blanked_value(item, traces) for item in value)
    if isinstance(value, str):
        return traces.blanked(encode(value)).decode("utf-8", "replace")
    if isinstance(value, bytes):
        return traces.blanked(value)
    return value


def _scrub_ledger(ctx: Context, path: str, traces: Traces) -> None:
    """Drops the memory's own entry, and blanks its text in the notes on other memories."""
    with Lock(path + ".lock", ctx.settings["store.lock_wait"]):
        try:
            entries = fastjson.loads(files.read(path) or b"")
        except ValueError:
            return
        if not isinstance(entries, dict):
            return
        entries.pop(traces.id, None)
        for entry in entries.values():
            if isinstance(entry, dict) and "note" in entry:
                entry["note"] = _blanked_value(entry["note"], traces)
        files.write(path, encode(fastjson.dumps(entries) + "\n"))


def _drop_caches(top: str, store: Store) -> None:
    """Removes every cache, since any may hold the text, as a peer's memory or in a database's freed page.

    Other stores' embeddings stay, because making them again costs model calls.
    """
    for path in list(files_below(top)):
        folder, name = os.path.split(path)
        is_of_this_store = _store_key_of(folder) == _store_key_of(store.cache_folder)
        if is_of_this_store or not name.startswith("vectors-"):
            files.discard(path)


def _store_key_of(cache_folder: str) -> str:
    return os.path.basename(cache_folder).rpartition("-")[0]


def _scrub_journal(ctx: Context, key: str, traces: Traces) -> None:
    """Removes the text from the records of one store. Each record still says that there was a change."""
    with Lock(ctx.state("locks", key), ctx.settings["store.lock_wait"]):
        for path in files_below(ctx.state("journal", key)):
            if path.endswith(journal.KEYS_FILE) or not traces.id_or_text_is_in(files.read(path) or b""):
                continue
            record = past.load(path)
            if record is None:
                files.remove(path)
            elif os.path.basename(path) != "pending.json":
                _scrub_record(path, record, traces)


def _scrub_record(path: str, record: journal.JournalRecord, traces: Traces) -> None:
    edits = journal.edits_in(record)
    erased_ids = []
    erased_files = set()
    for id, its_files in record["memories"].items():
        if its_files and (id == traces.id or _has_version(edits, its_files, traces)):
            erased_ids.append(id)
            erased_files.update(its_files)
    # Every version of a task loses the same line, so that its changes can still be undone.
    scrubbed: journal.Edits = {}
    for file, (before, after) in edits.items():
        scrubbed[file] = (traces.removed_from_task(file, before), traces.removed_from_task(file, after))
    if not erased_ids and scrubbed == edits:
        return
    kept: journal.Edits = {}
    for file, (before, after) in scrubbed.items():
        if file not in erased_files and before != after:
            kept[file] = (before, after)
    for id in erased_ids:
        record["memories"][id] = []
    record["tidied"] = [file for file in record.get("tidied", ()) if file not in erased_files]
    record["files"] = journal.stored_edits(kept)
    record["scrubbed"] = True
    journal.write_record(path, record)


def _has_version(edits: journal.Edits, its_files: list[str], traces: Traces) -> bool:
    """True if one of the files was a version of the erased memory, before or after its edit."""
    for file in its_files:
        for content in edits.get(file, ()):
            if content and traces.is_version(file, content):
                return True
    return False
