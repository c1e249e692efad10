"""The `log` and `undo` commands."""

from __future__ import annotations

from crumbs.cli.command import Command, Operand, Option
from crumbs.history import wording
from crumbs.history.log import log
from crumbs.history.undo import undo
from crumbs.model.memory import SCOPES

COMMANDS = (
    Command(
        "log",
        "Show who changed what, and when.",
        log,
        lambda data, ctx: wording.log(data, ctx.clock()),
        [
            Operand("ref", "A memory, or the id of one change to show in full.", takes="words", optional=True),
            Option("--session", "Only what this conversation wrote. The start of its id will do.", "ID"),
            Option("--scope", "Only this store.", "SCOPE", choices=SCOPES),
            Option("--limit", "How many changes; 20 by default.", "N"),
            Option("--before", "Only changes that are older than this one.", "ID"),
            Option("--diff", "Show how each file changed."),
            Option("--all", "Also show housekeeping."),
        ],
        details="It covers what crumbs did on this machine. Edits by hand are not on record.",
        examples=["crumbs log", "crumbs log k3f9a2 --diff", "crumbs log --session 5f2c81"],
    ),
    Command(
        "undo",
        "Revert the last change, or a named one.",
        undo,
        lambda data, ctx: wording.undo(data, ctx.clock()),
        [
            Operand("ref", "A change's id, or a memory whose last change is meant.", takes="words", optional=True),
            Option("--dry-run", "Say what would be undone."),
        ],
        details="Run again, it goes further back. It refuses when a file has changed since, so nothing is lost. "
        "Undoing an undo does the change again.",
        examples=["crumbs undo", "crumbs undo w7d20xqa"],
    ),
)
