"""Checks the text that is given for a task, and removes secrets from it. `what` names the text in messages."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.base.text import one_line, unix_lines, without_surrogates
from crumbs.model.frontmatter import trim
from crumbs.store.change import Change

_LONGEST_LINE = 500
_LONGEST_TEXT = 16_000


def validate_line(change: Change, given: str, what: str, *, required: bool = False) -> str:
    return _validate(change, one_line(given), what, _LONGEST_LINE, required)


def validate_text(change: Change, given: str, what: str, *, required: bool = False) -> str:
    return _validate(change, trim(unix_lines(given)), what, _LONGEST_TEXT, required)


def _validate(change: Change, given: str, what: str, longest: int, required: bool) -> str:
    if required and not given:
        raise CrumbsError(f"The {what} is empty; give one.")
    if "\0" in given:
        raise CrumbsError(f"The {what} holds a NUL character, so it looks binary; give plain text.")
    if len(given) > longest:
        raise CrumbsError(f"The {what} has {len(given):,} characters; shorten it to {longest:,}.")
    return change.clean(without_surrogates(given))
