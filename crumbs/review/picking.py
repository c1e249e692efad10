"""Which of the listed conflicts or items the user means."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.errors import NotFound, UsageError
from crumbs.base.text import shorten


def picked(known: Sequence[str], named: Sequence[str], all: bool, noun: str, command: str) -> list[str]:
    """The ids that the user chose, in the order of the list."""
    if bool(named) == all:
        raise UsageError(f"Either name the {noun}s or pass --all; `crumbs {command}` lists them.")
    for id in named:
        if id not in known:
            raise NotFound(f"There is no {noun} {shorten(id, 40)!r} now; `crumbs {command}` lists them.")
    return [id for id in known if all or id in named]
