"""Decides which store each found conversation belongs in, and keeps them all there."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import get_args

from crumbs.base import git
from crumbs.base.context import Context
from crumbs.base.errors import Unreachable
from crumbs.conversations.file import id_for
from crumbs.conversations.folder import ConversationFolder
from crumbs.conversations.following import is_followed
from crumbs.conversations.index import ConversationIndex
from crumbs.conversations.keeping import Keeper, best_records
from crumbs.conversations.results import ConversationAction, ConversationCounts, ConversationRow, ConversationsReport
from crumbs.core.stores import with_conversations
from crumbs.core.switch import why_project_is_off
from crumbs.store.layout import Store
from crumbs.store.projects import identities, project_store
from crumbs.transcripts.exports import specstory
from crumbs.transcripts.exports.at_path import at_path
from crumbs.transcripts.find import ProjectFolders, host_conversations
from crumbs.transcripts.past import PastConversation

# It is told how many conversations are done, and how many there are.
OnProgress = Callable[[int, int], None]


@dataclass
class Destination:
    """A store, the context of its project, and the records of each conversation that is meant for it, by id."""

    ctx: Context
    store: Store
    records: dict[str, list[PastConversation]] = field(default_factory=dict)


class Gathering:
    """Conversations on their way into their stores. `problems` says why a source could not be read, by its path."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.destinations: dict[str, Destination] = {}  # By the root of each store.
        self.problems: dict[str, str] = {}
        self.redacted: list[str] = []
        self._elsewhere = 0
        self._off: list[Destination] = []
        self._stores_by_folder: dict[str, Store | None] = {}

    def add_to(self, store: Store, found: Iterable[PastConversation]) -> None:
        ctx = self._ctx.at(store.project.top) if store.project else self._ctx
        destination = self.destinations.setdefault(store.root, Destination(ctx, store))
        for past in found:
            destination.records.setdefault(id_for(past.origin.agent, past.origin.session), []).append(past)

    def add_project(self, store: Store) -> None:
        """Adds what the hosts and SpecStory have of the store's project."""
        project = ProjectFolders(store.project.folder if store.project else self._ctx.cwd)
        self.add_to(store, host_conversations(self._ctx, project))
        self._elsewhere += len(project.misfiled)
        self._add_specstory(store)

    def add_all_projects(self) -> None:
        self.add_each_to_its_own(host_conversations(self._ctx, None))
        if store := project_store(self._ctx):
            self.add_to(store, [])
        for destination in list(self.destinations.values()):
            self._add_specstory(destination.store)

    def add_each_to_its_own(self, found: Iterable[PastConversation], fallback: Store | None = None) -> None:
        """One that does not say where it was held goes to the `fallback`."""
        for past in found:
            store = self._store_of(past) if past.origin.cwd else fallback
            if store:
                self.add_to(store, [past])
            else:
                self._elsewhere += 1

    def add_unless_anothers(self, store: Store, found: Iterable[PastConversation]) -> None:
        """Adds those that are not known to be another project's. One from another machine is not."""
        for past in found:
            if self._is_anothers(store, past):
                self._elsewhere += 1
            else:
                self.add_to(store, [past])

    def leave_out_those_off(self) -> None:
        """Drops the projects in which crumbs is off."""
        for root, destination in list(self.destinations.items()):
            if destination.store.project and why_project_is_off(destination.ctx):
                self._off.append(self.destinations.pop(root))

    def run(self, *, apply: bool, on_progress: OnProgress = lambda done, total: None) -> ConversationsReport:
        """Plans, and with `apply` keeps the conversations, the latest first."""
        report = empty_report()
        report["counts"]["elsewhere"] = self._elsewhere
        for destination in self._off:
            if destination.records and destination.store.project:
                report["counts"]["off"] += len(destination.records)
                report["projects_off"].append(destination.store.project.folder)
        keepers = {root: Keeper(each.ctx, each.store) for root, each in self.destinations.items()}
        old_ids = {root: keeper.old_ids() for root, keeper in keepers.items()}
        work: list[tuple[Keeper, ConversationRow, list[PastConversation]]] = []
        for root, destination in self.destinations.items():
            for id, all_records in destination.records.items():
                records = best_records(all_records)
                row = _row(destination.store, id, records)
                self._try(keepers[root].plan, row, records)
                if row["action"] in ("add", "update"):
                    work.append((keepers[root], row, records))
                elif id not in old_ids[root]:  # One of those is counted as removed.
                    report["counts"][row["action"]] += 1
        work.sort(key=lambda step: step[2][-1].modified, reverse=True)

        for done, (keeper, row, records) in enumerate(work, 1):
            if apply:
                self._try(keeper.keep, row, records)
                on_progress(done, len(work))
            elif row["action"] == "update":
                self._try(keeper.foresee, row, records)
            report["counts"][row["action"]] += 1
            if row["action"] in ("add", "update"):
                report["items"].append(row)
        if apply:
            for keeper in keepers.values():
                report["removed"] += keeper.remove_old()
                self.redacted += keeper.redacted
                keeper.fruitless.save()
                update_index(self._ctx, keeper.store)
        else:
            renewed = {row["id"] for row in report["items"]}
            report["removed"] = sum(len(ids - renewed) for ids in old_ids.values())
        return report

    def count_new(self) -> int:
        """Returns how many conversations a run would add, without reading those that are kept already."""
        new = 0
        for destination in self.destinations.values():
            keeper = Keeper(destination.ctx, destination.store)
            for id, all_records in destination.records.items():
                records = best_records(all_records)
                row = _row(destination.store, id, records)
                self._try(keeper.plan, row, records)
                new += row["action"] == "add"
        return new

    def _try(
        self,
        step: Callable[[str, list[PastConversation]], ConversationAction],
        row: ConversationRow,
        records: list[PastConversation],
    ) -> None:
        """Sets the row's action. A source that cannot be read does not stop the others."""
        try:
            row["action"] = step(row["id"], records)
        except Unreachable as error:
            if not any(record.source in str(error) for record in records):
                raise
            self.problems[row["source"]] = str(error)
            row["action"] = "empty"

    def _add_specstory(self, store: Store) -> None:
        folder = os.path.join(store.project.top, specstory.FOLDER) if store.project else ""
        if folder and os.path.realpath(folder) == folder:
            findings = at_path(folder)
            self.add_to(store, [past for past in findings.conversations if past.recorded_by == "specstory"])
            self.problems |= findings.problems

    def _is_anothers(self, store: Store, past: PastConversation) -> bool:
        cwd = past.origin.cwd
        if not cwd or not store.project:
            return False
        if not os.path.isabs(cwd):
            return _named_project(cwd) not in (store.project.name, os.path.basename(store.project.folder))
        own = self._store_of(past)
        return own is not None and own.root != store.root

    def _store_of(self, past: PastConversation) -> Store | None:
        cwd = past.origin.cwd
        if cwd not in self._stores_by_folder:
            folder = _existing_folder(cwd) if os.path.isabs(cwd) else self._folder_named(_named_project(cwd))
            self._stores_by_folder[cwd] = project_store(self._ctx.at(folder)) if folder else None
        return self._stores_by_folder[cwd]

    def _folder_named(self, name: str) -> str:
        """Returns the one known project's folder that has this name, if there is just one."""
        folders = {path for identity in identities(self._ctx) for path in identity.paths}
        if (store := project_store(self._ctx)) and store.project:
            folders.add(store.project.folder)
        named = [folder for folder in folders if os.path.basename(folder) == name and os.path.isdir(folder)]
        return named[0] if len(named) == 1 else ""


