"""The `inbox` commands."""

from __future__ import annotations

import textwrap
from typing import Any, TypeGuard, cast

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.editor import edit_in_editor
from crumbs.cli.options import CONFIRMED, FIELD_OPTIONS, REF
from crumbs.cli.terminal import bold, dim
from crumbs.graph.results import ProposedEdge, RelateResult
from crumbs.graph.wording import related
from crumbs.memories.results import WriteResult
from crumbs.memories.wording import headline, named, receipt
from crumbs.model.shapes import MemoryData
from crumbs.model.types import SearchedType
from crumbs.review import inbox
from crumbs.review.results import InboxDecisions, InboxList, ProposalData
from crumbs.review.wording import field_lines

_REFS = Operand("refs", "The proposals.", takes="list", optional=True, name="REF")
_ALL = Option("--all", "Every proposal that waits.")
_EMPTY = "Nothing waits in the inbox."
_SHOWN_FIELDS = ("description", "expires", "tags", "keywords", "paths", "commands", "enforce", "source")
# Accepting an edit agrees to a change in these too, even if its text is the same.
_FIELDS_AGREED_TO = ("type", "risk", "policy", "unattended", "applies_to", "verify_with", "enforce")


def _accept(ctx: Context, confirmed: bool = False, **values: Any) -> InboxDecisions:
    """`confirmed` counts through the context, where a rule is enforced."""
    return inbox.accept(ctx, **values)


def _reject(ctx: Context, confirmed: bool = False, **values: Any) -> InboxDecisions:
    return inbox.reject(ctx, **values)


def _show_inbox(data: InboxList, ctx: Context) -> str:
    parts = [_show_proposals(data["memories"], ctx), _show_rules(data["to_enforce"], ctx)]
    return "\n\n".join(part for part in parts if part) or _EMPTY


def _show_rules(rules: list[MemoryData], ctx: Context) -> str:
    if not rules:
        return ""
    lines = ["These rules are not your own, and ask to be enforced:"]
    for rule in rules:
        lines.append(bold(headline(rule, ctx.clock())))
        lines += [textwrap.indent(line, "    ") for line in [rule["body"], *field_lines(rule, _SHOWN_FIELDS)]]
    lines.append("Name each in `crumbs inbox accept REF` to enforce this exact text, or in `crumbs inbox reject REF`.")
    return "\n".join(lines)


def _show_proposals(proposals: list[ProposalData | ProposedEdge], ctx: Context) -> str:
    if not proposals:
        return ""
    lines = [_describe(proposal, ctx.clock()) for proposal in proposals]
    lines.append("")
    lines.append("Decide with `crumbs inbox accept REF` or `crumbs inbox reject REF`.")
    if any(proposal["awaiting"] and proposal["supersedes"] for proposal in proposals):
        lines.append("Where the old memory holds too, accept with --keep-both.")
    return "\n".join(lines)


def _describe(proposal: ProposalData | ProposedEdge, now: float) -> str:
    heading = headline(proposal, now)
    lines = []
    if proposal["body"] != proposal["title"] and not proposal["forgets"]:
        lines.append(proposal["body"])
    if _proposes_relation(proposal):
        # Its file has the type "fact", which would mislead here.
        relabelled = proposal.copy()
        relabelled["type"] = cast(SearchedType, "relation")
        heading = headline(relabelled, now)
        if evidence := proposal["edge"]["evidence"]:
            lines.append(f"evidence: {evidence}")
    lines += [dim(line) for line in field_lines(proposal, _SHOWN_FIELDS)]
    if agent := proposal.get("proposed_by"):
        lines.append(dim(f"proposed by: {agent}"))
    if proposal["forgets"]:
        lines += [f"Would forget {named(old)}" for old in proposal["awaiting"]]
    else:
        for old in proposal["awaiting"]:
            lines += _changes_agreed_to(old, proposal)
        lines += [f"Would replace {named(old)}" for old in proposal["awaiting"]]
    closed = cast("list[MemoryData]", proposal.get("closes", []))  # A proposed relation has no such key.
    lines += [f"Would close the goal {named(goal)}" for goal in closed]
    indented = [textwrap.indent(line, "    ") for line in lines]
    return "\n".join([bold(heading), *indented])


def _proposes_relation(proposal: MemoryData) -> TypeGuard[ProposedEdge]:
    return "edge" in proposal


def _concerns_relation(result: WriteResult) -> TypeGuard[RelateResult]:
    return "edge" in result


def _changes_agreed_to(old: MemoryData, new: MemoryData) -> list[str]:
    lines = []
    for name in _FIELDS_AGREED_TO:
        before = old.get(name)
        after = new.get(name)
        only_spells_out_the_default = after == "always_auto" and not before
        if before != after and not only_spells_out_the_default:
            lines.append(f"Would change {name} from {before or 'none'} to {after or 'none'}")
    if old["enforce"]:
        triggers = [", ".join(memory["paths"] + memory["commands"]) or "nothing" for memory in (old, new)]
        if triggers[0] != triggers[1]:
            lines.append(f"Would change what it guards from {triggers[0]} to {triggers[1]}")
    return lines


def _show_results(data: InboxDecisions, ctx: Context) -> str:
    lines = []
    for result in data["results"]:
        if _concerns_relation(result):
            lines.append(related(result, ctx.clock()))
        else:
            lines.append(receipt(result))
    for proposal in data.get("left", []):
        lines.append(f"Left {named(proposal)} waiting, since it would change an enforced rule; accept it by name.")
    return "\n".join(lines) or _EMPTY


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
        _accept,
        _show_results,
        [
            _REFS,
            _ALL,
            Option("--keep-both", "Keep the memory that it would replace, too."),
            Option("--text", "Accept it in these words.", "TEXT"),
            *FIELD_OPTIONS,
            CONFIRMED,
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
        _reject,
        _show_results,
        [_REFS, _ALL, CONFIRMED],
        examples=["crumbs inbox reject --all"],
    ),
)
