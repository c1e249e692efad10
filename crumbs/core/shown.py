"""What a conversation has in its context already, so that nothing is said twice until it is compacted."""

from __future__ import annotations

from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.core.conversation import Conversation
from crumbs.model import block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event


class Shown:
    """`marks` has the ids under "given". Those that came by a trigger, or at an error, are also under "triggered"
    or "explained".

    "is_owed" says whether the start context is still to be given. A subagent has marks of its own.
    """

    def __init__(self, ctx: Context, event: Event) -> None:
        self._conversation = Conversation(ctx)
        self._part = f"shown-{digest(event.subagent).hex()}" if event.subagent else "shown"

    def load(self) -> dict[str, Any]:
        return self._conversation.load(self._part)

    def save(self, marks: dict[str, Any]) -> None:
        self._conversation.save(self._part, marks)

    def take(self, kind: str, entries: Mapping[str, str], room: int, most: int) -> list[str]:
        """The lines of those entries that are not marked under `kind` and that fit. Marks them; hold the lock."""
        marks = self.load()
        lines: list[str] = []
        for id, line in entries.items():
            if id not in marks.get(kind, ()) and block.size(line) < room and len(lines) < most:
                lines.append(line)
                room -= block.size(line) + 1
                for key in {kind, "given"}:
                    marks[key] = [*marks.get(key, ()), id]
        if lines:
            self.save(marks)
        return lines

    def load_focus(self) -> dict[str, Any]:
        return self._conversation.load(f"{self._part}-focus")

    def save_focus(self, focus: dict[str, Any]) -> None:
        self._conversation.save(f"{self._part}-focus", focus)

    def held(self) -> _Held:
        """A lock on the marks, since hosts run the hooks of parallel tool calls at once."""
        return _Held(self._conversation.path("shown.lock"))


class _Held:
    """Goes on without the lock if that cannot be had soon: saying something twice is better than never."""

    def __init__(self, path: str) -> None:
        from crumbs.base.locks import Lock

        self._lock: Lock | None = Lock(path, 0.5)

    def __enter__(self) -> None:
        try:
            if self._lock:
                self._lock.__enter__()
        except Unreachable:
            self._lock = None

    def __exit__(self, *exception: object) -> None:
        if self._lock:
            self._lock.__exit__()


def give_once(
    ctx: Context, event: Event, kind: str, heading: str, entries: Mapping[str, str], room: int, most: int
) -> str:
    """A block of those entries, by id, that are not marked under `kind` and that fit. Marks them."""
    shown = Shown(ctx, event)
    if entries.keys() <= set(shown.load().get(kind, ())):
        return ""
    with shown.held():
        return in_block(heading, shown.take(kind, entries, room - block.size(block.wrap(heading)), most))


def in_block(heading: str, lines: list[str]) -> str:
    return block.wrap("\n".join([block.defuse(heading), *lines])) if lines else ""
