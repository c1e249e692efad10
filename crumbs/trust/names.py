"""Tells `verify` what has become of the files and symbols that memories name without citing them."""

from __future__ import annotations

from crumbs.anchors.checkout import Checkout
from crumbs.anchors.outdated import Departure
from crumbs.anchors.symbols import departed_symbols
from crumbs.anchors.table import PathTable
from crumbs.base.context import Context
from crumbs.core.view import View
from crumbs.model.claim import claim_of
from crumbs.model.departed import says_is_gone
from crumbs.model.memory import Memory
from crumbs.model.mentions import mentions_of, names_of_kind


class NameCheck:
    """Git is asked once for each checkout, about the symbols of all these memories together."""

    def __init__(self, ctx: Context, view: View, memories: list[Memory]) -> None:
        self._view = view
        self._symbols: dict[str, list[str]] = {}
        self._uncommitted: dict[Checkout, PathTable] = {}
        wanted: dict[Checkout, set[str]] = {}
        for memory in memories:
            if checkout := self._checkout(memory):
                self._symbols[memory.path] = names_of_kind(mentions_of(memory), "symbol")
                wanted.setdefault(checkout, set()).update(self._symbols[memory.path])
        self._departed: dict[Checkout, dict[str, Departure]] = {}
        for checkout, names in wanted.items():
            self._departed[checkout] = departed_symbols(ctx.env, checkout.top, names)

    def departures(self, memory: Memory) -> list[Departure]:
        checkout = self._checkout(memory)
        if not checkout:
            return []
        files = self._view.overlay.doubts.departures(claim_of(memory))
        departed = self._departed.get(checkout, {})
        names = [name for name in self._symbols.get(memory.path, ()) if name in departed]
        symbols = [departed[name] for name in names if not says_is_gone(memory.body, name)]
        # A symbol that went with a file which is reported anyway is left out.
        reported = {departure.path for departure in files if not departure.moved_to}
        return files + [symbol for symbol in symbols if symbol.time > memory.verified and symbol.path not in reported]

    def remarks(self, memory: Memory) -> list[str]:
        """A file that has gone since the last commit may yet come back, so it outdates nothing."""
        checkout = self._checkout(memory)
        if not checkout or not memory.named_files:
            return []
        if checkout not in self._uncommitted:
            self._uncommitted[checkout] = checkout.uncommitted_removals()
        cited = {cite.get("file") for cite in memory.cites}
        remarks = []
        for name in memory.named_files:
            removed = self._uncommitted[checkout].ending_with(name).keys()
            if removed and removed >= set(checkout.files_named(name)) and removed.isdisjoint(cited):
                remarks.append(f"it names {name}, which has been deleted or moved since the last commit")
        return remarks

    def _checkout(self, memory: Memory) -> Checkout | None:
        """A session tells how things were, and a store that every project shares names the code of any of them."""
        if memory.type == "session" or self._view.store_of(memory).serves_every_project:
            return None
        return self._view.overlay.doubts.checkout(memory.root)
