"""Checks the words that are given for a task, and takes secrets out of them."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.base.text import one_line, unix_lines, without_surrogates
from crumbs.model.frontmatter import trim
from crumbs.store.change import Change

_LONGEST_LINE, _LONGEST_TEXT = 500, 16_000


def line(change: Change, given: str, what: str, *, required: bool = False) -> str:
    return _checked(change, one_line(given), what, _LONGEST_LINE, required)


def text(change: Change, given: str, what: str, *, required: bool = False) -> str:
    return _checked(change, trim(unix_lines(given)), what, _LONGEST_TEXT, required)


def _checked(change: Change, given: str, what: str, longest: int, required: bool) -> str:
    if required and not given:
        raise CrumbsError(f"The {what} is empty; give one.")
    if "\0" in given:
        raise CrumbsError(f"The {what} holds a NUL character, so it looks binary; give plain text.")
    if len(given) > longest:
        raise CrumbsError(f"The {what} has {len(given):,} characters; shorten it to {longest:,}.")
    return change.clean(without_surrogates(given))
