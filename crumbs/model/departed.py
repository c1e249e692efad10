"""Tells whether an English note itself says that a file or a symbol is gone."""

from __future__ import annotations

_MARKUP = ' \n`*"“”()/'
_NEARBY = 30  # In characters.
_JUST_BEFORE = frozenset(("deleted", "removed", "replaces", "replaced", "renamed", "formerly", "not"))
_GONE = ("deleted", "removed", "renamed", "gone")
_JUST_AFTER = (
    *("was deleted", "was removed", "was renamed", "has been deleted", "has been removed", "has been renamed"),
    *("is gone", "no longer exists", "does not exist", "doesn't exist"),
    *(word + ending for word in _GONE for ending in (".", ",", ";", ")", "\n", " entirely", " in #", " by #")),
)


def says_is_gone(text: str, name: str) -> bool:
    """True for "Deleted `a.py`", "`a.py` was removed" or "in `b.py`, not `a.py`". Only the words beside it count."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        before = text[max(0, start - _NEARBY) : start].rstrip(_MARKUP).rsplit(maxsplit=1)
        after = text[end : end + _NEARBY].lstrip(_MARKUP).lower() + "\n"
        is_told = (before and before[-1].lstrip(_MARKUP).lower() in _JUST_BEFORE) or after.startswith(_JUST_AFTER)
        if is_told and not after.startswith(("'s", "’s")) and _stands_alone(text, start, end):
            return True
        start = text.find(name, end)
    return False


def _stands_alone(text: str, start: int, end: int) -> bool:
    """False where the name is only a part of a longer one, as a folder is of its file's path."""
    following = text[end : end + 2].removeprefix("/")
    return not (text[start - 1 : start].isalnum() or following[:1].isalnum())
