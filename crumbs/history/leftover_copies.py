"""Where an erased text still stands, in places that erasing does not change."""

from __future__ import annotations

import os
from collections.abc import Iterator

from crumbs.base import files, git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode, encode
from crumbs.core.stores import stores_in_view
from crumbs.history.archive import Archive, saved_backups
from crumbs.history.holdings import every_store
from crumbs.history.traces import HANDLED_APART, Traces, files_below
from crumbs.model import codec, index
from crumbs.model.fields import FOLDERS
from crumbs.model.memory import Memory
from crumbs.skills.placing import exported_files
from crumbs.store import journal, past
from crumbs.store.layout import Store
from crumbs.sync import address
from crumbs.sync.connections import read_connections
from crumbs.sync.ledger import read_ledger

_KINDS = {"handoffs": "handoff", "tasks": "task", "documents": "document"} | dict.fromkeys(FOLDERS.values(), "memory")


def remains(
    ctx: Context, store: Store, memory: Memory, traces: Traces, going: set[str], *, is_cleared: bool
) -> list[dict[str, str]]:
    """Each has a `kind` and a `place`. The paths in `going` are being erased."""
    found = [
        *_in_files(ctx, traces, going),
        *(("skill", path) for path in exported_files(ctx) if traces.are_in(files.read(path) or b"")),
        *_in_journal(ctx, traces),
        *_in_backups(ctx, traces),
        *_in_git(ctx, store, memory),
    ]
    if is_cleared:  # Until then, state/ is full of what is about to go.
        in_state = files_below(ctx.state_folder, skip=HANDLED_APART)
        found += [("file", path) for path in in_state if traces.are_in(files.read(path) or b"")]
    found += [("source", memory.source)] if memory.imported and memory.source else []
    return [{"kind": kind, "place": place} for kind, place in dict.fromkeys(found)]


def _in_files(ctx: Context, traces: Traces, going: set[str]) -> Iterator[tuple[str, str]]:
    for root in (store.root for store in every_store(ctx)):
        for path in files_below(root):
            file = os.path.relpath(path, root).replace(os.sep, "/")
            content = b"" if path in going or files.is_huge(path) else traces.out_of_task(file, files.read(path)) or b""
            if traces.are_in(content) and not index.is_ours(content):
                yield _KINDS.get(file.partition("/")[0], "file"), path


def _in_journal(ctx: Context, traces: Traces) -> Iterator[tuple[str, str]]:
    """The history of other files that quoted it."""
    for path in files_below(ctx.state("journal")):
        if traces.are_in(files.read(path) or b"") and (record := past.load(path)):
            its = record["memories"].get(traces.id, ())
            edits = ((file, edit) for file, edit in journal.edits_in(record).items() if file not in its)
            sides = [(f, rest) for f, edit in edits for side in edit if (rest := traces.out_of_task(f, side))]
            if any(traces.are_in(side) and not traces.belongs(codec.parse(decode(side), f)[0]) for f, side in sides):
                yield "journal", path


def _in_backups(ctx: Context, traces: Traces) -> Iterator[tuple[str, str]]:
    its_id = encode(f"\nid: {traces.id}")
    for path in saved_backups(ctx):
        try:
            with Archive(path) as archive:
                holds_it = any(
                    its_id in content or traces.are_in(content) for content in map(archive.read, archive.sums)
                )
        except CrumbsError:
            holds_it = True  # A damaged one may.
        yield from [("backup", path)] * holds_it
    for path in files_below(ctx.state("backups", "install")):
        yield from [("backup", path)] * traces.are_in(files.read(path) or b"")


def _in_git(ctx: Context, store: Store, memory: Memory) -> Iterator[tuple[str, str]]:
    """A store may be committed, as a team's is. Sync keeps its history in the remote, and in a copy here."""
    line = max(memory.body.split("\n"), key=len)[:200].replace("\0", "") or memory.id

    def search(folder: str, *paths: str) -> list[str | None]:
        """For its id and for its text: a commit that has it, nothing, or None when git could not say."""
        log = ("log", "--all", "-1", "--format=%h")
        return [git.run(ctx.env, folder, *log, f"-S{word}", "--", *paths, timeout=30) for word in (memory.id, line)]

    for other in stores_in_view(ctx, peers="none"):
        repository = git.find_repository(os.path.realpath(other.root))
        if repository and (other.root == store.root or other.scope == "team") and any(search(other.root, ".")):
            yield "git", repository.root
    try:
        connections = read_connections(ctx)
    except CrumbsError:
        return  # `doctor` says why.
    for connection in connections:
        ledger, copy = read_ledger(store, connection.kind), connection.scratch(ctx, "repository")
        if connection.store in ("", store.root) and (ledger.commit or ledger.sent) and search(copy) != ["", ""]:
            yield "sync", address.shown(connection.url)
            yield from [("git", copy)] * os.path.isdir(copy)
