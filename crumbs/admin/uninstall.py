"""Taking crumbs out of agents' settings, and on request off the machine."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from crumbs.admin.install import install_lock, outcome
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.install.agents import checkout_at, report, sites_for, sites_in_view
from crumbs.install.apply import apply_uninstall
from crumbs.install.descriptor import agent_names
from crumbs.install.launcher import NAMES, Launcher
from crumbs.install.ledger import InstallLedger
from crumbs.install.plan import is_wired, plan_uninstall
from crumbs.install.site import InstallSite
from crumbs.store.layout import IDENTITY_FILE
from crumbs.tasks.commits import remove_all_hooks

_IN_HOME = {
    *("config.toml", "roots.json", "sync.json", "sources.json", "global", "projects", "profiles", "state", "bin"),
    *(".gitignore", ".gitattributes", ".git"),
}


def uninstall(
    ctx: Context,
    agents: Sequence[str] = (),
    *,
    all: bool = False,
    local: bool = False,
    dry_run: bool = False,
    purge: bool = False,
) -> dict[str, Any]:
    """With no `agents`, every one. `purge` unwires every known project too, then deletes CRUMBS_HOME."""
    if purge and (agents or local):
        raise UsageError("--purge deletes what all agents and projects share; leave out --agent and --local.")
    if purge and ctx.profile:
        raise UsageError(f"--purge deletes every profile, not only {ctx.profile}; see `crumbs profile remove`.")
    if purge:
        _check_is_home(ctx)
    chosen, launcher = sites_for(ctx, agents, local=local, all=all), Launcher(ctx)
    reports = []
    with install_lock(ctx, is_needed=os.path.isdir(ctx.home) and not dry_run):
        ledger = InstallLedger(ctx)
        known = _known_sites(ctx, ledger)
        for site in known if purge else chosen:
            plans = plan_uninstall(site, ledger)
            if not dry_run and (plans or _key(site) in ledger.sites()):
                apply_uninstall(site, plans, ledger)
            reports += [report(site, plans)] if plans or agents else []
        done = set(map(_key, known if purge else chosen))
        remaining = [site for site in known if _key(site) not in done and is_wired(site)]
        is_clean = outcome(reports, launcher, "unchanged", dry_run)["ok"]
        action = "remove" if is_clean and not remaining and os.path.exists(launcher.path) else "unchanged"
        git_hooks = remove_all_hooks(ctx, dry_run=dry_run) if is_clean and not remaining else []
        if not dry_run:
            _forget_heartbeats(ctx, {name for name, _ in done} - {site.agent.name for site in remaining})
            if action == "remove":
                launcher.remove()
    is_purged = purge and is_clean and os.path.isdir(ctx.home)
    if is_purged and not dry_run:
        files.remove_tree(os.path.realpath(ctx.home))
        files.remove(ctx.home)  # If it was a link.
    return outcome(reports, launcher, action, dry_run) | {
        "git_hooks": git_hooks,
        "home": ctx.home,
        "purged": is_purged,
        "remaining": [{"agent": site.agent.name, "project": site.project or None} for site in remaining],
    }


def _key(site: InstallSite) -> tuple[str, str]:
    return site.agent.name, site.project


def _known_sites(ctx: Context, ledger: InstallLedger) -> list[InstallSite]:
    """Those in view, and those in other projects that the ledger names."""
    sites, names = sites_in_view(ctx), agent_names()
    for agent, project in ledger.sites():
        if agent in names and os.path.isdir(project) and checkout_at(ctx.at(project)):
            sites += sites_for(ctx.at(project), [agent], local=True)
    return list({_key(site): site for site in sites}.values())


def _forget_heartbeats(ctx: Context, agents: set[str]) -> None:
    for name in files.names_in(ctx.state("heartbeats")):
        if name.partition(".")[0] in agents:
            files.discard(ctx.state("heartbeats", name))


def _check_is_home(ctx: Context) -> None:
    """A mistyped CRUMBS_HOME must never cost someone another folder, even one that crumbs has written to."""

    def inside(*parts: str) -> list[str]:
        return [name for name in files.names_in(os.path.join(ctx.home, *parts)) if name != ".DS_Store"]

    def is_store(*parts: str) -> bool:
        return IDENTITY_FILE in inside(*parts) or set(inside(*parts)) <= {"memory"}

    strangers = [name for name in inside() if name not in _IN_HOME]
    strangers += [f"bin/{name}" for name in inside("bin") if name not in NAMES]
    strangers += ["global"] * (not is_store("global"))
    for name in inside("projects"):
        is_ours = os.path.isdir(os.path.join(ctx.home, "projects", name)) and is_store("projects", name)
        strangers += [f"projects/{name}"] * (not is_ours)
    stores = [("global",), *(("projects", name) for name in inside("projects"))]
    has_proof = any(IDENTITY_FILE in inside(*store) for store in stores) or bool(inside("bin"))
    has_proof = has_proof or not {"installed.json", "heartbeats", "crumbs.log"}.isdisjoint(inside("state"))
    if os.path.realpath(ctx.home) == os.path.realpath(ctx.user_home):
        reason = "it is your home folder"
    elif strangers:
        reason = f"it holds {strangers[0]}, which crumbs did not make"
    elif inside() and not has_proof:
        reason = "nothing in it shows that crumbs made it"
    else:
        return
    raise CrumbsError(f"{ctx.home} is not purged, because {reason}; check CRUMBS_HOME, or delete the folder yourself.")
