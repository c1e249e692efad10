"""Words conflicts, plans and reviews, for the CLI and MCP alike."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

from crumbs.base.text import count, shorten
from crumbs.memories.wording import headline, named, redactions

Data = dict[str, Any]

_ON_CARD = ("type", "description", "subject", "expires", "tags", "keywords", "paths", "commands")
_MOST_LINES, _LONGEST_CONTEXT = 40, 200


def cards(memories: Sequence[Data]) -> str:
    """Memories as text to compare: the fields that a reader would miss, then the body."""
    return "\n\n".join(map(_card, memories))


def conflict_list(data: Data, now: float) -> str:
    if not data["conflicts"]:
        return "No conflicts."
    hint = "The user settles one with `crumbs conflicts resolve ID --keep old`, new or both."
    return "\n\n".join([*(conflict(one, now) for one in data["conflicts"]), hint])


def conflict(one: Data, now: float) -> str:
    lines = []
    for side, memory in (*(("old", old) for old in one["old"]), ("new", one["new"])):
        lines += [f"{side}: {headline(memory, now)}", *_indented(_body(memory), "     ")]
    # Texts that agree leave the reader no wiser, and then the fields differ.
    if all(old["body"] == one["new"]["body"] for old in one["old"]):
        lines += _differences(one)
    lines += [f"Keep {side}: {effect}" for side, effect in one["choices"].items()]
    return "\n".join([f"{one['id']}  {one['reason']}", *_indented(lines)])


def plan(data: Data, now: float) -> str:
    notes = [f"Left out: {why}" for why in data["dropped"]]
    if (seen := data["considered"]) < data["active"]:
        notes.append(f"The model saw {seen:,} of {data['active']:,} memories; an instruction picks which.")
    if not data["items"]:
        return "\n".join(["Nothing to organize.", *notes])
    notes += [f"{count(data['more'], 'more item')} can follow in the next plan."] * bool(data["more"])
    command = "crumbs organize --apply" + f" --scope {data['scope']}" * (data["scope"] != "project")
    command += f" --plan {data['plan']}" * (not data["saved"])
    notes.append(f"Nothing has changed. `{command}` asks about each item, or takes --item ID or --all.")
    return "\n\n".join([*map(plan_item, data["items"]), "\n".join(notes)])


def plan_item(item: Data, *, whole: bool = False) -> str:
    lines = _differences(item)
    return "\n".join(
        [f"{item['id']}  {item['summary']}. {item['reason']}", *_indented(lines if whole else _few(lines))]
    )


def review_list(data: Data, now: float) -> str:
    more = data["total"] - len(data["items"])
    notes = [f"{count(more, 'more memory', 'more memories')} to come."] * bool(more)
    if data["set_aside"]:
        notes.append(f"{data['set_aside']:,} skipped or just seen; `crumbs review restart` brings them back.")
    if not data["items"]:
        return "\n".join(["Nothing needs a look.", *notes])
    notes.append("The user decides: `crumbs review keep REF`, or edit, retire or skip.")
    return "\n\n".join([*(review_item(item, now) for item in data["items"]), "\n".join(notes)])


def review_item(item: Data, now: float) -> str:
    memory = item["memory"]
    lines = [*_body(memory), *(f"Why: {reason}" for reason in item["reasons"])]
    lines += ["It is sensitive, so it is confirmed on its own."] * item["alone"]
    return "\n".join([headline(memory | {"marks": []}, now), *_indented(lines)])


def review_result(result: Data) -> str:
    memory, outcome = result["memory"], result["outcome"]
    way_back = f"; `crumbs restore {memory['id']}` brings it back" * (outcome == "retired")
    lines = [f"{outcome.capitalize()} {named(memory)}{way_back}."]
    if outcome != "skipped" and any(reason.startswith("contested") for reason in result["reasons"]):
        lines.append("It is still contested; `crumbs conflicts` settles that.")
    return "\n".join(lines + redactions(result["redacted"]))


def _card(memory: Data) -> str:
    values = {"title": memory["title"] * (memory["title"].rstrip(".…") not in memory["body"])}
    values |= {key: memory[key] for key in _ON_CARD} | {"pinned": "true" * memory["pinned"]}
    lines = [f"{key}: {', '.join(v) if isinstance(v, list) else v}" for key, v in values.items() if v]
    return "\n".join([*lines, memory["body"]])


def _body(memory: Data) -> list[str]:
    return [] if memory["body"] == memory["title"] else _few(memory["body"].split("\n"))


def _differences(item: Data) -> list[str]:
    lines = difflib.unified_diff(item["before"].split("\n"), item["after"].split("\n"), lineterm="")
    return [_in_diff(line[0], line[1:]) for line in list(lines)[3:]]


def _in_diff(sign: str, line: str) -> str:
    return "…" if sign == "@" else f"{sign} {shorten(line, _LONGEST_CONTEXT) if sign == ' ' else line}"


def _few(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"… and {count(more, 'more line')}"] if more > 0 else lines


def _indented(lines: Iterable[str], margin: str = "    ") -> list[str]:
    return [(margin + line).rstrip() for line in lines]
