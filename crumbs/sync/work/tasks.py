"""Syncs a store's tasks. Two copies of one are merged part by part, so that neither side's work is lost."""

from __future__ import annotations

from collections import Counter

from crumbs.base.errors import CrumbsError, EditedMeanwhile
from crumbs.base.redact import redact
from crumbs.base.text import encode
from crumbs.store.change import Change
from crumbs.sync.repository import Edits
from crumbs.sync.round import Outgoing
from crumbs.sync.version import Version, Versions
from crumbs.sync.work.part import Part, why_held, why_unreadable
from crumbs.tasks import fitness
from crumbs.tasks.local_state import LocalTaskState
from crumbs.tasks.merging import merge_tasks
from crumbs.tasks.task import FOLDER, Task


class TaskSync(Part):
    name = FOLDER

    def exchange(self) -> Outgoing:
        self.refuse_strays()
        on_disk = self._read_tasks()
        if not on_disk and not self.remote.blobs and not self.base:
            return Outgoing({}, 0)
        readable = self._readable(on_disk)
        theirs = self._their_tasks(readable)
        base = self.remote.versions({file: blob for file, blob in self.base.items() if self._is_usable(file)}, theirs)
        sides = []
        for side in (readable, base, theirs):
            sides.append({file: self._as_sent(version) for file, version in side.items()})
        ours_by_id, base_by_id, theirs_by_id = _differing_by_id(sides)

        local = LocalTaskState(self.round.ctx, self.store)
        active_ids = {active["id"] for active in local.active_tasks().values()}
        merged: dict[str, Version | None] = {}
        for id in sorted({*ours_by_id, *base_by_id, *theirs_by_id}):
            ours = ours_by_id.get(id)
            result = _merge(ours, base_by_id.get(id), theirs_by_id.get(id))
            if result and id in active_ids:
                result = _still_active(result, ours)
            merged[id] = result
        _give_free_names(merged, ours_by_id, readable)

        self._take_in(merged, ours_by_id, on_disk)
        _drop_ended_activations(local, merged)
        return self._to_send(merged, theirs_by_id, len(readable))

    def _read_tasks(self) -> dict[str, Version]:
        return {file: self.read_local(file) for file in self.local_files()}

    def _readable(self, on_disk: Versions) -> dict[str, Version]:
        """Leaves out the files that cannot be merged. If the remote has such a task, that would pass for a deletion."""
        readable = {}
        for file, version in on_disk.items():
            reason = why_unreadable(version)
            if not reason:
                readable[file] = version
            elif file not in self.remote.blobs:
                self.hold(file, reason)
            elif not (version.is_damaged and self.round.missing == "restore"):
                raise CrumbsError(f"its tasks wait for {self.path(file)}: {reason}")
        return readable

    def _their_tasks(self, known: Versions) -> dict[str, Version]:
        theirs = self.remote.versions(self.remote.blobs, known)
        for file, version in list(theirs.items()):
            if reason := why_unreadable(version) or self.why_not_written(file):
                self.refuse(file, reason.partition(";")[0])
                self.remote.set_aside(file)
                del theirs[file]
        return theirs

    def _is_usable(self, file: str) -> bool:
        return file not in self.remote.strays

    def _as_sent(self, version: Version) -> Version:
        """Whether a runner may take a task is each colleague's own decision, so its label is not shared."""
        if self.round.kind == "personal":
            return version
        task = _task_in(version)
        fitness.remove_label(task)
        return Version(version.file, encode(task.render()))

    def _as_received(self, version: Version, old: Version | None) -> bytes:
        if self.round.kind == "personal":
            return version.content
        text, _ = redact(version.text)
        task = Task(version.file, text)
        fitness.label_after_sharing(task, _task_in(old) if old else None)
        return encode(task.render())

    def _take_in(self, merged: dict[str, Version | None], ours_by_id: Versions, on_disk: Versions) -> None:
        changed = [id for id, result in merged.items() if not _is_same(result, ours_by_id.get(id))]
        if not changed:
            self.note_agreement()
            return
        edits: Edits = {ours_by_id[id].file: None for id in changed if id in ours_by_id}
        for id in changed:
            old = on_disk[ours_by_id[id].file] if id in ours_by_id else None
            if result := merged[id]:
                edits[result.file] = self._as_received(result, old)
        with Change(self.round.ctx, self.store, "sync") as change:
            for file, content in edits.items():
                expected = on_disk[file].content if file in on_disk else None
                if change.read(self.in_store(file)) != expected:
                    raise EditedMeanwhile(self.path(file))
                change.put(self.in_store(file), content)
            change.notes["may_be_elided"] = True
            self.note_received(change)
        self.round.tally.received += len(changed)

    def _to_send(self, merged: dict[str, Version | None], theirs_by_id: Versions, kept: int) -> Outgoing:
        deleted = [id for id, result in merged.items() if result is None and id in theirs_by_id]
        may_delete = self.may_delete(len(deleted), kept, "task")
        removals: Edits = {}
        writes: Edits = {}
        changed = 0
        for id, result in merged.items():
            theirs = theirs_by_id.get(id)
            if _is_same(result, theirs) or (result is None and not may_delete):
                continue
            if result and (reason := why_held(result)):
                self.hold(result.file, reason)
                continue
            if theirs:
                removals[theirs.file] = None
            if result:
                writes[result.file] = result.content
            changed += 1
        return self.outgoing(removals | writes, changed)


