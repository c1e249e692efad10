"""What the stores hold: by type, over time, by who said it, and what replaced what."""

from __future__ import annotations

from collections import Counter, defaultdict

from crumbs.base.context import Context
from crumbs.graph.queries import graph
from crumbs.model import times
from crumbs.model.fields import AUTHORITIES, TYPES
from crumbs.recall.recall import list_memories
from crumbs.trust.feedback import reported_use
from crumbs.web.survey.rows import Data, listing, newest_first, row

_MOST_OF_A_TYPE, _LONGEST_CHAIN = 100, 5
_FEWEST_PERIODS, _MOST_PERIODS = 14, 36
_FIRST_MONDAY = 4 * times.DAY


def memories(ctx: Context) -> Data:
    active = newest_first(list_memories(ctx)["memories"])
    by_type = {type: [memory for memory in active if memory["type"] == type] for type in TYPES}
    return listing(active, row) | {
        "by_type": {type: listing(some, row, _MOST_OF_A_TYPE) for type, some in by_type.items() if some},
        "by_authority": {who: sum(memory["authority"] == who for memory in active) for who in AUTHORITIES},
        "pinned": sum(memory["pinned"] for memory in active),
        "over_time": over_time(active, times.stamp(ctx.clock())),
    }


def over_time(active: list[Data], now: str) -> Data:
    """Counts by the day, week or month of creation, in UTC. `other` has the earlier, future and undated ones."""
    first = min((memory["created"] for memory in active if memory["created"]), default=now)
    unit = next(
        (unit for unit in ("day", "week") if _period(now, unit) - _period(first, unit) < _MOST_PERIODS), "month"
    )
    last = _period(now, unit)
    length = min(max(last - _period(first, unit) + 1, _FEWEST_PERIODS), _MOST_PERIODS)
    counts = Counter((_period(memory["created"], unit), memory["type"]) for memory in active if memory["created"])
    periods = {n: {t: counts[n, t] for t in TYPES if counts[n, t]} for n in range(last - length + 1, last + 1)}
    return {
        "unit": unit,
        "periods": [{"start": _start(n, unit), "counts": by_type} for n, by_type in periods.items()],
        "other": len(active) - sum(sum(by_type.values()) for by_type in periods.values()),
    }


def chains(ctx: Context) -> Data:
    """Each row is the last memory of a chain, with all that it `replaces`, nearest first. The longest come first."""
    whole = graph(ctx, history=True, hints=False)
    nodes, older = {node["id"]: node for node in whole["nodes"]}, defaultdict(list)
    for edge in whole["edges"]:
        if edge["predicate"] == "supersedes" and not edge["proposal"] and nodes[edge["to"]]["status"] != "active":
            older[edge["from"]].append(edge["to"])
    replaced = {id for ids in older.values() for id in ids}
    found = [_descent(id, older) for id in older if id not in replaced]

    def describe(ids: list[str]) -> Data:
        return row(nodes[ids[0]]) | {"replaces": listing(ids[1:], lambda id: row(nodes[id]), _LONGEST_CHAIN)}

    return listing(sorted(found, key=len, reverse=True), describe)


def use(ctx: Context) -> Data:
    reported = reported_use(ctx)["memories"]
    used = sorted((memory for memory in reported if memory["use"]["used"]), key=lambda memory: -memory["use"]["used"])
    return listing(used, lambda memory: row(memory) | {"used": memory["use"]["used"]}, 5)


def _descent(head: str, older: dict[str, list[str]]) -> list[str]:
    ids, seen = [head], {head}
    for id in ids:
        fresh = [old for old in older.get(id, ()) if old not in seen]
        seen.update(fresh)
        ids += fresh
    return ids


def _period(instant: str, unit: str) -> int:
    if unit == "month":
        return int(instant[:4]) * 12 + int(instant[5:7]) - 1
    seconds = times.seconds(instant)
    return seconds // times.DAY if unit == "day" else (seconds - _FIRST_MONDAY) // (7 * times.DAY)


def _start(period: int, unit: str) -> str:
    if unit == "month":
        return f"{period // 12:04}-{period % 12 + 1:02}-01"
    return times.stamp(period * times.DAY if unit == "day" else period * 7 * times.DAY + _FIRST_MONDAY)[:10]
