"""What a task's evidence shows."""

from __future__ import annotations

from crumbs.base.text import count, shorten
from crumbs.tasks.fitness import commands
from crumbs.tasks.task import Task
from crumbs.tasks.timeline import EDITED, FAILED, PASSED, RUNS, UNKNOWN


def ripeness(task: Task) -> tuple[bool, str]:
    """Whether it looks finished, and why. Work from before it was reopened does not count."""
    if not task.is_open:
        return False, f"it is {task.state}"
    edit = task.last(EDITED)
    if edit <= task.last("reopened"):
        return False, "no edit is recorded" + " since it was reopened" * (edit >= 0)
    if doubt := _doubt(task, edit, f"the last edit ({shorten(task.timeline[edit].text, 80)})"):
        return False, doubt
    return True, f"{count(len(task.edited), 'file')} edited, and {_command(task, task.last(PASSED))} passed afterwards"


def is_declined(task: Task) -> bool:
    return task.last("declined") > task.last(EDITED)


def is_news(task: Task, *told: int | None) -> bool:
    """Whether it is ripe through an edit that the user has neither been `told` of, by its place, nor declined."""
    return ripeness(task)[0] and not is_declined(task) and task.last(EDITED) not in told


def doubt_under_lease(task: Task) -> str:
    """Why the evidence does not let its runner close it; nothing when it does."""
    claim, edit = task.last("claimed"), task.last(EDITED)
    newest = {entry.text: entry.kind for entry in task.timeline[claim + 1 :] if entry.kind in (PASSED, FAILED)}
    if failed := next((command for command in commands(task) if newest.get(shorten(command, 300)) == FAILED), ""):
        return f"its criterion `{shorten(failed, 80)}` failed"
    return _doubt(task, max(claim, edit), "the last edit" if edit > claim else "it was claimed")


def has_passed(task: Task) -> bool:
    return not _doubt(task, task.last(EDITED, "reopened"), "")


def _doubt(task: Task, position: int, moment: str) -> str:
    """Nothing if the newest run with a known outcome is a pass that came after `position`."""
    known, newest = task.last(PASSED, FAILED), task.last(*RUNS)
    if known > position:
        return "" if task.timeline[known].kind == PASSED else f"the newest run failed: {_command(task, known)}"
    if newest > position and task.timeline[newest].kind == UNKNOWN:
        return f"the outcome of {_command(task, newest)} is unknown; run the tests in the foreground, with no pipe"
    return f"no test has passed since {moment}"


def _command(task: Task, position: int) -> str:
    return f"`{shorten(task.timeline[position].text, 80)}`"
