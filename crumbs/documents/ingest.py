"""Converts files and trees, and keeps their text in a store."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import without_surrogates
from crumbs.core.stores import store_for
from crumbs.documents import shelf
from crumbs.documents.cleaning import CleanText, is_key_file
from crumbs.documents.convert import formats, originals
from crumbs.documents.convert.limits import MB, Refusal, too_large
from crumbs.documents.indexing import filling
from crumbs.documents.keys import Keys
from crumbs.documents.swap import Swap
from crumbs.model.sections import sections
from crumbs.store.layout import Store

_BATCH_FILES, _BATCH_TEXT, _LARGE = 100, MB, 10 * MB


def ingest(
    ctx: Context,
    paths: Sequence[str],
    *,
    scope: str | None = None,
    again: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    on_large: Callable[[str, int], None] = lambda source, megabytes: None,
) -> dict[str, Any]:
    """`documents` each have an `outcome`; `failed`, `skipped` and `warnings` each a `path`, `source` and `reason`."""
    store = store_for(ctx, scope)
    store.check_format()
    tree, run = _tree(ctx, store, paths), _Run(ctx, store, on_large)
    failed = [run.remark(*pair) for pair in tree.unreadable.items()]
    with filling(ctx, store):
        for done, path in enumerate(tree.paths, 1):
            try:
                run.take(path, again)
            except Refusal as refusal:
                failed.append(run.remark(path, str(refusal)))
            progress(done, len(tree.paths))
        run.write()
    outcomes = [document["outcome"] for document in run.documents]
    return {
        "documents": sorted(map(shelf.public, run.documents), key=lambda document: document["source"]),
        "counts": {outcome: outcomes.count(outcome) for outcome in ("created", "updated", "unchanged")},
        "failed": failed,
        "skipped": [run.remark(*pair) for pair in tree.skipped.items() if pair[0] not in tree.paths] + run.skipped,
        "warnings": run.warnings,
        "redacted": [kind for document in run.documents for kind in document.get("redacted", ())],
    }


def _tree(ctx: Context, store: Store, paths: Sequence[str]) -> originals.Tree:
    ours = [os.path.realpath(folder) for folder in (ctx.home, store.root)]
    tree = originals.Tree(ours, ctx.env)
    for given in paths:
        path = ctx.absolute(given)
        if not given.strip() or not os.path.exists(path):
            remedy = "download it first" if "://" in given else "check the path"
            raise NotFound(f"There is no file or folder {given!r}; {remedy}.")
        if originals.is_inside(os.path.realpath(path), ours[1]):
            raise UsageError(f"{path} is in the store already; name a file or folder outside it.")
        tree.add(os.path.realpath(path))
    if not (tree.paths or tree.unreadable):
        remedy = "`crumbs ingest --help` names the formats"
        if ignored := next((path for path, why in tree.skipped.items() if why == originals.IGNORED), None):
            remedy = f"what git ignores, such as {ignored}, is taken only when you name it"
        raise CrumbsError(f"There is no document in {', '.join(paths)}; {remedy}.")
    return tree


class _Run:
    def __init__(self, ctx: Context, store: Store, on_large: Callable[[str, int], None]) -> None:
        self._ctx, self._store, self._keys, self._on_large = ctx, store, Keys(ctx, store), on_large
        self.documents: list[dict[str, Any]] = []
        self.warnings: list[dict[str, str]] = []
        self.skipped: list[dict[str, str]] = []
        self._batch: list[dict[str, Any]] = []

    def remark(self, path: str, reason: str) -> dict[str, str]:
        return {"path": without_surrogates(path), "source": self._keys.source(path), "reason": reason}

    def take(self, path: str, again: bool) -> None:
        try:
            self._convert(path, again)
        except CrumbsError:
            raise
        except MemoryError:
            raise too_large("it does not fit in this machine's memory") from None
        except Exception as bug:  # One file must not stop a tree.
            log.log(self._ctx, f"ingest {self._keys.source(path)}", bug)
            raise Refusal(f"it met a bug in crumbs, please report it: {log.describe(bug)}") from bug
        if len(self._batch) >= _BATCH_FILES or sum(waiting["text"].length for waiting in self._batch) > _BATCH_TEXT:
            self.write()

    def write(self) -> None:
        if self._batch:
            with Swap(self._ctx, self._store) as swap:
                self.documents += [shelf.keep(swap, **waiting) for waiting in self._batch]
            self._batch = []

    def _convert(self, path: str, again: bool) -> None:
        data, key, source = originals.read(path), self._keys.key(path), self._keys.source(path)
        version = f"{formats.EDITION}-{digest(data, 12).hex()}"
        known = shelf.look_up(self._store, key)
        if known and known["version"] == version and not again:
            self.documents.append({"outcome": "unchanged"} | known)
            return
        if len(data) > _LARGE:
            self._on_large(source, round(len(data) / MB))
        name = os.path.basename(path)
        converted = formats.convert(data, name, self._ctx.env)
        self.warnings += [self.remark(path, converted.warning)] * bool(converted.warning)
        if is_key_file(name, text := converted.text()):
            self.skipped.append(self.remark(path, "it looks like a file of credentials"))
            return
        title = converted.title.strip() or _only_top_heading(text[:MB]) or os.path.splitext(name)[0]
        self._batch.append(
            {
                "key": key,
                "title": title,
                "text": CleanText(text),
                "source": source,
                "origin": source,
                "version": version,
            }
        )


def _only_top_heading(text: str) -> str:
    tops = [section.heading for section in sections(text) if section.level == 1] if "# " in text[:1000] else []
    return tops[0] if len(tops) == 1 else ""
