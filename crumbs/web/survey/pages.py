"""Keeps a finished page in a private file."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, Unreachable, UsageError
from crumbs.base.text import encode
from crumbs.store.projects import project_store

# How a page starts, which tells it from a file that must not be replaced.
OPENING = '<!doctype html>\n<html lang="en" data-generator="crumbs">\n'


def save_page(ctx: Context, kind: str, page: str, out: str | None = None) -> str:
    """Returns the path. Without `out`, each project has one file of each `kind`, so a browser can reload it."""
    if out is not None:
        path = _checked(ctx, out)
        files.write(path, encode(page))
        return path
    # Among the caches, which are dropped when a memory is erased.
    path = ctx.state("cache", "pages", f"{kind}-{digest(_place(ctx), 4).hex()}.html")
    try:
        files.write(path, encode(page), sync=False)
    except Unreachable as error:
        if kind == "dashboard":
            raise Unreachable(f"{str(error).removesuffix(' and try again.')}, or name a file with --out.") from error
        raise
    return path


def _place(ctx: Context) -> str:
    try:
        store = project_store(ctx)
    except CrumbsError:
        return ctx.cwd  # The page says what is wrong.
    return store.root if store else ctx.data


def _checked(ctx: Context, out: str) -> str:
    if out.strip() in ("", "-"):
        raise UsageError("--out needs a file's name, such as memory.html.")
    path = ctx.absolute(out)
    if os.path.isdir(path) or out.endswith(("/", os.sep)):
        raise UsageError(f"{path} is a folder; name a file, such as {os.path.join(out, 'memory.html')}.")
    if path.lower().endswith(".md"):
        raise UsageError(f"{path} would be read as Markdown; give a name that ends in .html.")
    if os.path.exists(path):
        is_ours = os.path.isfile(path) and (
            (old := files.read(path)) == b"" or (old or b"").startswith(encode(OPENING))
        )
        if not is_ours:
            raise CrumbsError(f"{path} exists and is not a page that crumbs wrote; choose another --out.")
    return path
