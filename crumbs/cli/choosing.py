"""Asks the user to choose among a few answers."""

from __future__ import annotations

import sys

from crumbs.base.context import Context
from crumbs.cli import terminal

_LONGEST_WITH_KEY = 9  # An answer up to this length is shown with its first letter in brackets.


def can_choose(ctx: Context) -> bool:
    """True if the user can be asked. They cannot when a program reads the output, or on an agent's terminal."""
    is_for_a_program = "--json" in sys.argv or not terminal.is_terminal(sys.stdout)
    return ctx.user_present and terminal.can_ask() and not is_for_a_program


def choose(*answers: str) -> str:
    """Asks until the user types one of the answers or "quit", whole or by its start. The end of input is "quit"."""
    answers = (*answers, "quit")
    question = ", ".join(_label(answer) for answer in answers) + "?"
    while True:
        terminal.say(question, sys.stderr, end=" ")
        line = sys.stdin.readline()
        if not line:
            terminal.note("")
            return "quit"
        typed = line.strip().lower()
        matches = [answer for answer in answers if answer.startswith(typed)]
        if len(matches) == 1:
            return matches[0]


def _label(answer: str) -> str:
    if len(answer) > _LONGEST_WITH_KEY:
        return answer
    return f"[{answer[0]}]{answer[1:]}"
