"""Reads the panels about what the stores hold, and about how much of it agents are given at their start."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from crumbs.admin.overview import context
from crumbs.base.context import Context
from crumbs.graph.queries import graph
from crumbs.graph.results import Node
from crumbs.model import block, times
from crumbs.model.fields import AUTHORITIES, TYPES
from crumbs.model.shapes import MemoryData
from crumbs.recall.recall import list_memories
from crumbs.trust.feedback import reported_use
from crumbs.trust.results import ReportedMemory
from crumbs.web.survey.results import (
    ChainRow,
    ContextPanel,
    ContextSection,
    Listing,
    MemoriesPanel,
    MemoryRow,
    OverTime,
    Period,
    TimeUnit,
    UseRow,
)
from crumbs.web.survey.rows import FEW_ROWS, brief, listing, memory_row, newest_first

_MOST_OF_A_TYPE = 100
_MOST_IN_A_CHAIN = 5
_FEWEST_PERIODS = 14
_MOST_PERIODS = 36
_WEEK = 7 * times.DAY
_FIRST_MONDAY = 4 * times.DAY  # 1 January 1970 was a Thursday.
_CONTEXT_HEADING = re.compile(r"## (Active task|From other stores|[^(,\n]+)")
_REST_OF_CONTEXT = "Guidance and notices"


def read_memories(ctx: Context) -> MemoriesPanel:
    active = newest_first(list_memories(ctx)["memories"])
    by_type = {}
    for type in TYPES:
        of_type = [memory for memory in active if memory["type"] == type]
        if of_type:
            by_type[type] = listing(of_type, memory_row, _MOST_OF_A_TYPE)
    authority_counts = Counter(memory["authority"] for memory in active)
    pinned = [memory for memory in active if memory["pinned"]]
    return {
        **listing(active, memory_row),
        "by_type": by_type,
        "by_authority": {authority: authority_counts[authority] for authority in AUTHORITIES},
        "pinned": len(pinned),
        "over_time": over_time(active, times.stamp(ctx.clock())),
    }


def over_time(memories: list[MemoryData], now: str) -> OverTime:
    """Counts the memories of each type by the day, week or month of their creation, in UTC."""
    first = min((memory["created"] for memory in memories if memory["created"]), default=now)
    unit = _finest_unit(first, now)
    counts: Counter[tuple[int, str]] = Counter()
    for memory in memories:
        if memory["created"]:
            counts[_period_number(memory["created"], unit), memory["type"]] += 1

    length = _periods_spanned(first, now, unit)
    length = max(length, _FEWEST_PERIODS)
    length = min(length, _MOST_PERIODS)
    last = _period_number(now, unit)
    periods: list[Period] = []
    counted = 0
    for number in range(last - length + 1, last + 1):
        by_type = {type: counts[number, type] for type in TYPES if counts[number, type]}
        periods.append({"start": _first_day(number, unit), "counts": by_type})
        counted += sum(by_type.values())
    return {"unit": unit, "periods": periods, "other": len(memories) - counted}


def _finest_unit(first: str, now: str) -> TimeUnit:
    if _periods_spanned(first, now, "day") <= _MOST_PERIODS:
        return "day"
    if _periods_spanned(first, now, "week") <= _MOST_PERIODS:
        return "week"
    return "month"


def _periods_spanned(first: str, last: str, unit: TimeUnit) -> int:
    return _period_number(last, unit) - _period_number(first, unit) + 1


def _period_number(instant: str, unit: TimeUnit) -> int:
    """Returns a number for the day, week or month that holds the instant. The next period has the next number."""
    if unit == "day":
        return times.seconds(instant) // times.DAY
    if unit == "week":
        return (times.seconds(instant) - _FIRST_MONDAY) // _WEEK
    year, month, _ = instant.split("-", 2)
    return int(year) * 12 + int(month) - 1


def _first_day(period_number: int, unit: TimeUnit) -> str:
    if unit == "month":
        year, month_index = divmod(period_number, 12)
        return f"{year:04}-{month_index + 1:02}-01"
    seconds = period_number * times.DAY if unit == "day" else period_number * _WEEK + _FIRST_MONDAY
    date, _, _ = times.stamp(seconds).partition("T")
    return date


def read_chains(ctx: Context) -> Listing[ChainRow]:
    """Lists the last memory of each chain of replacements, with all that it replaces. The longest come first."""
    whole = graph(ctx, history=True, hints=False)
    nodes = {node["id"]: node for node in whole["nodes"]}
    replaces = defaultdict(list)
    replaced = set()
    for edge in whole["edges"]:
        is_accepted_replacement = edge["predicate"] == "supersedes" and not edge["proposal"]
        if is_accepted_replacement and nodes[edge["to"]]["status"] != "active":
            replaces[edge["from"]].append(edge["to"])
            replaced.add(edge["to"])
    chains = [_chain_from(id, replaces) for id in replaces if id not in replaced]
    chains.sort(key=len, reverse=True)

    def chain_row(ids: list[str]) -> ChainRow:
        newest, *older = (nodes[id] for id in ids)
        return {**_node_row(newest), "replaces": listing(older, _node_row, _MOST_IN_A_CHAIN)}

    return listing(chains, chain_row)


def _chain_from(newest: str, replaces: dict[str, list[str]]) -> list[str]:
    """Returns this id and all that it replaces, directly or not, with the nearest first."""
    chain = [newest]
    seen = {newest}
    for id in chain:  # The list grows as it is read.
        for older in replaces.get(id, ()):
            if older not in seen:
                seen.add(older)
                chain.append(older)
    return chain


def _node_row(node: Node) -> MemoryRow:
    return {
        "id": node["id"],
        "type": node["type"],
        "scope": node["scope"],
        "status": node["status"],
        "path": node["path"],
        "created": None,
        "title": brief(node["title"]),
        "note": None,
    }


def read_use(ctx: Context) -> Listing[UseRow]:
    used = [memory for memory in reported_use(ctx)["memories"] if memory["use"]["used"]]
    used.sort(key=lambda memory: memory["use"]["used"], reverse=True)
    return listing(used, _use_row, FEW_ROWS)


def _use_row(memory: ReportedMemory) -> UseRow:
    return {**memory_row(memory), "used": memory["use"]["used"]}


def read_context(ctx: Context) -> ContextPanel:
    start = context(ctx)
    return {
        "bytes": start["bytes"],
        "budget": start["budget"],
        "shown_count": len(start["shown"]),
        "sections": _context_sections(start["text"]),
        "left_out": listing(newest_first(start["left_out"]), memory_row),
    }


def _context_sections(text: str) -> list[ContextSection]:
    """Returns the size of each section of the start context. The sizes add up to that of the whole text."""
    if not text:
        return []
    sizes = {}
    for paragraph in text.removesuffix("\n" + block.CLOSE).split("\n\n"):
        heading = _CONTEXT_HEADING.match(paragraph)
        if heading:
            sizes[heading[1].strip()] = block.size(paragraph)
    sizes[_REST_OF_CONTEXT] = block.size(text) - sum(sizes.values())
    return [{"name": name, "bytes": size} for name, size in sizes.items()]
