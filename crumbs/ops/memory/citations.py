"""The code that a memory rests on: a file, perhaps some lines of it, and a fingerprint of what they said."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import count, decode, unix_lines
from crumbs.ops.events.triggers import project_root

_LARGEST = 16 * 1024 * 1024


def citation(ctx: Context, given: str) -> dict[str, str]:
    """Takes FILE, FILE:LINE or FILE:FIRST-LAST. The fingerprint is of text, so line ends do not change it."""
    name, _, span = given.rpartition(":")
    numbers = span.split("-")
    if not (name and len(numbers) <= 2 and all(n.isascii() and n.isdigit() and len(n) < 10 for n in numbers)):
        name, numbers = given, []
    file, root = _inside_project(ctx, name)
    lines = unix_lines(decode(files.read(f"{root}/{file}") or b"")).removesuffix("\n").split("\n")
    first, last = (int(numbers[0]), int(numbers[-1])) if numbers else (1, len(lines))
    if not 1 <= first <= last <= len(lines):
        raise CrumbsError(f"{file} has {count(len(lines), 'line')}, so {span} cannot be cited; give a range in it.")
    place = {"file": file} | ({"lines": f"{first}-{last}"} if numbers else {})
    return place | {"fingerprint": digest("\n".join(lines[first - 1 : last])).hex()}


def _inside_project(ctx: Context, name: str) -> tuple[str, str]:
    """The file's path from the checkout's top, and that top. It may be named from there or from here."""
    root = project_root(ctx)
    found = next(filter(os.path.isfile, (ctx.absolute(name), os.path.join(root, name))), None)
    if found is None:
        raise NotFound(f"There is no file {name} to cite; give its path, as in src/db.py:10-24.")
    path = os.path.realpath(found).replace(os.sep, "/")
    if not path.startswith(root + "/"):
        raise CrumbsError(f"{path} is outside this project; cite a file in it, or name this one in the text.")
    if os.path.getsize(path) > _LARGEST:
        raise CrumbsError(f"{path} is larger than 16 MB; attach the memory with --on-path instead.")
    return path.removeprefix(root + "/"), root
