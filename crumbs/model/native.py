"""The memory that hosts write by themselves."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BULLETS = ("- ", "* ", "+ ")
# Claude Code loads this much of its MEMORY.md, and none of the notes beside it.
LOADED_LINES = 200
LOADED_CHARACTERS = 25_000


def without_index_lines(text: str) -> str:
    """What a host's MEMORY.md says besides listing the files next to it; empty when that is nothing."""
    lines = [line for line in text.split("\n") if not _is_pointer(line)]
    return "\n".join(lines) if _has_facts(lines) else ""


def beyond_the_cut(text: str) -> str:
    """The facts in Claude Code's MEMORY.md that it does not load. A line that it cuts in two is one of them."""
    lines = text.split("\n")
    loaded = characters = 0
    for line in lines[:LOADED_LINES]:
        characters += len(line) + 1
        if characters > LOADED_CHARACTERS:
            break
        loaded += 1
    return without_index_lines("\n".join(lines[loaded:])).strip("\n")


def without_known(text: str, is_known: Callable[[str], bool]) -> str:
    """A MEMORY.md less the sections and bullets that are known already; empty when no fact is left."""
    kept: list[str] = []
    is_cut = False
    for heading, entries in _sections(text):
        if is_known("\n".join(entries)):
            new = []
        else:
            new = [e for e in entries if not (e.startswith(_BULLETS) and (is_known(e[2:]) or is_known(e)))]
        is_cut = is_cut or new != entries
        kept += [heading, *new] if new == entries or _has_facts(new) else []
    if not is_cut:
        return text
    return "\n".join(kept).strip("\n") if _has_facts(kept) else ""


def _sections(text: str) -> list[tuple[str, list[str]]]:
    """Each heading with the entries under it. An entry is a line and the indented lines after it."""
    found: list[tuple[str, list[str]]] = [("", [])]
    is_code = False
    for line in text.split("\n"):
        entries = found[-1][1]
        if not is_code and line.startswith("#") and line.lstrip("#").startswith(" "):
            found.append((line, []))
        elif entries and (is_code or line[:1] in ("", " ", "\t")):
            entries[-1] += "\n" + line
        elif line.strip():
            entries.append(line)
        is_code ^= line.lstrip().startswith(("```", "~~~"))
    return found


def _is_pointer(line: str) -> bool:
    """A bullet that starts with a link to a note. One that only mentions a file is a fact."""
    rest = line.lstrip()
    link = rest[2:].lstrip(" *").partition("](")
    target = link[2].partition(")")[0].rstrip(">")
    return rest.startswith(_BULLETS) and link[0].startswith("[") and target.endswith(".md") and ":" not in target


def _has_facts(lines: list[str]) -> bool:
    return any(line.strip() and not line.lstrip().startswith(("#", ">", "_", "<!--")) for line in lines)
