"""Declares the command `feedback`."""

from __future__ import annotations

from crumbs.cli.command import Command, Operand, Option
from crumbs.trust import wording
from crumbs.trust.feedback import feedback

COMMANDS = (
    Command(
        "feedback",
        "Report that a memory was used, or is wrong or stale.",
        feedback,
        lambda result, ctx: wording.feedback(result, ctx.clock()),
        [
            Operand("ref", "A memory's id, a unique start of it, its file name or its exact title."),
            Operand("verdict", "used, wrong or stale."),
            Option("--note", "What is wrong with it, for whoever reviews it.", "TEXT"),
        ],
        details="A memory that was used ranks higher in `recall`. One that is wrong or stale ranks lower, is marked, "
        "and waits in `review`. The memory's file does not change.",
        examples=["crumbs feedback k3f9a2 used", 'crumbs feedback k3f9a2 stale --note "The queue is SQS now."'],
    ),
)
