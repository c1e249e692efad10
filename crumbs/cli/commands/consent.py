"""consent and taste"""

from __future__ import annotations

import textwrap
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import CONFIRMED, REF
from crumbs.skills.file import export_text
from crumbs.skills.taste import taste
from crumbs.trust import consent
from crumbs.trust import wording as trust

_REFS = "Ids, file names or exact titles."
_WHICH = "Was that [1] an exception, or is the instruction [2] too broad, [3] outdated or [4] badly worded?"
_FOLLOW_UP = {
    "too-broad": ("applies_to", "Which kind of task does it hold for?"),
    "badly-worded": ("text", "Its new text:"),
}


def _override(ctx: Context, ref: str, **values: Any) -> dict[str, Any]:
    if terminal.can_ask() and ctx.user_present:
        memory = consent.instruction(ctx, ref)
        if not values.keys() & {"text", "applies_to"} and values.get("because", "too-broad") in _FOLLOW_UP:
            terminal.note(f"{memory['id']} says:\n\n{textwrap.indent(memory['body'], '  ')}\n")
        values["because"] = values.get("because") or _reason()
        if values["because"] in _FOLLOW_UP and not values.keys() & {"text", "applies_to"}:
            key, question = _FOLLOW_UP[values["because"]]
            values[key] = _answer(question)
    return consent.override(ctx, ref, **values)


def _reason() -> str:
    """By its number, or a word of its name."""
    while True:
        words = set(_answer(_WHICH).lower().replace("-", " ").split())
        named = [reason for n, reason in enumerate(consent.REASONS, 1) if words & {str(n), *reason.split("-")}]
        if len(named) == 1:
            return named[0]


def _answer(question: str) -> str:
    if not (answer := terminal.ask(question)):
        raise CrumbsError("There was no answer, so nothing has changed.")
    return answer


def _answered(data: dict[str, Any], ctx: Context) -> str:
    return trust.answers(data, ctx.clock())


COMMANDS = (
    Command(
        "consent",
        "List the global rules and preferences that are due for your confirmation.",
        consent.listing,
        lambda data, ctx: trust.instructions(data, ctx.clock()),
        [Option("--all", "List every one, with its level and when you are next asked.")],
        details="What you typed yourself is never asked about. A rule that an agent proposed or an import brought is "
        "asked about less and less often. `crumbs edit` sets --risk, --policy and --unattended.",
        examples=["crumbs consent", "crumbs consent --all"],
    ),
    Command(
        "consent confirm",
        "Say that an instruction still holds. It climbs one step.",
        consent.confirm,
        _answered,
        [
            Operand("refs", _REFS, takes="list", optional=True, name="REF"),
            Option("--all", "All that are due, or with --always all, except the sensitive ones."),
            Option("--always", "Never ask about it again."),
            CONFIRMED,
        ],
        examples=["crumbs consent confirm k3f9a2", "crumbs consent confirm --all --always"],
    ),
    Command(
        "consent reject",
        "Say that it does not. Its level is halved.",
        consent.reject,
        _answered,
        [Operand("refs", _REFS, takes="list", name="REF"), CONFIRMED],
        examples=["crumbs consent reject k3f9a2"],
    ),
    Command(
        "consent override",
        "Say that you went against an instruction, and why. Its level is halved.",
        _override,
        _answered,
        [
            REF,
            Option("--because", "Which it was; a terminal asks.", "REASON", choices=consent.REASONS),
            Option("--applies-to", "If it is too broad: the kind of task that it does hold for.", "KIND"),
            Option("--text", "If it is too broad or badly worded: the better text.", "TEXT"),
            CONFIRMED,
        ],
        details="An exception changes nothing else. An outdated instruction is archived.",
        examples=['crumbs consent override k3f9a2 --because too-broad --applies-to "release branches"'],
    ),
    Command(
        "taste",
        "Render the preferences that hold here as a skill file.",
        taste,
        lambda data, ctx: export_text(data),
        [
            Option("--write", "Write it where the installed hosts look for skills."),
            Option("--out", "Write it to this Markdown file, or into this folder of skills.", "PATH"),
            Option("--agent", "Write it for this host.", "NAME", key="agents", repeats=True),
            Option("--local", "Write it into this project."),
        ],
        details="Without a flag it is printed. A file for all projects holds the global preferences alone. A file "
        "that you wrote or edited is never overwritten.",
        examples=["crumbs taste", "crumbs taste --agent claude"],
        failed=lambda data: not data["ok"],
    ),
)
