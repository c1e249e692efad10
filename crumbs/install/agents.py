"""Finds the sites that a command is about, tells which agents are wired, and reports on each."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.core.roots import profiles
from crumbs.install.descriptor import agent_names, load
from crumbs.install.ledger import InstallLedger
from crumbs.install.plan import FilePlan, bound_profile, is_wired
from crumbs.install.results import AgentReport, FileReport
from crumbs.install.site import Checkout, InstallSite
from crumbs.store.layout import is_dedicated
from crumbs.store.projects import find_project, project_store


def sites_for(
    ctx: Context, agents: Sequence[str] = (), *, local: bool = False, all: bool = False, rebind: bool = False
) -> list[InstallSite]:
    """Returns a site for each named agent, or for every agent if none is named.

    Each keeps the profile that it is bound to, unless `rebind` is set and the context names a profile.
    """
    is_dedicated(ctx)  # This refuses a profile that does not exist.
    if agents and all:
        raise UsageError("--agent and --all exclude each other; give one of them.")
    names = _split_names(agents) or agent_names()
    descriptors = [load(name) for name in names]
    checkout = checkout_at(ctx) if local else None
    if local and not checkout:
        raise CrumbsError(f"{ctx.cwd} is not a project; go to a project's folder, or leave out --local.")
    sites = [InstallSite(ctx, descriptor, ctx.home, checkout, ctx.profile) for descriptor in descriptors]

    has_profiles = os.path.isdir(os.path.join(ctx.home, "profiles"))
    if not has_profiles or (rebind and ctx.profile):
        return sites
    ledger = InstallLedger(ctx)
    return [_in_profile(site, bound_profile(site, ledger)) for site in sites]


def sites_in_view(ctx: Context) -> list[InstallSite]:
    """Returns every agent's site for the user, followed by every agent's site for this project."""
    sites = sites_for(ctx)
    if checkout_at(ctx):
        sites += sites_for(ctx, local=True)
    return sites


def checkout_at(ctx: Context) -> Checkout | None:
    project = find_project(ctx)
    store = project_store(ctx)
    if not (project and store):
        return None
    return Checkout(project=project.top, repository=project.folder, memory=store.memory_folder)


def wired_agents(ctx: Context) -> list[str]:
    """Returns the names of the agents that are wired for the user or for this project."""
    return sorted({site.agent.name for site in sites_in_view(ctx) if is_wired(site)})


def report(site: InstallSite, plans: list[FilePlan], notes: Sequence[str] = ()) -> AgentReport:
    return {
        "agent": site.agent.name,
        "title": site.agent.title,
        "project": os.path.normpath(site.project) if site.project else None,
        "profile": site.profile or None,
        "files": [_file_report(plan) for plan in plans],
        "notes": list(notes),
    }


def _file_report(plan: FilePlan) -> FileReport:
    return {
        "path": plan.target.path,
        "what": plan.target.piece_names(),
        "action": plan.action,
        "diff": plan.diff,
        "reason": plan.refusal or "; ".join(plan.kept) or None,
        "snippet": plan.snippet or None,
        "backup": plan.backup or None,
    }


def _split_names(agents: Sequence[str]) -> list[str]:
    """Returns each name once. One value may hold several, with commas between them."""
    names = []
    for given in agents:
        names += [name.strip().lower() for name in given.split(",")]
    return list(dict.fromkeys(names))


def _in_profile(site: InstallSite, profile: str) -> InstallSite:
    checkout = site.checkout
    if profile in profiles(site.ctx) and checkout:  # The project's memory folder differs from profile to profile.
        checkout = checkout_at(site.ctx.in_profile(profile))
    return replace(site, checkout=checkout, profile=profile)
