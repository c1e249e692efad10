"""The limits on a document's size, and the errors that refuse a document."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError

MB = 1024 * 1024
MOST_BYTES = 100 * MB
MOST_UNPACKED = 500 * MB
MOST_TEXT = 150 * MB
MOST_NODES = 2_000_000  # This counts the elements that are held in memory at once.
MOST_COLUMNS = 16_384
MOST_CELLS = 50_000_000
DEEPEST_NESTING = 120

_MOST_DIGITS = 18


class Refusal(CrumbsError):
    """A document cannot be converted. The message is a clause that starts with "it"."""


def too_large(why: str) -> Refusal:
    return Refusal(f"it is too large ({why}); split it")


def corrupt(why: str) -> Refusal:
    return Refusal(f"it is corrupt ({why}); open it in its own program and save it again")


def encrypted() -> Refusal:
    return Refusal("it is encrypted; save a copy without the password")


def check_columns(number: int) -> None:
    if number > MOST_COLUMNS:
        raise too_large(f"a table has more than {MOST_COLUMNS:,} columns")


def whole_number(text: str | None, default: int = 0, most: int = 10**9) -> int:
    """Reads a count or a level that a document states. It returns the default if the text is not a number."""
    text = (text or "").strip()
    if not text.isascii() or not text.isdigit():
        return default
    return min(int(text[:_MOST_DIGITS]), most)
