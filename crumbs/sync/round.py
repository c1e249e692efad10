"""What one round of a sync works with, and what it has done."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from crumbs.base.context import Context
from crumbs.sync.repository import Edits, Repository
from crumbs.sync.results import Missing, RemoteKind, SyncConflict


@dataclass
class Tally:
    """What a sync has done so far. `held` and `refused` give the reason for each path."""

    sent: int = 0
    received: int = 0
    conflicts: list[SyncConflict] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Round:
    """One attempt to merge with the remote as it is at the commit `tip`."""

    ctx: Context
    repository: Repository
    tip: str
    kind: RemoteKind
    missing: Missing | None
    tally: Tally


class Outgoing(NamedTuple):
    """The edits to make in the remote, and how many memories, tasks and the like they change."""

    edits: Edits
    changed: int
