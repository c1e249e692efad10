"""Which of the files that a note names are no longer where it says."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal, TypedDict

    from crumbs.anchors.checkout import Checkout

    class DepartureData(TypedDict):
        kind: Literal["file", "symbol"]
        name: str
        path: str
        date: str
        moved_to: str | None


_NOTE_FOLDERS = ("memory", "memories", "memory-bank")


class Departure:
    """A file or symbol that has left. `name` is the note's word for it, and `path` the file that it was, or was in."""

    def __init__(self, kind: Literal["file", "symbol"], name: str, path: str, time: str, moved_to: str = "") -> None:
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
    """Each file once, under the fullest name that the note gives it."""
    found: dict[str, Departure] = {}
    for name in names:
        removed = checkout.removal_of(name)
        # A dead link to another note says nothing about whether this one holds.
        if not removed or is_note(removed[0]):
            continue
        path, removal = removed
        if path not in found or len(name) > len(found[path].name):
            found[path] = Departure("file", name, path, removal.time, removal.moved_to)
    return list(found.values())


def is_note(path: str) -> bool:
    """Whether a path in the checkout is that of an agent's note, rather than of the project's code or docs."""
    *folders, name = path.split("/")
    return name.endswith(".md") and any(folder in _NOTE_FOLDERS or folder == ".crumbs" for folder in folders)
