"""Checks what a user gives for a memory, and turns it into the memory's fields."""

from __future__ import annotations

import os

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import encode, one_line, shorten, unix_lines
from crumbs.model import times
from crumbs.model.claim import is_standing, terms_of
from crumbs.model.frontmatter import trim
from crumbs.model.memory import (
    ASPECTS,
    BASES,
    MAX_TEXT_BYTES,
    POLICIES,
    RISKS,
    UNATTENDED,
    VOLATILITIES,
    Memory,
    type_named,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.layout import Store

LISTS = ("tags", "keywords", "paths", "commands", "passes_to", "options")
STRICT = {"risk": "sensitive", "policy": "always_ask", "unattended": "skip"}
_LOOSE = {"risk": "harmless", "policy": "always_auto", "unattended": "apply"}
_LONGEST_LINE = 500
_LONGEST_LIST = 100


def checked(
    ctx: Context,
    *,
    text: str | None = None,
    title: str | None = None,
    description: str | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    keywords: Sequence[str] | None = None,
    paths: Sequence[str] | None = None,
    commands: Sequence[str] | None = None,
    cites: Sequence[str] | None = None,
    subject: str | None = None,
    passes_to: Sequence[str] | None = None,
    expires: str | None = None,
    pinned: bool | None = None,
    derive: bool | None = None,
    manual: bool | None = None,
    aspect: str | None = None,
    options: Sequence[str] | None = None,
    basis: str | None = None,
    evidence: str | None = None,
    volatility: str | None = None,
    verify_with: str | None = None,
    risk: str | None = None,
    policy: str | None = None,
    unattended: str | None = None,
    applies_to: str | None = None,
) -> dict[str, Any]:
    """Only what was given. An empty value clears its field."""
    fields = {
        "body": text if text is None else checked_text(text),
        "title": title if title is None else _line(one_line(title), "title"),
        "description": description if description is None else _line(one_line(description), "description"),
        "type": type if type is None else type_named(type),
        "tags": _items(tags, "tag", split=True),
        "keywords": _items(keywords, "keyword", split=True),
        "paths": _items(paths and [_portable(ctx, one) for given in paths for one in _listed(given)], "path pattern"),
        "commands": _items(commands and [_one_command(pattern) for pattern in commands], "command pattern"),
        "cites": cites if cites is None else _citations(ctx, cites),
        "subject": subject if subject is None else _line(one_line(subject), "subject"),
        "passes_to": _items(passes_to, "project name", split=True),
        "expires": expires if expires is None else times.parse_expiry(expires, ctx.clock()),
        "pinned": pinned,
        "derive": derive,
        "manual": manual,
        "aspect": _choice(aspect, "aspect", ASPECTS),
        "options": _items(options and [one_line(option) for option in options], "decision option"),
        "basis": _choice(basis, "basis", BASES),
        "evidence": evidence if evidence is None else _line(one_line(evidence), "piece of evidence"),
        "volatility": _choice(volatility, "volatility", VOLATILITIES),
        "verify_with": verify_with and _line(verify_with, "check") and encode(verify_with).decode().strip(),
        "risk": _choice(risk, "risk", RISKS),
        "policy": _choice(policy, "policy", POLICIES),
        "unattended": _choice(unattended, "unattended", UNATTENDED),
        "applies_to": applies_to if applies_to is None else _line(one_line(applies_to), "kind of task"),
    }
    return {key: value for key, value in fields.items() if value is not None}


def fitted(ctx: Context, store: Store, old: Memory, fields: dict[str, Any], authority: str) -> dict[str, Any]:
    """The checked fields, once it is known what they change, in which store, and on whose word."""
    new = old.but(**fields)
    if new.basis == "measured" and not new.evidence and fields.keys() & {"basis", "evidence"}:
        raise UsageError("A measured memory needs its evidence; give the command or the quote as well.")
    given = [key for key in ("risk", "policy", "unattended") if fields.get(key)]
    if given and not is_standing(new.but(scope=store.scope)):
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
    before, after = terms_of(old), terms_of(old.but(type=fields.get("type", old.type)))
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


def checked_text(text: str) -> str:
    body = trim(unix_lines(encode(text).decode()))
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
    return one_line(encode(text).decode())


def _items(items: Sequence[str] | None, what: str, *, split: bool = False) -> tuple[str, ...] | None:
    if items is None:
        return None
    parts = [part for item in items for part in (item.split(",") if split else [item])]
    kept = tuple(dict.fromkeys(filter(None, (_line(part, what) for part in parts))))
    if len(kept) > _LONGEST_LIST:
        raise CrumbsError(f"There are {len(kept):,} {what}s; keep to {_LONGEST_LIST}.")
    return kept
