"""Saves a page in a private file, and opens it in the browser."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypedDict

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, Unreachable, UsageError
from crumbs.base.text import encode
from crumbs.store.projects import project_store
from crumbs.web.browser import open_page
from crumbs.web.dashboard.frame import OPENING, PageKind
from crumbs.web.dashboard.page import dashboard_page
from crumbs.web.survey.results import Survey
from crumbs.web.survey.survey import survey


class PublishedPage(TypedDict):
    path: str
    opened: bool


class DashboardResult(PublishedPage, Survey):
    pass


def write_dashboard(ctx: Context, *, out: str | None = None, opens: bool = True) -> DashboardResult:
    data = survey(ctx)
    published = publish(ctx, "dashboard", dashboard_page(ctx, data), out=out, opens=opens)
    return {**published, **data}


def publish(ctx: Context, kind: PageKind, page: str, *, out: str | None = None, opens: bool = True) -> PublishedPage:
    if out is None:
        path = _save_in_cache(ctx, kind, page)
    else:
        path = _output_path(ctx, out)
        files.write(path, encode(page))
    opened = False
    if opens:
        opened = open_page(ctx, Path(path).as_uri())
    return {"path": path, "opened": opened}


def _save_in_cache(ctx: Context, kind: PageKind, page: str) -> str:
    """Saves the page among the caches, which are dropped when a memory is erased, and returns its path.

    Each project has one file of each kind, so a browser can reload it.
    """
    project_key = digest(_project_root(ctx), 4).hex()
    path = ctx.state("cache", "pages", f"{kind}-{project_key}.html")
    try:
        files.write(path, encode(page), sync=False)
    except Unreachable as error:
        if kind != "dashboard":
            raise
        problem = str(error).removesuffix(" and try again.")
        raise Unreachable(f"{problem}, or name a file with --out.") from error
    return path


def _project_root(ctx: Context) -> str:
    try:
        store = project_store(ctx)
    except CrumbsError:
        return ctx.cwd  # The page itself says what is wrong.
    return store.root if store else ctx.data


def _output_path(ctx: Context, out: str) -> str:
    """Returns the full path for `--out`, or refuses it."""
    if out.strip() in ("", "-"):
        raise UsageError("--out needs a file's name, such as memory.html.")
    path = ctx.absolute(out)
    if os.path.isdir(path) or out.endswith(("/", os.sep)):
        raise UsageError(f"{path} is a folder; name a file, such as {os.path.join(out, 'memory.html')}.")
    if path.lower().endswith(".md"):
        raise UsageError(f"{path} would be read as Markdown; give a name that ends in .html.")
    if os.path.exists(path) and not _is_replaceable(path):
        raise CrumbsError(f"{path} exists and is not a page that crumbs wrote; choose another --out.")
    return path


def _is_replaceable(path: str) -> bool:
    """True if the path is an empty file, or a page that crumbs wrote."""
    if not os.path.isfile(path):
        return False
    content = files.read(path)
    if content is None:
        return False
    return content == b"" or content.startswith(encode(OPENING))
