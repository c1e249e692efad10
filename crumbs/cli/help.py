"""The text of --help."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from crumbs.cli.command import COMMON_OPTIONS, Command, Operand, Option
from crumbs.cli.table import HEADINGS, family
from crumbs.cli.terminal import bold

_WIDTH = 100


def overview() -> str:
    parts = ["crumbs: memory for coding agents.", "Usage: crumbs COMMAND [--json] [--home DIR] [--profile NAME]"]
    for heading, names in HEADINGS.items():
        parts.append(_table(heading, [(name, family(name)[0].summary) for name in names], 12))
    return "\n\n".join([*parts, "`crumbs COMMAND --help` has the options and examples."])


def command_help(command: Command) -> str:
    parts = [command.summary, f"Usage: {usage(command)}", textwrap.fill(command.details, _WIDTH)]
    subcommands = [other for other in family(command.name.split()[0]) if other.name.startswith(command.name + " ")]
    rows = [(label(a), explanation(a)) for a in [*command.arguments, *COMMON_OPTIONS]]
    parts.append(_table("Arguments", rows))
    parts.append(_table("Subcommands", [(other.name, other.summary) for other in subcommands]) if subcommands else "")
    parts.append("\n  ".join([bold("Examples"), *command.examples]))
    return "\n\n".join(filter(None, parts))


def usage(command: Command) -> str:
    operands = [f"[{label(o)}]" if o.optional else label(o) for o in command.operands]
    required = [label(option) for option in command.options if option.required]
    others = ["[options]"] * (len(command.options) > len(required))
    return " ".join(["crumbs", command.name, *operands, *required, *others])


def label(argument: Option | Operand) -> str:
    if isinstance(argument, Operand):
        return argument.name + "..." * (argument.takes == "list")
    return f"{argument.flag} {argument.value}".strip()


def explanation(argument: Option | Operand) -> str:
    if isinstance(argument, Operand):
        return argument.help
    choices = f" One of: {', '.join(argument.choices)}." * bool(argument.choices)
    return argument.help + choices + " Can be repeated." * argument.repeats


def _table(heading: str, rows: Sequence[tuple[str, str]], least: int = 0) -> str:
    width = max(least, *(len(name) + 2 for name, _ in rows))
    indent = " " * (width + 2)
    lines = [
        textwrap.fill(text, _WIDTH, initial_indent=f"  {name:{width}}", subsequent_indent=indent) for name, text in rows
    ]
    return "\n".join([bold(heading), *lines])
