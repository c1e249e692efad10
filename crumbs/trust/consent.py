"""The user's word on standing instructions: the global rules and preferences."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.doubts import ladder
from crumbs.core.doubts.giving import MOST_ASKED
from crumbs.core.doubts.ledger import Update
from crumbs.core.view import View, reload
from crumbs.memories.authority import require_user
from crumbs.memories.validation import validate_fields
from crumbs.model.claim import claim_of, is_standing, terms_of
from crumbs.store.change import Change
from crumbs.store.layout import global_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.core.doubts.ledger import LedgerEntry
    from crumbs.model.memory import Memory

REASONS = ("exception", "too-broad", "outdated", "badly-worded")


def listing(ctx: Context, *, all: bool = False) -> dict[str, Any]:
    return standing(ctx) if all else due(ctx)


def standing(ctx: Context) -> dict[str, Any]:
    """Every standing instruction with its `consent`. The backlog comes first, and then the others that are due."""
    with View(ctx, "global") as view:
        memories = [_described(view, memory) for memory in _instructions(view)]
    memories.sort(key=lambda m: (not m["consent"]["backlog"], not m["consent"]["due"]))
    return {"memories": memories, "total": len(memories)}


def due(ctx: Context) -> dict[str, Any]:
    """What to put to the user now. `total` counts those that can wait for the next time too."""
    waiting = [memory for memory in standing(ctx)["memories"] if memory["consent"]["due"]]
    return {"memories": waiting[:MOST_ASKED], "total": len(waiting)}


def confirm(
    ctx: Context, refs: Sequence[str] = (), *, all: bool = False, always: bool = False, confirmed: bool = False
) -> dict[str, Any]:
    """Climbs one step, if it is due: saying yes twice is one answer. With `always` the asking ends."""
    require_user(ctx, confirmed, "confirm an instruction")
    if bool(refs) == all:
        raise UsageError("Name the instructions to confirm, or pass --all; `crumbs consent` lists those that are due.")
    with View(ctx, "global") as view:
        waiting = [m for m in _instructions(view) if view.overlay.doubts.is_due(claim_of(m))]
        asked = [m for m in _instructions(view) if terms_of(m)[1] != "always_auto"] if always else waiting
        chosen, now = _named(view, refs) if refs else asked, view.now
    sensitive = [memory for memory in chosen if terms_of(memory)[0] == "sensitive"]
    if sensitive and refs and (len(chosen) > 1 or always):
        raise CrumbsError(
            f"{sensitive[0].id} is sensitive, so it is confirmed alone and every time; run "
            f"`crumbs consent confirm {sensitive[0].id}`, or lower its --risk with `crumbs edit`."
        )
    chosen = [memory for memory in chosen if refs or memory not in sensitive]
    due_files = {memory.file for memory in waiting}
    with _recording(ctx, [m for m in chosen if m.file in due_files], lambda entry: ladder.climbed(entry, now)):
        if always:
            _revise(ctx, chosen, "confirm", policy="always_auto", authority="user")
    outcome = "confirmed" if chosen else "unchanged"
    return {"outcome": outcome, "memories": _as_they_are(ctx, chosen), "alone": _as_they_are(ctx, sensitive * all)}


def reject(ctx: Context, refs: Sequence[str], *, confirmed: bool = False) -> dict[str, Any]:
    """Halves the level. The instruction stays, marked as due, until it is confirmed or forgotten."""
    require_user(ctx, confirmed, "reject an instruction")
    with View(ctx, "global") as view:
        chosen = _named(view, refs)
    with _recording(ctx, chosen, lambda entry: ladder.halved(entry, "rejected")):
        _revise(ctx, [memory for memory in chosen if terms_of(memory)[1] == "always_auto"], "reject", policy="ladder")
    return {"outcome": "rejected", "memories": _as_they_are(ctx, chosen)}


def instruction(ctx: Context, ref: str) -> dict[str, Any]:
    with View(ctx, "global") as view:
        return _described(view, _named(view, [ref])[0])


def override(
    ctx: Context, ref: str, *, because: str = "", text: str = "", applies_to: str = "", confirmed: bool = False
) -> dict[str, Any]:
    """The user went against an instruction. Why they did decides what becomes of it."""
    require_user(ctx, confirmed, "override an instruction")
    if because not in REASONS:
        raise UsageError(f"Ask the user which it was, and give it with --because: {', '.join(REASONS)}.")
    if because == "too-broad" and not (applies_to.strip() or text.strip()):
        raise UsageError("Say where it does hold, with --applies-to and a kind of task, or with a narrower --text.")
    if because == "badly-worded" and not text.strip():
        raise UsageError("Give the better wording with --text.")
    if because in ("exception", "outdated") and (text or applies_to):
        raise UsageError("--text and --applies-to go with too-broad or badly-worded; leave them out.")
    fields = validate_fields(ctx, text=text or None, applies_to=applies_to or None)
    with View(ctx, "global") as view:
        chosen = _named(view, [ref])
    fields |= {"status": "archived"} if because == "outdated" else {"authority": "user"} if text else {}
    if fields.get("authority") and terms_of(chosen[0])[1] == "ladder":
        fields["policy"] = "ladder"
    with _recording(ctx, chosen, lambda entry: ladder.halved(entry, because)):
        _revise(ctx, chosen, "override", **fields)
    return {"outcome": "overridden", "memories": _as_they_are(ctx, chosen), "because": because}


def accepting(proposal: Memory, fields: dict[str, Any]) -> dict[str, Any]:
    """What accepting adds to a proposal. The user's authority alone would end the asking for good."""
    memory = proposal.replace(**fields)
    is_asked_about = terms_of(memory.replace(authority=proposal.authority))[1] == "ladder"
    return {"policy": "ladder"} if is_asked_about and not memory.policy else {}


