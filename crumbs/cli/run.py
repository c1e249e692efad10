"""Runs one command, and turns every failure into a sentence and an exit code."""

from __future__ import annotations

import os
import sys

from crumbs import __version__
from crumbs.base import fastjson
from crumbs.base.context import Context, working_folder
from crumbs.base.errors import CrumbsError, UsageError, closest
from crumbs.cli import terminal
from crumbs.cli.table import MODULES, find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.cli.command import Command, Values

# For words that people know from other tools, the command that they probably mean.
_COMMAND_SYNONYMS = {
    **dict.fromkeys(("add", "save", "note"), "remember"),
    **dict.fromkeys(("search", "find", "grep"), "recall"),
    **dict.fromkeys(("rm", "remove", "delete"), "forget"),
    **dict.fromkeys(("init", "setup"), "install"),
    **dict.fromkeys(("version", "-V", "-v"), "--version"),
    "accept": "inbox accept",
    "reject": "inbox reject",
    "update": "edit",
}
_INTERRUPTED = 130  # The exit code that shells give for Ctrl-C.


def main(arguments: list[str]) -> int:
    try:
        return _Invocation(arguments).run()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        terminal.silence(sys.stdout)
        return 0


class _Invocation:
    def __init__(self, arguments: list[str]) -> None:
        self._words = _command_first(arguments)
        self._flags = _before_double_dash(self._words)  # Only these words can be flags.
        self._ctx = _context()

    def run(self) -> int:
        try:
            return self._dispatch()
        except CrumbsError as error:
            return self._fail(error)
        except BrokenPipeError:
            raise
        except Exception as bug:
            from crumbs.base import log

            log.log(self._ctx, f"crumbs {self._words[0]}", bug)
            return self._fail(log.as_users_error(bug))

    def _dispatch(self) -> int:
        words = self._words
        if not words:
            return _print_overview()
        if words[0].startswith("-") and "--version" in self._flags[:2]:
            self._print({"version": __version__}, f"crumbs {__version__}")
            return 0

        wants_help = self._wants_help()
        if words[0] == "help":
            words = words[1:]
        if not words or words == ["--json"] or (wants_help and words[0].startswith("-")):
            return _print_overview(every_command="--all" in words)
        if words[0] not in MODULES:
            raise UsageError(f"There is no command {words[0]!r}; {_advice_for_command(words)}")

        command, subcommands = find(words)
        if wants_help:
            from crumbs.cli.help import command_help

            terminal.say(command_help(command))
            return 0
        name_length = len(command.name.split())
        values = command.parse(words[name_length:], [other.word for other in subcommands])
        return self._run_command(command, values)

    def _wants_help(self) -> bool:
        if self._words[0] == "help" or "--help" in self._flags:
            return True
        if self._words[0] == "remember":
            # In `remember use df -h for sizes`, showing help and exiting with 0 would look like a save.
            return "-h" in self._flags[:2]
        return "-h" in self._flags

    def _run_command(self, command: Command, values: Values) -> int:
        self._ctx = _context(home=values.pop("home", ""), profile=values.pop("profile", ""))
        self._ctx.is_confirmed = bool(values.get("confirmed"))
        is_json = values.pop("json", False)
        result = command.run(self._ctx, **values)
        text = "" if is_json else command.show(result, self._ctx)
        self._print(result, text)
        if self._ctx.written:
            from crumbs.admin.after_writing import after_writing

            after_writing(self._ctx)
        return 1 if command.failed(result) else 0

    def _print(self, result: object, text: str) -> None:
        """Prints the result as JSON if --json was given, and else the text."""
        if "--json" in self._flags:
            indent = 2 if terminal.is_terminal(sys.stdout) else 0
            terminal.write(fastjson.dumps(result, indent) + "\n", sys.stdout)
        elif text:
            terminal.say(text)

    def _fail(self, error: CrumbsError) -> int:
        from crumbs.base.redact import redact
        from crumbs.memories.wording import failure

        message, _ = redact(str(error))
        self._print({"error": message, "kind": error.kind, **error.details}, "")
        terminal.note(failure(f"crumbs: {message}", error.details, self._ctx.clock()))
        return error.exit_code


def _context(home: str = "", profile: str = "") -> Context:
    is_user = terminal.is_typed_by_user(os.environ)
    return Context(os.environ, working_folder(), home=home, profile=profile, user_present=is_user)


def _print_overview(*, every_command: bool = False) -> int:
    from crumbs.cli.help import overview

    terminal.say(overview(every_command=every_command))
    return 0


def _advice_for_command(words: list[str]) -> str:
    """Returns what to tell someone whose first word is no command."""
    first = words[0]
    if first.startswith("-") and any(word in MODULES for word in words):
        return "put options after the command's name."
    meant = _COMMAND_SYNONYMS.get(first) or closest(first, list(MODULES))
    if meant:
        return f"did you mean {meant}?"
    return "`crumbs help --all` lists them."


def _command_first(arguments: list[str]) -> list[str]:
    """Moves --json, --home and --profile from before the command's name to after its arguments."""
    start = 0
    while start < len(arguments):
        word = arguments[start]
        if word in ("--home", "--profile"):
            start += 2
        elif word == "--json" or word.startswith(("--json=", "--home=", "--profile=")):
            start += 1
        else:
            break
    common = arguments[:start]
    rest = arguments[start:]
    end = len(_before_double_dash(rest))
    return [*rest[:end], *common, *rest[end:]]


def _before_double_dash(words: list[str]) -> list[str]:
    if "--" in words:
        return words[: words.index("--")]
    return words
