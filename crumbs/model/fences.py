"""Tells the lines of someone's Markdown from those that it quotes as code. Hooks use it, so it does without `re`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LONGEST_FENCE = 80


def fence_after(line: str, fence: str) -> str:
    """Returns the marks of the code block that is open after this line, given those that were open before it."""
    if "```" not in line and "~~~" not in line:  # This is true of nearly every line.
        return fence
    text = line.strip()
    if fence:
        is_closing = text.startswith(fence) and not text.strip(fence[0])
        return "" if is_closing else fence
    text = _without_bullet(text)
    if not text.startswith(("```", "~~~")):
        return ""
    rest = text.lstrip(text[0])
    if text[0] == "`" and "`" in rest:  # It is inline code that happens to start the line.
        return ""
    return text[: len(text) - len(rest)][:_LONGEST_FENCE]


def outside_fences(text: str) -> Iterator[tuple[str, bool]]:
    """Yields each line, and whether it is outside every code block. A fence itself is inside."""
    fence = ""
    for line in text.split("\n"):
        was_open = bool(fence)
        fence = fence_after(line, fence)
        yield line, not (was_open or fence)


def split_at_fences(text: str) -> list[tuple[str | None, list[str]]]:
    """Splits the text into runs of lines. A code block has its language, which may be empty, and prose has None.

    The fences themselves are left out.
    """
    runs: list[tuple[str | None, list[str]]] = [(None, [])]
    fence = ""
    for line in text.split("\n"):
        before = fence
        fence = fence_after(line, fence)
        if fence == before:
            runs[-1][1].append(line)
        elif fence:
            runs.append((line.rpartition(fence)[2].strip().lower(), []))
        else:
            runs.append((None, []))
    return runs


def has_code_block(text: str) -> bool:
    if "```" not in text and "~~~" not in text:
        return False
    return not all(is_prose for _, is_prose in outside_fences(text))


def _without_bullet(text: str) -> str:
    """A code block can open on the line of a list item."""
    marker, space, rest = text.partition(" ")
    is_numbered = marker[:-1].isdigit() and marker.endswith((".", ")"))
    if space and (marker in ("-", "*", "+") or is_numbered):
        return rest.lstrip(" ")
    return text
