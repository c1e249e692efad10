"""Checking memories against the code, and anchoring one anew."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.core.doubts import fingerprints as anchors
from crumbs.core.doubts.checker import STALE
from crumbs.core.doubts.ledger import Update
from crumbs.core.doubts.marks import Doubts
from crumbs.core.doubts.use import use_of
from crumbs.core.view import View, reload
from crumbs.memories.authority import require_oversight
from crumbs.memories.remember import outcome
from crumbs.model.claim import claim_of, place
from crumbs.model.memory import SCOPES
from crumbs.store.change import Change
from crumbs.trust.feedback import doubting
from crumbs.trust.names import NameCheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.core.doubts.checker import Verdict
    from crumbs.model.memory import Memory

    Data = dict[str, Any]


def verify(
    ctx: Context, refs: Sequence[str] = (), *, scope: str | None = None, strict: bool = False, with_symbols: bool = True
) -> Data:
    """Each memory in `stale` and `moved` has its `citations`, and each in `outdated` what it names that is `gone`.

    `stale` is a failure, and so is `outdated` when it is `strict`.
    Looking for symbols takes seconds in a large repository.
    """
    with View(ctx, scope, thorough=True) as view:
        doubts = view.overlay.doubts
        result: Data = {key: [] for key in ("stale", "moved", "outdated", "recheck", "citations", "remarks")}
        memories = chosen(view, refs, scope)
        from_elsewhere = [] if refs or scope else _others_that_name_files(view)
        names = NameCheck(ctx, view, memories + from_elsewhere if with_symbols else [])
        for memory in memories:
            claim = claim_of(memory)
            citations = [_described(memory, cite, verdict) for cite, verdict in doubts.citations(claim)]
            states = {citation["state"] for citation in citations}
            if states.intersection(STALE):
                result["stale"].append(view.data(memory) | {"citations": citations})
            elif "moved" in states:
                result["moved"].append(view.data(memory) | {"citations": citations})
            if doubts.recheck(claim):
                result["recheck"].append(view.data(memory))
            result["citations"] += citations
            remarks = names.remarks(memory) + _remarks(memory)
            result["remarks"] += [{"id": memory.id, "title": memory.title, "remark": remark} for remark in remarks]
        for memory in memories + from_elsewhere:
            if departures := names.departures(memory):
                data = view.data(memory) | {"gone": [departure.data() for departure in departures]}
                data["marks"] = list(dict.fromkeys(data["marks"] + [departure.mark() for departure in departures]))
                result["outdated"].append(data)
    has_failed = result["stale"] or (strict and result["outdated"])
    return {"ok": not has_failed, **result, "runs": [], "checked": len(memories) + len(from_elsewhere)}


def _others_that_name_files(view: View) -> list[Memory]:
    """The notes of parents and live roots are given like any other, so they can be outdated like any other."""
    catalogs = [catalog for catalog in view.catalogs if catalog.store.scope not in SCOPES]
    active = [memory for catalog in catalogs for memory in catalog.with_status("active", view.now)]
    return [memory for memory in active if memory.named_files and view.overlay.admits(memory)]


def chosen(view: View, refs: Sequence[str], scope: str | None) -> list[Memory]:
    """Those that are named, or all that are active; parents and peers only when their scope is named."""
    if refs:
        return view.find_each(refs)
    catalogs = (c for c in view.catalogs if scope or c.store.scope in SCOPES)
    return [memory for catalog in catalogs for memory in catalog.with_status("active", view.now)]


def accept(ctx: Context, ref: str, *, drop_gone: bool = False) -> Data:
    """Says that the memory holds for the code as it is now. It does not give it the user's authority."""
    require_oversight(ctx, f"verify --accept {ref}")
    with View(ctx) as view:
        memory = view.find(ref, ("active",))
        store, is_doubted = view.store_of(memory), view.overlay.doubts.reports(claim_of(memory))["doubt"]
    cleared = {memory.id: lambda entry: doubting("", "", "")} if is_doubted else {}
    with Update(use_of(store), cleared, ctx.settings["store.lock_wait"]), Change(ctx, store, "verify") as change:
        memory, doubts = reload(change.catalog, memory), Doubts(ctx, [store], change.now, thorough=True)
        verdicts, checker, cites = doubts.citations(claim_of(memory)), doubts.checker(store.root), []
        for cite in memory.cites:
            verdict = next((verdict for judged, verdict in verdicts if judged == cite), None)
            if not (verdict and checker):
                cites.append(cite)
            elif (anchored := _anchored(checker.top, cite, verdict)) or not drop_gone:
                cites.append(anchored or _refuse(memory, cite))
        memory = change.update(memory, cites=tuple(cites), verified=change.now)
    with View(ctx, trust_cache=True) as view:
        top = checker.top if checker else ""
        citations = [
            _described(memory, cite, ("holding", cite["file"], cite.get("lines", ""))) | {"opens": _opening(top, cite)}
            for cite, _ in doubts.citations(claim_of(memory))
        ]
        return outcome("verified", change, view.overlay.marked(memory)) | {"citations": citations}


def _anchored(top: str, cite: dict[str, str], verdict: Verdict) -> dict[str, str] | None:
    """Changed text cannot be followed, so its lines are taken as they are numbered."""
    _, file, at = verdict
    lines, span = anchors.read_lines(top, file), anchors.span_of(at)
    if lines is None or (span and not 1 <= span[0] <= min(span[1], len(lines))):
        return None
    kept = {key: value for key, value in cite.items() if key not in ("file", "lines", "fingerprint", "copies")}
    return anchors.anchor(file, lines, span and (span[0], min(span[1], len(lines)))) | kept


def _refuse(memory: Memory, cite: dict[str, str]) -> dict[str, str]:
    raise CrumbsError(
        f"{place(cite)} is no longer there to cite; give the new place with "
        f'`crumbs edit {memory.id} --cite FILE:A-B`, or none with --cite "".'
    )


def _opening(top: str, cite: dict[str, str]) -> str:
    """So that the user sees what the memory now rests on."""
    first = (anchors.span_of(cite.get("lines", "")) or (1, 1))[0]
    lines = (anchors.read_lines(top, cite["file"]) if cite.get("lines") else None) or []
    return next((line.strip()[:80] for line in lines[first - 1 : first + 4] if line.strip()), "")


def _described(memory: Memory, cite: dict[str, str], verdict: Verdict) -> Data:
    state, file, lines = verdict
    is_elsewhere = state != "gone" and (file, lines) != (cite["file"], cite.get("lines", ""))
    now = {"file": file, "lines": lines or None} if is_elsewhere else None
    return {"id": memory.id, "file": cite["file"], "lines": cite.get("lines"), "state": state, "now": now}


def _remarks(memory: Memory) -> list[str]:
    remarks = []
    if memory.basis == "measured" and not memory.evidence:
        remarks.append("its basis is measured, but it gives no evidence")
    unanchored = (cite.get("file", "a file") for cite in memory.cites if not cite.get("fingerprint"))
    return remarks + [f"its citation of {file} has no fingerprint; --accept adds one" for file in unanchored]
