"""MEMORY.md: the same memories always give the same bytes."""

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
    """Someone else's MEMORY.md often holds facts that are found nowhere else."""
    return bool(content and content.strip() and not is_ours(content))


def index_line(memory: Memory) -> str:
    link = memory.file.partition("/")[2]
    for mark in "% ()<>\n\r":
        link = link.replace(mark, f"%{ord(mark):02X}")
    rest = beyond_title(memory, _LINE_BYTES)[0]
    return f"- [{memory.title}]({link})" + (f" — {rest}" if rest else "")


def render_index(lines: Iterable[tuple[int, bytes]]) -> bytes:
    """Takes each line with its type's rank, already in order."""
    parts, current = [encode(_HEAD)], -1
    for rank, line in lines:
        if rank != current:
            parts.append(encode(_HEADINGS[current := rank]))
        parts.append(line)
    return b"\n".join([*parts, b""])
