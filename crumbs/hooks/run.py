"""`crumbs hook AGENT EVENT`. Whatever happens, it exits with 0, soon: any other code can block the host."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.hooks.dialect import Dialect

_INPUT_SECONDS = 1.5
_WORK_SECONDS = 5.0  # Slow work stops here and gives what it has.
_ABANDON_SECONDS = 8  # The hook gives up here, inside the 10 s that hosts are told to wait.
_ROUTES = ("--plugin", "--local")  # They mark hooks that a host may run beside those in the user's settings.


class _Abandoned(BaseException):
    """Raised by the alarm. It is no Exception, so that nothing on the way catches it."""


def main(arguments: list[str]) -> int:
    ctx = None
    try:
        from crumbs.base.context import NESTED_VARIABLE, Context, working_folder

        if os.environ.get(NESTED_VARIABLE):
            return 0
        words, home = _without("--home", [word for word in arguments if word != "--json"])
        words, profile = _without("--profile", words)
        deadline = time.monotonic() + _WORK_SECONDS
        ctx = Context(os.environ, working_folder(), home=home, profile=profile, door="hook", deadline=deadline)
        _set_alarm()
        if words[1:] == ["git", "post-commit"]:
            from crumbs.tasks.commits import log_commit

            log_commit(ctx)
        else:
            _answer(ctx, words[1:])
    except BaseException as problem:
        if ctx:
            from crumbs.base.log import log

            log(ctx, " ".join(words), problem)
    return 0


def _answer(ctx: Context, words: list[str]) -> None:
    from crumbs.base import fastjson, files
    from crumbs.base.errors import UsageError
    from crumbs.base.text import encode
    from crumbs.hooks.stdin import read_input
    from crumbs.lifecycle.echo import is_echo
    from crumbs.lifecycle.events import respond
    from crumbs.model.event import BEFORE_TOOL, START

    route = " ".join(word for word in words if word in _ROUTES)
    words = [word for word in words if word not in _ROUTES]
    if len(words) != 2:
        raise UsageError("A hook takes an agent and an event; run `crumbs install` again.")
    agent, name = words
    dialect = _dialect(agent)
    if dialect is None or name not in dialect.events:
        raise UsageError(f"crumbs knows no event {name!r} of an agent {agent!r}; run `crumbs install` again.")
    try:
        payload = fastjson.loads_message(read_input(_INPUT_SECONDS))
    except ValueError as error:
        raise UsageError(f"The payload cannot be read: {error}.") from None
    if not isinstance(payload, dict):
        raise UsageError("The payload is not a JSON object.")
    if guest := dialect.hand_over(name, payload, ctx.env):
        route, (agent, name, payload) = f"{agent} {route}", guest
        dialect = _dialect(agent)
        if dialect is None or name not in dialect.events:
            return
    event = dialect.read(name, payload, ctx.env)
    if event is None:
        return
    if not _is_path(event.cwd):
        raise UsageError(f"The payload's folder, {event.cwd[:80]!r}, is no path.")
    injecting = {dialect.events[name] for name in dialect.injects}
    event.is_briefed_at_start, event.is_told_before_tool = START in injecting, BEFORE_TOOL in injecting
    ctx.agent, ctx.session = agent, event.session
    files.touch(ctx.heartbeat_path(agent, name))
    ctx = ctx.at(event.cwd)
    if is_echo(ctx, event, route):
        return
    reply = respond(ctx, event)
    if reply.context or reply.continue_with or reply.notice:
        output = encode(dialect.write(name, payload, reply) + "\n")
        while output:
            output = output[os.write(1, output) :]


def _dialect(agent: str) -> Dialect | None:
    module = f"crumbs.hooks.dialects.{agent}"
    if not (agent.isascii() and agent.isalnum()):
        return None
    try:
        __import__(module)
    except ModuleNotFoundError:
        return None
    dialect: Dialect = sys.modules[module].DIALECT
    return dialect


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def _without(flag: str, words: list[str]) -> tuple[list[str], str]:
    """The other words, and the flag's value."""
    if flag not in words[:-1]:
        return words, ""
    at = words.index(flag)
    return words[:at] + words[at + 2 :], words[at + 1]


def _set_alarm() -> None:
    if sys.platform != "win32":
        import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`.

        def abandon(*frame: object) -> None:
            raise _Abandoned(f"gave up after {_ABANDON_SECONDS} s")

        _signal.signal(_signal.SIGALRM, abandon)
        _signal.alarm(_ABANDON_SECONDS)
