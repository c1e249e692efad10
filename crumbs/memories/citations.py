"""The code that a memory rests on: a file, perhaps some lines of it, and a fingerprint of what they said."""

from __future__ import annotations

import os
from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import count
from crumbs.core.doubts import fingerprints as anchors
from crumbs.core.doubts.marks import project_name
from crumbs.core.stores import project_root
from crumbs.store.layout import Store


def citation(ctx: Context, given: str) -> dict[str, str]:
    """Takes FILE, FILE:LINE or FILE:FIRST-LAST, and FILE#LFIRST-LLAST as editors and forges write it."""
    cut = max(given.rfind(":"), given.rfind("#"), 0)
    name, numbers = given[:cut], given[cut + 1 :]
    span = anchors.span_of(numbers.replace("L", "")) if name else None
    file, root = _inside_project(ctx, name if span else given)
    lines = anchors.read_lines(root, file)
    if lines is None:
        raise CrumbsError(f"{file} cannot be read, so it cannot be cited; check its permissions.")
    if span and span[0] > span[1]:
        raise CrumbsError(f"The lines {numbers} run backwards; give the first, then the last.")
    if span and not 1 <= span[0] <= span[1] <= len(lines):
        raise CrumbsError(f"{file} has {count(len(lines), 'line')}, so {numbers} cannot be cited; give a range in it.")
    return anchors.anchor(file, lines, span)


def for_store(ctx: Context, store: Store, cites: Sequence[dict[str, str]]) -> tuple[dict[str, str], ...]:
    """In a store that all projects share, each names the project where it can be judged."""
    named = {"project": project_name(ctx)} if store.serves_every_project else {}
    return tuple(cite | named for cite in cites)


def _inside_project(ctx: Context, name: str) -> tuple[str, str]:
    """The file's path from the checkout's top, and that top. It may be named from there or from here."""
    root = project_root(ctx)
    found = next(filter(os.path.isfile, (ctx.absolute(name), os.path.join(root, name))), None)
    if found is None and os.path.isdir(ctx.absolute(name)):
        raise CrumbsError(f"{name} is a folder; cite a file in it, or attach the memory with --on-path.")
    if found is None:
        raise NotFound(f"There is no file {name} to cite; give its path, as in src/db.py:10-24.")
    path = os.path.realpath(found).replace(os.sep, "/")
    if not path.startswith(root + "/"):
        raise CrumbsError(f"{path} is outside this project; cite a file in it, or name this one in the text.")
    if os.path.getsize(path) > anchors.LARGEST_FILE:
        raise CrumbsError(f"{path} is larger than 16 MB; attach the memory with --on-path instead.")
    return path.removeprefix(root + "/"), root
