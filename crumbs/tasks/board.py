"""A store's tasks, and the rules that hold between them. Changes stay in memory until someone saves them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from crumbs.base import files
from crumbs.base.errors import CrumbsError, NotFound, Unreachable
from crumbs.base.text import decode, shorten
from crumbs.model import names
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.tasks.leases import Leases
from crumbs.tasks.local_state import LocalTaskState
from crumbs.tasks.states import PRIORITIES, STATES, TRANSITIONS, moves_from
from crumbs.tasks.task import FOLDER, Task

_LISTED_STATES = ("active", *(state for state in STATES if state != "active"))


class Board:
    """`seats` are the worktrees' active tasks. `problems` are faults in the files, each with its `path`.

    With `only`, it has just the tasks in those files, which is enough to file evidence and no more.
    """

    def __init__(self, desk: LocalTaskState, now: str, only: Iterable[str] | None = None) -> None:
        self.desk, self.now, self.leases = desk, now, Leases(desk)
        self.tasks: dict[str, Task] = {}
        self.changed: dict[str, Task] = {}
        self.problems: list[dict[str, str]] = []
        self.is_whole = only is None
        self._children: dict[str, list[Task]] | None = None
        for file in self._files_in(FOLDER) if only is None else dict.fromkeys(only):
            if os.path.isfile(path := desk.store.path(file)):
                self.problems += [{"path": path, "problem": problem} for problem in self._read(file, path)]
        self.seats = {
            worktree: seat
            for worktree, seat in desk.seats().items()
            if seat["id"] in self.tasks and self.tasks[seat["id"]].state == "active" and os.path.isdir(worktree)
        }

    @property
    def active(self) -> Task | None:
        seat = self.seats.get(self.desk.worktree)
        return self.tasks[seat["id"]] if seat else None

    def find(self, ref: str) -> Task:
        """By id, file name, title or the start of an id. No reference means this worktree's active task."""
        wanted = ref.strip().casefold()
        if not wanted:
            if self.active:
                return self.active
            raise NotFound("No task is active in this worktree; name one, or start one with `crumbs task activate`.")
        tasks, is_long_enough = self.tasks.values(), len(wanted) >= names.SHORTEST_PREFIX
        titled = [task for task in tasks if task.title.casefold() == wanted]
        found = (
            [task for task in tasks if wanted in (task.id.casefold(), task.file.rpartition("/")[2].casefold())]
            or [task for task in titled if task.is_open]
            or titled
            or [task for task in tasks if is_long_enough and task.id.casefold().startswith(wanted)]
        )
        if not found:
            raise NotFound(f"There is no task {shorten(ref, 80)!r}; `crumbs task list --all` lists them.")
        if len(found) > 1:
            raise CrumbsError(f"{ref!r} could be {' or '.join(task.label for task in found[:5])}; give the whole id.")
        return found[0]

    def in_order(self) -> list[Task]:
        """By state, then open ones by priority and the oldest first, and closed ones the newest first."""
        tasks = sorted(self.tasks.values(), key=lambda task: (PRIORITIES.index(task.priority), task.arrival))
        tasks.sort(key=lambda task: "" if task.is_open else task.closed, reverse=True)
        return sorted(tasks, key=lambda task: _LISTED_STATES.index(task.state))

    def subtasks(self, task: Task) -> list[Task]:
        if self._children is None:
            self._children = {}
            for other in self.tasks.values():
                self._children.setdefault(other.parent, []).append(other)
        return self._children.get(task.id, [])

    def blockers(self, task: Task) -> list[Task]:
        return [self.tasks[id] for id in task.blocked_by if id in self.tasks]

    def waiting_on(self, task: Task) -> list[Task]:
        return [other for other in dict.fromkeys((*self.blockers(task), *self.subtasks(task))) if other.is_open]

    def worktrees(self, task: Task) -> list[str]:
        return [worktree for worktree, seat in self.seats.items() if seat["id"] == task.id]

    def note(self, task: Task, kind: str, text: str = "", *, memory: str = "", time: str = "") -> None:
        task.note(time or self.now, kind, text, memory)
        self.tasks[task.id] = self.changed[task.id] = task
        if kind in ("created", "changed"):  # Only these set a parent.
            self._children = None

    def check_move(self, task: Task, move: str) -> None:
        if task.state not in TRANSITIONS[move][0]:
            where = "in the backlog" if task.state == "backlog" else task.state
            remedy = " or ".join(f"`{other}`" for other in moves_from(task.state))
            raise CrumbsError(f"Task {task.label} is {where}, so `{move}` does not apply; use {remedy}.")

    def move(self, task: Task, move: str, why: str = "") -> None:
        """The only place where a state changes."""
        self.check_move(task, move)
        _, task.state, word = TRANSITIONS[move]
        task.reason = ""
        self.note(task, word, why)
        if task.state == "active":
            task.started = task.started or self.now
            return
        self.seats = {worktree: seat for worktree, seat in self.seats.items() if seat["id"] != task.id}
        if move != "pause":
            self.leases.forget(task.id)
        if not task.is_open:
            task.closed = self.now
            self.free(other for other in self.tasks.values() if task.id in other.blocked_by)

    def free(self, tasks: Iterable[Task]) -> None:
        """Returns to the backlog those that were blocked only by tasks which no longer stand in the way."""
        for task in list(tasks):
            if task.state == "blocked" and not task.reason and not any(b.is_open for b in self.blockers(task)):
                self.move(task, "unblock", "nothing blocks it now")

    def check_no_cycle(self, task: Task) -> None:
        """A task waits for its blockers and its subtasks, and so must not come to wait for itself."""
        paths, seen = [[task]], set()
        for path in paths:
            for other in (*self.blockers(path[-1]), *self.subtasks(path[-1])):
                if other is task:
                    chain = " waits for ".join(step.id for step in (*path, task))
                    raise CrumbsError(f"That would make a cycle ({chain}); remove one of those links first.")
                if other.id not in seen:
                    seen.add(other.id)
                    paths.append([*path, other])

    def _files_in(self, folder: str) -> Iterator[str]:
        for name in files.names_in(self.desk.store.path(folder)):
            path = self.desk.store.path(file := f"{folder}/{name}")
            if name.startswith("."):
                continue
            if os.path.isdir(path) and not os.path.islink(path):
                yield from self._files_in(file)
            elif name.lower().endswith(".md"):
                yield file

    def _read(self, file: str, path: str) -> list[str]:
        try:
            if os.path.getsize(path) > MAX_FILE_BYTES:
                return ["it is larger than 1 MB and was skipped; shorten it"]
            task = Task(file, decode(files.read(path) or b""))
        except (OSError, Unreachable):
            return ["it cannot be read; check its permissions"]
        copy = self.tasks.get(task.id)
        if copy and len(copy.file) <= len(file):  # A copy's name is the longer one.
            copy, task = task, copy
        self.tasks[task.id] = task
        if copy:
            copy.id = names.derived_id(copy.file)
            self.tasks[copy.id] = copy
            return [f"{copy.file} has the id of {task.file} and goes by {copy.id}; remove its `id` line"]
        return task.problems
