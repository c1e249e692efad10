"""Words conflicts, plans and reviews, for the CLI and MCP alike."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence

from crumbs.base.text import count, shorten
from crumbs.importing.results import PlanAfterImport
from crumbs.memories.wording import headline, named, redactions
from crumbs.model.shapes import MemoryData
from crumbs.review.results import (
    Comparison,
    ConflictData,
    ConflictList,
    OutdatedNote,
    PlanData,
    PlanItem,
    ReviewDecision,
    ReviewItem,
    ReviewList,
)

# A comparison shows these fields, whose change a reader would otherwise miss.
_COMPARED_FIELDS = (
    *("type", "description", "subject", "expires", "tags", "keywords"),
    *("paths", "commands", "enforce", "role"),
)
_MOST_LINES = 40
_MOST_OUTDATED_NOTES = 10
_LONGEST_UNCHANGED_LINE = 200
_DIFF_HEADER_LINES = 3  # The names of the two files, and the first hunk's line numbers.


def comparison_text(memories: Sequence[MemoryData]) -> str:
    """Returns the memories as a text to compare with another: each one's main fields, and then its body."""
    return "\n\n".join(_fields_and_body(memory) for memory in memories)


def field_lines(memory: MemoryData, names: Sequence[str]) -> list[str]:
    """Returns a line for each of these fields that has a value."""
    lines = []
    for name in names:
        value = memory.get(name)
        if isinstance(value, list):
            value = ", ".join(value)
        if value:
            lines.append(f"{name}: {value}")
    return lines


def conflict_list(data: ConflictList, now: float) -> str:
    if not data["conflicts"]:
        return "No conflicts."
    blocks = [conflict(one, now) for one in data["conflicts"]]
    blocks.append("The user settles one with `crumbs conflicts resolve ID --keep old`, new or both.")
    return "\n\n".join(blocks)


def conflict(data: ConflictData, now: float) -> str:
    lines = []
    for old in data["old"]:
        lines += _side_of_conflict("old", old, now)
    lines += _side_of_conflict("new", data["new"], now)
    # If the texts are the same, only the fields can show what the conflict is.
    if all(old["body"] == data["new"]["body"] for old in data["old"]):
        lines += _differences(data)
    lines += [f"Keep {side}: {effect}" for side, effect in data["choices"].items()]
    return _block(f"{data['id']}  {data['reason']}", lines)


def _side_of_conflict(side: str, memory: MemoryData, now: float) -> list[str]:
    return [f"{side}: {headline(memory, now)}", *_indented(_body_lines(memory), "     ")]


def plan(data: PlanData, now: float) -> str:
    notes = [f"Left out: {why}" for why in data["dropped"]]
    if data["considered"] < data["active"]:
        seen = f"{data['considered']:,} of {data['active']:,}"
        notes.append(f"The model saw {seen} memories; an instruction picks which.")
    if not data["items"]:
        return "\n".join(["Nothing to organize.", *notes])
    if data["more"]:
        notes.append(f"{count(data['more'], 'more item')} can follow in the next plan.")
    command = "crumbs organize --apply"
    if data["scope"] != "project":
        command += f" --scope {data['scope']}"
    if not data["saved"]:
        command += f" --plan {data['plan']}"
    notes.append(f"Nothing has changed. `{command}` asks about each item, or takes --item ID or --all.")
    blocks = [plan_item(item) for item in data["items"]]
    blocks.append("\n".join(notes))
    return "\n\n".join(blocks)


def plans_after_import(plans: Sequence[PlanAfterImport]) -> list[str]:
    lines = []
    for planned in plans:
        scope = planned["scope"]
        if not planned["items"]:
            lines.append(f"The {scope} store has nothing to organize.")
            continue
        command = "crumbs organize" if scope == "project" else f"crumbs organize --scope {scope}"
        lines.append(
            f"A plan to organize the {scope} store has {count(planned['items'], 'item')}; `{command}` shows it."
        )
    return lines


def plan_item(item: PlanItem, *, whole: bool = False) -> str:
    lines = _differences(item)
    if not whole:
        lines = _first_lines(lines)
    return _block(f"{item['id']}  {item['summary']}. {item['reason']}", lines)


