"""Where a review stopped: the memories that the user has skipped or just answered for."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.base.locks import Lock
from crumbs.model.memory import Memory
from crumbs.store.layout import Store


class Bookmark:
    """One store's. A memory is set aside with its text and its reasons, and returns when either is new."""

    def __init__(self, ctx: Context, store: Store) -> None:
        self._ctx, self._path = ctx, ctx.state("review", store.key)
        self._entries = self._load()

    def has(self, memory: Memory, reasons: Sequence[str]) -> bool:
        return memory.id in self._entries and _seen(memory, reasons) <= self._entries[memory.id][0]

    def add(self, memory: Memory, reasons: Sequence[str], days: int) -> None:
        with Lock(self._path + ".lock", self._ctx.settings["store.lock_wait"]):
            self._entries = self._load() | {memory.id: (_seen(memory, reasons), self._ctx.clock() + days * 86400)}
            if not files.save_state(self._path, self._entries):
                raise Unreachable(f"Cannot keep the review's place in {self._path}; make it writable and try again.")

    def clear(self) -> None:
        files.remove(self._path)

    def _load(self) -> dict[str, tuple[set[bytes], float]]:
        saved = files.load_state(self._path) or {}
        return {id: entry for id, entry in saved.items() if entry[1] > self._ctx.clock()}


def _seen(memory: Memory, reasons: Sequence[str]) -> set[bytes]:
    return {digest(text) for text in (memory.body, *reasons)}
