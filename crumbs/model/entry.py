"""Words a memory on one line, as a hook gives it to a model."""

from __future__ import annotations

from crumbs.base.text import one_line, shorten
from crumbs.model.block import defuse
from crumbs.model.gist import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory

_MOST_PATTERNS = 3
_LONGEST_LOOSE_END = 30


def entry(memory: Memory, limit: int, *, with_type: bool = False, standalone: bool = False, passage: str = "") -> str:
    """Returns what the memory says, with its id. If its text takes over `limit` bytes, its file is named instead.

    A `standalone` line has no heading or guidance above it to give its type and folder.
    A `passage` of its text is quoted when the whole does not fit.
    """
    text, is_whole = gist(memory, 0 if memory.type == "skill" else limit)
    notes = [memory.id if len(memory.id) <= 10 else memory.id[:8]]
    if with_type or standalone:
        notes.append(memory.type)
    if memory.origin:
        notes.append(f"from {memory.origin}")
    elif memory.scope != "project":
        notes.append(memory.scope)
    notes += _limits(memory)
    notes += memory.marks
    if memory.expires:
        notes.append(f"until {memory.expires[:10]}")
    if not is_whole:
        text = _without_slug(text, memory)
        if not has_whole_description(memory) and memory.description and text.endswith(memory.description):
            text = _without_loose_end(text)
        if passage and one_line(passage) not in text:
            text = _with_passage(text, passage)
        in_folder = memory.file.removeprefix("memory/")
        notes.append(f"read {memory.path if standalone else in_folder} for the rest")
    return defuse(one_line(f"- {text} [{', '.join(notes)}]"))


def has_whole_description(memory: Memory) -> bool:
    """Claude Code takes ` #` in a description for a comment, so many of its notes end in `(issue` or `fixed in PR`."""
    return bool(memory.description) and _without_loose_end(memory.description) == memory.description


def _with_passage(text: str, passage: str) -> str:
    """A note with no heading takes its title from its first line, which the passage may well start with."""
    if one_line(passage).startswith(text.removesuffix("…")):
        return passage
    return f"{text} … {passage}"


def _without_loose_end(text: str) -> str:
    before, bracket, inside = text.rpartition(" (")
    if bracket and ")" not in inside and len(inside) <= _LONGEST_LOOSE_END:
        return before
    for ending in ("; PR", ", PR", " — PR", " in PR", " by PR", "; issue", ", issue", " in issue"):
        text = text.removesuffix(ending)
    return text


def _limits(memory: Memory) -> list[str]:
    """Says where it applies, so that a rule for one folder does not pass for a rule for all."""
    notes = []
    if memory.applies_to:
        notes.append(f"only for {memory.applies_to}")
    if memory.paths and memory.type in ("rule", "preference"):
        wanted = [pattern for pattern in memory.paths if not pattern.startswith("!")]
        excluded = [pattern[1:] for pattern in memory.paths if pattern.startswith("!")]
        if wanted:
            notes.append(f"for {_listed(wanted)}")
        if excluded:
            notes.append(f"not for {_listed(excluded)}")
    if memory.written_for:
        notes.append(f"written for {' and '.join(memory.written_for)}")
    return notes


def _listed(patterns: list[str]) -> str:
    text = " or ".join(shorten(pattern, 100) for pattern in patterns[:_MOST_PATTERNS])
    if len(patterns) > _MOST_PATTERNS:
        return f"{text} or {len(patterns) - _MOST_PATTERNS} more"
    return text


def _without_slug(text: str, memory: Memory) -> str:
    """A title such as `pdf-zoom-crash` need not stand before the description when the file's name repeats it."""
    slug = memory.title.lower().replace("_", "-")
    if "-" in slug and " " not in slug and slug in memory.name.lower().replace("_", "-"):
        return text.removeprefix(f"{memory.title}: ")
    return text
