"""Finds the facts in a MEMORY.md that a host wrote by itself."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BULLETS = ("- ", "* ", "+ ")
# Claude Code loads this much of its MEMORY.md, and none of the notes beside it.
LOADED_LINES = 200
LOADED_CHARACTERS = 25_000


def without_index_lines(text: str) -> str:
    """Returns what a host's MEMORY.md says besides listing the files next to it, or the empty text."""
    lines = [line for line in text.split("\n") if not _is_index_line(line)]
    return "\n".join(lines) if _has_facts(lines) else ""


def beyond_the_cut(text: str) -> str:
    """Returns the facts in Claude Code's MEMORY.md that it does not load, with any line that it cuts in two."""
    lines = text.split("\n")
    loaded = 0
    characters = 0
    for line in lines[:LOADED_LINES]:
        characters += len(line) + 1
        if characters > LOADED_CHARACTERS:
            break
        loaded += 1
    return without_index_lines("\n".join(lines[loaded:])).strip("\n")


def without_known(text: str, is_known: Callable[[str], bool]) -> str:
    """Removes the sections and bullets that are known already. The result is empty when no fact is left."""
    kept: list[str] = []
    is_changed = False
    for heading, entries in _sections(text):
        unknown = _unknown_entries(entries, is_known)
        if unknown != entries:
            is_changed = True
        if unknown == entries or _has_facts(unknown):
            kept += [heading, *unknown]
    if not is_changed:
        return text
    return "\n".join(kept).strip("\n") if _has_facts(kept) else ""


def _unknown_entries(entries: list[str], is_known: Callable[[str], bool]) -> list[str]:
    if is_known("\n".join(entries)):
        return []
    unknown = []
    for entry in entries:
        is_known_bullet = entry.startswith(_BULLETS) and (is_known(entry[2:]) or is_known(entry))
        if not is_known_bullet:
            unknown.append(entry)
    return unknown


def _sections(text: str) -> list[tuple[str, list[str]]]:
    """Returns each heading with the entries under it. An entry is a line and the indented lines after it."""
    from crumbs.model.fences import fence_after

    entries: list[str] = []
    found = [("", entries)]
    fence = ""
    for line in text.split("\n"):
        if not fence and line.startswith("#") and line.lstrip("#").startswith(" "):
            entries = []
            found.append((line, entries))
        elif entries and (fence or line[:1] in ("", " ", "\t")):
            entries[-1] += "\n" + line
        elif line.strip():
            entries.append(line)
        fence = fence_after(line, fence)
    return found


def _is_index_line(line: str) -> bool:
    """True for a bullet that starts with a link to a note. One that only mentions a file is a fact."""
    text = line.lstrip()
    if not text.startswith(_BULLETS):
        return False
    label, _, after_label = text[2:].lstrip(" *").partition("](")
    target = after_label.partition(")")[0].rstrip(">")
    return label.startswith("[") and target.endswith(".md") and ":" not in target


def _has_facts(lines: list[str]) -> bool:
    return any(line.strip() and not line.lstrip().startswith(("#", ">", "_", "<!--")) for line in lines)