def empty_report() -> ConversationsReport:
    counts: dict[ConversationAction, int] = dict.fromkeys(get_args(ConversationAction), 0)
    return {
        "counts": counts,
        "items": [],
        "projects_off": [],
        "removed": 0,
        "proposed": 0,
        "is_followed": False,
        "waiting": 0,
    }


def conversation_counts(ctx: Context) -> ConversationCounts:
    """Says how many of this project's conversations are kept, and how many more could be."""
    store = project_store(ctx)
    if store is None:
        return {"kept": 0, "waiting": 0, "is_followed": False}
    gathering = Gathering(ctx)
    gathering.add_project(store)
    waiting = gathering.count_new()
    return {"kept": len(ConversationFolder(store).ids()), "waiting": waiting, "is_followed": is_followed(ctx, store)}


def update_index(ctx: Context, store: Store) -> None:
    """Hooks use the index as it is, so each writer brings it up to date."""
    if with_conversations([store]):
        with ConversationIndex(ctx, store):
            pass


def _row(store: Store, id: str, records: list[PastConversation]) -> ConversationRow:
    origin = records[0].origin
    return {
        "action": "add",
        "id": id,
        "agent": origin.agent,
        "session": origin.session,
        "project": store.project.name if store.project else store.scope,
        "source": records[-1].source,
    }


def _named_project(name: str) -> str:
    """claude-mem names a worktree `project/worktree`."""
    return name.partition("/")[0]


def _existing_folder(cwd: str) -> str:
    """A folder that is gone still belongs to the repository around it, as a worktree in .claude/worktrees does."""
    if "\0" in cwd or os.path.isdir(cwd):
        return cwd.partition("\0")[0]
    repository = git.find_repository(os.path.normpath(cwd))
    return repository.worktree if repository else ""