def _differing_by_id(sides: list[dict[str, Version]]) -> list[dict[str, Version]]:
    """Returns each side's tasks by id, but for those that all sides have alike. A repeated id gives way to the path."""
    ids_by_side = []
    repeated: set[str] = set()
    for side in sides:
        ids = {}
        for file, version in side.items():
            if not all(_is_same(version, other.get(file)) for other in sides):
                ids[file] = _task_in(version).id
        repeated.update(id for id, count in Counter(ids.values()).items() if count > 1)
        ids_by_side.append(ids)
    keyed_sides = []
    for side, ids in zip(sides, ids_by_side, strict=True):
        keyed_sides.append({(file if id in repeated else id): side[file] for file, id in ids.items()})
    return keyed_sides


def _merge(ours: Version | None, base: Version | None, theirs: Version | None) -> Version | None:
    """A task that one side deleted stays if the other has changed it."""
    if _is_same(ours, base) or _is_same(ours, theirs):
        return theirs
    if _is_same(theirs, base):
        return ours
    if ours is None or theirs is None:
        return ours or theirs
    task = merge_tasks(_task_in(ours), _task_in(base) if base else None, _task_in(theirs))
    is_moved_here = base and ours.file != base.file
    return Version(ours.file if is_moved_here else theirs.file, encode(task.render()))


def _still_active(result: Version, ours: Version | None) -> Version:
    """A pause on another machine does not take a task from a worktree here, as it does not between two worktrees."""
    task = _task_in(result)
    if ours is None or _task_in(ours).state != "active" or task.state != "backlog":
        return result
    task.state = "active"
    return Version(result.file, encode(task.render()))


def _drop_ended_activations(local: LocalTaskState, merged: dict[str, Version | None]) -> None:
    """Otherwise a task that was closed elsewhere would be active here again once it is taken up there."""
    for worktree, active in local.active_tasks().items():
        if active["id"] not in merged:
            continue
        result = merged[active["id"]]
        if result is None or _task_in(result).state != "active":
            local.set_active_task(worktree, None)


def _give_free_names(merged: dict[str, Version | None], ours_by_id: Versions, readable: Versions) -> None:
    """Renames each arriving task whose file name is taken here. Its id is written, as that may follow from its path."""
    arriving = {}
    taken = {file.casefold() for file in readable}
    for id, result in merged.items():
        ours = ours_by_id.get(id)
        if ours and result and ours.file == result.file:
            continue
        if ours:
            taken.discard(ours.file.casefold())
        if result:
            arriving[id] = result
    for id, result in arriving.items():
        file = result.free_name(taken)
        taken.add(file.casefold())
        if file != result.file:
            merged[id] = Version(file, encode(_task_in(result).render()))


def _is_same(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.file == other.file and one.content == other.content


def _task_in(version: Version) -> Task:
    return Task(f"{FOLDER}/{version.file}", version.text)
