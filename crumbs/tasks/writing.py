"""Making a task, rewording it, and logging work on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.model import names
from crumbs.store.change import Change
from crumbs.tasks import validation as checked
from crumbs.tasks.board import Board
from crumbs.tasks.results import TaskChange
from crumbs.tasks.states import priority_named
from crumbs.tasks.task import Task, file_for
from crumbs.tasks.timeline import SPAWNED
from crumbs.tasks.transactions import changing, read_board, result
from crumbs.tasks.transitions import seat

_MOST_CRITERIA = 100
_SHORTEST_ID = 6  # A shorter start of an id could be the first word of a note.


def new_task(ctx: Context, title: str, *, activate: bool = False, **details: Any) -> TaskChange:
    """`details` are those of `_fields`."""
    with changing(ctx, "new") as (board, change):
        fields, id = _fields(board, change, title=title, **details), names.new_id()
        task = Task(file_for(fields["title"], id))
        last = max((other.arrival[1] for other in board.tasks.values() if other.created == board.now), default=0)
        vars(task).update(fields, id=id, created=board.now, order=str(last + 1) if last else "")
        board.note(task, "created")
        _follow_links(board, task)
        if activate:
            seat(board, task)
        return result(board, task, "created", change)


def edit_task(ctx: Context, ref: str = "", **details: Any) -> TaskChange:
    """A list that is given replaces the old one, and an empty value clears its field."""
    if not details:
        raise UsageError("Nothing to change; give a title, description, priority, criterion, parent or blocker.")
    with changing(ctx, "edit") as (board, change):
        task = board.find(ref)
        news = {key: value for key, value in _fields(board, change, **details).items() if value != getattr(task, key)}
        if news:
            vars(task).update(news)
            board.note(task, "changed", ", ".join(news))
        if news.keys() & {"parent", "blocked_by"}:
            _follow_links(board, task)
        return result(board, task, "updated" if news else "unchanged", change)


def log_work(
    ctx: Context,
    text: str = "",
    *,
    ref: str = "",
    decisions: Sequence[str] = (),
    problems: Sequence[str] = (),
    lessons: Sequence[str] = (),
    confirmed: bool = False,
) -> TaskChange:
    """It never changes the state. Each decision, problem and lesson also becomes a memory, in `memories`."""
    spawned = [
        (type, one) for type, given in zip(SPAWNED, (decisions, problems, lessons), strict=True) for one in given
    ]
    if not (text.strip() or spawned):
        raise UsageError("There is nothing to log; give a note, a decision, a problem or a lesson.")
    with changing(ctx, "log") as (board, change):
        task = board.find(ref)
        if text.strip():
            board.note(task, "note", checked.text(change, text, "note"))
        saved = [_spawn(ctx, board, change, task, *pair, confirmed) for pair in dict.fromkeys(spawned)]
        return result(board, task, "logged", change, memories=saved)


def names_a_task(ctx: Context, word: str) -> bool:
    """Whether the first of several words can only be meant as a task."""
    board = read_board(ctx)
    try:
        return bool(word and board.find(word) and (len(word) >= _SHORTEST_ID or not board.active))
    except CrumbsError:
        return False


def _spawn(
    ctx: Context, board: Board, change: Change, task: Task, type: str, text: str, confirmed: bool
) -> dict[str, Any]:
    from crumbs.memories import validation as fields
    from crumbs.memories.authority import authority_of
    from crumbs.memories.remember import save

    text = checked.text(change, text, type, required=True)
    link = {"predicate": "supports", "entity": f"task:{task.id}"}
    about = {"authority": authority_of(ctx, confirmed), "relations": (link,)}
    saved = save(ctx, change, fields.validate_fields(ctx, text=text, type=type) | about)
    board.note(task, type, text, memory=saved["memory"]["id"])
    return saved


def _fields(
    board: Board,
    change: Change,
    *,
    title: str | None = None,
    description: str | None = None,
    priority: str | None = None,
    criteria: Sequence[str] | None = None,
    parent: str | None = None,
    blocked_by: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Only what was given."""
    if criteria and len(criteria) > _MOST_CRITERIA:
        raise CrumbsError(f"A task has at most {_MOST_CRITERIA} criteria; split it into subtasks.")
    lines = (checked.line(change, criterion, "criterion") for criterion in criteria or ())
    blockers = (board.find(ref).id for ref in blocked_by or () if ref.strip())
    fields = {
        "title": title if title is None else checked.line(change, title, "title", required=True),
        "description": description and checked.text(change, description, "description"),
        "priority": priority if priority is None else priority_named(priority),
        "criteria": criteria if criteria is None else tuple(dict.fromkeys(filter(None, lines))),
        "parent": parent and parent.strip() and board.find(parent).id,
        "blocked_by": blocked_by if blocked_by is None else tuple(dict.fromkeys(blockers)),
    }
    return {key: value for key, value in fields.items() if value is not None}


def _follow_links(board: Board, task: Task) -> None:
    board.check_no_cycle(task)
    parent = board.tasks.get(task.parent)
    if parent and task.is_open and not parent.is_open and task.parent != Task(task.file, task.text).parent:
        raise CrumbsError(f"Task {parent.label} is {parent.state} and takes no open subtask; reopen it first.")
    blockers = [other.id for other in board.blockers(task) if other.is_open]
    if blockers and task.state in ("backlog", "active"):
        board.move(task, "block", f"by {', '.join(blockers)}")
    board.free([task])
