"""Writes the index, MEMORY.md. The same memories always give the same bytes."""

from __future__ import annotations

from crumbs.base.text import decode, encode
from crumbs.model.fields import TYPES
from crumbs.model.gist import beyond_title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from crumbs.model.memory import Memory

MARKER = "<!-- crumbs:index"
_HEAD = f"{MARKER} Generated from the files in this folder. Edit those; changes here are overwritten. -->\n# Memory"
_HEADINGS = [f"\n## {name.capitalize()}s\n" for name in TYPES]
TYPE_RANKS: dict[str, int] = {name: rank for rank, name in enumerate(TYPES)}
_LINE_BYTES = 300


def is_ours(content: bytes) -> bool:
    return decode(content[:200]).lstrip().startswith(MARKER)


def is_foreign(content: bytes | None) -> bool:
    """True for a MEMORY.md that crumbs did not write. It often holds facts that are found nowhere else."""
    return bool(content and content.strip() and not is_ours(content))


def index_line(memory: Memory) -> str:
    link = memory.file.partition("/")[2]
    for mark in "% ()<>\n\r":
        link = link.replace(mark, f"%{ord(mark):02X}")
    line = f"- [{memory.title}]({link})"
    if memory.role:
        line += f" (for the role {memory.role})"
    rest, _ = beyond_title(memory, _LINE_BYTES)
    return f"{line} — {rest}" if rest else line


def render_index(lines: Iterable[tuple[int, bytes]]) -> bytes:
    """Returns the whole index. The lines are already in order, and each comes after its type's rank."""
    parts = [encode(_HEAD)]
    current_rank = -1
    for rank, line in lines:
        if rank != current_rank:
            parts.append(encode(_HEADINGS[rank]))
            current_rank = rank
        parts.append(line)
    parts.append(b"")  # The file ends with a line break.
    return b"\n".join(parts)
