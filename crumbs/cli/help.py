"""Writes the text of --help."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from crumbs.cli.command import COMMON_OPTIONS, Command, Operand, Option
from crumbs.cli.table import HEADINGS, MAIN_COMMANDS, find, with_subcommands
from crumbs.cli.terminal import bold

_WIDTH = 100
_COMMAND_COLUMN = 12  # The overview's tables share this width, so that they line up.


def overview(*, every_command: bool = False) -> str:
    parts = ["crumbs: memory for coding agents.", "Usage: crumbs COMMAND [--json] [--home DIR] [--profile NAME]"]
    for heading, names in (HEADINGS if every_command else MAIN_COMMANDS).items():
        rows = [(name, with_subcommands(name)[0].summary) for name in names]
        parts.append(_table(heading, rows, _COMMAND_COLUMN))
    closing = "`crumbs COMMAND --help` has the options and examples."
    if not every_command:
        closing += "\n`crumbs help --all` lists every command, with those for tasks, sync, documents and tidying."
    parts.append(closing)
    return "\n\n".join(parts)


def command_help(command: Command) -> str:
    parts = [command.summary, f"Usage: {usage(command)}"]
    if command.details:
        parts.append(textwrap.fill(command.details, _WIDTH))
    _, subcommands = find(command.name.split())
    if subcommands:
        parts.append(_table("Subcommands", [(other.name, other.summary) for other in subcommands]))
    for heading, arguments in grouped([*command.arguments, *COMMON_OPTIONS]).items():
        rows = [(label(argument), explanation(argument)) for argument in arguments]
        parts.append(_table(heading or "Arguments", rows))
    parts.append("\n  ".join([bold("Examples"), *command.examples]))
    return "\n\n".join(parts)


def grouped(arguments: Sequence[Option | Operand]) -> dict[str, list[Option | Operand]]:
    """Returns the arguments by their heading. Those that have none come first, under ""."""
    groups: dict[str, list[Option | Operand]] = {"": []}
    for argument in arguments:
        heading = argument.group if isinstance(argument, Option) else ""
        groups.setdefault(heading, []).append(argument)
    return groups


def usage(command: Command) -> str:
    words = ["crumbs", command.name]
    for operand in command.operands:
        words.append(f"[{label(operand)}]" if operand.optional else label(operand))
    words += [label(option) for option in command.options if option.required]
    if any(not option.required for option in command.options):
        words.append("[options]")
    return " ".join(words)


def label(argument: Option | Operand) -> str:
    if isinstance(argument, Option):
        return f"{argument.flag} {argument.value}".strip()
    if argument.takes == "list":
        return f"{argument.name}..."
    return argument.name


def explanation(argument: Option | Operand) -> str:
    text = argument.help
    if isinstance(argument, Operand):
        return text
    if argument.offered:
        text += f" One of: {', '.join(argument.offered)}."
    if argument.repeats:
        text += " Can be repeated."
    return text


def _table(heading: str, rows: Sequence[tuple[str, str]], least_width: int = 0) -> str:
    """Lays out rows of a name and its explanation in two columns."""
    longest = max(len(name) for name, _ in rows)
    width = max(least_width, longest + 2)
    indent = " " * (width + 2)
    lines = [bold(heading)]
    for name, text in rows:
        lines.append(textwrap.fill(text, _WIDTH, initial_indent=f"  {name:{width}}", subsequent_indent=indent))
    return "\n".join(lines)
