"""How much a document may ask of us, and how one is turned down."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError

MB = 1024 * 1024
MOST_BYTES, MOST_UNPACKED, MOST_TEXT = 100 * MB, 500 * MB, 150 * MB
MOST_NODES = 2_000_000  # The elements that are held in memory at once.
MOST_COLUMNS, MOST_CELLS = 16_384, 50_000_000
DEEPEST = 120


class Refusal(CrumbsError):
    """A document cannot be converted. The message is a clause that starts with "it"."""


def too_large(why: str) -> Refusal:
    return Refusal(f"it is too large ({why}); split it")


def check_columns(number: int) -> None:
    if number > MOST_COLUMNS:
        raise too_large(f"a table has more than {MOST_COLUMNS:,} columns")


def corrupt(why: str) -> Refusal:
    return Refusal(f"it is corrupt ({why}); open it in its own program and save it again")


def encrypted() -> Refusal:
    return Refusal("it is encrypted; save a copy without the password")


def whole_number(text: str | None, default: int = 0, most: int = 10**9) -> int:
    """A count or a level as a document states it, which need not be a number at all."""
    text = (text or "").strip()
    return min(int(text[:18]), most) if text.isascii() and text.isdigit() else default
