"""Answers an event only once when it arrives by several routes.

The routes are the host's own hooks, the plugin's, and those of another host that it also runs. Whichever comes first is
answered. Settings cannot decide it beforehand, since a host may be skipping any of them.
"""

from __future__ import annotations

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.core.conversation import Conversation
from crumbs.model.event import START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from crumbs.base.context import Context
    from crumbs.model.event import Event

    class _Call(TypedDict):
        key: bytes  # A digest of the event.
        at: float
        routes: list[str]  # Those that have brought it so far.

    class _Routes(TypedDict):
        calls: list[_Call]
        has_others: bool  # Whether any event has come by a route other than the host's own hooks.


_ECHO_SECONDS = 15  # Hosts that run hooks one after the other give each of ours ten.
_WAIT_SECONDS = 0.5


def is_echo(ctx: Context, event: Event, route: str) -> bool:
    """True if another route has just brought this event. The host's own hooks are the route ""."""
    path = Conversation(ctx).path("routes")
    # Every route brings the start. If only the usual one did, later events need write nothing.
    if not route and event.kind != START and not _load(path)["has_others"]:
        return False
    from crumbs.base.locks import Lock

    try:
        with Lock(path + ".lock", _WAIT_SECONDS):
            routes = _load(path)
            was_brought = _note_call(routes, event, route, ctx.clock())
            files.save_state(path, routes)
    except Unreachable:
        return False  # Twice is better than never.
    return was_brought


def _load(path: str) -> _Routes:
    routes: _Routes | None = files.load_state(path)
    return routes or {"calls": [], "has_others": False}


def _note_call(routes: _Routes, event: Event, route: str, now: float) -> bool:
    """Adds the call to the recent ones. Returns True if one of them is this event by another route."""
    told = (event.kind, event.source, event.subagent, event.prompt, event.paths, event.command, event.can_inject)
    key = digest(repr(told))
    if route:
        routes["has_others"] = True
    routes["calls"] = [call for call in routes["calls"] if abs(now - call["at"]) < _ECHO_SECONDS]
    for call in routes["calls"]:
        if call["key"] == key and route not in call["routes"]:
            call["routes"].append(route)
            return True
    routes["calls"].append({"key": key, "at": now, "routes": [route]})
    return False
