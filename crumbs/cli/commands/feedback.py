"""feedback"""

from __future__ import annotations

from crumbs.cli.command import Command, Operand, Option
from crumbs.trust import wording as trust
from crumbs.trust.feedback import feedback

COMMANDS = (
    Command(
        "feedback",
        "Report that a memory was used, or is wrong or stale.",
        feedback,
        lambda data, ctx: trust.feedback(data, ctx.clock()),
        [
            Operand("ref", "A memory's id, a unique start of it, its file name or its exact title."),
            Operand("verdict", "used, wrong or stale."),
            Option("--note", "What is wrong with it, for whoever reviews it.", "TEXT"),
        ],
        details="Use lifts it in `recall`. A doubt lowers it, marks it and queues it for `review`. No file changes.",
        examples=["crumbs feedback k3f9a2 used", 'crumbs feedback k3f9a2 stale --note "The queue is SQS now."'],
    ),
)
