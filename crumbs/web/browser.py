"""Shows a page in the user's browser."""

from __future__ import annotations

import sys
import webbrowser

from crumbs.base.context import Context


def open_page(ctx: Context, address: str) -> bool:
    """True if a browser was started. None is without a desktop, since a text browser would take over the terminal."""
    has_display = bool(ctx.env.get("DISPLAY") or ctx.env.get("WAYLAND_DISPLAY"))
    has_desktop = sys.platform in ("darwin", "win32") or has_display
    if not has_desktop and not ctx.env.get("BROWSER"):
        return False
    return webbrowser.open(address)
