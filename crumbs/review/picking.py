"""Tells which of the listed conflicts or plan items the user means."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.errors import NotFound, UsageError
from crumbs.base.text import shorten

ID_LENGTH = 6  # That of a conflict or a plan item.


def picked(known: Sequence[str], named: Sequence[str], all: bool, noun: str, command: str) -> list[str]:
    """Returns the ids that the user chose, in the order of the list. `noun` and `command` are for the messages."""
    if all and not named:
        return list(known)
    if all or not named:
        raise UsageError(f"Either name the {noun}s or pass --all; `crumbs {command}` lists them.")
    for id in named:
        if id not in known:
            raise NotFound(f"There is no {noun} {shorten(id, 40)!r} now; `crumbs {command}` lists them.")
    return [id for id in known if id in named]
