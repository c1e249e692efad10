"""The one rule for whether two projects are the same. Lookup, sync, import and restore all go by it.

A remote in common shows that they are, and two different remotes that they are not. A first commit in common shows
less, since every fork and every clone of a template has it too.
"""

from __future__ import annotations

import os

from crumbs.base.errors import Unreachable
from crumbs.store.layout import read_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Literal

    from crumbs.store.layout import StoreIdentity

    # Two that are `alike` have one history, and no two remotes that tell them apart. Two `forks` have such remotes.
    # Of two that are `unrelated`, nothing shows that they are the same.
    Verdict = Literal["same", "alike", "forks", "different", "unrelated"]


def compare(remotes: Collection[str], root_commit: str, other_remotes: Collection[str], other_commit: str) -> Verdict:
    if any(remote in other_remotes for remote in remotes):
        return "same"
    both_have_remotes = bool(remotes and other_remotes)
    if root_commit and root_commit == other_commit:
        return "forks" if both_have_remotes else "alike"
    if both_have_remotes or (root_commit and other_commit):
        return "different"
    return "unrelated"


class Identity:
    """What a store remembers about its project. A value of the wrong type in store.json is read as empty."""

    def __init__(self, root: str, written: StoreIdentity | None = None) -> None:
        if written is None:
            try:
                written = read_identity(root)
            except Unreachable:
                written = {}  # One unreadable store must not cut off every other project.
        self.root = root
        self.paths = strings(written.get("paths"))
        self.remotes = strings(written.get("remotes"))
        self.former_remotes = strings(written.get("former_remotes"))
        self.confirmed_remotes = strings(written.get("confirmed_remotes"))
        self.root_commit = str(written.get("root_commit") or "")
        self.chosen_for = set(strings(written.get("chosen_for")))
        self.is_claimed = bool(self.paths or self.remotes or self.root_commit)

    @property
    def name(self) -> str:
        return os.path.basename(self.root)

    def current_remotes(self) -> list[str]:
        """Returns the remotes that lead a new clone here. A checkout may have left a template's for its own."""
        current = [remote for remote in self.remotes if remote not in self.former_remotes]
        return current or self.remotes

    def telling_remotes(self) -> list[str]:
        """Leaves out a remote that is a folder which has gone, as it does when it moves with its checkout."""
        return [remote for remote in self.current_remotes() if not _is_missing_folder(remote)]

    def has_checkout(self) -> bool:
        return any(map(os.path.isdir, self.paths))

    def is_mixed(self) -> bool:
        """True if it has been used under several remotes, and the user has not said that they are one project."""
        return len(self.remotes) > 1 and not set(self.remotes).issubset(self.confirmed_remotes)

    def compared_with(self, other: Identity) -> Verdict:
        return compare(self.telling_remotes(), self.root_commit, other.telling_remotes(), other.root_commit)


def _is_missing_folder(remote: str) -> bool:
    return os.path.isabs(remote) and not os.path.isdir(remote) and not os.path.isdir(remote + ".git")


def strings(value: object) -> list[str]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]
