"""Checks what a user gives for a memory, and turns it into the memory's fields."""

from __future__ import annotations

import os

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import encode, one_line, shorten, unix_lines, without_surrogates
from crumbs.model import times
from crumbs.model.claim import is_standing, terms_of
from crumbs.model.fields import FIELDS
from crumbs.model.frontmatter import trim
from crumbs.model.memory import MAX_TEXT_BYTES, Memory, type_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.fields import Field
    from crumbs.model.shapes import MemoryFields
    from crumbs.store.layout import Store

_SETTABLE = {field.argument: field for field in FIELDS.values() if field.noun}
# The lists that a repeated save adds to.
LISTS = tuple(field.name for field in FIELDS.values() if field.kind == "list" and field.merge == "united")
STRICT = {"risk": "sensitive", "policy": "always_ask", "unattended": "skip"}
_LOOSE = {"risk": "harmless", "policy": "always_auto", "unattended": "apply"}
_LONGEST_LINE = 500
_LONGEST_LIST = 100


def validate_fields(ctx: Context, **given: object) -> MemoryFields:
    """Takes the arguments of `remember` or `edit`, by `Field.argument`. None is left out, and an empty value clears."""
    fields: Any = {}
    for argument, value in given.items():
        if argument not in _SETTABLE:
            raise TypeError(f"A memory has no field {argument!r} that can be set.")
        if value is not None:
            fields[_SETTABLE[argument].name] = _validated(ctx, _SETTABLE[argument], value)
    result: MemoryFields = fields
    return result


def _validated(ctx: Context, field: Field, value: Any) -> object:
    if field.name == "type":
        return type_named(value)
    if field.name == "cites":
        return _citations(ctx, value)
    if field.kind == "body":
        return validate_text(value)
    if field.kind == "text":
        return _line(one_line(value), field.noun)
    if field.kind == "command":
        return without_surrogates(value).strip() if _line(value, field.noun) else ""
    if field.kind == "choice":
        return _choice(value, field.name, field.choices)
    if field.kind == "expiry":
        return times.parse_expiry(value, ctx.clock())
    if field.kind == "list":
        return _items(_prepared(ctx, field, value), field.noun, split=field.has_commas)
    return value


def _prepared(ctx: Context, field: Field, items: Sequence[str]) -> Sequence[str]:
    """Some lists are forgiving about how their items are written."""
    if field.name == "paths":
        return [_portable(ctx, pattern) for given in items for pattern in _listed(given)]
    if field.name == "commands":
        return [_one_command(pattern) for pattern in items]
    if field.name == "options":
        return [one_line(option) for option in items]
    return items


def validate_for_store(
    ctx: Context, store: Store, old: Memory, fields: dict[str, Any], authority: str
) -> dict[str, Any]:
    """The checked fields, once it is known what they change, in which store, and on whose word."""
    new = old.replace(**fields)
    if new.basis == "measured" and not new.evidence and fields.keys() & {"basis", "evidence"}:
        raise UsageError("A measured memory needs its evidence; give the command or the quote as well.")
    given = [key for key in ("risk", "policy", "unattended") if fields.get(key)]
    if given and not is_standing(new.replace(scope=store.scope)):
        raise UsageError(f"`{given[0]}` is for a global rule or preference; leave it out, or make this one.")
    if fields.get("pinned") and store.scope == "team":
        raise CrumbsError("A team memory cannot be pinned, since anyone can commit one; pin a copy of your own.")
    check_loosening(old, fields, authority)
    if fields.get("cites"):
        from crumbs.memories.citations import for_store

        return fields | {"cites": for_store(ctx, store, fields["cites"])}
    return fields


def check_loosening(old: Memory, fields: dict[str, Any], authority: str) -> None:
    changed = [key for key in _LOOSE if fields.get(key, getattr(old, key)) != getattr(old, key)]
    loosened = [key for key in changed if fields[key] in (_LOOSE[key], "") or getattr(old, key) == STRICT[key]]
    before, after = terms_of(old), terms_of(old.replace(type=fields.get("type", old.type)))
    loosened += ["type"] * (before[1] in ("ladder", "always_ask") and after != before and after[0] in ("", "harmless"))
    if loosened and authority != "user":
        raise CrumbsError(f"Only the user can loosen `{loosened[0]}`; ask them, and confirm it if they say so.")


