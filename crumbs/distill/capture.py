"""Saves distilled candidates. None is saved twice, brings back a retired memory or replaces one of the user's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from crumbs.base.context import Context
from crumbs.core.view import CURRENT, View
from crumbs.distill import known
from crumbs.distill.candidate import Candidate
from crumbs.distill.contradiction import Pair, Verdict, contradictions
from crumbs.distill.results import CapturedMemory
from crumbs.graph.results import ProposedEdge
from crumbs.llm.backends import ask
from crumbs.memories.authority import is_protected
from crumbs.memories.saving import save
from crumbs.memories.validation import validate_fields
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.model.shapes import MemoryFields
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.layout import Store

_MOST_ASKED_ABOUT = 3  # How many older memories a model compares with each candidate.
_STILL_RECENT = 3600  # For how many seconds a conversation that has gone quiet still counts as the latest word.
_ALREADY_KNOWN = "already known"
_RETIRED_BEFORE = "rejected, forgotten or replaced before"


@dataclass
class Tally:
    """What a run has done so far. `dropped` has a reason for each candidate that was not kept."""

    results: list[CapturedMemory] = field(default_factory=list)
    relations: list[ProposedEdge] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    backends: list[str] = field(default_factory=list)
    passages: int = 0


class Capture:
    """Saves the candidates of one conversation. `conversation` describes it, and `last_spoken` is when it last grew."""

    def __init__(self, ctx: Context, store: Store, conversation: str, last_spoken: float, tally: Tally) -> None:
        self._ctx = ctx
        self._store = store
        self._conversation = conversation
        self._tally = tally
        # The memories of an old conversation get its date, so that history is weighed in the order that it happened.
        is_old = last_spoken < ctx.clock() - _STILL_RECENT
        self._created = times.stamp(last_spoken) if is_old else ""
        self._latest_word_until = times.stamp(last_spoken + _STILL_RECENT)

    def keep(self, candidates: Sequence[Candidate], *, check_contradictions: bool) -> None:
        """Saves the new candidates. A model is asked before the store is locked, and if it fails nothing is saved."""
        if not candidates:
            return
        pairs: list[Pair] = []
        with View(self._ctx) as view:
            new = self._without_known(candidates, view.catalogs, view.now)
            if check_contradictions:
                pairs = _pairs_on_one_subject(new, view.own, view.now)
        verdicts: list[Verdict] = []
        if pairs:
            verdicts, _ = ask(self._ctx, contradictions(pairs))
        new = self._without_repeats(new, verdicts)
        if not new:
            return
        results = []
        with Change(self._ctx, self._store, "distill") as change:
            # The store may have changed while it was not locked.
            for candidate in self._without_known(new, [change.catalog], change.now):
                its_verdicts = [verdict for verdict in verdicts if verdict.candidate == candidate]
                results.append(self._save(change, candidate, its_verdicts))
        self._tally.results += results

    def knows_any(self, candidates: Sequence[Candidate]) -> bool:
        """True if a memory, current or retired, says what one of them says."""
        with View(self._ctx) as view:
            return not all(self._without_known([candidate], view.catalogs, view.now) for candidate in candidates)

    def _without_known(self, candidates: Sequence[Candidate], catalogs: Sequence[Catalog], now: str) -> list[Candidate]:
        """Drops each candidate that says what a memory or an earlier candidate says."""
        with_source = []
        for catalog in catalogs:
            with_source += [memory for memory in catalog.everything() if memory.source]
        new: list[Candidate] = []
        for candidate in candidates:
            similar = known.nearest(candidate, catalogs)
            similar += [Memory(body=earlier.text) for earlier in new]
            for catalog in catalogs:
                similar += catalog.with_text(candidate.text)
            matches = [memory for memory in with_source if known.has_same_quote(candidate, memory)]
            matches += [memory for memory in similar if known.says_the_same(candidate, memory, now)]
            if not matches:
                new.append(candidate)
            elif any(memory.status_at(now) in CURRENT for memory in matches):
                self._tally.dropped.append(_ALREADY_KNOWN)
            else:
                self._tally.dropped.append(_RETIRED_BEFORE)
        return new

    def _without_repeats(self, candidates: Sequence[Candidate], verdicts: Sequence[Verdict]) -> list[Candidate]:
        """Drops each candidate that the model found to repeat one memory, and to be at odds with none."""
        new = []
        for candidate in candidates:
            answers = {verdict.answer for verdict in verdicts if verdict.candidate == candidate}
            if "same" in answers and answers <= {"same", "no"}:
                self._tally.dropped.append(_ALREADY_KNOWN)
            else:
                new.append(candidate)
        return new

    def _save(self, change: Change, candidate: Candidate, verdicts: Sequence[Verdict]) -> CapturedMemory:
        """Saves one candidate. If it conflicts with a memory, it becomes a proposal with the reason in its source."""
        replaced = []
        notes = []
        is_conflict = False
        for verdict in verdicts:
            if verdict.answer in ("no", "same"):
                continue
            is_settled = False
            if verdict.older.root == self._store.root:
                older = _if_still_active(change, verdict.older)
                if older is None:
                    continue
                replaced.append(older)
                is_settled = verdict.answer == "yes" and self._may_retire(older, verdict.older)
            if not is_settled:
                is_conflict = True
            notes.append(_note(verdict, is_settled))
        note = "; ".join(notes)
        fields = self._fields(candidate, replaced, note)
        result = save(self._ctx, change, fields, replaced, hold=candidate.must_wait or is_conflict)
        return {**result, "conflict": note if is_conflict else None}

    def _fields(self, candidate: Candidate, replaced: Sequence[Memory], note: str) -> MemoryFields:
        fields = validate_fields(
            self._ctx,
            text=candidate.text,
            title=candidate.title or None,
            type=candidate.type,
            keywords=candidate.keywords,
        )
        if replaced:
            # The new memory comes up wherever the old one did.
            older = replaced[0]
            fields["pinned"] = older.pinned
            fields["tags"] = older.tags
            fields["paths"] = older.paths
            fields["commands"] = older.commands
        fields["authority"] = "agent"
        fields["confidence"] = candidate.confidence
        fields["source"] = candidate.source(self._conversation, note)
        fields["created"] = candidate.said or self._created
        return fields

    def _may_retire(self, older: Memory, as_judged: Memory) -> bool:
        is_really_older = max(older.created, older.updated) <= self._latest_word_until
        return is_really_older and older.body == as_judged.body and not is_protected(self._ctx, older)


def _if_still_active(change: Change, memory: Memory) -> Memory | None:
    """Returns the memory as it is now, or None if it has been retired meanwhile, perhaps by an earlier candidate."""
    for current in change.catalog.with_id(memory.id):
        if current.status == "active" and change.read(current.file) is not None:
            return current
    return None


def _note(verdict: Verdict, is_settled: bool) -> str:
    """Words a verdict for a memory's source. `review.disputes` reads these words back."""
    if is_settled:
        note = f"replaces {verdict.older.id}"
    elif verdict.answer == "yes":
        note = f"conflicts with {verdict.older.id}"
    else:
        note = f"may conflict with {verdict.older.id}"
    return f"{note}: {verdict.reason}" if verdict.reason else note


def _pairs_on_one_subject(candidates: Sequence[Candidate], catalogs: Sequence[Catalog], now: str) -> list[Pair]:
    pairs = []
    for candidate in candidates:
        active = [memory for memory in known.nearest(candidate, catalogs) if memory.status_at(now) == "active"]
        on_its_subject = [memory for memory in active if known.has_same_subject(candidate, memory)]
        pairs += [Pair(candidate, older) for older in on_its_subject[:_MOST_ASKED_ABOUT]]
    return pairs
