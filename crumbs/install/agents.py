"""Which agents there are, and which of them are wired."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.core.roots import profiles
from crumbs.install.descriptor import agent_names, load
from crumbs.install.ledger import InstallLedger
from crumbs.install.plan import FilePlan, bound_profile, is_wired
from crumbs.install.site import Checkout, InstallSite
from crumbs.store.layout import is_dedicated
from crumbs.store.projects import find_project, project_store


def sites_for(
    ctx: Context, agents: Sequence[str] = (), *, local: bool = False, all: bool = False, rebind: bool = False
) -> list[InstallSite]:
    """The named agents, or else every one. Each keeps its profile, unless `rebind` and the context has one."""
    is_dedicated(ctx)  # Refuses a profile that does not exist.
    if agents and all:
        raise UsageError("--agent and --all exclude each other; give one of them.")
    names = dict.fromkeys(name.strip().lower() for given in agents for name in given.split(","))
    descriptors = [load(name) for name in names or agent_names()]
    checkout = checkout_at(ctx) if local else None
    if local and not checkout:
        raise CrumbsError(f"{ctx.cwd} is not a project; go to a project's folder, or leave out --local.")
    sites = [InstallSite(ctx, descriptor, ctx.home, checkout, ctx.profile) for descriptor in descriptors]
    if not os.path.isdir(os.path.join(ctx.home, "profiles")) or (ctx.profile and rebind):
        return sites
    ledger = InstallLedger(ctx)
    return [_as_bound(site, bound_profile(site, ledger)) for site in sites]


def _as_bound(site: InstallSite, profile: str) -> InstallSite:
    exists = profile in profiles(site.ctx)
    checkout = checkout_at(site.ctx.in_profile(profile)) if site.checkout and exists else site.checkout
    return replace(site, checkout=checkout, profile=profile)


def sites_in_view(ctx: Context) -> list[InstallSite]:
    """Every agent for the user, and then again for this project."""
    return sites_for(ctx) + (sites_for(ctx, local=True) if checkout_at(ctx) else [])


def checkout_at(ctx: Context) -> Checkout | None:
    project, store = find_project(ctx), project_store(ctx)
    if not (project and store):
        return None
    return Checkout(project.top, project.folder, store.memory_folder)


def wired_agents(ctx: Context) -> list[str]:
    """The names of the agents that are wired for the user or for this project."""
    return sorted({site.agent.name for site in sites_in_view(ctx) if is_wired(site)})


def report(site: InstallSite, plans: list[FilePlan], notes: Sequence[str] = ()) -> dict[str, Any]:
    """One agent in the JSON of `install` and `uninstall`."""
    changes = [
        {
            "path": plan.target.path,
            "what": list(dict.fromkeys(what for what, _ in plan.target.editors)),
            "action": plan.action,
            "diff": plan.diff,
            "reason": plan.refusal or "; ".join(plan.kept) or None,
            "snippet": plan.snippet or None,
            "backup": plan.backup or None,
        }
        for plan in plans
    ]
    project = os.path.normpath(site.project) if site.project else None
    return {
        "agent": site.agent.name,
        "title": site.agent.title,
        "project": project,
        "profile": site.profile or None,
        "files": changes,
        "notes": [*notes],
    }
