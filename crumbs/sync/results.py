"""The JSON that the sync commands return."""

from typing import Literal, TypedDict

# A personal remote holds all of one user's stores. A shared one holds one project's store, for colleagues.
# What to do about memories that a store has lost: `delete` them on every machine, or `restore` them from the remote.
Missing = Literal["delete", "restore"]
RemoteKind = Literal["personal", "shared"]


class RemoteData(TypedDict):
    kind: RemoteKind
    url: str  # Without credentials.
    store: str | None  # The store that a shared remote holds.
    tasks: bool  # Whether this machine syncs them with it.
    documents: bool


class UnsyncedFile(TypedDict):
    path: str
    reason: str


class SyncConflict(TypedDict):
    """A proposal that a merge put in the inbox."""

    id: str
    title: str
    path: str


class RemoteReport(RemoteData):
    """What one sync with a remote did."""

    sent: int
    received: int
    conflicts: list[SyncConflict]
    held: list[UnsyncedFile]  # Local files that were not sent.
    refused: list[UnsyncedFile]  # The remote's files that were not taken in.
    error: str | None


class LastRun(TypedDict):
    """How the last sync with a remote went. It is kept under state/."""

    synced: str | None  # When a sync last worked.
    tried: str | None
    error: str | None
    held: list[UnsyncedFile]
    refused: list[UnsyncedFile]


class RemoteStatus(RemoteData, LastRun):
    pass


class SyncResult(TypedDict):
    remotes: list[RemoteReport]


class SyncStatus(TypedDict):
    auto: bool
    remotes: list[RemoteStatus]


class DisconnectResult(TypedDict):
    disconnected: RemoteData
