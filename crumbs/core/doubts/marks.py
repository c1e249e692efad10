"""The marks that tell a reader not to take a memory at its word. Whatever is about to be shown passes here."""

from __future__ import annotations

from crumbs.core.doubts import use
from crumbs.model import times
from crumbs.model.claim import claim_of, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from crumbs.anchors.checkout import Checkout
    from crumbs.anchors.outdated import Departure
    from crumbs.base.context import Context
    from crumbs.core.doubts.checker import Checker, Verdict
    from crumbs.core.doubts.ledger import LedgerEntry, MemoryLedger
    from crumbs.model.claim import Claim
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store

DUE = "due for the user's confirmation"
_REPORTS = {"wrong": "reported wrong", "stale": "reported stale", "failed": "stale: its check failed"}


class Doubts:
    """Nothing is opened until a memory calls for it. `save` keeps the verdicts on citations for next time."""

    def __init__(self, ctx: Context, stores: Iterable[Store], now: str, *, thorough: bool = False) -> None:
        self._ctx, self._now, self._thorough = ctx, now, thorough
        self._stores = {store.root: store for store in stores}
        self._use = {root: use.use_of(store) for root, store in self._stores.items()}
        self._checkers: dict[str, Checker | None] = {}
        self._checkouts: dict[str, Checkout | None] = {}
        self._consent: MemoryLedger | None = None

    def about(self, memory: Memory) -> list[str]:
        is_plain = (
            not (memory.cites or memory.named_files) and memory.volatility == "immutable" and memory.scope != "global"
        )
        return [] if is_plain and memory.id not in self._use[memory.root].entries else self.marks(claim_of(memory))

    def marks(self, claim: Claim) -> list[str]:
        marks = [f"stale: {reason}" for reason in self.staleness(claim)[:2]]
        marks += [departure.mark() for departure in self.departures(claim)[:2]]
        marks += filter(None, [_REPORTS.get(self.reports(claim)["doubt"]), self.recheck(claim)])
        return marks + [DUE] * self.is_due(claim)

    def marks_if_given(self, claim: Claim) -> list[str] | None:
        """None when it is withheld."""
        return None if self.is_withheld(claim) else self.marks(claim)

    def staleness(self, claim: Claim) -> list[str]:
        stale = [(cite, state) for cite, (state, _, _) in self.citations(claim) if state in ("changed", "gone")]
        return [f"{cite['file']} is gone" if state == "gone" else f"{place(cite)} changed" for cite, state in stale]

    def citations(self, claim: Claim) -> list[tuple[dict[str, str], Verdict]]:
        """Those that can be judged from here. One in a store that all projects share names its own project."""
        checker = self.checker(claim.root) if claim.cites else None
        if not checker:
            return []
        name = project_name(self._ctx) if any("project" in cite for cite in claim.cites) else ""
        ours = (cite for cite in claim.cites if cite.get("file") and cite.get("project", name) == name)
        return [(cite, checker.check(cite)) for cite in ours]

    def checker(self, root: str) -> Checker | None:
        """A parent's memories cite the parent's own checkout, which this machine may lack."""
        store = self._stores[root]
        key = root if store.scope == "parent" else ""
        if key not in self._checkers:
            from crumbs.core.doubts.checker import Checker
            from crumbs.core.stores import code_folder

            top = code_folder(self._ctx, store)
            self._checkers[key] = Checker(self._ctx, top, thorough=self._thorough) if top else None
        return self._checkers[key]

    def departures(self, claim: Claim) -> list[Departure]:
        """The files that its text names, and that git shows as deleted or moved. A citation speaks for its own file."""
        # A store that every project shares names the files of any of them.
        if not claim.named_files or self._stores[claim.root].serves_every_project:
            return []
        checkout = self.checkout(claim.root)
        if not checkout:
            return []
        from crumbs.anchors.outdated import departed_files

        cited = {cite.get("file") for cite in claim.cites}
        departures = departed_files(checkout, claim.named_files)
        return [gone for gone in departures if gone.time > claim.verified and gone.path not in cited]

    def checkout(self, root: str = "") -> Checkout | None:
        """The git checkout that a store's memories speak of. Without a `root`, the one at hand."""
        key = root if root and self._stores[root].scope == "parent" else ""
        if key not in self._checkouts:
            from crumbs.anchors.checkout import checkout_at
            from crumbs.core.stores import code_folder, project_root

            top = code_folder(self._ctx, self._stores[root]) if key else project_root(self._ctx)
            self._checkouts[key] = checkout_at(self._ctx, top)
        return self._checkouts[key]

    def reports(self, claim: Claim) -> LedgerEntry:
        return use.current(self._use[claim.root][claim.id], claim)

    def standing(self, memory: Memory) -> dict[str, float]:
        """The signals of its rank that hold for any question."""
        return {"reported use": self.worth(memory), "outdated": self.outdatedness(memory)}

    def worth(self, memory: Memory) -> float:
        """What its reported use adds to its rank."""
        return use.worth(self.reports(claim_of(memory))) if memory.id in self._use[memory.root].entries else 0.0

    def outdatedness(self, memory: Memory) -> float:
        """0 for a memory whose files are all in place, and from 0.5 to 1 by the share of them that are not."""
        gone = len(self.departures(claim_of(memory))) if memory.named_files else 0
        return 0.5 + 0.5 * gone / len(memory.named_files) if gone else 0.0

    def recheck(self, claim: Claim) -> str:
        checked = max(claim.checked, self.reports(claim)["passed"]) if claim.days else ""
        if not claim.days or self._now < times.after(checked, claim.days):
            return ""
        return f"recheck: as of {checked[:10]}" if checked else "recheck"

    def consent(self, claim: Claim) -> LedgerEntry:
        from crumbs.core.doubts import ladder

        self._consent = self._consent or ladder.consent_of(self._ctx)
        return ladder.current(self._consent[claim.id], claim)

    def is_due(self, claim: Claim) -> bool:
        if not claim.policy:
            return False
        from crumbs.core.conversation import Conversation
        from crumbs.core.doubts.ladder import is_due

        conversation = Conversation(self._ctx).key if self._ctx.door == "hook" else ""
        return is_due(claim, self.consent(claim), self._now, conversation)

    def is_withheld(self, claim: Claim) -> bool:
        """Whether this run goes without it, since it is due and there is nobody to ask."""
        if not (self._ctx.is_unattended and self.is_due(claim)):
            return False
        from crumbs.core.doubts.ladder import holds_unattended

        return not holds_unattended(claim, self.consent(claim), self._ctx.settings["consent.unattended"])

    def given(self, claims: Sequence[Claim]) -> None:
        """For a hook to call with what it gives and withholds."""
        if standing := [claim for claim in claims if claim.policy]:
            from crumbs.core.doubts.giving import note_given

            note_given(self._ctx, self, standing)
        self.save()

    def save(self) -> None:
        for checker in filter(None, self._checkers.values()):
            checker.save()


def project_name(ctx: Context) -> str:
    from crumbs.store.projects import find_project

    project = find_project(ctx)
    return project.name if project else ""
