"""Starts the server for `crumbs ui`."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypedDict

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.listener import Listener
from crumbs.web.browser import open_page
from crumbs.web.site import WebSite


class WebAnnouncement(TypedDict):
    url: str
    api: str
    token: str


def serve(ctx: Context, announce: Callable[[WebAnnouncement], None], *, port: int, opens: bool) -> None:
    """Serves until it is stopped. `announce` is called with the address once connections are accepted."""
    web_ctx = Context(ctx.env, ctx.cwd, home=ctx.home, profile=ctx.profile, door="web", user_present=True)
    site = WebSite(web_ctx)
    with Listener(port, site.respond, lambda error: log.log(ctx, "crumbs ui", error)) as listener:
        token = site.access.token
        announce({"url": f"{listener.origin}/?token={token}", "api": f"{listener.origin}/api", "token": token})
        if opens:
            address = f"{listener.origin}/?ticket={site.access.new_ticket()}"
            threading.Thread(target=open_page, args=(ctx, address), daemon=True).start()
        listener.serve_forever()
