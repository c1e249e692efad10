"""What waits for the user's word."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.history.decay import decay
from crumbs.model.claim import place
from crumbs.review import conflicts as tidying
from crumbs.review.inbox import inbox
from crumbs.trust import consent
from crumbs.trust.feedback import reported_use
from crumbs.trust.verify import verify
from crumbs.web.survey.rows import Data, listing, newest_first, row

_STALE = {"changed": "changed", "gone": "is gone"}
_DOUBTS = {"wrong": "Reported wrong", "stale": "Reported stale", "failed": "Its check failed"}


def stale(ctx: Context) -> Data:
    def describe(memory: Data) -> Data:
        cites = (cite for cite in memory["citations"] if cite["state"] in _STALE)
        return row(memory, "; ".join(f"{place(cite)} {_STALE[cite['state']]}" for cite in cites))

    checked = verify(ctx, with_symbols=False)
    more = {"citations": len(checked["citations"]), "recheck": listing(checked["recheck"], row)}
    more["outdated"] = len(checked["outdated"])
    return listing(checked["stale"], describe) | more


def doubted(ctx: Context) -> Data:
    def describe(memory: Data) -> Data:
        report = memory["use"]
        return row(memory, ": ".join(filter(None, [_DOUBTS.get(report["doubt"]), report["note"]])))

    return listing([memory for memory in reported_use(ctx)["memories"] if memory["use"]["doubt"]], describe)


def conflicts(ctx: Context) -> Data:
    def describe(conflict: Data) -> Data:
        return row(conflict["new"], conflict["reason"]) | {"against": listing(conflict["old"], row, 3)}

    return listing(tidying.conflicts(ctx)["conflicts"], describe, 5)


def proposals(ctx: Context) -> Data:
    def describe(proposal: Data) -> Data:
        titles = ", ".join(f"“{old['title']}”" for old in proposal.get("awaiting", ()))
        return row(proposal, f"Would replace {titles}" if titles and not proposal["forgets"] else "")

    return listing(newest_first(inbox(ctx)["memories"]), describe)


def confirmations(ctx: Context) -> Data:
    due = consent.due(ctx)
    return listing(due["memories"], row) | {"total": due["total"]}


def lapsing(ctx: Context) -> Data:
    """The rows are what `decay --apply` would archive, and `next` the first to follow."""

    def describe(memory: Data) -> Data:
        note = memory["reason"].capitalize() if memory["cause"] == "disuse" else ""
        return row(memory, note) | {"lapses": memory["lapses"], "cause": memory["cause"]}

    planned = decay(ctx)
    return listing(planned["memories"], describe) | {"next": list(map(describe, planned["next"]))}
