"""The command `crumbs dashboard`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crumbs.base.context import Context
from crumbs.cli.command import Command, Option

if TYPE_CHECKING:
    from crumbs.web.dashboard.run import DashboardResult


def _write(ctx: Context, *, out: str | None = None, opens: bool = True) -> DashboardResult:
    from crumbs.web.dashboard.run import write_dashboard

    return write_dashboard(ctx, out=out, opens=opens)


def _show_path(result: DashboardResult, ctx: Context) -> str:
    return result["path"]


COMMANDS = (
    Command(
        "dashboard",
        "Write one page that shows the state of your memory, and open it.",
        _write,
        _show_path,
        [
            Option("--out", "Where to write it. By default, a private file under the home's state/.", "FILE"),
            Option("--no-open", "Only print the path.", key="opens", const=False),
        ],
        details="The page has no scripts and loads nothing. With --json, it prints the page's numbers too.",
        examples=["crumbs dashboard", "crumbs dashboard --out memory.html --no-open"],
    ),
)
