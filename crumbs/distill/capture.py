"""Puts distilled candidates into a store: never twice, never a retired one, never over the user's word."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from crumbs.base.context import Context
from crumbs.core.view import CURRENT, View
from crumbs.distill import known
from crumbs.distill.candidate import Candidate
from crumbs.distill.contradiction import NO, SAME, YES, Verdict, contradictions
from crumbs.llm.backends import ask
from crumbs.memories.authority import is_protected
from crumbs.memories.remember import save
from crumbs.memories.validation import validate_fields
from crumbs.model import times
from crumbs.model.edge import proposed_edge
from crumbs.model.memory import Memory
from crumbs.model.terms import terms
from crumbs.search.corpus import Corpus
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.layout import Store

_NEAREST, _MOST_ASKED_ABOUT = 30, 3
_KNOWN, _RETIRED = "already known", "rejected, forgotten or replaced before"
_STILL_RECENT = 3600  # Seconds for which a conversation that has gone quiet counts as the latest word.


@dataclass
class Tally:
    """What a run has done so far. `dropped` has a reason for each candidate that was not kept."""

    results: list[dict[str, Any]] = field(default_factory=list)
    relations: list[dict[str, Any]] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    backends: list[str] = field(default_factory=list)
    passages: int = 0


class Capture:
    """Keeps the candidates of one conversation, which `name` describes and which last moved at `spoken`."""

    def __init__(self, ctx: Context, store: Store, name: str, spoken: float, tally: Tally) -> None:
        self._ctx, self._store, self._name, self._tally = ctx, store, name, tally
        # An old conversation's memories are dated by it, so that history is weighed in its own order.
        self._created = times.stamp(spoken) if spoken < ctx.clock() - _STILL_RECENT else ""
        self._latest = times.stamp(spoken + _STILL_RECENT)

    def keep(self, candidates: Sequence[Candidate], *, weigh: bool) -> None:
        """`weigh` runs the contradiction pass, before the store is locked. If that fails, nothing is saved."""
        if not candidates:
            return
        with View(self._ctx) as view:
            fresh = self._fresh(candidates, view.catalogs, view.now)
            pairs = [(new, old) for new in fresh if weigh for old in _same_subject(new, view.own, view.now)]
        verdicts = ask(self._ctx, contradictions(pairs))[0] if pairs else []
        for candidate in {verdict.candidate for verdict in verdicts if _is_only_a_repeat(verdict, verdicts)}:
            fresh.remove(candidate)
            self._tally.dropped.append(_KNOWN)
        if not fresh:
            return
        with Change(self._ctx, self._store, "distill") as change:
            results = [
                self._save(change, candidate, [v for v in verdicts if v.candidate == candidate and v.answer != NO])
                for candidate in self._fresh(fresh, [change.catalog], change.now)
            ]
        self._tally.results += results

    def _fresh(self, candidates: Sequence[Candidate], catalogs: Sequence[Catalog], now: str) -> list[Candidate]:
        quoting = [memory for catalog in catalogs for memory in catalog.everything() if memory.source]
        fresh: list[Candidate] = []
        for candidate in candidates:
            near = [twin for catalog in catalogs for twin in catalog.with_text(candidate.text)]
            near += [*nearest(candidate, catalogs), *(Memory(body=other.text) for other in fresh)]
            statuses = {m.status_at(now) for m in quoting if known.has_same_quote(candidate, m)}
            for memory in near:
                matches = known.is_repeat if memory.status_at(now) in CURRENT else known.is_return
                statuses |= {memory.status_at(now)} if matches(candidate, memory) else set()
            if statuses:
                self._tally.dropped.append(_KNOWN if statuses & set(CURRENT) else _RETIRED)
            else:
                fresh.append(candidate)
        return fresh

    def _save(self, change: Change, candidate: Candidate, verdicts: Sequence[Verdict]) -> dict[str, Any]:
        """A conflict is a proposal that would replace the older memory, with the reason in its source."""
        replaced, notes, is_conflict = [], [], False
        for verdict in (verdict for verdict in verdicts if verdict.answer != SAME):
            older = verdict.older
            if older.root == self._store.root:
                present = (m for m in change.catalog.with_id(older.id) if change.read(m.file) is not None)
                if (current := next((m for m in present if m.status == "active"), None)) is None:
                    continue  # Retired meanwhile, perhaps by an earlier candidate.
                replaced.append(older := current)
            is_settled = verdict.answer == YES and older in replaced and self._may_retire(older, verdict.older)
            is_conflict |= not is_settled
            relation = "replaces" if is_settled else "conflicts with" if verdict.answer == YES else "may conflict with"
            notes.append(f"{relation} {older.id}" + f": {verdict.reason}" * bool(verdict.reason))
        fields = validate_fields(
            self._ctx,
            text=candidate.text,
            title=candidate.title or None,
            type=candidate.type,
            keywords=candidate.keywords,
        )
        if replaced:
            fields |= {key: getattr(replaced[0], key) for key in ("pinned", "tags", "paths", "commands")}
        source = candidate.source(self._name, "; ".join(notes))
        fields |= {"authority": "agent", "confidence": candidate.confidence, "source": source, "created": self._created}
        result = save(self._ctx, change, fields, replaced, hold=candidate.must_wait or is_conflict)
        return result | {"conflict": "; ".join(notes) if is_conflict else None}

    def _may_retire(self, older: Memory, as_judged: Memory) -> bool:
        is_really_older = max(older.created, older.updated) <= self._latest
        return is_really_older and older.body == as_judged.body and not is_protected(self._ctx, older)


def _is_only_a_repeat(verdict: Verdict, verdicts: Sequence[Verdict]) -> bool:
    answers = {other.answer for other in verdicts if other.candidate == verdict.candidate}
    return verdict.answer == SAME and answers <= {SAME, NO}


def _same_subject(candidate: Candidate, catalogs: Sequence[Catalog], now: str) -> list[Memory]:
    active = (memory for memory in nearest(candidate, catalogs) if memory.status_at(now) == "active")
    return [memory for memory in active if known.has_same_subject(candidate, memory)][:_MOST_ASKED_ABOUT]


def nearest(candidate: Candidate, catalogs: Sequence[Catalog]) -> list[Memory]:
    ours, corpus = terms(" ".join([candidate.title, candidate.text, *candidate.keywords])), Corpus(catalogs)
    corpus.look_up(ours)
    gains = {term: corpus.rarity(term) for term in ours}
    found = corpus.candidates(gains, lambda memory: not (memory.forgets or proposed_edge(memory)), _NEAREST)
    found.sort(key=lambda one: -sum(gains[term] * strength for term, strength in one.strengths.items()))
    return [one.memory for one in found]
