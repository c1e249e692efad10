"""Words the results of `feedback` and `consent`, for the CLI and MCP alike."""

from __future__ import annotations

from crumbs.base.text import count
from crumbs.memories.wording import named
from crumbs.trust.results import ConsentData, ConsentResult, FeedbackResult, Instruction, InstructionList

END_THE_ASKING = "If they all hold for good, `crumbs consent confirm --all --always` ends the asking."


def feedback(result: FeedbackResult, now: float) -> str:
    memory = named(result["memory"])
    if result["verdict"] == "used":
        return f"Noted that {memory} was of use ({count(result['use']['used'], 'time')})."
    return (
        f"Marked {memory} as reported {result['verdict']}. It ranks lower and waits in `crumbs review`; "
        "if you know what is true, save that in its place."
    )


def instructions(result: InstructionList, now: float) -> str:
    lines = [f"{named(memory)}  ({_consent_notes(memory['consent'])})" for memory in result["memories"]]
    left_out = result["total"] - len(lines)
    if left_out:
        lines.append(f"… and {left_out:,} more.")
    due = [memory["consent"] for memory in result["memories"] if memory["consent"]["due"]]
    if due:
        lines.append("Answer with `crumbs consent confirm REF` or `crumbs consent reject REF`.")
    not_sensitive = [consent for consent in due if consent["risk"] != "sensitive"]
    if len(not_sensitive) > 1:
        lines.append(END_THE_ASKING)
    return "\n".join(lines) or "No global rule or preference needs your word."


def answers(result: ConsentResult, now: float) -> str:
    """Words what `confirm`, `reject` or `override` did."""
    verb = result["outcome"].capitalize()
    lines = []
    for memory in result["memories"]:
        state = _state_after_answer(memory, was_rejected=result["outcome"] == "rejected")
        lines.append(f"{verb} {named(memory)}: {state}.")
    for memory in result.get("alone", ()):
        lines.append(f"{named(memory)} is sensitive; confirm it alone.")
    return "\n".join(lines) or "Nothing is due."


def _state_after_answer(memory: Instruction, *, was_rejected: bool) -> str:
    if memory["status"] != "active":
        return f"it is archived, and `crumbs restore {memory['id']}` brings it back"
    if was_rejected:
        mark = ", marked as due" if memory["consent"]["due"] else ""
        return f"it is still given{mark}; `crumbs forget {memory['id']}` ends that"
    notes = _consent_notes(memory["consent"])
    if memory["applies_to"]:
        return f"only for {memory['applies_to']}; {notes}"
    return notes


def _consent_notes(consent: ConsentData) -> str:
    notes = []
    if consent["due"]:
        notes.append("due")
    if consent["risk"] != "normal":
        notes.append(consent["risk"])
    if consent["policy"] == "ladder":
        notes.append(f"level {consent['level']}")
    notes.append("never asked again" if consent["asked"] == "never" else f"asked {consent['asked']}")
    if consent["backlog"]:
        notes.append(f"{consent['backlog']} in an unattended run")
    return ", ".join(notes)
