"""One event can arrive by several routes: the host's own hooks, the plugin's, or another host's that it also runs.

Whichever comes first is answered. Settings cannot decide it beforehand, since a host may be skipping either.
"""

from __future__ import annotations

from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.core.conversation import Conversation
from crumbs.model.event import START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event

_ECHO_SECONDS = 15  # Hosts that run hooks one after the other give each of ours ten.
_WAIT_SECONDS = 0.5


def is_echo(ctx: Context, event: Event, route: str) -> bool:
    """Whether another route has just brought this event. The host's own hooks are the route ""."""
    conversation = Conversation(ctx)
    # Every route meets at the start. Where only the usual one did, later events write nothing.
    if not (route or event.kind == START or conversation.load("routes").get("has_others")):
        return False
    from crumbs.base.locks import Lock

    told = (event.kind, event.source, event.subagent, event.prompt, event.paths, event.command, event.can_inject)
    key, now = digest(repr(told)), ctx.clock()
    try:
        with Lock(conversation.path("routes.lock"), _WAIT_SECONDS):
            known = conversation.load("routes")
            calls = [call for call in known.get("calls", ()) if abs(now - call["at"]) < _ECHO_SECONDS]
            first = next((call for call in calls if call["key"] == key and route not in call["routes"]), None)
            if first:
                first["routes"].append(route)
            else:
                calls.append({"key": key, "at": now, "routes": [route]})
            conversation.save("routes", {"calls": calls, "has_others": bool(route or known.get("has_others"))})
    except Unreachable:
        return False  # Twice is better than never.
    return first is not None
