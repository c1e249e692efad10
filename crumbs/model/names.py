"""Makes ids and file names."""

from __future__ import annotations

import os

from crumbs.base.digest import digest
from crumbs.base.text import cut_to_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory

SHORTEST_PREFIX = 4  # The start of an id stands for the whole if it has this many characters.
_LETTERS = "abcdefghjkmnpqrstvwxyz"
_SYMBOLS = "0123456789" + _LETTERS
_SLUG_BYTES = 60


def new_id() -> str:
    return _as_id(os.urandom(10))


def derived_id(text: str) -> str:
    """Returns the same id for the same text, on every machine."""
    return _as_id(digest(text, 10))


def slug(title: str, fallback: str = "memory") -> str:
    """Returns the title's words, of any script, in lower case and with hyphens. It is safe in any file's name."""
    if title.isascii():
        spaced = "".join(c if c.isalnum() else " " for c in title.lower().replace("'", ""))
    else:
        from unicodedata import category, normalize

        plain = normalize("NFKC", title).lower().replace("'", "").replace("’", "")
        spaced = "".join(c if category(c)[0] in "LNM" else " " for c in plain)
    whole = "-".join(spaced.split())
    cut = cut_to_bytes(whole, _SLUG_BYTES)
    is_cut_inside_word = cut != whole and whole[len(cut)] != "-"
    if is_cut_inside_word and cut.rfind("-") > len(cut) // 2:
        cut = cut.rpartition("-")[0]
    return cut.strip("-") or fallback


def file_name(memory: Memory) -> str:
    """The type in front also keeps a title such as CON from being a Windows device."""
    return f"{memory.type}_{slug(memory.title)}_{slug(memory.id)[:6]}.md"


def _as_id(data: bytes) -> str:
    """An id starts with a letter, so that YAML never takes an id for a number."""
    return _LETTERS[data[0] % len(_LETTERS)] + "".join(_SYMBOLS[byte % 32] for byte in data[1:])
