"""`crumbs ui`: starts the server."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.listener import Listener
from crumbs.web.browser import open_page
from crumbs.web.site import WebSite


def serve(ctx: Context, announce: Callable[[dict[str, Any]], None], *, port: int, opens: bool) -> None:
    """`announce` is told the address once connections are accepted."""
    site = WebSite(Context(ctx.env, ctx.cwd, home=ctx.home, profile=ctx.profile, door="web", user_present=True))
    with Listener(port, site.respond, lambda error: log.log(ctx, "crumbs ui", error)) as listener:
        origin, token = listener.origin, site.gate.token
        announce({"url": f"{origin}/?token={token}", "api": f"{origin}/api", "token": token})
        if opens:
            address = f"{origin}/?ticket={site.gate.new_ticket()}"
            threading.Thread(target=open_page, args=(ctx, address), daemon=True).start()
        listener.serve_forever()