def review_list(data: ReviewList, now: float) -> str:
    notes = []
    if more := data["total"] - len(data["items"]):
        notes.append(f"{count(more, 'more memory', 'more memories')} to come.")
    if data["set_aside"]:
        notes.append(f"{data['set_aside']:,} skipped or just seen; `crumbs review restart` brings them back.")
    if data["items"]:
        notes.append("The user decides: `crumbs review keep REF`, or edit, retire or skip.")
    elif not data["outdated_notes"]:
        notes.insert(0, "Nothing needs a look.")
    blocks = [review_item(item, now) for item in data["items"]]
    if notes:
        blocks.append("\n".join(notes))
    blocks += _outdated_note_blocks(data["outdated_notes"], now)
    return "\n\n".join(blocks)


def _outdated_note_blocks(notes: Sequence[OutdatedNote], now: float) -> list[str]:
    blocks = []
    for note in notes[:_MOST_OUTDATED_NOTES]:
        lines = [f"Why: {reason}" for reason in note["reasons"]]
        lines.append(f"crumbs only reads this note, so correct or delete its file: {note['memory']['path']}")
        blocks.append(_block(_headline_without_marks(note["memory"], now), lines))
    if len(notes) > _MOST_OUTDATED_NOTES:
        more = count(len(notes) - _MOST_OUTDATED_NOTES, "more outdated note")
        blocks.append(f"… and {more}, which `crumbs verify` lists.")
    return blocks


def review_item(item: ReviewItem, now: float) -> str:
    lines = _body_lines(item["memory"])
    lines += [f"Why: {reason}" for reason in item["reasons"]]
    if item["alone"]:
        lines.append("It is sensitive, so it is confirmed on its own.")
    return _block(_headline_without_marks(item["memory"], now), lines)


def _headline_without_marks(memory: MemoryData, now: float) -> str:
    """The marks are left out where the reasons below the headline repeat them."""
    unmarked = memory.copy()
    unmarked["marks"] = []
    return headline(unmarked, now)


def review_result(result: ReviewDecision) -> str:
    memory = result["memory"]
    outcome = result["outcome"]
    summary = f"{outcome.capitalize()} {named(memory)}"
    if outcome == "retired":
        summary += f"; `crumbs restore {memory['id']}` brings it back"
    lines = [f"{summary}."]
    if outcome != "skipped" and any(reason.startswith("contested") for reason in result["reasons"]):
        lines.append("It is still contested; `crumbs conflicts` settles that.")
    lines += redactions(result["redacted"])
    return "\n".join(lines)


def _fields_and_body(memory: MemoryData) -> str:
    lines = []
    if memory["title"].rstrip(".…") not in memory["body"]:
        lines.append(f"title: {memory['title']}")
    lines += field_lines(memory, _COMPARED_FIELDS)
    if memory["pinned"]:
        lines.append("pinned: true")
    lines.append(memory["body"])
    return "\n".join(lines)


def _body_lines(memory: MemoryData) -> list[str]:
    if memory["body"] == memory["title"]:
        return []
    return _first_lines(memory["body"].split("\n"))


def _differences(comparison: Comparison) -> list[str]:
    diff = difflib.unified_diff(comparison["before"].split("\n"), comparison["after"].split("\n"), lineterm="")
    lines = []
    for line in list(diff)[_DIFF_HEADER_LINES:]:
        sign = line[0]
        text = line[1:]
        if sign == "@":
            lines.append("…")
        elif sign == " ":
            lines.append(f"  {shorten(text, _LONGEST_UNCHANGED_LINE)}")
        else:
            lines.append(f"{sign} {text}")
    return lines


def _first_lines(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return lines
    return [*lines[:_MOST_LINES], f"… and {count(len(lines) - _MOST_LINES, 'more line')}"]


def _block(heading: str, lines: Iterable[str]) -> str:
    return "\n".join([heading, *_indented(lines, "    ")])


def _indented(lines: Iterable[str], margin: str) -> list[str]:
    return [(margin + line).rstrip() for line in lines]
