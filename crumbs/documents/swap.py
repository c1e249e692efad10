"""Replaces whole folders of documents. Texts can be huge, so they bypass the journal and barely hold the store."""

from __future__ import annotations

import os
from collections.abc import Iterable

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.locks import Lock
from crumbs.documents import pages
from crumbs.model import times
from crumbs.store.change import Change
from crumbs.store.layout import Store

_WORK = f"{pages.SHELF}/{files.STAGED_SUFFIX}"
_PATIENCE = 600  # Only other writers of documents wait for this lock, never a hook.


class Swap:
    """New folders are written aside, under a lock of the shelf's own. The store is locked only to rename them.

    A folder is moved to `old` only once its successor in `new` is whole, so the next swap can finish a killed one.
    """

    def __init__(self, ctx: Context, store: Store) -> None:
        self.store, self.now = store, times.stamp(ctx.clock())
        self._ctx, self._lock = ctx, Lock(f"{store.lock_path}.{pages.SHELF}", min(_PATIENCE, ctx.seconds_left()))
        self._due: set[str] = set()

    def __enter__(self) -> Swap:
        self.store.check_format()
        self._lock.__enter__()
        try:
            self._tidy()
        except BaseException:
            self._lock.__exit__()
            raise
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None and self._due:
                self._commit()
        finally:
            try:
                self._tidy()
            finally:
                self._lock.__exit__()

    def put(self, folder: str, contents: Iterable[tuple[str, bytes]]) -> None:
        """Each file is named by the path that it will have in the store. With none, the folder goes."""
        name = os.path.basename(folder)
        files.remove_tree(new := self._aside("new", name))
        for file, content in contents:
            staged = files.Staged(os.path.join(new, os.path.basename(file)), content, mode=self.store.file_mode)
            staged.publish(alone=False)
        files.sync_folder(new)
        self._due.add(name)

    def _commit(self) -> None:
        with Change(self._ctx, self.store, "documents", keep_record=False):
            for name in sorted(self._due):
                if os.path.lexists(place := self._place(name)):
                    files.make_folder(self._aside("old"))
                    files.rename(place, self._aside("old", name), sync=False)
                if os.path.isdir(new := self._aside("new", name)):
                    files.rename(new, place, sync=False)
        files.sync_folder(self.store.path(pages.SHELF))
        self._ctx.written.add(self.store.root)

    def _tidy(self) -> None:
        """A file that the user had put beside the pages stays."""
        for name in files.names_in(self._aside("old")):
            old, new, place = self._aside("old", name), self._aside("new", name), self._place(name)
            if os.path.isdir(new) and not os.path.lexists(place):
                files.rename(new, place)
            for inside in () if os.path.islink(old) else files.names_in(old):
                if not pages.is_page(f"{pages.SHELF}/{name}/{inside}"):
                    files.make_folder(place)
                    files.rename(os.path.join(old, inside), os.path.join(place, inside))
        if os.path.lexists(work := self.store.path(_WORK)):
            files.remove_tree(work)

    def _place(self, name: str) -> str:
        return self.store.path(f"{pages.SHELF}/{name}")

    def _aside(self, *names: str) -> str:
        return self.store.path("/".join([_WORK, *names]))
