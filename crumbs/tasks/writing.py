"""The operations that create a task, edit it, and log work on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.memories.results import WriteResult
from crumbs.model import names
from crumbs.store.change import Change
from crumbs.tasks.board import Board
from crumbs.tasks.results import Priority, TaskChange
from crumbs.tasks.states import priority_named
from crumbs.tasks.task import Task, file_for
from crumbs.tasks.transactions import change_result, changing, read_board
from crumbs.tasks.transitions import activate_here
from crumbs.tasks.validation import validate_line, validate_text

if TYPE_CHECKING:
    from crumbs.tasks.timeline import MemoryKind

_MOST_CRITERIA = 100
_SHORTEST_TITLE = 6  # A shorter title could be the first word of a note.


class TaskDetails(TypedDict, total=False):
    """What a user can give for a task, besides its title."""

    description: str
    priority: str
    criteria: Sequence[str]
    parent: str
    blocked_by: Sequence[str]


class _TaskFields(TypedDict, total=False):
    """The same after validation, as attributes of a `Task`."""

    title: str
    description: str
    priority: Priority
    criteria: tuple[str, ...]
    parent: str
    blocked_by: tuple[str, ...]


def new_task(ctx: Context, title: str, *, activate: bool = False, **details: Unpack[TaskDetails]) -> TaskChange:
    with changing(ctx, "new") as (board, change):
        fields = _validate_fields(board, change, title=title, **details)
        id = names.new_id()
        task = Task(file_for(fields["title"], id))
        _set_fields(task, fields)
        task.id = id
        task.created = board.now
        task.order = _next_order(board)
        board.note(task, "created")
        _apply_links(board, task)
        if activate:
            activate_here(board, task)
        return change_result(board, task, "created", change)


def edit_task(ctx: Context, ref: str = "", *, title: str | None = None, **details: Unpack[TaskDetails]) -> TaskChange:
    """A list that is given replaces the old one, and an empty value clears its field."""
    if title is None and not details:
        raise UsageError("Nothing to change; give a title, description, priority, criterion, parent or blocker.")
    with changing(ctx, "edit") as (board, change):
        task = board.find(ref)
        changed_names = _set_fields(task, _validate_fields(board, change, title=title, **details))
        if not changed_names:
            return change_result(board, task, "unchanged", change)
        board.note(task, "changed", ", ".join(changed_names))
        if "parent" in changed_names or "blocked_by" in changed_names:
            _apply_links(board, task)
        return change_result(board, task, "updated", change)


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
    """Adds to the timeline, and never changes the state. Each decision, problem and lesson also becomes a memory."""
    if not (text.strip() or decisions or problems or lessons):
        raise UsageError("There is nothing to log; give a note, a decision, a problem or a lesson.")
    texts_by_kind: dict[MemoryKind, Sequence[str]] = {"decision": decisions, "problem": problems, "lesson": lessons}
    with changing(ctx, "log") as (board, change):
        task = board.find(ref)
        if text.strip():
            board.note(task, "note", validate_text(change, text, "note"))
        memories = []
        for kind, texts in texts_by_kind.items():
            for memory_text in dict.fromkeys(texts):
                memories.append(_log_as_memory(ctx, board, change, task, kind, memory_text, confirmed))
        result = change_result(board, task, "logged", change)
        result["memories"] = memories
        return result


def names_a_task(ctx: Context, word: str) -> bool:
    """True if the first word after `task log` must be meant as a task, and not as the start of the note."""
    board = read_board(ctx)
    if not word:
        return False
    try:
        task = board.find(word)
    except CrumbsError:
        return False
    is_start_of_id = task.id.casefold().startswith(word.casefold())
    return is_start_of_id or len(word) >= _SHORTEST_TITLE or board.active is None


def _log_as_memory(
    ctx: Context, board: Board, change: Change, task: Task, kind: MemoryKind, text: str, confirmed: bool
) -> WriteResult:
    """Saves a memory that links to the task, and adds a timeline entry that links to the memory."""
    from crumbs.memories.authority import authority_of
    from crumbs.memories.branch import with_branch
    from crumbs.memories.saving import save
    from crumbs.memories.validation import validate_fields

    text = validate_text(change, text, kind, required=True)
    fields = validate_fields(ctx, text=text, type=kind)
    fields["authority"] = authority_of(ctx, confirmed)
    fields["relations"] = ({"predicate": "supports", "entity": f"task:{task.id}"},)
    saved = save(ctx, change, with_branch(ctx, change.store, fields))
    board.note(task, kind, text, memory=saved["memory"]["id"])
    return saved


def _validate_fields(
    board: Board,
    change: Change,
    *,
    title: str | None = None,
    description: str | None = None,
    priority: str | None = None,
    criteria: Sequence[str] | None = None,
    parent: str | None = None,
    blocked_by: Sequence[str] | None = None,
) -> _TaskFields:
    """Returns only the fields that were given. References to other tasks become their ids."""
    if criteria and len(criteria) > _MOST_CRITERIA:
        raise CrumbsError(f"A task has at most {_MOST_CRITERIA} criteria; split it into subtasks.")
    fields: _TaskFields = {}
    if title is not None:
        fields["title"] = validate_line(change, title, "title", required=True)
    if description is not None:
        fields["description"] = validate_text(change, description, "description") if description else ""
    if priority is not None:
        fields["priority"] = priority_named(priority)
    if criteria is not None:
        lines = [validate_line(change, criterion, "criterion") for criterion in criteria]
        fields["criteria"] = tuple(dict.fromkeys(line for line in lines if line))
    if parent is not None:
        fields["parent"] = board.find(parent).id if parent.strip() else ""
    if blocked_by is not None:
        ids = [board.find(ref).id for ref in blocked_by if ref.strip()]
        fields["blocked_by"] = tuple(dict.fromkeys(ids))
    return fields


def _set_fields(task: Task, fields: _TaskFields) -> list[str]:
    """Sets the fields, and returns the names of those whose value changed."""
    changed_names = []
    for name, value in fields.items():
        if value != getattr(task, name):
            setattr(task, name, value)
            changed_names.append(name)
    return changed_names


def _next_order(board: Board) -> str:
    """Returns the `order` of a task that is created now. The first task of a second needs none."""
    places = [task.place_in_second for task in board.tasks.values() if task.created == board.now]
    last_place = max(places, default=0)
    return str(last_place + 1) if last_place else ""


def _apply_links(board: Board, task: Task) -> None:
    """Checks the task's parent and blockers, and blocks or unblocks the task to match them."""
    board.check_no_cycle(task)
    parent = board.tasks.get(task.parent)
    if parent and task.is_open and not parent.is_open:
        is_new_parent = task.parent != task.as_read().parent
        if is_new_parent:
            raise CrumbsError(f"Task {parent.label} is {parent.state} and takes no open subtask; reopen it first.")
    board.block_if_waiting(task)
    board.unblock_if_free(task)
