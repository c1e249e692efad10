"""Checks what is given for a session record, as flags or as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError, closest
from crumbs.base.text import one_line, shorten
from crumbs.core.view import View
from crumbs.memories.validation import validate_fields
from crumbs.model.memory import Memory
from crumbs.model.shapes import MemoryFields
from crumbs.records.parts import is_open
from crumbs.records.results import RoleName

# One entry of a record: a text, or an object with `text` and `title`, or with `problem` and `solution`.
Item = str | dict[str, str]

_TEXT_KEYS = ("summary", "title")
_PART_KEYS = ("decisions", "solved", "lessons", "done", "problems", "next_steps")
_KEYS = (*_TEXT_KEYS, "tags", *_PART_KEYS)
_OTHER_SPELLINGS = {
    "decision": "decisions",
    "lesson": "lessons",
    "problem": "problems",
    "next": "next_steps",
    "problems_solved": "solved",
    "solved_problems": "solved",
}
_MOST_PARTS = 100


@dataclass(frozen=True)
class Part:
    """It has the `fields` of a memory to save, or a `target` to close. A lesson that solves a problem has both."""

    role: RoleName
    fields: MemoryFields
    target: Memory | None = None


def from_json(text: str) -> dict[str, Any]:
    """Returns the arguments for `record_session` that a JSON object holds."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The record is not valid JSON ({error}); correct it, or give the parts as flags.") from None
    if not isinstance(given, dict):
        raise UsageError('The record must be one JSON object, such as {"summary": "...", "next_steps": ["..."]}.')
    arguments: dict[str, Any] = {}
    for written, value in given.items():
        key = _known_key(written)
        if value is None:
            continue
        if key in _TEXT_KEYS:
            if not isinstance(value, str):
                raise UsageError(f"`{written}` must be text; correct the JSON.")
            arguments[key] = value
            continue
        items = value if isinstance(value, list) else [value]
        if key == "tags" and not all(isinstance(item, str) for item in items):
            raise UsageError(f"`{written}` must be a list of texts; correct the JSON.")
        arguments[key] = [*arguments.get(key, ()), *items]
    return arguments


def validate_parts(ctx: Context, view: View, given: Mapping[RoleName, Sequence[Item]]) -> list[Part]:
    number = sum(len(items) for items in given.values())
    if number > _MOST_PARTS:
        raise CrumbsError(f"The record has {number:,} parts; keep to the {_MOST_PARTS} that matter most.")
    parts = []
    for role, items in given.items():
        parts += [_part(ctx, view, role, item) for item in items]
    closed = {one_line(part.target.body): part.target for part in parts if part.target}
    for part in parts:
        if part.role in ("next", "problem") and (both := closed.get(one_line(part.fields["body"]))):
            raise UsageError(f"{both.id} is given as both closed and still open; leave one of the two out.")
    return parts


def _known_key(written: str) -> str:
    key = _OTHER_SPELLINGS.get(written, written)
    if key in _KEYS:
        return key
    meant = closest(key, list(_KEYS))
    remedy = f"did you mean {meant}?" if meant else f"use {', '.join(_KEYS)}."
    raise UsageError(f"A session record has no key {shorten(written, 40)!r}; {remedy}")


def _part(ctx: Context, view: View, role: RoleName, item: Item) -> Part:
    given = _as_object(role, item)
    text = (given.get("problem") or given.get("text") or given.get("title") or "").strip()
    if not text:
        raise UsageError(f"A {role} entry is empty; give its text, or leave it out.")
    title = given.get("title") or None
    if role not in ("solved", "done"):
        return Part(role, validate_fields(ctx, text=text, title=title))

    target = _find_target(view, text)
    solution = given.get("solution", "").strip()
    if role == "done" and not target:
        raise NotFound(f"No next step or goal has the id or title {shorten(text, 80)!r}; `crumbs timeline` lists them.")
    ref, _, after_colon = text.partition(":")
    if not target and not solution and after_colon.strip():  # It may be written as `REF: FIX`.
        target = _find_target(view, ref.strip(), must_exist=False)
        if target:
            solution = after_colon.strip()
    if target and not solution:
        return Part("solved" if target.type == "problem" else "done", {}, target)
    if solution:
        text = f"Solved: {target.title if target else text}\n\n{solution}"
    return Part("lesson", validate_fields(ctx, text=text, title=title), target)


def _as_object(role: RoleName, item: object) -> dict[str, str]:
    if isinstance(item, str):
        return {"text": item}
    keys = ["text", "title"]
    if role == "solved":
        keys += ["problem", "solution"]
    if isinstance(item, dict) and all(key in keys and isinstance(text, str) for key, text in item.items()):
        return item
    raise UsageError(f"Each {role} entry must be text, or an object with the texts {', '.join(keys)}.")


def _find_target(view: View, ref: str, *, must_exist: bool = True) -> Memory | None:
    """Returns the problem or goal that a text names. A text that can only be an id or a file name must name one."""
    with_this_text = []
    for catalog in view.own:
        with_this_text += [memory for memory in catalog.with_text(ref) if memory.type in ("problem", "goal")]
    if with_this_text:
        still_open = [memory for memory in with_this_text if is_open(memory, view.overlay.solvers(memory), view.now)]
        return (still_open or with_this_text)[0]

    must_name_one = must_exist and _is_id_or_file_name(ref)
    try:
        memory = view.find(ref)
    except NotFound:
        if must_name_one:
            raise
        return None
    except CrumbsError as ambiguous:
        candidates = ambiguous.details.get("candidates", [])
        ids = [candidate["id"] for candidate in candidates if candidate["type"] in ("problem", "goal")]
        if len(ids) == 1:
            return view.find(ids[0])
        if ids or must_name_one:
            raise
        return None
    if memory.type in ("problem", "goal"):
        return memory
    if must_name_one or (must_exist and ref == memory.id):
        raise CrumbsError(f"{memory.id} is a {memory.type}; only a problem, a goal or a next step can be closed.")
    return None


def _is_id_or_file_name(ref: str) -> bool:
    is_id = ref.isascii() and ref.isalnum() and ref.islower() and 6 <= len(ref) <= 10 and not ref.isalpha()
    return is_id or (ref.endswith(".md") and " " not in ref)
