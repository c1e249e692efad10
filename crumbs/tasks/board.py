"""A store's tasks, and the rules that hold between them. Changes stay in memory until transactions.py saves them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from crumbs.base import files
from crumbs.base.errors import CrumbsError, NotFound, Unreachable
from crumbs.base.text import decode, shorten
from crumbs.model import names
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.tasks.leases import Leases
from crumbs.tasks.local_state import LocalTaskState
from crumbs.tasks.results import FileProblem, Move
from crumbs.tasks.states import PRIORITIES, TRANSITIONS, moves_from
from crumbs.tasks.task import FOLDER, Task

if TYPE_CHECKING:
    from crumbs.tasks.local_state import Activation
    from crumbs.tasks.timeline import EntryKind

_LISTING_ORDER = ("active", "backlog", "blocked", "done", "cancelled")
_MOST_MATCHES_NAMED = 5


class Board:
    """The tasks of one store, by id, with their leases.

    `changed`      The tasks that have to be saved.
    `activations`  Which task is active in each worktree, by the worktree's path.
    `problems`     The faults that were found in the files.

    With `only_files`, it has just the tasks in those files, which is enough to file evidence and no more.
    """

    def __init__(self, local: LocalTaskState, now: str, only_files: Iterable[str] | None = None) -> None:
        self.local = local
        self.now = now
        self.leases = Leases(local)
        self.tasks: dict[str, Task] = {}
        self.changed: dict[str, Task] = {}
        self.problems: list[FileProblem] = []
        self.has_every_task = only_files is None
        self._subtasks_by_parent: dict[str, list[Task]] | None = None
        if only_files is None:
            self._load(self._files_in(FOLDER))
            self._free_from_removed_blockers()
        else:
            self._load(dict.fromkeys(only_files))
        self.activations: dict[str, Activation] = {}
        for worktree, activation in local.active_tasks().items():
            if self.is_active(activation["id"]) and os.path.isdir(worktree):
                self.activations[worktree] = activation

    @property
    def active(self) -> Task | None:
        """The task that is active in this worktree."""
        activation = self.activations.get(self.local.worktree)
        return self.tasks[activation["id"]] if activation else None

    def is_active(self, id: str) -> bool:
        return id in self.tasks and self.tasks[id].state == "active"

    def find(self, ref: str) -> Task:
        """Finds a task by its id, file name, title or the start of its id. An empty `ref` means the active task."""
        wanted = ref.strip().casefold()
        if not wanted:
            if self.active:
                return self.active
            raise NotFound("No task is active in this worktree; name one, or start one with `crumbs task activate`.")
        found = self._best_matches(wanted)
        if not found:
            raise NotFound(f"There is no task {shorten(ref, 80)!r}; `crumbs task list --all` lists them.")
        if len(found) > 1:
            labels = " or ".join(task.label for task in found[:_MOST_MATCHES_NAMED])
            raise CrumbsError(f"{ref!r} could be {labels}; give the whole id.")
        return found[0]

    def in_order(self) -> list[Task]:
        """Sorts by state. Open tasks then go by priority and the oldest first, and closed ones the newest first."""
        # Each sort keeps the order of the one before it among equals, so the last one matters most.
        tasks = sorted(self.tasks.values(), key=lambda task: (task.created, task.place_in_second, task.file))
        tasks.sort(key=lambda task: PRIORITIES.index(task.priority))
        tasks.sort(key=lambda task: "" if task.is_open else task.closed, reverse=True)
        tasks.sort(key=lambda task: _LISTING_ORDER.index(task.state))
        return tasks

    def subtasks(self, task: Task) -> list[Task]:
        if self._subtasks_by_parent is None:
            self._subtasks_by_parent = {}
            for other in self.tasks.values():
                self._subtasks_by_parent.setdefault(other.parent, []).append(other)
        return self._subtasks_by_parent.get(task.id, [])

    def open_subtasks(self, task: Task) -> list[Task]:
        return [subtask for subtask in self.subtasks(task) if subtask.is_open]

    def blockers(self, task: Task) -> list[Task]:
        return [self.tasks[id] for id in task.blocked_by if id in self.tasks]

    def open_blockers(self, task: Task) -> list[Task]:
        return [blocker for blocker in self.blockers(task) if blocker.is_open]

    def waiting_on(self, task: Task) -> list[Task]:
        """Returns the task's open blockers and subtasks, each once."""
        return list(dict.fromkeys(self.open_blockers(task) + self.open_subtasks(task)))

    def worktrees(self, task: Task) -> list[str]:
        """Returns the worktrees in which the task is active."""
        return [worktree for worktree, activation in self.activations.items() if activation["id"] == task.id]

    def note(self, task: Task, kind: EntryKind, text: str = "", *, memory: str = "", time: str = "") -> None:
        """Adds an entry to the task's timeline, and marks the task to be saved."""
        task.note(time or self.now, kind, text, memory)
        self.tasks[task.id] = task
        self.changed[task.id] = task
        if kind in ("created", "changed"):  # Only these can set a parent.
            self._subtasks_by_parent = None

    def check_move(self, task: Task, move: Move) -> None:
        if task.state in TRANSITIONS[move].sources:
            return
        state = "in the backlog" if task.state == "backlog" else task.state
        remedy = " or ".join(f"`{other}`" for other in moves_from(task.state))
        raise CrumbsError(f"Task {task.label} is {state}, so `{move}` does not apply; use {remedy}.")

    def move(self, task: Task, move: Move, why: str = "") -> None:
        """Changes a task's state. No operation does that in another way."""
        self.check_move(task, move)
        transition = TRANSITIONS[move]
        task.state = transition.target
        task.reason = ""
        self.note(task, transition.logged_as, why)
        if task.state == "active":
            task.started = task.started or self.now
            return
        for worktree in self.worktrees(task):
            del self.activations[worktree]
        if move != "pause":
            self.leases.forget(task.id)
        if not task.is_open:
            task.closed = self.now
            for other in self.tasks.values():
                if task.id in other.blocked_by:
                    self.unblock_if_free(other)

    def block_if_waiting(self, task: Task) -> None:
        blocker_ids = [blocker.id for blocker in self.open_blockers(task)]
        if blocker_ids and task.state in ("backlog", "active"):
            self.move(task, "block", f"by {', '.join(blocker_ids)}")

    def unblock_if_free(self, task: Task) -> None:
        """Returns a task to the backlog if only other tasks blocked it, and none of those is open any more."""
        if task.state == "blocked" and not task.reason and not self.open_blockers(task):
            self.move(task, "unblock", "nothing blocks it now")

    def check_no_cycle(self, task: Task) -> None:
        """A task waits for its blockers and its subtasks, and must not come to wait for itself through them."""
        chains = [[task]]
        seen = set()
        for chain in chains:  # The list grows as it is read, so the shortest cycle is found first.
            last = chain[-1]
            for other in self.blockers(last) + self.subtasks(last):
                if other is task:
                    cycle = " waits for ".join(step.id for step in (*chain, task))
                    raise CrumbsError(f"That would make a cycle ({cycle}); remove one of those links first.")
                if other.id not in seen:
                    seen.add(other.id)
                    chains.append([*chain, other])

    def _free_from_removed_blockers(self) -> None:
        """Reads a task as being in the backlog if its last blocker has gone, or was closed on another machine.

        It is blocked again if that comes back.
        """
        for task in self.tasks.values():
            if task.state != "blocked" or task.reason or self.open_blockers(task):
                continue
            has_lost_a_blocker = any(id not in self.tasks for id in task.blocked_by)
            last_block = task.last("blocked")
            was_blocked_by_tasks = last_block >= 0 and task.timeline[last_block].text.startswith("by ")
            if has_lost_a_blocker or (task.blocked_by and was_blocked_by_tasks):
                task.state = "backlog"

    def _best_matches(self, wanted: str) -> list[Task]:
        """An id or a file name wins over a title, an open task's title over a closed one's, and those over a prefix."""
        tasks = self.tasks.values()
        named = [task for task in tasks if wanted in (task.id.casefold(), task.file_name.casefold())]
        if named:
            return named
        titled = [task for task in tasks if task.title.casefold() == wanted]
        if titled:
            still_open = [task for task in titled if task.is_open]
            return still_open or titled
        if len(wanted) < names.SHORTEST_PREFIX:
            return []
        return [task for task in tasks if task.id.casefold().startswith(wanted)]

    def _files_in(self, folder: str) -> Iterator[str]:
        for name in files.names_in(self.local.store.path(folder)):
            if name.startswith("."):
                continue
            file = f"{folder}/{name}"
            path = self.local.store.path(file)
            if os.path.isdir(path) and not os.path.islink(path):
                yield from self._files_in(file)
            elif name.lower().endswith(".md"):
                yield file

    def _load(self, task_files: Iterable[str]) -> None:
        for file in task_files:
            path = self.local.store.path(file)
            if not os.path.isfile(path):
                continue
            for problem in self._add_file(file, path):
                self.problems.append({"path": path, "problem": problem})

    def _add_file(self, file: str, path: str) -> list[str]:
        """Adds the task in a file, and returns the file's faults."""
        try:
            if os.path.getsize(path) > MAX_FILE_BYTES:
                return ["it is larger than 1 MB and was skipped; shorten it"]
            task = Task(file, decode(files.read(path) or b""))
        except (OSError, Unreachable):
            return ["it cannot be read; check its permissions"]
        earlier = self.tasks.get(task.id)
        if earlier is None:
            self.tasks[task.id] = task
            return task.problems
        # Two files have one id, so one was copied from the other. A copy's name is the longer one.
        original, copy = sorted((earlier, task), key=lambda one: len(one.file))
        self.tasks[original.id] = original
        copy.id = names.derived_id(copy.file)
        self.tasks[copy.id] = copy
        return [f"{copy.file} has the id of {original.file} and goes by {copy.id}; remove its `id` line"]
