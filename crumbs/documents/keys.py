"""How an ingested file is known again."""

from __future__ import annotations

import os

from crumbs.base.context import Context
from crumbs.base.text import encode
from crumbs.core.stores import checkout_top
from crumbs.documents.convert.originals import is_inside
from crumbs.store.layout import Store


class Keys:
    """A path from the checkout's top or else the home folder, so every worktree has the same key."""

    def __init__(self, ctx: Context, store: Store) -> None:
        is_of_project = bool(store.project) or store.scope == "team"
        starts = [(".", checkout_top(ctx))] * is_of_project + [("~", ctx.user_home)]
        self._starts = [(mark, os.path.realpath(folder)) for mark, folder in starts]

    def key(self, path: str) -> str:
        """`path` is a real path."""
        for mark, folder in self._starts:
            if is_inside(path, folder):
                return f"{mark}/{path[len(folder) :].replace(os.sep, '/').lstrip('/')}".rstrip("/")
        return path.replace(os.sep, "/")

    def source(self, path: str) -> str:
        return encode(self.key(path).removeprefix("./")).decode()
