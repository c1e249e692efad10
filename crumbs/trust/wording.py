"""Words the results of `feedback` and `consent`, for the CLI and MCP alike."""

from __future__ import annotations

from typing import Any

from crumbs.base.text import count
from crumbs.memories.wording import named

Data = dict[str, Any]

END_THE_ASKING = "If they all hold for good, `crumbs consent confirm --all --always` ends the asking."


def feedback(data: Data, now: float) -> str:
    if data["verdict"] == "used":
        return f"Noted that {named(data['memory'])} was of use ({count(data['use']['used'], 'time')})."
    return (
        f"Marked {named(data['memory'])} as reported {data['verdict']}. It ranks lower and waits in `crumbs review`; "
        "if you know what is true, save that in its place."
    )


def instructions(data: Data, now: float) -> str:
    lines = [f"{named(memory)}  ({_terms(memory['consent'])})" for memory in data["memories"]]
    if more := data["total"] - len(lines):
        lines.append(f"… and {more:,} more.")
    if due := [memory["consent"] for memory in data["memories"] if memory["consent"]["due"]]:
        lines.append("Answer with `crumbs consent confirm REF` or `crumbs consent reject REF`.")
        lines += [END_THE_ASKING] * (sum(terms["risk"] != "sensitive" for terms in due) > 1)
    return "\n".join(lines) or "No global rule or preference needs your word."


def answers(data: Data, now: float) -> str:
    lines = []
    for memory in data["memories"]:
        consent = memory["consent"]
        if memory["status"] != "active":
            state = f"it is archived, and `crumbs restore {memory['id']}` brings it back"
        elif data["outcome"] == "rejected":
            state = f"it is still given{', marked as due' * consent['due']}; `crumbs forget {memory['id']}` ends that"
        else:
            state = f"only for {memory['applies_to']}; " * bool(memory["applies_to"]) + _terms(consent)
        lines.append(f"{data['outcome'].capitalize()} {named(memory)}: {state}.")
    lines += [f"{named(m)} is sensitive; confirm it alone." for m in data.get("alone", ())]
    return "\n".join(lines) or "Nothing is due."


def _terms(consent: Data) -> str:
    notes = ["due"] * consent["due"] + [consent["risk"]] * (consent["risk"] != "normal")
    notes += [f"level {consent['level']}"] * (consent["policy"] == "ladder")
    notes += ["never asked again" if consent["asked"] == "never" else f"asked {consent['asked']}"]
    return ", ".join(notes + [f"{consent['backlog']} in an unattended run"] * bool(consent["backlog"]))