def withdrawn(old: Memory) -> dict[str, Any]:
    """The fields that take back what vouched for its words, for when the new ones are not the user's own."""
    loose = (key for key, value in _LOOSE.items() if getattr(old, key) == value)
    return {key: getattr(Memory, key) for key in ("basis", "evidence", "verified", *loose)}


def outcome_record(text: str, now: str) -> dict[str, str]:
    if not one_line(text):
        raise UsageError("The outcome is empty; say how the decision turned out.")
    return {"time": now, "text": _line(one_line(text), "decision's outcome")}


def validate_text(text: str) -> str:
    body = trim(unix_lines(without_surrogates(text)))
    if not body:
        raise CrumbsError("The text is empty; say what to remember.")
    if "\0" in body:
        raise CrumbsError("The text holds a NUL character, so it looks binary; save plain text.")
    if (size := len(encode(body))) > MAX_TEXT_BYTES:
        raise CrumbsError(
            f"The text is {size:,} bytes and a memory holds at most 64 KB; save one fact at a time, "
            "or keep the whole document with `crumbs ingest`."
        )
    return body


def _choice(word: str | None, key: str, choices: Sequence[str]) -> str | None:
    if word is None:
        return None
    word = word.strip().lower().replace("-", "_")
    if word and word not in choices:
        raise UsageError(f"`{key}` cannot be {shorten(word, 40)!r}; use one of {', '.join(choices)}.")
    return word or str(getattr(Memory, key))


def _citations(ctx: Context, cites: Sequence[str]) -> tuple[dict[str, str], ...]:
    from crumbs.memories.citations import citation

    return tuple(citation(ctx, given) for given in _items(cites, "citation") or ())


def _listed(patterns: str) -> list[str]:
    """`a/**, b/**` is two patterns, as it is in a file; `*.{ts,tsx}` is one."""
    done = [""]
    for piece in patterns.split(","):
        if done[-1].count("{") > done[-1].count("}") or done[-1].count("[") > done[-1].count("]"):
            done[-1] += "," + piece
        else:
            done.append(piece.strip(" "))
    return done[1:]


def _one_command(pattern: str) -> str:
    """Commands are matched one by one, so a pattern that spans two would be saved and never fire."""
    if pattern.startswith("Bash(") and pattern.endswith(")"):  # As Claude Code's permissions spell it.
        pattern = pattern[5:-1].removesuffix(":*")
    if any(word in ("|", "||", "&&") or word.endswith(";") for word in pattern.split()):
        raise CrumbsError(f"The command pattern {pattern!r} joins several commands; give each as a pattern of its own.")
    return pattern


def _portable(ctx: Context, pattern: str) -> str:
    """A pattern from the checkout's top, so that it also holds in other worktrees and clones."""
    if not (pattern.startswith(("./", "../")) or os.path.isabs(pattern)):
        return pattern
    from crumbs.core.stores import project_root

    path, root = os.path.realpath(ctx.absolute(pattern)).replace(os.sep, "/"), project_root(ctx) + "/"
    if not path.startswith(root):
        return pattern if os.path.isabs(pattern) else path
    return path.removeprefix(root) if "/" in path.removeprefix(root) else "/" + path.removeprefix(root)


def _line(text: str, what: str) -> str:
    if len(text) > _LONGEST_LINE:
        raise CrumbsError(f"A {what} has {len(text):,} characters; keep it to {_LONGEST_LINE}.")
    if any(character < " " for character in text):
        raise CrumbsError(f"The {what} {shorten(text, 40)!r} holds a line break or control character; remove it.")
    return one_line(without_surrogates(text))


def _items(items: Sequence[str] | None, what: str, *, split: bool = False) -> tuple[str, ...] | None:
    if items is None:
        return None
    parts = [part for item in items for part in (item.split(",") if split else [item])]
    kept = tuple(dict.fromkeys(filter(None, (_line(part, what) for part in parts))))
    if len(kept) > _LONGEST_LIST:
        raise CrumbsError(f"There are {len(kept):,} {what}s; keep to {_LONGEST_LIST}.")
    return kept
