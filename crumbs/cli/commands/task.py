"""task"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.commands import taskrunners
from crumbs.cli.commands.taskoptions import PROOF, TASK, TASK_OR_ACTIVE, WHY, receipt, worded
from crumbs.cli.options import CONFIRMED
from crumbs.cli.terminal import text_or_input
from crumbs.tasks import reading, transitions, writing
from crumbs.tasks import wording as taskdisplay
from crumbs.tasks.states import PRIORITIES, STATES

_PRIORITY = Option("--priority", "How pressing it is.", "PRIORITY", usual=PRIORITIES)
_FIELDS = (
    Option("--description", "What it is about, at more length.", "TEXT"),
    _PRIORITY,
    Option("--criterion", "What must hold when it is done.", "TEXT", key="criteria", repeats=True),
    Option("--parent", "The task that it is a subtask of.", "TASK"),
    Option("--blocked-by", "A task that must be closed first.", "TASK", repeats=True),
)
_FILTERS = (
    Option("--state", "Only tasks in this state.", "STATE", usual=STATES),
    _PRIORITY,
    Option("--all", "Closed tasks too."),
    Option("--limit", "At most this many.", "N"),
)


def _log(ctx: Context, words: Sequence[str] = (), ref: str = "", **spawned: Any) -> dict[str, Any]:
    has_more = len(words) > 1 or spawned.keys() - {"confirmed"}
    if words and has_more and not ref and writing.names_a_task(ctx, words[0]):
        ref, *words = words
    return writing.log_work(ctx, text_or_input(" ".join(words)), ref=ref, **spawned)


COMMANDS = (
    Command(
        "task",
        "Keep track of work that outlives a conversation.",
        reading.list_tasks,
        worded(taskdisplay.listing),
        _FILTERS,
        details="With no subcommand, it lists the open tasks. A worktree's active task is given to every conversation "
        "there, and collects its edits and test runs.",
        examples=["crumbs task"],
    ),
    Command(
        "task new",
        "Add a task to the backlog.",
        writing.new_task,
        receipt,
        [Operand("title", "What is to be done.", takes="words"), *_FIELDS, Option("--activate", "Start on it now.")],
        examples=[
            "crumbs task new \"Retry failed uploads\" --priority high --criterion '`pytest tests/upload` passes'"
        ],
    ),
    Command(
        "task list",
        "List the open tasks, the most pressing first.",
        reading.list_tasks,
        worded(taskdisplay.listing),
        _FILTERS,
        examples=["crumbs task list --all"],
    ),
    Command(
        "task show",
        "Show a task with its whole timeline.",
        reading.show_task,
        worded(taskdisplay.whole),
        [TASK_OR_ACTIVE],
        examples=["crumbs task show k3f9a2"],
    ),
    Command(
        "task edit",
        "Change a task's words or links.",
        writing.edit_task,
        receipt,
        [TASK_OR_ACTIVE, Option("--title", "What is to be done.", "TITLE"), *_FIELDS],
        details="Criteria and blockers that you give replace the old ones. An empty value clears its field.",
        examples=["crumbs task edit k3f9a2 --priority urgent"],
    ),
    Command(
        "task log",
        "Note progress on a task. Its state stays as it is.",
        _log,
        receipt,
        [
            Operand(
                "words",
                "The note, perhaps after a task's id; - reads standard input.",
                takes="list",
                optional=True,
                name="TEXT",
            ),
            Option("--task", "The task. By default, the active one.", "TASK", key="ref"),
            Option("--decision", "Also save this as a linked decision.", "TEXT", key="decisions", repeats=True),
            Option("--problem", "Also save this as a linked problem.", "TEXT", key="problems", repeats=True),
            Option("--lesson", "Also save this as a linked lesson.", "TEXT", key="lessons", repeats=True),
            CONFIRMED,
        ],
        examples=['crumbs task log "Retries work for 503" --decision "Uploads retry three times at most"'],
    ),
    Command(
        "task activate",
        "Work on a task in this worktree. The one that was active returns to the backlog.",
        transitions.activate,
        receipt,
        [TASK],
        examples=["crumbs task activate k3f9a2"],
    ),
    Command(
        "task pause",
        "Return an active task to the backlog.",
        transitions.pause,
        receipt,
        [TASK_OR_ACTIVE],
        examples=["crumbs task pause"],
    ),
    Command(
        "task block",
        "Mark a task as unable to go on.",
        transitions.block,
        receipt,
        [
            TASK_OR_ACTIVE,
            Option("--by", "A task that must be closed first.", "TASK", key="blocked_by", repeats=True),
            WHY,
        ],
        details="A task that only other tasks block returns to the backlog when they are closed.",
        examples=['crumbs task block --why "Waiting for the new API"', "crumbs task block k3f9a2 --by m7q2c8"],
    ),
    Command(
        "task unblock",
        "Return a blocked task to the backlog, and drop its blockers.",
        transitions.unblock,
        receipt,
        [TASK],
        examples=["crumbs task unblock k3f9a2"],
    ),
    Command(
        "task done",
        "Close a task, and record its commit and files.",
        transitions.done,
        receipt,
        [TASK_OR_ACTIVE, *PROOF],
        details="With no commit, pull request, file or passing run to show, it is closed as unconfirmed.",
        examples=["crumbs task done", "crumbs task done k3f9a2 --pr 412"],
    ),
    Command(
        "task cancel",
        "Close a task without doing it.",
        transitions.cancel,
        receipt,
        [TASK_OR_ACTIVE, WHY],
        examples=['crumbs task cancel k3f9a2 --why "The endpoint is gone"'],
    ),
    Command(
        "task reopen",
        "Return a closed task to the backlog.",
        transitions.reopen,
        receipt,
        [TASK, WHY],
        examples=["crumbs task reopen k3f9a2"],
    ),
    Command(
        "task stats",
        "Show counts, the completion rate, durations and the oldest active task.",
        reading.stats,
        worded(taskdisplay.stats),
        examples=["crumbs task stats"],
    ),
    *taskrunners.COMMANDS,
)
