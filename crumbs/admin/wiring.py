"""What doctor says about each agent and the launcher. Installed does not mean running, so it tells both."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crumbs.admin.install import wire
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.core.roots import profiles
from crumbs.install.agents import sites_in_view
from crumbs.install.launcher import Launcher
from crumbs.install.ledger import InstallLedger
from crumbs.install.plan import FilePlan, is_wired, plan_install, switched_off
from crumbs.install.site import InstallSite
from crumbs.install.targets import hook_events
from crumbs.model import times
from crumbs.model.finding import Finding

_FIX = "`crumbs doctor --fix`"


@dataclass(frozen=True)
class Agent:
    """`site` is the user's. `wired` has the plans for it and for this project, where install has been."""

    site: InstallSite
    wired: list[tuple[InstallSite, list[FilePlan]]]
    last_runs: dict[str, str | None]

    def data(self) -> dict[str, Any]:
        return {
            "agent": self.site.agent.name,
            "detected": self.site.is_detected(),
            "wired": bool(self.wired),
            "scopes": ["local" if site.checkout else "user" for site, _ in self.wired],
            "outdated": any(plan.new != plan.old for _, plans in self.wired for plan in plans),
            "hooks": self.last_runs,
        }


def survey(ctx: Context) -> list[Agent]:
    """An agent that has lost every piece still counts as wired if the ledger has it and the agent is there."""
    agents: dict[str, Agent] = {}
    recorded = InstallLedger(ctx).sites()
    for site in sites_in_view(ctx):
        name = site.agent.name
        if name not in agents:
            agents[name] = Agent(site, [], _last_runs(site))
        if is_wired(site) or ((name, site.project) in recorded and site.is_detected()):
            agents[name].wired.append((site, plan_install(site)))
    return list(agents.values())


def repair(ctx: Context) -> list[str]:
    """Installs again wherever install has been, and nowhere new. Returns the files that it wrote."""
    done = wire(ctx, [site for agent in survey(ctx) for site, _ in agent.wired])
    changes = [done["launcher"], *(file for agent in done["agents"] for file in agent["files"])]
    return [change["path"] for change in changes if change["action"] in ("create", "update")]


def check_agents(ctx: Context, agents: list[Agent]) -> Iterator[Finding]:
    if any(agent.wired for agent in agents):
        yield _check_launcher(Launcher(ctx))
    findings = [finding for agent in agents for finding in _check_agent(agent)]
    yield from findings or [Finding("warning", "agents", "none is detected; name yours: `crumbs install --agent NAME`")]


def _check_launcher(launcher: Launcher) -> Finding:
    named = launcher.named()
    python, program = named.get("python", ""), named.get("program", "")
    if not os.path.exists(launcher.path):
        trouble = "it is missing"
    elif not (python and program):
        trouble = "it is damaged"
    elif not os.access(launcher.path, os.X_OK):
        trouble = "it is not executable"
    elif not os.access(python, os.X_OK):
        trouble = f"its Python, {python}, is gone"
    elif not os.path.exists(program):
        trouble = f"its crumbs, {os.path.dirname(program)}, is gone"
    else:
        starts = f"it starts {os.path.dirname(program)} with {python}"
        if launcher.is_current():
            return Finding("ok", "launcher", starts, launcher.path)
        if launcher.has_outdated_copy():
            starts = "agents run an outdated copy of crumbs, kept because macOS protects the folder it is installed in"
        return Finding("warning", "launcher", f"{starts}; {_FIX} brings it in line with this crumbs", launcher.path)
    message = f"{trouble}, so agents cannot start crumbs; {_FIX} writes it anew"
    return Finding("problem", "launcher", message, launcher.path)


def _check_agent(agent: Agent) -> Iterator[Finding]:
    name, now = agent.site.agent.name, agent.site.ctx.clock()
    ran = ", ".join(f"{event} {times.age(time, now)}" for event, time in agent.last_runs.items() if time)
    if not agent.wired:
        if ran:
            yield Finding("ok", name, f"not wired itself, but a plugin's or another agent's hooks ran in it: {ran}")
        elif agent.site.is_detected():
            yield Finding("warning", name, f"detected but not wired; run `crumbs install --agent {name}`")
        return
    troubles = [finding for _, plans in agent.wired for plan in plans for finding in _check_file(name, plan)]
    scopes = " and ".join("this project" if site.checkout else "the user" for site, _ in agent.wired)
    is_whole = all(finding.level == "ok" for finding in troubles)
    for profile in {site.profile for site, _ in agent.wired} - {"", *profiles(agent.site.ctx)}:
        yield Finding("problem", name, f"it is bound to the profile {profile}, which is gone; add it, or uninstall")
    if len({site.profile for site, _ in agent.wired}) > 1:
        clash = "its hooks for the user and for this project name different profiles, and either may answer"
        yield Finding("warning", name, f"{clash}; uninstall one of the two, or bind both to one profile")
    yield Finding("ok", name, f"wired for {scopes}" + ", and up to date" * is_whole)
    yield from troubles
    if ran:
        idle = ", ".join(event for event, time in agent.last_runs.items() if not time)
        yield Finding("ok", name, f"hooks last ran: {ran}" + f"; not yet: {idle}" * bool(idle))
    elif any(what == "hooks" for _, plans in agent.wired for plan in plans for what, _ in plan.target.editors):
        site = agent.wired[-1][0]
        yield Finding("warning", name, " ".join(["no hook has run yet.", *site.notes()]))


def _check_file(name: str, plan: FilePlan) -> Iterator[Finding]:
    path = plan.target.path
    if plan.refusal:
        yield Finding("problem", name, f"{plan.refusal}; `crumbs install --agent {name}` shows what it needs", path)
        return
    if plan.missing:
        yield Finding("problem", name, f"missing: {', '.join(plan.missing)}; {_FIX} restores that", path)
    if plan.outdated:
        yield Finding("warning", name, f"outdated: {', '.join(plan.outdated)}; {_FIX} updates that", path)
    for switch in switched_off(plan):
        yield Finding("warning", name, f"its {switch}, so no hook runs; take that setting out", path)
    for reason in plan.kept:
        yield Finding("ok" if plan.is_taken_over else "warning", name, f"left alone: {reason}", path)


def _last_runs(site: InstallSite) -> dict[str, str | None]:
    ctx, name = site.ctx, site.agent.name
    runs: dict[str, str | None] = dict.fromkeys(hook_events(site))
    for agent, _, event in (file.partition(".") for file in files.names_in(ctx.state("heartbeats"))):
        if agent == name:
            runs[event] = times.stamp(os.path.getmtime(ctx.heartbeat_path(name, event)))
    return runs
