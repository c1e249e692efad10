"""The one registry of what lies under state/, the part of a home that belongs to this machine alone.

Backups, erasing, the clean-up and the docs all read it, and `Context.state` accepts no other name.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # Deleting a `cache` changes no result. Deleting what is `disposable` repeats some work, or some text that an agent
    # was given. Deleting what is `lasting` loses something that the user did or decided.
    Kind = Literal["cache", "disposable", "lasting"]
    # What `forget --hard` does there: `blank` out the text in saved values or in plain `lines`, `remove` the files that
    # hold it, drop the memory's entry from a `ledger`, `drop` everything, use a `special` way, or `leave` it alone.
    Erasing = Literal["blank", "lines", "remove", "ledger", "drop", "special", "leave"]


class StateEntry:
    """A file or folder directly under state/. The clean-up removes what has been idle in it for `kept_days`."""

    def __init__(
        self,
        name: str,
        kind: Kind,
        holds: str,
        expires: str,
        *,
        erasing: Erasing = "blank",
        is_backed_up: bool = False,
        kept_days: int = 0,
    ) -> None:
        self.name = name
        self.kind = kind
        self.holds = holds
        self.expires = expires or f"After {kept_days} idle days"
        self.erasing = erasing
        self.is_backed_up = is_backed_up
        self.kept_days = kept_days


# fmt: off
_TABLE = (
    StateEntry("approved", "lasting", "The checks and the rules of others that the user has approved", "Never"),
    StateEntry("autobackup", "disposable", "When the daily backup last ran", "Overwritten"),
    StateEntry("autosync", "disposable", "A mark while an automatic sync starts", "When it has started"),
    StateEntry("backend", "disposable", "Today's model calls, and the folders that backends run in", "Overwritten"),
    StateEntry("backups", "lasting", "Backups, and agents' settings as they were before an install",
               "Automatic ones by `backup.keep`", erasing="leave"),
    StateEntry("cache", "cache", "All that is derived from stores, checkouts and settings",
               "When what it was built from changes, and after 14 idle days unless it is a personal store's",
               erasing="drop", kept_days=14),
    StateEntry("cleaned", "disposable", "When the clean-up last ran", "Overwritten"),
    StateEntry("consent", "lasting", "The level and last answer of each standing instruction", "Never",
               erasing="ledger", is_backed_up=True),
    StateEntry("conversations", "disposable", "What each conversation was given, and how far its transcript was read",
               "", erasing="lines", kept_days=45),
    StateEntry("crumbs.log", "disposable", "Failures of hooks and background work", "Rotated at 512 KB",
               erasing="lines"),
    StateEntry("crumbs.log.1", "disposable", "The log before that", "At the next rotation", erasing="lines"),
    StateEntry("distilled", "disposable", "How far each transcript has been distilled", "", kept_days=180),
    StateEntry("drafts", "lasting", "A memory while it is in your editor, or after an edit that was refused",
               "When the edit is saved", erasing="remove"),
    StateEntry("followed", "lasting", "The projects whose conversations you have asked to be kept", "Never",
               is_backed_up=True),
    StateEntry("given", "disposable", "What each conversation was given and refused, for `context --session`", "",
               erasing="lines", kept_days=14),
    StateEntry("git-history", "disposable", "A mark while the reader of git's history starts", "When it has started"),
    StateEntry("heartbeats", "disposable", "When each hook last ran, for `doctor`", "At uninstall"),
    StateEntry("installed.json", "lasting", "What `install` wrote, so that `uninstall` takes back just that",
               "At uninstall"),
    StateEntry("journal", "lasting", "Each change with what it replaced, for `log` and `undo`",
               "By `history.keep_months`", erasing="special"),
    StateEntry("keeping", "disposable", "Conversations whose latest turns wait to be kept", "When they have been"),
    StateEntry("last-change", "disposable", "The latest change's place in the order of changes", "Overwritten"),
    StateEntry("learned", "disposable", "How far `/crumbs learn` has read each kept conversation", "Overwritten"),
    StateEntry("locks", "disposable", "Empty files that processes lock", "", erasing="leave", kept_days=45),
    StateEntry("next-start", "disposable", "How each project's conversations start, to rebuild that after a write", "",
               kept_days=14),
    StateEntry("organize", "disposable", "The items of `organize` that you have dismissed", "Overwritten"),
    StateEntry("review", "disposable", "What `review` has set aside", "At `review restart`"),
    StateEntry("sources", "disposable", "Each connected source's cursor and last result", "When the source is removed"),
    StateEntry("switches.json", "lasting", "The projects that you have turned off or on, and when each was off",
               "Never", erasing="leave"),
    StateEntry("sync", "disposable", "A copy of each remote, and how the last sync went",
               "When the remote is disconnected", erasing="leave"),
    StateEntry("tasks", "lasting", "Each worktree's active task, leases, and evidence that is not filed yet",
               "When the task is paused or closed"),
    StateEntry("tokens", "lasting", "The token that a server over HTTP asks for", "Never"),
    StateEntry("triggers", "disposable", "A mark that some memory has had a trigger", "Never"),
    StateEntry("typed", "disposable", "Digests of the words of recent prompts, to check a `quote` against", "",
               erasing="drop", kept_days=1),
    StateEntry("unsaved", "disposable", "A mark for each conversation with work that its handoff lacks",
               "When the handoff is written, or after 45 days", kept_days=45),
    StateEntry("use", "lasting", "What was reported of each memory with `feedback`", "Never",
               erasing="ledger", is_backed_up=True),
    StateEntry("worker", "disposable", "Conversations that wait to be distilled", "When they have been"),
)
# fmt: on
STATE = {entry.name: entry for entry in _TABLE}
