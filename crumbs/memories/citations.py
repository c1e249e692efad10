"""Makes a citation: a file that a memory rests on, perhaps some lines of it, and a fingerprint of their text."""

from __future__ import annotations

import os
from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import count
from crumbs.core.doubts import fingerprints
from crumbs.core.doubts.marks import project_name
from crumbs.core.stores import project_root
from crumbs.store.layout import Store


def citation(ctx: Context, given: str) -> dict[str, str]:
    """Takes FILE, FILE:LINE or FILE:FIRST-LAST, and FILE#LFIRST-LLAST as editors and forges write it."""
    separator = max(given.rfind(":"), given.rfind("#"))
    numbers = given[separator + 1 :]
    span = None
    if separator > 0:
        span = fingerprints.span_of(numbers.replace("L", ""))
    name = given[:separator] if span else given

    root = project_root(ctx)
    file = _path_in_project(ctx, root, name)
    lines = fingerprints.read_lines(root, file)
    if lines is None:
        raise CrumbsError(f"{file} cannot be read, so it cannot be cited; check its permissions.")
    if span:
        first, last = span
        if first > last:
            raise CrumbsError(f"The lines {numbers} run backwards; give the first, then the last.")
        if first < 1 or last > len(lines):
            length = count(len(lines), "line")
            raise CrumbsError(f"{file} has {length}, so {numbers} cannot be cited; give a range in it.")
    return fingerprints.make_citation(file, lines, span)


def for_store(ctx: Context, store: Store, cites: Sequence[dict[str, str]]) -> tuple[dict[str, str], ...]:
    """Adds this project's name to each citation if all projects share the store, since only here can it be checked."""
    if not store.serves_every_project:
        return tuple(cites)
    project = project_name(ctx)
    return tuple(cite | {"project": project} for cite in cites)


def _path_in_project(ctx: Context, root: str, name: str) -> str:
    """Returns a file's path from the checkout's top. `name` may start there or in the working folder."""
    found = ctx.absolute(name)
    if not os.path.isfile(found):
        found = os.path.join(root, name)
    if not os.path.isfile(found):
        if os.path.isdir(ctx.absolute(name)):
            raise CrumbsError(f"{name} is a folder; cite a file in it, or attach the memory with --on-path.")
        raise NotFound(f"There is no file {name} to cite; give its path, as in src/db.py:10-24.")

    path = os.path.realpath(found).replace(os.sep, "/")
    if not path.startswith(root + "/"):
        raise CrumbsError(f"{path} is outside this project; cite a file in it, or name this one in the text.")
    if os.path.getsize(path) > fingerprints.LARGEST_FILE:
        raise CrumbsError(f"{path} is larger than 16 MB; attach the memory with --on-path instead.")
    return path.removeprefix(root + "/")
