"""A task as JSON, and as lines of the start context."""

from __future__ import annotations

from typing import Any

from crumbs.base.text import one_line, shorten
from crumbs.model.block import defuse
from crumbs.tasks import fitness, ripeness
from crumbs.tasks import timeline as tasklog
from crumbs.tasks.board import Board
from crumbs.tasks.states import moves_from
from crumbs.tasks.task import Task

_NOTES_IN_CONTEXT, _FILES_IN_CONTEXT = 3, 5


def task_data(board: Board, task: Task, *, timeline: bool = False) -> dict[str, Any]:
    """Every key is always present, but for the `timeline`."""
    is_ripe, why = ripeness.ripeness(task)
    run = task.last(*tasklog.RUNS)
    label = {"label": task.fitness, "reason": task.fitness_reason, "stale": fitness.is_stale(task)}
    optional = ("description", "reason", "parent", "created", "started", "closed", "updated", "commit", "pr")
    return {
        **summary(task),
        "priority": task.priority,
        "path": board.desk.store.path(task.file),
        **{key: getattr(task, key) or None for key in optional},
        "criteria": list(task.criteria),
        "commands": fitness.commands(task),
        "subtasks": [summary(other) for other in board.subtasks(task)],
        "blocked_by": [summary(other) for other in board.blockers(task)],
        "waiting_on": [other.id for other in board.waiting_on(task)],
        "moves": moves_from(task.state),
        "active_here": task is board.active,
        "worktrees": board.worktrees(task),
        "files": list(dict.fromkeys((*task.files, *task.edited))),
        "last_run": task.timeline[run].data() if run >= 0 else None,
        "ripe": is_ripe,
        "ripe_reason": why,
        "declined": is_ripe and ripeness.is_declined(task),
        "unconfirmed": task.state == "done" and not has_something_to_show(task),
        "fitness": label if task.fitness else None,
        "lease": board.leases.of(task.id),
        "attempts": board.leases.attempts(task.id),
        "retry_at": board.leases.retry_at(task.id, board.now) or None,
        **({"timeline": [entry.data() for entry in task.timeline]} if timeline else {}),
    }


def summary(task: Task) -> dict[str, str]:
    return {"id": task.id, "title": task.title, "state": task.state}


def has_something_to_show(task: Task) -> bool:
    return bool(task.commit or task.pr or task.files or ripeness.has_passed(task))


def context_lines(board: Board, task: Task) -> list[str]:
    """A heading, then what matters most first. They name no age, so they hold until the task changes."""
    is_ripe, why = ripeness.ripeness(task)
    written = (entry for entry in reversed(task.timeline) if entry.kind in tasklog.WRITTEN)
    notes = [entry for entry in written if not (entry.memory and entry.text == tasklog.ERASED)][:_NOTES_IN_CONTEXT]
    subtasks = [other.label for other in board.subtasks(task) if other.is_open]
    lines = ["Use the crumbs `task` tool: `log` progress, `show` the rest, and `done` only when the user agrees."]
    if is_ripe and not ripeness.is_declined(task):
        lines.append(f"- It looks finished: {why}.")
    lines += [f"- Latest {entry.kind}: {entry.text}" for entry in notes[:1]]
    total = len(task.criteria)  # They are counted, since some may not fit.
    lines += [f"- Done when{f' ({n} of {total})' * (total > 1)}: {text}" for n, text in enumerate(task.criteria, 1)]
    lines += [f"- About: {task.description}"] * bool(task.description)
    lines += [f"- Open subtasks: {', '.join(subtasks)}"] * bool(subtasks)
    lines += [f"- Earlier {entry.kind}: {entry.text}" for entry in notes[1:]]
    if task.edited:
        lines.append(f"- Edited: {', '.join(task.edited[-_FILES_IN_CONTEXT:])}" + f"; {why}" * (not is_ripe))
    heading = f"## Active task {task.id}: {shorten(task.title, 120)}"
    return [defuse(shorten(one_line(line), 300)) for line in (heading, *lines)]
