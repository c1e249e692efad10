"""Works out the marks that warn a reader about a memory: stale, unmerged, outdated, reported wrong, or due."""

from __future__ import annotations

from crumbs.core.doubts import use
from crumbs.model import times
from crumbs.model.claim import citation_text, claim_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from crumbs.anchors.checkout import Checkout
    from crumbs.anchors.outdated import Departure
    from crumbs.base.context import Context
    from crumbs.core.doubts.checker import Checker, Verdict
    from crumbs.core.doubts.ladder import ConsentEntry
    from crumbs.core.doubts.ledger import MemoryLedger
    from crumbs.core.doubts.merges import Merges
    from crumbs.core.doubts.use import UseEntry
    from crumbs.core.reads import Reads
    from crumbs.model.claim import Citation, Claim
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store

DUE = "due for the user's confirmation"
_MOST_OF_A_KIND = 2
_REPORTS = {"wrong": "reported wrong", "stale": "reported stale", "failed": "stale: its check failed"}


class Doubts:
    """Nothing is opened until a memory calls for it. `save` keeps the verdicts on citations for next time."""

    def __init__(
        self, ctx: Context, stores: Iterable[Store], now: str, *, thorough: bool = False, reads: Reads | None = None
    ) -> None:
        self._ctx = ctx
        self._now = now
        self._thorough = thorough
        self._stores = {store.root: store for store in stores}
        self._reads = reads
        if reads:
            for store in self._stores.values():
                reads.note(store.use_path)
        self._use = {root: use.use_of(store) for root, store in self._stores.items()}
        self._checkers: dict[str, Checker | None] = {}
        self._checkouts: dict[str, Checkout | None] = {}
        self._merges: dict[str, Merges | None] = {}
        self._consent: MemoryLedger[ConsentEntry] | None = None

    def about(self, memory: Memory) -> list[str]:
        """Returns the memory's marks. Most memories cannot have any, which is quick to see."""
        rests_on_code = memory.cites or memory.named_files or memory.saved_on
        may_be_due = memory.volatility != "immutable" or memory.scope == "global"
        if rests_on_code or may_be_due or self._has_reports(memory):
            return self.marks(claim_of(memory))
        return []

    def marks(self, claim: Claim) -> list[str]:
        citations = self.citations(claim)
        marks = [f"stale: {reason}" for reason in _staleness(citations)[:_MOST_OF_A_KIND]]
        if branch := self.unmerged_branch(claim):
            marks.append(f"saved on branch {branch}, not merged here")
        unmerged = [citation_text(cite) for cite, (state, _, _) in citations if state == "unmerged"]
        marks += [f"not on this branch: {place}" for place in unmerged[:_MOST_OF_A_KIND]]
        marks += [departure.mark() for departure in self.departures(claim)[:_MOST_OF_A_KIND]]
        if reported := _REPORTS.get(self.reports(claim)["doubt"]):
            marks.append(reported)
        if recheck := self.recheck(claim):
            marks.append(recheck)
        if self.is_due(claim):
            marks.append(DUE)
        return marks

    def marks_if_given(self, claim: Claim) -> list[str] | None:
        """Returns None if the memory is withheld from this run."""
        return None if self.is_withheld(claim) else self.marks(claim)

    def unmerged_branch(self, claim: Claim) -> str:
        """Returns the branch that it was saved on if this checkout lacks that work, and otherwise ""."""
        if not claim.saved_on:
            return ""
        from crumbs.core.stores import project_root

        merges = self._merges_at(project_root(self._ctx))
        return merges.unmerged_branch(claim.saved_on) if merges else ""

    def citations(self, claim: Claim) -> list[tuple[Citation, Verdict]]:
        """Returns the citations that can be judged from here. A global memory's citation names its own project."""
        checker = self.checker(claim.root) if claim.cites else None
        if not checker:
            return []
        name = project_name(self._ctx) if any("project" in cite for cite in claim.cites) else ""
        ours = (cite for cite in claim.cites if cite.get("file") and cite.get("project", name) == name)
        return [(cite, self._verdict(checker, claim, cite)) for cite in ours]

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
        """Returns the files that its text names and git shows as gone. A cited file is left to its citation."""
        # A store that every project shares names the files of any of them.
        if not claim.named_files or self._stores[claim.root].serves_every_project:
            return []
        checkout = self.checkout(claim.root)
        if not checkout:
            return []
        from crumbs.anchors.outdated import departed_files

        cited = {cite.get("file") for cite in claim.cites}
        departures = departed_files(checkout, claim.named_files)
        departures = [gone for gone in departures if gone.time > claim.verified and gone.path not in cited]
        departures = [gone for gone in departures if not gone.is_followed_by(claim.named_files)]
        claim.read_text_for([gone.name for gone in departures])
        return [gone for gone in departures if gone.name not in claim.said_gone]

    def checkout(self, root: str = "") -> Checkout | None:
        """Returns the git checkout that a store's memories speak of, or without a `root`, the current one."""
        key = root if root and self._stores[root].scope == "parent" else ""
        if key not in self._checkouts:
            from crumbs.anchors.checkout import checkout_at
            from crumbs.core.stores import code_folder, project_root

            top = code_folder(self._ctx, self._stores[root]) if key else project_root(self._ctx)
            checkout = checkout_at(self._ctx, top)
            if checkout and self._reads:
                checkout.note_path = self._reads.note
            self._checkouts[key] = checkout
        return self._checkouts[key]

    def reports(self, claim: Claim) -> UseEntry:
        return use.current(self._use[claim.root][claim.id], claim)

    def standing(self, memory: Memory) -> dict[str, float]:
        """Returns the signals of its rank that hold for any question."""
        return {"reported use": self.worth(memory), "outdated": self.outdatedness(memory)}

    def worth(self, memory: Memory) -> float:
        """Returns what its reported use adds to its rank."""
        if not self._has_reports(memory):
            return 0.0
        return use.worth(self.reports(claim_of(memory)))

    def outdatedness(self, memory: Memory) -> float:
        """Returns 0 if the memory's files are all in place, and else from 0.5 to 1, by the share that are not."""
        if not memory.named_files:
            return 0.0
        gone = len(self.departures(claim_of(memory, with_wording=False)))
        if not gone:
            return 0.0
        return 0.5 + 0.5 * gone / len(memory.named_files)

    def recheck(self, claim: Claim) -> str:
        """Returns the mark of a memory that can change and has not been checked for too long, or ""."""
        if not claim.days:
            return ""
        checked = max(claim.checked, self.reports(claim)["passed"])
        if self._now < times.after(checked, claim.days):
            return ""
        return f"recheck: as of {checked[:10]}" if checked else "recheck"

    def consent(self, claim: Claim) -> ConsentEntry:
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
        """True if this run must go without it, since it is due for confirmation and there is nobody to ask."""
        if not (self._ctx.is_unattended and self.is_due(claim)):
            return False
        from crumbs.core.doubts.ladder import holds_unattended

        return not holds_unattended(claim, self.consent(claim), self._ctx.settings["consent.unattended"])

    def given(self, claims: Sequence[Claim]) -> None:
        """Records which standing instructions a hook gave or withheld."""
        if standing := [claim for claim in claims if claim.policy]:
            from crumbs.core.doubts.giving import note_given

            note_given(self._ctx, self, standing)
        self.save()

    def save(self) -> None:
        for checker in self._checkers.values():
            if checker:
                checker.save()
        for merges in self._merges.values():
            if merges:
                merges.save()

    def _verdict(self, checker: Checker, claim: Claim, cite: Citation) -> Verdict:
        """Code that this branch does not have yet has neither changed nor gone."""
        verdict = checker.check(cite)
        state, _, _ = verdict
        if state in ("holding", "moved"):
            return verdict
        unmerged: Verdict = ("unmerged", cite["file"], cite.get("lines", ""))
        if self.unmerged_branch(claim):
            return unmerged
        merges = self._merges_at(checker.top) if state == "gone" else None
        if merges and merges.is_only_elsewhere(cite["file"]):
            return unmerged
        return verdict

    def _merges_at(self, top: str) -> Merges | None:
        if top not in self._merges:
            from crumbs.base.git import find_repository
            from crumbs.core.doubts.merges import Merges

            repository = find_repository(top)
            self._merges[top] = Merges(self._ctx, repository, thorough=self._thorough) if repository else None
        return self._merges[top]

    def _has_reports(self, memory: Memory) -> bool:
        return memory.id in self._use[memory.root].entries


def _staleness(citations: list[tuple[Citation, Verdict]]) -> list[str]:
    reasons = []
    for cite, (state, _, _) in citations:
        if state == "gone":
            reasons.append(f"{cite['file']} is gone")
        elif state == "changed":
            reasons.append(f"{citation_text(cite)} changed")
    return reasons


def project_name(ctx: Context) -> str:
    from crumbs.store.projects import find_project

    project = find_project(ctx)
    return project.name if project else ""
