"""Arguments that several commands share."""

from __future__ import annotations

from crumbs.cli.command import Operand, Option
from crumbs.model.memory import ASPECTS, BASES, POLICIES, RISKS, SCOPES_IN_VIEW, TYPES, UNATTENDED, VOLATILITIES

REF = Operand("ref", "A memory's id, a unique start of it, its file name or its exact title.", takes="words")
SCOPE = Option("--scope", "Only stores of this scope.", "SCOPE", choices=SCOPES_IN_VIEW)
CONFIRMED = Option("--confirmed", "The user said so. At a terminal this goes without saying.")


def _group(heading: str, *options: Option) -> tuple[Option, ...]:
    for option in options:
        option.group = heading
    return options


FIELDS = (
    *_group(
        "What it is",
        Option("--title", "A short name. By default, the start of the text.", "TITLE"),
        Option("--type", "A new memory is a fact by default.", "TYPE", usual=TYPES),
        Option("--description", "One line that stands in for a long text in the index and the context.", "TEXT"),
        Option("--subject", "What it settles. A store has one memory on it, which wins over its parents'.", "SUBJECT"),
        Option("--option", "For a decision: another choice that was considered.", "TEXT", key="options", repeats=True),
        Option("--expires", "A date (its end), a date and time, a span such as 30d, 2w or 6m, or never.", "WHEN"),
    ),
    *_group(
        "When it comes up",
        Option("--tag", "A label to filter by.", "TAG", key="tags", repeats=True),
        Option("--keyword", "Another word that someone might search for.", "WORD", key="keywords", repeats=True),
        Option("--on-path", "Bring it up when the agent touches a matching file.", "GLOB", key="paths", repeats=True),
        Option("--on-command", "Bring it up when the agent runs this.", "PATTERN", key="commands", repeats=True),
        Option("--pin", "Put it first in every conversation's context.", key="pinned"),
        Option("--manual", "Give it only when it is asked for, or when one of its triggers matches."),
        Option("--no-derive", "Ignore the files and errors that its text names.", key="derive", const=False),
    ),
    *_group(
        "How it is known",
        Option("--cite", "Code that it rests on, and is checked against.", "FILE[:A-B]", key="cites", repeats=True),
        Option("--basis", "By default, unverified.", "BASIS", usual=BASES),
        Option("--evidence", "The command or the quote that shows it; needed when it is measured.", "TEXT"),
        Option("--volatility", "Recheck it never, after 30 days or after 1 day.", "WORD", usual=VOLATILITIES),
        Option("--verify-with", "A command that passes while it holds; only `verify --run` runs it.", "COMMAND"),
    ),
    *_group(
        "Rules and preferences",
        Option("--applies-to", "The kind of task that it is limited to, such as code review.", "KIND"),
        Option("--aspect", "What a preference is about.", "ASPECT", usual=ASPECTS),
        Option("--pass-to", "Let a preference reach this descendant, or all.", "NAME", key="passes_to", repeats=True),
        Option("--risk", "How much harm a global one could do.", "RISK", usual=RISKS),
        Option("--policy", "When to ask about it again.", "POLICY", usual=POLICIES),
        Option("--unattended", "What to do when it is due and nobody is there.", "CHOICE", usual=UNATTENDED),
    ),
)
