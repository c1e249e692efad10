"""A memory on one line, as the index and the injected context show it."""

from __future__ import annotations

from crumbs.base.text import encode, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory


def beyond_title(memory: Memory, limit: int) -> tuple[str, bool]:
    """What a memory says besides its title, and whether that is all of it.

    Text is never cut, since half a sentence can mean its opposite. Past `limit` bytes the description
    stands in for it, else nothing.
    """
    if len(memory.body) <= 4 * limit:
        text = _without_title(memory.title, memory.body or memory.description)
        if len(encode(text)) <= limit:
            return text, True
    description = _without_title(memory.title, memory.description)
    return (description if len(encode(description)) <= limit else ""), False


def gist(memory: Memory, limit: int) -> tuple[str, bool]:
    """The title and what follows it, saying nothing twice, and whether that is all of the memory."""
    rest, is_whole = beyond_title(memory, limit)
    if not rest or rest.startswith(memory.title.removesuffix("…")):
        return rest or memory.title, is_whole
    return f"{memory.title}{' ' if memory.title[-1] in '.!?:。' else ': '}{rest}", is_whole


def _without_title(title: str, text: str) -> str:
    first, _, others = text.partition("\n")
    if one_line(first.lstrip("#")).rstrip(".") == title.rstrip("."):
        return _flat(others)
    line = _flat(text)
    return line[len(title) :].lstrip() if title[-1:] in ".!?。" and line.startswith(title + " ") else line


def _flat(text: str) -> str:
    """Line breaks are marked where there is code, since two commands run together read as one."""
    if "```" not in text:
        return one_line(text)
    return " ↵ ".join(filter(None, map(one_line, text.split("\n"))))
