"""inbox"""

from __future__ import annotations

import textwrap
from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.editor import edit_in_editor
from crumbs.cli.options import FIELDS, REF
from crumbs.cli.terminal import bold, dim
from crumbs.graph.wording import related
from crumbs.memories.wording import headline, named, receipt
from crumbs.review import inbox

_REFS = Operand("refs", "The proposals.", takes="list", optional=True, name="REF")
_ALL = Option("--all", "Every proposal that waits.")
_SHOWN = ("description", "expires", "tags", "keywords", "paths", "commands", "source")
_TERMS = ("type", "risk", "policy", "unattended", "applies_to", "verify_with")


def _show_inbox(data: dict[str, Any], ctx: Context) -> str:
    blocks = []
    for memory in data["memories"]:
        lines = [memory["body"]] * (memory["body"] != memory["title"] and not memory["forgets"])
        heading = headline(memory, ctx.clock())
        if edge := memory.get("edge"):
            heading = headline(memory | {"type": "relation"}, ctx.clock())
            lines += [f"evidence: {edge['evidence']}"] * bool(edge["evidence"])
        values = {key: memory[key] for key in _SHOWN if memory[key]}
        lines += [dim(f"{key}: {', '.join(v) if isinstance(v, list) else v}") for key, v in values.items()]
        lines += [line for old in memory["awaiting"] if not memory["forgets"] for line in _new_terms(old, memory)]
        verb = "Would forget" if memory["forgets"] else "Would replace"
        lines += [f"{verb} {named(old)}" for old in memory["awaiting"]]
        blocks.append("\n".join([bold(heading), *(textwrap.indent(x, "    ") for x in lines)]))
    if not blocks:
        return "Nothing waits in the inbox."
    hints = ["Decide with `crumbs inbox accept REF` or `crumbs inbox reject REF`."]
    if any(memory["awaiting"] and memory["supersedes"] for memory in data["memories"]):
        hints.append("Where the old memory holds too, accept with --keep-both.")
    return "\n".join([*blocks, "", *hints])


def _new_terms(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Accepting an edit agrees to these, though its text may be the same."""
    changed = (key for key in _TERMS if old[key] != new[key] and not (new[key] == "always_auto" and not old[key]))
    return [f"Would change {key} from {old[key] or 'none'} to {new[key] or 'none'}" for key in changed]


def _show_results(data: dict[str, Any], ctx: Context) -> str:
    lines = (related(result, ctx.clock()) if "edge" in result else receipt(result) for result in data["results"])
    return "\n".join(lines) or "Nothing waits in the inbox."


COMMANDS = (
    Command(
        "inbox",
        "Review what agents have proposed.",
        inbox.inbox,
        _show_inbox,
        details="A proposal changes nothing until you accept it, and then it has your authority.",
        examples=["crumbs inbox"],
    ),
    Command("inbox list", "List the proposals.", inbox.inbox, _show_inbox, examples=["crumbs inbox list"]),
    Command(
        "inbox accept",
        "Accept proposals, correcting one if you like.",
        inbox.accept,
        _show_results,
        [
            _REFS,
            _ALL,
            Option("--keep-both", "Keep the memory that it would replace, too."),
            Option("--text", "Accept it in these words.", "TEXT"),
            *FIELDS,
        ],
        examples=["crumbs inbox accept k3f9a2", "crumbs inbox accept k3f9a2 --type rule"],
    ),
    Command(
        "inbox edit",
        "Open a proposal in your editor. It still waits afterwards.",
        edit_in_editor,
        lambda data, ctx: receipt(data),
        [REF],
        examples=["crumbs inbox edit k3f9a2"],
    ),
    Command(
        "inbox reject",
        "Reject proposals. Distillation does not propose them again.",
        inbox.reject,
        _show_results,
        [_REFS, _ALL],
        examples=["crumbs inbox reject --all"],
    ),
)
