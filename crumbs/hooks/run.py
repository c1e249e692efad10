"""Runs `crumbs hook AGENT EVENT`.

Whatever happens, it exits soon and with 0, because any other code can block the host. So crumbs' own modules are
imported inside the functions, where a failure to import is caught too.
"""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.hooks.dialect import Dialect, Payload
    from crumbs.hooks.watchdog import Watchdog
    from crumbs.model.event import Event, HookReply

_INPUT_SECONDS = 1.5
_WORK_SECONDS = 5.0  # Slow work stops here and gives what it has.
# These flags mark hooks that a host may run beside those in the user's settings, so that one event arrives twice.
_ROUTE_FLAGS = ("--plugin", "--local")
_SHELL_FLAG = "--shell"  # It is for the launcher, which can answer that hook without starting Python.
_STDOUT = 1


def main(arguments: list[str]) -> int:
    ctx = None
    watchdog = None
    try:
        from crumbs.base.context import NESTED_VARIABLE, Context, working_folder
        from crumbs.hooks.watchdog import Watchdog

        if os.environ.get(NESTED_VARIABLE):
            return 0
        words = [word for word in arguments if word != "--json"]
        home = _pop_option(words, "--home")
        profile = _pop_option(words, "--profile")
        deadline = time.monotonic() + _WORK_SECONDS
        ctx = Context(os.environ, working_folder(), home=home, profile=profile, door="hook", deadline=deadline)
        watchdog = Watchdog()
        watchdog.start()
        if words[1:] == ["git", "post-commit"]:
            _log_commit(ctx)
        else:
            _answer(ctx, words[1:], watchdog)
    except BaseException as problem:
        if ctx:
            from crumbs.base.log import log

            log(ctx, " ".join(words), problem)
    if watchdog:
        watchdog.stop()
    return 0


def _log_commit(ctx: Context) -> None:
    from crumbs.core.switch import why_off
    from crumbs.tasks.commits import log_commit

    if not why_off(ctx):
        log_commit(ctx)


def _answer(ctx: Context, words: list[str], watchdog: Watchdog) -> None:
    """Reads the payload, and prints the reply to its event. `words` are the arguments after `hook`."""
    from crumbs.base import files
    from crumbs.base.errors import UsageError
    from crumbs.core.switch import why_off
    from crumbs.lifecycle.echo import is_echo
    from crumbs.lifecycle.events import respond

    route = " ".join(word for word in words if word in _ROUTE_FLAGS)
    is_for_shell = _SHELL_FLAG in words
    words = [word for word in words if word not in (*_ROUTE_FLAGS, _SHELL_FLAG)]
    if len(words) != 2:
        raise UsageError("A hook takes an agent and an event; run `crumbs install` again.")
    agent, name = words
    dialect = _dialect_for(agent, name)
    if dialect is None:
        raise UsageError(f"crumbs knows no event {name!r} of an agent {agent!r}; run `crumbs install` again.")
    payload = _read_payload()

    guest = dialect.guest_call(name, payload, ctx.env)
    if guest:
        route = f"{agent} {route}"
        if is_for_shell:  # A guest that ignores matchers runs both of the hooks before a tool.
            route += _SHELL_FLAG
        agent = guest.agent
        name = guest.name
        payload = guest.payload
        dialect = _dialect_for(agent, name)
        if dialect is None:
            return

    event = dialect.read(name, payload, ctx.env)
    if event is None:
        return
    if not _is_path(event.cwd):
        raise UsageError(f"The payload's folder, {event.cwd[:80]!r}, is no path.")
    ctx.agent = agent
    ctx.agent_type = event.agent_type
    if "--plugin" in route or os.name == "nt":  # Only the launcher for sh ever skips a hook.
        event.may_skip_before_command = False
    _note_what_host_can_inject(ctx, event, dialect)
    ctx.session = event.session
    ctx = ctx.at(event.cwd)
    if why_off(ctx):
        return
    files.touch(ctx.heartbeat_path(agent, name))

    def send(reply: HookReply) -> None:
        if not reply.is_empty and watchdog.claim_reply():
            _print(dialect.write(name, payload, reply))

    def send_rescue() -> None:
        from crumbs.lifecycle.rescue import rescue

        send(rescue(ctx, event))

    watchdog.rescue = send_rescue
    if not is_echo(ctx, event, route):
        with files.OneDriveFlush():
            send(respond(ctx, event))


def _dialect_for(agent: str, name: str) -> Dialect | None:
    """Returns the agent's dialect, or None if crumbs does not know the agent or this event of it."""
    if not (agent.isascii() and agent.isalnum()):
        return None
    module = f"crumbs.hooks.dialects.{agent}"
    try:
        __import__(module)
    except ModuleNotFoundError:
        return None
    dialect: Dialect = sys.modules[module].DIALECT
    return dialect if name in dialect.events else None


def _read_payload() -> Payload:
    from crumbs.base import fastjson
    from crumbs.base.errors import UsageError
    from crumbs.hooks.stdin import read_input

    try:
        payload = fastjson.loads_message(read_input(_INPUT_SECONDS))
    except ValueError as error:
        raise UsageError(f"The payload cannot be read: {error}.") from None
    if not isinstance(payload, dict):
        raise UsageError("The payload is not a JSON object.")
    return payload


def _note_what_host_can_inject(ctx: Context, event: Event, dialect: Dialect) -> None:
    """Records which of the host's other events reach the model, so that this one can make up for those that do not."""
    from crumbs.model.event import BEFORE_TOOL, END, START

    unseen = [name for name in dialect.may_be_unwired if not os.path.exists(ctx.heartbeat_path(ctx.agent, name))]
    kinds = {dialect.events[name] for name in dialect.injects if name not in unseen}
    event.is_briefed_at_start = START in kinds
    event.tells_no_end = END not in dialect.events.values()
    event.is_told_before_tool = BEFORE_TOOL in kinds


def _print(text: str) -> None:
    """Writes without a buffer, because a hook's process ends without flushing one."""
    from crumbs.base.text import encode

    output = encode(text + "\n")
    while output:
        written = os.write(_STDOUT, output)
        output = output[written:]


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def _pop_option(words: list[str], flag: str) -> str:
    """Takes a flag and its value out of the words, and returns the value. It is "" if the flag has none."""
    if flag not in words[:-1]:
        return ""
    at = words.index(flag)
    value = words[at + 1]
    del words[at : at + 2]
    return value
