"""Writes a page, and shows it."""

from __future__ import annotations

from pathlib import Path

from crumbs.base.context import Context
from crumbs.web.browser import open_page
from crumbs.web.dashboard.page import dashboard_page
from crumbs.web.dashboard.parts import Data
from crumbs.web.survey.pages import save_page
from crumbs.web.survey.survey import survey


def write_dashboard(ctx: Context, *, out: str | None = None, opens: bool = True) -> Data:
    data = survey(ctx)
    return publish(ctx, "dashboard", dashboard_page(ctx, data), out=out, opens=opens) | data


def publish(ctx: Context, kind: str, page: str, *, out: str | None = None, opens: bool = True) -> Data:
    path = save_page(ctx, kind, page, out)
    return {"path": path, "opened": opens and open_page(ctx, Path(path).as_uri())}
