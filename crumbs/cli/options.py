"""Arguments that several commands share."""

from crumbs.cli.command import Operand, Option
from crumbs.model.memory import SCOPES_IN_VIEW, TYPES

REF = Operand("ref", "A memory's id, a unique start of it, its file name or its exact title.", takes="words")
SCOPE = Option("--scope", "Only stores of this scope.", "SCOPE", choices=SCOPES_IN_VIEW)
CONFIRMED = Option("--confirmed", "The user said so. At a terminal this goes without saying.")

FIELDS = (
    Option("--title", "A short name. By default, the start of the text.", "TITLE"),
    Option("--description", "One line that stands in for a long text in the index and the context.", "TEXT"),
    Option("--type", f"One of: {', '.join(TYPES)}.", "TYPE"),
    Option("--tag", "A label to filter by.", "TAG", key="tags", repeats=True),
    Option("--keyword", "Another word that someone might search for.", "WORD", key="keywords", repeats=True),
    Option("--on-path", "Bring it up when the agent touches a matching file.", "GLOB", key="paths", repeats=True),
    Option("--on-command", "Bring it up when the agent runs this.", "PATTERN", key="commands", repeats=True),
    Option(
        "--cite", "The code that it rests on; touching that file brings it up.", "FILE[:A-B]", key="cites", repeats=True
    ),
    Option("--subject", "What it is about. On one subject, a project's memory wins over its parents'.", "SUBJECT"),
    Option(
        "--pass-to", "Let a preference reach this descendant project, or all.", "NAME", key="passes_to", repeats=True
    ),
    Option("--expires", "A date (its end), a date and time, a span such as 30d, 2w or 6m, or never.", "WHEN"),
    Option("--pin", "Put it first in every conversation's context.", key="pinned"),
)
