"""A memory on one line, as the index and the injected context show it."""

from __future__ import annotations

from crumbs.base.text import encode, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory


def beyond_title(memory: Memory, limit: int) -> tuple[str, bool]:
    """Returns what a memory says besides its title, and whether that is all of it.

    Text is never cut, since half a sentence can mean its opposite. If it is longer than `limit` bytes, the
    description is returned instead, and if that is too long as well, nothing.
    """
    may_fit = len(memory.body) <= 4 * limit  # The text can shrink when its white space is collapsed.
    if may_fit:
        text = _without_title(memory.title, memory.body or memory.description)
        if len(encode(text)) <= limit:
            return text, True
    description = _without_title(memory.title, memory.description)
    if len(encode(description)) <= limit:
        return description, False
    return "", False


def gist(memory: Memory, limit: int) -> tuple[str, bool]:
    """Returns the title and the rest on one line, with nothing said twice, and whether that is all of the memory."""
    rest, is_whole = beyond_title(memory, limit)
    if not rest or rest.startswith(memory.title.removesuffix("…")):
        return rest or memory.title, is_whole
    separator = " " if memory.title[-1] in ".!?:。" else ": "
    return memory.title + separator + rest, is_whole


def _without_title(title: str, text: str) -> str:
    """Returns the text on one line, without a first line or a first sentence that only repeats the title."""
    first, _, others = text.partition("\n")
    if one_line(first.lstrip("#")).rstrip(".") == title.rstrip("."):
        return _flattened(others)
    line = _flattened(text)
    is_sentence = title[-1:] in ".!?。"
    if is_sentence and line.startswith(title + " "):
        return line.removeprefix(title).lstrip()
    return line


def _flattened(text: str) -> str:
    """Puts the text on one line. If it has code, line breaks are marked, or two commands would read as one."""
    if not _has_code_block(text):
        return one_line(text)
    lines = [one_line(line) for line in text.split("\n")]
    return " ↵ ".join(line for line in lines if line)


def _has_code_block(text: str) -> bool:
    if "```" not in text and "~~~" not in text:  # This spares most hooks the import.
        return False
    from crumbs.model.fences import has_code_block

    return has_code_block(text)
