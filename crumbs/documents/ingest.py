"""Converts files and folders to Markdown, and saves the text in a store."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import without_surrogates
from crumbs.core.stores import store_for
from crumbs.documents import originals, storage
from crumbs.documents.cleaning import CleanText, is_key_file
from crumbs.documents.convert import formats
from crumbs.documents.convert.limits import MB, Refusal, too_large
from crumbs.documents.indexing import indexing_afterwards
from crumbs.documents.results import FileRemark, IngestedDocument, IngestResult, SaveCounts
from crumbs.documents.storage import NewDocument, SavedDocument
from crumbs.documents.swap import Swap
from crumbs.model.sections import sections
from crumbs.store.layout import Store

# Converted documents are written to the store once this many files, or this much text, are waiting.
_BATCH_FILES = 100
_BATCH_CHARACTERS = MB
_LARGE_FILE_BYTES = 10 * MB
_VERSION_DIGEST_BYTES = 12
_TITLE_WITHIN = 1000  # A heading can be the title only if the text has one within this many characters.


def ingest(
    ctx: Context,
    paths: Sequence[str],
    *,
    scope: str | None = None,
    reconvert: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    on_large: Callable[[str, int], None] = lambda source, megabytes: None,
) -> IngestResult:
    """Saves each document in these files and folders. With `reconvert`, unchanged files are converted too."""
    store = store_for(ctx, scope)
    store.check_format()
    found = _find_files(ctx, store, paths)
    run = _IngestRun(ctx, store, reconvert, on_large)
    run.note_left_out(found)
    with indexing_afterwards(ctx, store):
        for done, path in enumerate(found.paths, 1):
            run.add_file(path)
            progress(done, len(found.paths))
        run.write_batch()
    return run.result()


def ingest_project_file(ctx: Context, file: str, *, scope: str | None = None) -> IngestResult:
    """Saves one file that an agent names. It is an error if the file is refused or skipped."""
    result = ingest(ctx, [originals.project_file(ctx, file)], scope=scope)
    for remark in result["failed"] + result["skipped"]:
        raise CrumbsError(f"Could not ingest {remark['source']}: {remark['reason']}.")
    return result


def _find_files(ctx: Context, store: Store, paths: Sequence[str]) -> originals.FoundFiles:
    store_root = os.path.realpath(store.root)
    found = originals.FoundFiles(avoid=[os.path.realpath(ctx.home), store_root], env=ctx.env)
    for given in paths:
        path = ctx.absolute(given)
        if not given.strip() or not os.path.exists(path):
            remedy = "download it first" if "://" in given else "check the path"
            raise NotFound(f"There is no file or folder {given!r}; {remedy}.")
        real_path = os.path.realpath(path)
        if originals.is_inside(real_path, store_root):
            raise UsageError(f"{path} is in the store already; name a file or folder outside it.")
        found.add(real_path)
    if not found.paths and not found.unreadable:
        raise CrumbsError(f"There is no document in {', '.join(paths)}; {_remedy_for_no_document(found)}.")
    return found


def _remedy_for_no_document(found: originals.FoundFiles) -> str:
    for path, reason in found.skipped.items():
        if reason == originals.IGNORED_BY_GIT:
            return f"what git ignores, such as {path}, is taken only when you name it"
    return "`crumbs ingest --help` names the formats"


class _IngestRun:
    """Converts one file after another, writes them in batches, and notes what became of each."""

    def __init__(self, ctx: Context, store: Store, reconvert: bool, on_large: Callable[[str, int], None]) -> None:
        self._ctx = ctx
        self._store = store
        self._reconvert = reconvert
        self._on_large = on_large
        self._keys = originals.FileKeys(ctx, store)
        self._batch: list[NewDocument] = []
        self._saved: list[SavedDocument] = []
        self._failed: list[FileRemark] = []
        self._skipped: list[FileRemark] = []
        self._warnings: list[FileRemark] = []

    def note_left_out(self, found: originals.FoundFiles) -> None:
        for path, reason in found.unreadable.items():
            self._failed.append(self._remark(path, reason))
        for path, reason in found.skipped.items():
            if path not in found.paths:  # A file that was skipped in its folder may also have been named.
                self._skipped.append(self._remark(path, reason))

    def add_file(self, path: str) -> None:
        """Converts a file, or notes why that failed. One bad file must not stop the others."""
        try:
            self._convert(path)
        except Refusal as refusal:
            self._failed.append(self._remark(path, str(refusal)))
        except CrumbsError:
            raise
        except MemoryError:
            reason = str(too_large("it does not fit in this machine's memory"))
            self._failed.append(self._remark(path, reason))
        except Exception as bug:
            log.log(self._ctx, f"ingest {self._keys.source(path)}", bug)
            reason = f"it met a bug in crumbs, please report it: {log.describe(bug)}"
            self._failed.append(self._remark(path, reason))
        waiting_characters = sum(document.text.length for document in self._batch)
        if len(self._batch) >= _BATCH_FILES or waiting_characters > _BATCH_CHARACTERS:
            self.write_batch()

    def write_batch(self) -> None:
        if not self._batch:
            return
        with Swap(self._ctx, self._store) as swap:
            for document in self._batch:
                self._saved.append(storage.save(swap, document))
        self._batch = []

    def result(self) -> IngestResult:
        documents: list[IngestedDocument] = []
        counts: SaveCounts = {"created": 0, "updated": 0, "unchanged": 0}
        redacted: list[str] = []
        for saved in self._saved:
            documents.append({"outcome": saved.outcome, **saved.document.data()})
            counts[saved.outcome] += 1
            redacted += saved.redacted
        documents.sort(key=lambda document: document["source"])
        return {
            "documents": documents,
            "counts": counts,
            "failed": self._failed,
            "skipped": self._skipped,
            "warnings": self._warnings,
            "redacted": redacted,
        }

    def _convert(self, path: str) -> None:
        data = originals.read(path)
        key = self._keys.key(path)
        source = self._keys.source(path)
        version = f"{formats.EDITION}-{digest(data, _VERSION_DIGEST_BYTES).hex()}"
        stored = storage.look_up(self._store, key)
        if stored and stored.version == version and not self._reconvert:
            self._saved.append(SavedDocument("unchanged", stored, redacted=[]))
            return
        if len(data) > _LARGE_FILE_BYTES:
            self._on_large(source, round(len(data) / MB))

        name = os.path.basename(path)
        converted = formats.convert(data, name, self._ctx.env)
        text = converted.text()
        if is_key_file(name, text):
            self._skipped.append(self._remark(path, "it looks like a file of credentials"))
            return
        self._warnings += [self._remark(path, warning) for warning in converted.warnings()]
        title = converted.title.strip() or _only_top_heading(text[:MB]) or os.path.splitext(name)[0]
        self._batch.append(
            NewDocument(key=key, title=title, text=CleanText(text), source=source, origin=source, version=version)
        )

    def _remark(self, path: str, reason: str) -> FileRemark:
        return {"path": without_surrogates(path), "source": self._keys.source(path), "reason": reason}


def _only_top_heading(text: str) -> str:
    """Returns the text's first-level heading if it has exactly one, and else an empty string."""
    if "# " not in text[:_TITLE_WITHIN]:
        return ""
    headings = [section.heading for section in sections(text) if section.level == 1]
    return headings[0] if len(headings) == 1 else ""
