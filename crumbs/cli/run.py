"""Runs one command, and turns every failure into a sentence and an exit code."""

from __future__ import annotations

import os
import sys

from crumbs import __version__
from crumbs.base import fastjson
from crumbs.base.context import Context, working_folder
from crumbs.base.errors import Bug, CrumbsError, UsageError, closest
from crumbs.cli import terminal
from crumbs.cli.table import MODULES, find

# What people try first, from other tools.
_ELSEWHERE = {
    **dict.fromkeys(("add", "save", "note"), "remember"),
    **dict.fromkeys(("search", "find", "grep"), "recall"),
    **dict.fromkeys(("rm", "remove", "delete"), "forget"),
    **dict.fromkeys(("init", "setup"), "install"),
    **dict.fromkeys(("version", "-V", "-v"), "--version"),
    **{word: f"inbox {word}" for word in ("accept", "reject")},
    "update": "edit",
}


def main(arguments: list[str]) -> int:
    try:
        return _Invocation(arguments).run()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


class _Invocation:
    def __init__(self, arguments: list[str]) -> None:
        self._words = _command_first(arguments)
        self._flags = self._words[: self._words.index("--")] if "--" in self._words else self._words
        self._ctx = self._context("", "")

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
            return self._fail(Bug(log.describe(bug)))

    def _dispatch(self) -> int:
        words = self._words
        if "--version" in self._flags[:2] and words[0].startswith("-"):
            return self._print({"version": __version__}, f"crumbs {__version__}")
        # In `remember use df -h for sizes`, showing help and ending well would pass for a save.
        has_short = "-h" in self._flags[: 2 if words[:1] == ["remember"] else None]
        wants_help = words[:1] == ["help"] or "--help" in self._flags or has_short
        words = words[1:] if words[:1] == ["help"] else words
        if not words or (wants_help and words[0].startswith("-")) or words == ["--json"]:
            from crumbs.cli.help import overview

            terminal.say(overview())
            return 0
        if words[0] not in MODULES:
            meant = _ELSEWHERE.get(words[0]) or closest(words[0], list(MODULES))
            remedy = f"did you mean {meant}?" if meant else "`crumbs --help` lists them."
            if words[0].startswith("-") and any(word in MODULES for word in words):
                remedy = "put options after the command's name."
            raise UsageError(f"There is no command {words[0]!r}; {remedy}")
        command, subcommands = find(words)
        if wants_help:
            from crumbs.cli.help import command_help

            terminal.say(command_help(command))
            return 0
        values = command.parse(words[len(command.name.split()) :], [other.word for other in subcommands])
        self._ctx = self._context(values.pop("home", ""), values.pop("profile", ""))
        is_json = values.pop("json", False)
        data = command.run(self._ctx, **values)
        self._print(data, "" if is_json else command.show(data, self._ctx))
        if self._ctx.written:
            from crumbs.history import autobackup

            autobackup.request(self._ctx)
        return 1 if command.failed(data) else 0

    def _context(self, home: str, profile: str) -> Context:
        is_user = terminal.is_typed_by_user(os.environ)
        return Context(os.environ, working_folder(), home=home, profile=profile, user_present=is_user)

    def _print(self, data: dict[str, object], text: str) -> int:
        if "--json" in self._flags:
            terminal.write(fastjson.dumps(data, 2 * terminal.is_terminal(sys.stdout)) + "\n", sys.stdout)
        elif text:
            terminal.say(text)
        return 0

    def _fail(self, error: CrumbsError) -> int:
        from crumbs.base.redact import redact
        from crumbs.memories.wording import failure

        message = redact(str(error))[0]
        self._print({"error": message, "kind": error.kind, **error.details}, "")
        terminal.note(failure(f"crumbs: {message}", error.details, self._ctx.clock()))
        return error.exit_code


def _command_first(arguments: list[str]) -> list[str]:
    """The options that every command takes may also stand before its name."""
    start = 0
    while start < len(arguments) and arguments[start].partition("=")[0] in ("--json", "--home", "--profile"):
        start += 2 if arguments[start] in ("--home", "--profile") else 1
    rest, common = arguments[start:], arguments[:start]
    end = rest.index("--") if "--" in rest else len(rest)
    return [*rest[:end], *common, *rest[end:]]
