"""status, context, path and index"""

from __future__ import annotations

from typing import Any

from crumbs.admin import overview
from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim
from crumbs.history.wording import lapse
from crumbs.memories.wording import headline
from crumbs.model.memory import SCOPES
from crumbs.model.times import age

_MOST_LEFT_OUT = 20


def _show_status(data: dict[str, Any], ctx: Context) -> str:
    rows = [("Project", data["project"] or "none here"), ("Home", data["home"])]
    rows += [("Profile", data["profile"])] * bool(data["profile"])
    for store in data["stores"]:
        counts = ", ".join(f"{n:,} {status}" for status, n in store["counts"].items() if n or status == "active")
        rows.append((f"{store['scope'].capitalize()} store", f"{counts}  {dim(store['path'])}"))
    rows += [("Stores", "none yet; `crumbs remember` makes the first")] * (not data["stores"])
    own = [store for store in data["stores"] if store["scope"] in ("project", "global")]
    waiting = sum(store["counts"]["pending"] for store in own)
    rows += [("Inbox", f"{count(waiting, 'proposal')}; see `crumbs inbox`")] * bool(waiting)
    rows += _upkeep(data, ctx.clock()) if own else []
    rows.append(("Agents", ", ".join(data["agents"]) or "none wired; run `crumbs install`"))
    backend = data["backend"]
    calls = f"; {backend['calls_today']} of {backend['daily_cap']} calls made today"
    rows.append(("Model backend", ", ".join(backend["order"]) + calls * (backend["order"] != ["none"])))
    context = data["context"]
    shown = count(context["shown_count"], "memory", "memories")
    if not context["agents"]:
        rows.append(("Start context", f"{context['bytes']:,} of {context['budget']:,} bytes, with {shown}"))
    for number, (agent, given) in enumerate(context["agents"].items()):
        rows.append(("" if number else "Start context", f"{agent}: {_given(given, context['budget'])}"))
    return "\n".join([bold(f"crumbs {data['version']}"), *(f"{name:15}{value}" for name, value in rows)])


def _given(given: dict[str, int], budget: int) -> str:
    text = f"{given['bytes']:,} of {budget:,} bytes, with {count(given['shown_count'], 'memory', 'memories')}"
    if given["left_out_count"]:
        text += f"; {given['left_out_count']:,} more by search, prompt or file"
    if given["loaded_by_host"]:
        text += f"; it loads {given['loaded_by_host']:,} by itself"
    return text


def _upkeep(data: dict[str, Any], now: float) -> list[tuple[str, str]]:
    due, coming, backup = data["lapsing"]["due"], data["lapsing"]["next"], data["backup"]
    rows = [("Lapsed", f"{count(due, 'memory', 'memories')}; see `crumbs decay`")] * bool(due)
    rows += [("" if n else "Lapses next", lapse(memory, now)) for n, memory in enumerate(coming[:3])]
    last = (backup["problem"] or age(backup["created"], now)) if backup else "none yet; `crumbs backup` makes one"
    return [*rows, ("Last backup", last)]


def _show_context(data: dict[str, Any], ctx: Context) -> str:
    left_out = data["left_out"]
    shown = count(len(data["shown"]), "memory", "memories")
    lines = [f"{data['bytes']:,} of {data['budget']:,} bytes; {shown} shown, {len(left_out):,} left out."]
    if data["loaded_by_host"]:
        lines[0] += f" Its host loads {data['loaded_by_host']:,} more by itself."
    lines += [f"  {headline(memory, ctx.clock())}" for memory in left_out[:_MOST_LEFT_OUT]]
    lines += ["  … and more, which --json lists."] * (len(left_out) > _MOST_LEFT_OUT)
    return "\n\n".join(filter(None, [data["text"], dim("\n".join(lines))]))


def _show_index(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for store in data["stores"]:
        lines += [
            f"Moved {memory['id']}, which is {memory['status']}, to {memory['path']}" for memory in store["moved"]
        ]
        active = count(store["active"], "active memory", "active memories")
        lines.append(
            {
                "written": f"Wrote {store['path']}, with {active}.",
                "current": f"{store['path']} is up to date, with {active}.",
                "foreign": f"Left {store['path']} alone, since crumbs did not write it; rename it to get an index.",
            }[store["index"]]
        )
    return "\n".join(lines) or "There is no store to index."


COMMANDS = (
    Command("status", "Say what is stored and wired.", overview.status, _show_status, examples=["crumbs status"]),
    Command(
        "context",
        "Print exactly what an agent is given at the start, its size, and what was left out.",
        overview.context,
        _show_context,
        [
            Option("--subagent", "The smaller slice that a subagent gets."),
            Option("--agent", "Leave out what this agent loads by itself.", "NAME"),
        ],
        examples=["crumbs context"],
    ),
    Command(
        "path",
        "Print the folder of active memories, even before it exists.",
        overview.path,
        lambda data, ctx: str(data["path"]),
        [Option("--scope", "Which store; project by default.", "SCOPE", choices=SCOPES)],
        examples=['grep -ri queue "$(crumbs path)"'],
    ),
    Command(
        "index",
        "Bring MEMORY.md and the folders up to date after edits by hand.",
        overview.reindex,
        _show_index,
        [
            Option("--scope", "Only this store.", "SCOPE", choices=SCOPES),
            Option("--checkout", "Only read this checkout's git history, as hooks have done for them.", "FOLDER"),
        ],
        details="Every write and every conversation's start does the same. It also reads which files git's new "
        "commits changed, moved and deleted.",
        examples=["crumbs index"],
    ),
)
