"""Arguments that several commands share."""

from __future__ import annotations

from crumbs.cli.command import Operand, Option
from crumbs.model.fields import FIELDS as MEMORY_FIELDS
from crumbs.model.memory import SCOPES_IN_VIEW

REF = Operand("ref", "A memory's id, a unique start of it, its file name or its exact title.", takes="words")
SCOPE = Option("--scope", "Only stores of this scope.", "SCOPE", choices=SCOPES_IN_VIEW)
CONFIRMED = Option("--confirmed", "The user asked for this. At a terminal, that is assumed.")
QUOTE = Option("--quote", "For agents: the user's exact words, from a recent prompt, that say this.", "TEXT")
NOT_SECRET = Option("--not-secret", "Keep what redaction would remove, and let sync send it. Only the user can.")


def field_option(name: str, help: str, value: str = "") -> Option:
    """Returns the flag that sets a memory's field. Its name and kind come from the table of fields."""
    field = MEMORY_FIELDS[name]
    word = field.flag.replace("_", "-")
    if field.default is True:
        return Option(f"--no-{word}", help, key=field.argument, const=False)
    repeats = field.argument_type is list
    return Option(f"--{word}", help, value, key=field.argument, repeats=repeats, usual=field.choices)


def _group(heading: str, *options: Option) -> tuple[Option, ...]:
    for option in options:
        option.group = heading
    return options


FIELD_OPTIONS = (
    *_group(
        "What it is",
        field_option("title", "A short name. By default, the start of the text.", "TITLE"),
        field_option("type", "A new memory is a fact by default.", "TYPE"),
        field_option("description", "One line that stands in for a long text in the index and the context.", "TEXT"),
        field_option(
            "subject",
            "What it settles. A store has one memory per subject, which overrides a parent's.",
            "SUBJECT",
        ),
        field_option("options", "For a decision: another choice that was considered.", "TEXT"),
        field_option(
            "expires",
            "A date (the end of that day), a date and time, a span such as 30d, 2w or 6m, or never.",
            "WHEN",
        ),
    ),
    *_group(
        "When it comes up",
        field_option("tags", "A label to filter by.", "TAG"),
        field_option("keywords", "Another word that someone might search for.", "WORD"),
        field_option("paths", "Bring it up when the agent touches a matching file.", "GLOB"),
        field_option("commands", "Bring it up when the agent runs this.", "PATTERN"),
        field_option(
            "enforce", "Hold the first such edit or command, ask about each, or refuse it; `off` lifts it.", "HOW"
        ),
        field_option("pinned", "Put it first in every conversation's context."),
        field_option("manual", "Give it only when it is asked for, or when one of its triggers matches."),
        field_option("role", "Give it only to subagents of this type, and to agents bound to this profile.", "NAME"),
        field_option("derive", "Ignore the files and errors that its text names."),
    ),
    *_group(
        "How it is known",
        field_option("cites", "Code that it is based on. crumbs notices when that code changes.", "FILE[:A-B]"),
        field_option("basis", "By default, unverified.", "BASIS"),
        field_option("evidence", "The command or the quote that shows it; needed when it is measured.", "TEXT"),
        field_option("volatility", "Recheck it never, after 30 days or after 1 day.", "WORD"),
        field_option("verify_with", "A command that passes while it holds; only `verify --run` runs it.", "COMMAND"),
    ),
    *_group(
        "Rules and preferences",
        field_option("applies_to", "The kind of task that it is limited to, such as code review.", "KIND"),
        field_option("aspect", "What a preference is about.", "ASPECT"),
        field_option("passes_to", "Pass a preference on to this descendant project, or to `all`.", "NAME"),
        field_option("risk", "How much harm a global rule or preference could do.", "RISK"),
        field_option("policy", "When to ask about it again.", "POLICY"),
        field_option("unattended", "What to do when it is due to be confirmed and no user is there to ask.", "CHOICE"),
    ),
)
