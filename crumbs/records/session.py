"""Saving what a working session concluded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import one_line
from crumbs.core.overlay import Overlay
from crumbs.core.stores import project_only
from crumbs.core.view import CURRENT, View
from crumbs.memories.authority import authority_of, is_protected, must_wait
from crumbs.memories.remember import save
from crumbs.memories.validation import validate_fields
from crumbs.model import times
from crumbs.model.edge import joined, linking, statement
from crumbs.model.memory import Memory
from crumbs.records.parts import parts_data, parts_of
from crumbs.records.request import Item, Part, checked_parts
from crumbs.records.wording import NEXT_STEP_TAG, ROLES, is_open
from crumbs.store.change import Change

_STEPS_LAST = 30 * times.DAY


def record_session(
    ctx: Context,
    summary: str = "",
    *,
    decisions: Sequence[Item] = (),
    solved: Sequence[Item] = (),
    lessons: Sequence[Item] = (),
    done: Sequence[Item] = (),
    problems: Sequence[Item] = (),
    next_steps: Sequence[Item] = (),
    title: str | None = None,
    tags: Sequence[str] | None = None,
    confirmed: bool = False,
) -> dict[str, Any]:
    """The outcome is `created`, `updated`, `duplicate` or `pending`. `still_open` has the earlier next steps."""
    if not summary.strip():
        raise UsageError("The summary is empty; say in a sentence or two what the session concluded.")
    fields = validate_fields(ctx, text=summary, title=title, tags=tags) | {"type": "session"}
    store = project_only(ctx)
    lists = {"decisions": decisions, "solved": solved, "lessons": lessons, "done": done, "problems": problems}
    with View(ctx) as view:
        parts = checked_parts(ctx, view, lists | {"next_steps": next_steps})
    with Change(ctx, store, "session") as change:
        writer = _Writer(ctx, change, authority_of(ctx, confirmed))
        outcome, id = writer.record(fields, parts)
    with View(ctx) as view:
        session = view.find(id)
        steps = (m for catalog in view.own for m in catalog.newest("goal", view.now, -1) if NEXT_STEP_TAG in m.tags)
        others = (step for step in steps if ("precedes", step.id) not in map(statement, session.relations))
        return {
            "outcome": "pending" if session.status == "pending" else outcome,
            "memory": view.data(session),
            "parts": [p | {"similar": writer.similar.get(p["memory"]["id"], [])} for p in parts_data(view, session)],
            "still_open": [view.data(m) for m in others if is_open(m, view.overlay.solvers(m), view.now)],
            "redacted": change.redacted,
        }


class _Writer:
    """All links are in the session's own file, so that naming an existing memory never rewrites it."""

    def __init__(self, ctx: Context, change: Change, authority: str) -> None:
        self._ctx, self._change, self._authority = ctx, change, authority
        self._overlay = Overlay(ctx, [change.catalog], change.now)
        self.similar: dict[str, list[dict[str, Any]]] = {}

    def record(self, fields: dict[str, Any], given: list[Part]) -> tuple[str, str]:
        """The outcome and the id. With new parts, the same summary adds to a record for a day; later it starts one."""
        change, fields = self._change, self._change.cleaned(fields)
        cleaned = (Part(part.role, change.cleaned(part.fields), part.target) for part in given)
        parts = list({_key(part): part for part in cleaned}.values())
        twins = [memory for memory in self._twins(fields) if memory.type == "session"]
        if same := next((twin for twin in twins if not self._new_to(twin, parts)), None):
            return "duplicate", same.id
        since = times.stamp(times.seconds(change.now) - times.DAY)
        old = next((twin for twin in twins if twin.created > since and not is_protected(self._ctx, twin)), None)
        parts = self._new_to(old, parts) if old else parts
        links = [link for part in parts for link in self._save_part(part, fields.get("tags", ()))]
        if old:
            session = change.update(old, relations=joined(old.relations, links), updated=change.now).data(change.now)
        else:
            session = self._add(fields | {"relations": tuple(links), "created": self._after_latest()})
        if session["status"] == "active":
            self._archive({part.target.id for part in parts if part.target and part.target.type == "goal"})
        return "updated" if old else "created", session["id"]

    def _new_to(self, session: Memory, parts: list[Part]) -> list[Part]:
        """A part counts as saved whatever has become of it since, so a repeat reopens nothing."""
        saved = {(role, one_line(m.body)) for role, m in parts_of(session, self._change.catalog.with_id)}
        closed = {text for role, text in saved if role in ("solved", "done")}
        return [
            part
            for part in parts
            if (part.fields and _key(part) not in saved) or (part.target and one_line(part.target.body) not in closed)
        ]

    def _save_part(self, part: Part, tags: tuple[str, ...]) -> list[dict[str, str]]:
        closing = linking("solves", [part.target] if part.target else [], self._authority)
        if not part.fields:
            return closing
        predicate, type, _ = ROLES[part.role]
        now = self._change.now
        fields: dict[str, Any] = part.fields | {"type": type, "tags": tags, "relations": tuple(closing)}
        if part.role == "next":
            fields |= {"tags": (*tags, NEXT_STEP_TAG), "expires": times.stamp(times.seconds(now) + _STEPS_LAST)}
        memory = next((m for m in self._twins(fields) if m.type == type and not self._overlay.solvers(m)), None)
        if memory is None:
            self._archive({twin.id for twin in self._twins(fields) if twin.type == type})  # It has come back.
        is_step = memory and NEXT_STEP_TAG in memory.tags and "" < memory.expires < fields.get("expires", "")
        if memory and is_step and not is_protected(self._ctx, memory):
            self._change.update(memory, expires=fields["expires"])
        id = memory.id if memory else self._add(fields)["id"]
        return [*closing, {"predicate": predicate, "to": id, "authority": self._authority}]

    def _add(self, fields: dict[str, Any]) -> dict[str, Any]:
        """`save` would merge it into any memory with this text, even one of another type or a solved one."""
        change, fields = self._change, fields | {"authority": self._authority}
        if self._twins(fields):
            is_held = must_wait(self._ctx, change.store.scope, self._authority)
            return change.add(Memory(**fields, status="pending" if is_held else "active")).data(change.now)
        saved = save(self._ctx, change, fields)
        self.similar[saved["memory"]["id"]] = [other for other in saved["similar"] if other["type"] == fields["type"]]
        return dict(saved["memory"])

    def _archive(self, ids: set[str]) -> None:
        """What is done leaves the folder that agents grep. One that may not be moved is closed by its link alone."""
        for done in (memory for id in sorted(ids) for memory in self._change.catalog.with_id(id)):
            if done.status_at(self._change.now) == "active" and not is_protected(self._ctx, done):
                self._change.update(done, status="archived", updated=self._change.now)

    def _twins(self, fields: dict[str, Any]) -> list[Memory]:
        return [m for m in self._change.catalog.with_text(fields["body"]) if m.status_at(self._change.now) in CURRENT]

    def _after_latest(self) -> str:
        """Times have whole seconds, and records that are saved within one must still keep their order."""
        now = times.seconds(self._change.now)
        latest = [
            times.seconds(m.created) for m in self._change.catalog.newest("session", self._change.now, 1) if m.created
        ]
        return times.stamp(latest[0] + 1 if latest and now <= latest[0] < now + 60 else now)


def _key(part: Part) -> tuple[str, str]:
    return part.role, part.target.id if part.target and not part.fields else one_line(part.fields["body"])
