"""Finds which of the files and folders that a note names are no longer where it says."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal, TypedDict

    from crumbs.anchors.checkout import Checkout

    Kind = Literal["file", "folder", "symbol"]

    class DepartureData(TypedDict):
        kind: Kind
        name: str
        path: str
        date: str
        moved_to: str | None


class Departure:
    """Something that has left the checkout. `name` is the note's word for it, and `path` is where it was."""

    def __init__(self, kind: Kind, name: str, path: str, time: str, moved_to: str = "") -> None:
        self.kind = kind
        self.name = name
        self.path = path
        self.time = time
        self.moved_to = moved_to

    def mark(self) -> str:
        date = self.time[:10]
        if self.kind == "symbol":
            return f"outdated: {self.name} was removed from {self.path} on {date}"
        if self.moved_to:
            return f"outdated: {self.name} was moved to {self.moved_to} on {date}"
        return f"outdated: {self.name} was deleted on {date}"

    def is_followed_by(self, names: Iterable[str]) -> bool:
        """True if one of a note's names is the file's new one. The note then knows of the move."""
        new_path = "/" + self.moved_to.rstrip("/")
        old_path = "/" + self.path
        return any(new_path.endswith("/" + name) and not old_path.endswith("/" + name) for name in names)

    def data(self) -> DepartureData:
        date = self.time[:10]
        return {
            "kind": self.kind,
            "name": self.name,
            "path": self.path,
            "date": date,
            "moved_to": self.moved_to or None,
        }


def departed_files(checkout: Checkout, names: Iterable[str]) -> list[Departure]:
    """Returns each file or folder once, under the fullest name that the note gives it."""
    found: dict[str, Departure] = {}
    for name in names:
        if not checkout.history.has_removal(name):  # Most names end here, before the checkout is listed.
            continue
        kind: Kind = "file"
        removed = checkout.removal_of(name)
        if not removed and "/" in name:
            kind = "folder"
            removed = checkout.folder_removal_of(name)
        # A dead link to another note says nothing about whether this one holds.
        if not removed or is_note(removed[0]):
            continue
        path, removal = removed
        if path not in found or len(name) > len(found[path].name):
            found[path] = Departure(kind, name, path.rstrip("/"), removal.time, removal.moved_to)
    return list(found.values())


def is_note(path: str) -> bool:
    """True for the path of an agent's note, such as `.claude/memory/a.md`, but not for `src/memory/design.md`."""
    if not path.endswith(".md"):
        return False
    is_tools_folder = True  # The top of the checkout counts as one.
    for folder in path.split("/")[:-1]:
        if folder in (".crumbs", "memory-bank") or (is_tools_folder and folder in ("memory", "memories")):
            return True
        is_tools_folder = folder.startswith(".")
    return False
