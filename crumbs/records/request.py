"""Checks what is given for a session record, as flags or as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError, closest
from crumbs.base.text import one_line, shorten
from crumbs.core.view import View
from crumbs.memories.validation import validate_fields
from crumbs.model.memory import Memory
from crumbs.records.wording import is_open

Item = str | dict[str, Any]

# The role of the parts that each argument lists.
LISTS = {
    "decisions": "decision",
    "solved": "solved",
    "lessons": "lesson",
    "done": "done",
    "problems": "problem",
    "next_steps": "next",
}
_ALSO = {
    "next": "next_steps",
    "problems_solved": "solved",
    "solved_problems": "solved",
    **{role: key for key, role in LISTS.items() if role not in LISTS},
}
_MOST_PARTS = 100


@dataclass(frozen=True)
class Part:
    """Either the `fields` of a memory to save, or a `target` to close, or a lesson with the problem that it solves."""

    role: str
    fields: dict[str, Any]
    target: Memory | None = None


def from_json(text: str) -> dict[str, Any]:
    """The arguments of `record_session` that a JSON object holds."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The record is not valid JSON ({error}); correct it, or give the parts as flags.") from None
    if not isinstance(given, dict):
        raise UsageError('The record must be one JSON object, such as {"summary": "...", "next_steps": ["..."]}.')
    values: dict[str, Any] = {}
    for written, value in given.items():
        key, known = _ALSO.get(written) or written, ["summary", "title", "tags", *LISTS]
        if key not in known:
            meant = closest(key, known)
            remedy = f"did you mean {meant}?" if meant else f"use {', '.join(known)}."
            raise UsageError(f"A session record has no key {shorten(written, 40)!r}; {remedy}")
        if value is None:
            continue
        items = value if isinstance(value, list) and key not in ("summary", "title") else [value]
        if key not in LISTS and not all(isinstance(item, str) for item in items):
            raise UsageError(f"`{written}` must be {'a list of texts' if key == 'tags' else 'text'}; correct the JSON.")
        values[key] = value if key in ("summary", "title") else [*values.get(key, ()), *items]
    return values


def checked_parts(ctx: Context, view: View, lists: dict[str, Sequence[Item]]) -> list[Part]:
    if (number := sum(map(len, lists.values()))) > _MOST_PARTS:
        raise CrumbsError(f"The record has {number:,} parts; keep to the {_MOST_PARTS} that matter most.")
    parts = [_part(ctx, view, role, item) for key, role in LISTS.items() for item in lists[key]]
    closed = {one_line(part.target.body): part.target for part in parts if part.target}
    for part in parts:
        if part.role in ("next", "problem") and (both := closed.get(one_line(part.fields["body"]))):
            raise UsageError(f"{both.id} is given as both closed and still open; leave one of the two out.")
    return parts


def _part(ctx: Context, view: View, role: str, item: Item) -> Part:
    given = {"text": item} if isinstance(item, str) else item
    keys = ("text", "title", *("problem", "solution") * (role == "solved"))
    is_sound = isinstance(given, dict) and all(key in keys and isinstance(text, str) for key, text in given.items())
    if not is_sound:
        raise UsageError(f"Each {role} entry must be text, or an object with the texts {', '.join(keys)}.")
    text = (given.get("problem") or given.get("text") or given.get("title") or "").strip()
    if not text:
        raise UsageError(f"A {role} entry is empty; give its text, or leave it out.")
    fix = given.get("solution", "").strip()
    target = _target(view, text) if role in ("solved", "done") else None
    if role == "solved" and not (target or fix):
        ref, _, rest = text.partition(":")
        if rest.strip() and (target := _target(view, ref.strip(), must_exist=False)):
            fix = rest.strip()
    if role == "done" and not target:
        raise NotFound(f"No next step or goal has the id or title {shorten(text, 80)!r}; `crumbs timeline` lists them.")
    closing = Part("solved" if target and target.type == "problem" else "done", {}, target)
    if target and not fix:
        return closing
    if fix:
        text = f"Solved: {target.title if target else text}\n\n{fix}"
    part = Part(
        "lesson" if role == "solved" else role, validate_fields(ctx, text=text, title=given.get("title") or None)
    )
    return replace(part, target=target)


def _target(view: View, ref: str, *, must_exist: bool = True) -> Memory | None:
    """The problem or goal that a text names. What can only be a reference must name one."""
    is_id = ref.isascii() and ref.isalnum() and ref.islower() and 6 <= len(ref) <= 10 and not ref.isalpha()
    is_reference = must_exist and (is_id or (ref.endswith(".md") and " " not in ref))
    worded = (m for catalog in view.own for m in catalog.with_text(ref) if m.type in ("problem", "goal"))
    if same := sorted(worded, key=lambda memory: not is_open(memory, view.overlay.solvers(memory), view.now)):
        return same[0]
    try:
        memory = view.find(ref)
    except CrumbsError as error:
        rivals = [] if isinstance(error, NotFound) else error.details.get("candidates", [])
        ids = [one["id"] for one in rivals if one["type"] in ("problem", "goal")]
        if len(ids) == 1:
            return view.find(ids[0])
        if ids or is_reference:
            raise
        return None
    if memory.type in ("problem", "goal"):
        return memory
    if is_reference or (must_exist and ref == memory.id):
        raise CrumbsError(f"{memory.id} is a {memory.type}; only a problem, a goal or a next step can be closed.")
    return None