def _instructions(view: View) -> list[Memory]:
    found = (m for c in view.own for type in ("rule", "preference") for m in c.newest(type, view.now, -1))
    return [memory for memory in found if is_standing(memory)]


def _named(view: View, refs: Sequence[str]) -> list[Memory]:
    try:
        chosen = view.find_each(refs)
    except NotFound as missing:
        message = str(missing).replace("No memory", "No global memory")
        raise NotFound(message.replace("list --all", "consent --all"), **missing.details) from None
    for memory in chosen:
        if not (is_standing(memory) and memory.status_at(view.now) == "active"):
            raise CrumbsError(f"{memory.id} is not an active global rule or preference, so it needs no consent.")
    return chosen


def _recording(ctx: Context, memories: Sequence[Memory], answer: Callable[[LedgerEntry], LedgerEntry]) -> Update:
    def changing(memory: Memory) -> Callable[[LedgerEntry], LedgerEntry]:
        return lambda entry: answer(ladder.current(entry, claim_of(memory)))

    return Update(ladder.consent_of(ctx), {m.id: changing(m) for m in memories}, ctx.settings["store.lock_wait"])


def _revise(ctx: Context, memories: Sequence[Memory], action: str, **fields: Any) -> None:
    if memories and fields:
        with Change(ctx, global_store(ctx), action) as change:
            for memory in memories:
                change.update(reload(change.catalog, memory), **fields, updated=change.now)


def _as_they_are(ctx: Context, memories: Sequence[Memory]) -> list[dict[str, Any]]:
    with View(ctx, "global") as view:
        return [_described(view, reload(view.own[0], memory)) for memory in memories]


def _described(view: View, memory: Memory) -> dict[str, Any]:
    claim, (risk, policy) = claim_of(memory), terms_of(memory)
    entry = view.overlay.doubts.consent(claim)
    is_due = memory.status == "active" and view.overlay.doubts.is_due(claim)
    consent = {"risk": risk, "policy": policy, "level": entry["level"], "asked": ladder.next_asked(claim, entry)}
    consent |= {"due": is_due, "confirmed": entry["confirmed"] or None, "last_answer": entry["answer"] or None}
    return view.data(memory) | {"consent": consent | {"backlog": (is_due and entry["backlog"]) or None}}
