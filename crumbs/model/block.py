"""The tagged block around injected text, which stored text can neither close nor forge."""

from crumbs.base.hidden import is_invisible, without_hidden
from crumbs.base.text import encode, one_line

OPEN = "<crumbs-memory>"
CLOSE = "</crumbs-memory>"
PROMPT_ROOM = 1500  # In bytes, for what a prompt brings up.
START_OPENING = "This is memory from earlier conversations, kept by crumbs."

# Our own tag, and the tags that hosts put around a hook's text.
_GUARDED_TAGS = ("crumbs", "system-reminder", "system_reminder", "hook_context", "hook_result")


def wrap(text: str) -> str:
    return f"{OPEN}\n{text}\n{CLOSE}"


def has_start_context(text: str) -> bool:
    return f"{OPEN}\n{START_OPENING}" in text


def defuse(text: str) -> str:
    """Removes hidden characters, and turns the `<` of a guarded tag into `‹`. All other text stays verbatim."""
    first, *pieces = without_hidden(text).split("<")
    parts = [first]
    for piece in pieces:
        is_guarded = _as_it_looks(piece).startswith(_GUARDED_TAGS)
        parts.append("‹" if is_guarded else "<")
        parts.append(piece)
    return "".join(parts)


def without_blocks(text: str) -> str:
    """Removes what crumbs injected, also where a host has escaped the tags."""
    text = _without_between(text, OPEN, CLOSE)
    return _without_between(text, _escaped(OPEN), _escaped(CLOSE))


def without_private(text: str) -> str:
    """Removes what stands between `<private>` and `</private>`. Without the second tag, that is all the rest.

    A tag in backticks is only being written about.
    """
    if "<" not in text or "<private>" not in text.lower():
        return text
    import re

    kept = []
    depth = 0
    for piece in re.split(r"(?i)(`</?private>`|</?private>)", text):
        if piece.lower() == "<private>":
            depth += 1
        elif piece.lower() == "</private>" and depth:
            depth -= 1
        elif not depth:
            kept.append(piece)
    return "".join(kept)


def size(text: str) -> int:
    """Returns the text's size in bytes, which is what budgets count."""
    return len(encode(text))


def with_marks(entry: str, marks: list[str]) -> str:
    """Adds marks inside the closing bracket of an entry that was cached before its marks were known."""
    if not marks:
        return entry
    return defuse(one_line(f"{entry[:-1]}, {', '.join(marks)}]"))


def _as_it_looks(tag: str) -> str:
    """Returns what follows a `<`, without slashes, spaces and what cannot be seen."""
    if not tag.isascii():
        tag = "".join(character for character in tag if not is_invisible(character))
    return tag.lstrip().lstrip("/ \t\n").lstrip().lower()


def _without_between(text: str, opening: str, closing: str) -> str:
    first, *pieces = text.split(opening)
    return first + "".join(piece.partition(closing)[2] for piece in pieces)


def _escaped(tag: str) -> str:
    return tag.replace("<", "&lt;").replace(">", "&gt;")
