"""Wiring agents to crumbs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Lock
from crumbs.distill.backend import choose_backend
from crumbs.install.agents import report, sites_for
from crumbs.install.apply import apply_install
from crumbs.install.launcher import Launcher
from crumbs.install.ledger import InstallLedger
from crumbs.install.plan import plan_install
from crumbs.install.site import InstallSite
from crumbs.sharing.roots import register_found


def install(
    ctx: Context,
    agents: Sequence[str] = (),
    *,
    all: bool = False,
    local: bool = False,
    dry_run: bool = False,
    backend: str | None = None,
) -> dict[str, Any]:
    """With neither `agents` nor `all`, it wires those that it detects."""
    sites = []
    for site in sites_for(ctx, agents, local=local, all=all, rebind=True):
        if any(piece.places(local) for piece in site.agent.pieces):
            sites += [site] if agents or all or site.is_detected() else []
        elif agents:
            raise CrumbsError(f"{site.agent.title} has no settings for one project; install it without --local.")
    # First, so that a wrong name stops it before any agent's file changes.
    chosen = choose_backend(ctx, backend) if backend is not None and not dry_run else None
    done = wire(ctx, sites, dry_run=dry_run)
    roots = register_found(ctx, dry_run=dry_run) if sites else []
    return done | {"changed": done["changed"] or bool(roots), "backend": chosen, "roots": roots}


def wire(ctx: Context, sites: list[InstallSite], *, dry_run: bool = False) -> dict[str, Any]:
    launcher, reports = Launcher(ctx), []
    action = "unchanged"
    with install_lock(ctx, is_needed=bool(sites) and not dry_run):
        ledger = InstallLedger(ctx)
        if sites and not launcher.is_current():
            action = "update" if os.path.exists(launcher.path) else "create"
            if not dry_run:
                launcher.write()
        for site in sites:
            plans = plan_install(site)
            if not dry_run:
                apply_install(site, plans, ledger)
            reports.append(report(site, plans, site.notes() if any(plan.new != plan.old for plan in plans) else ()))
    return outcome(reports, launcher, action, dry_run)


def install_lock(ctx: Context, *, is_needed: bool) -> AbstractContextManager[object]:
    return Lock(ctx.state("locks", "install"), 30) if is_needed else nullcontext()


def outcome(reports: list[dict[str, Any]], launcher: Launcher, action: str, dry_run: bool) -> dict[str, Any]:
    actions = {action, *(file["action"] for agent in reports for file in agent["files"])}
    return {
        "ok": "refused" not in actions,
        "dry_run": dry_run,
        "changed": bool(actions & {"create", "update", "remove"}),
        "launcher": {"path": launcher.path, "action": action},
        "agents": reports,
    }
