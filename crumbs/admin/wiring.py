"""Doctor's checks of the launcher and of each agent: whether it is wired, and whether its hooks really run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crumbs.admin.install import files_of, wire
from crumbs.admin.results import AgentHealth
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
class SitePlans:
    """A site where install has been, with what installing again would do there."""

    site: InstallSite
    plans: list[FilePlan]


@dataclass(frozen=True)
class SurveyedAgent:
    user_site: InstallSite
    wired: list[SitePlans]  # The user's site, this project's, both or neither.
    last_runs: dict[str, str | None]  # When each event's hook last ran.

    @property
    def name(self) -> str:
        return self.user_site.agent.name

    def wired_sites(self) -> list[InstallSite]:
        return [each.site for each in self.wired]

    def plans(self) -> list[FilePlan]:
        found = []
        for each in self.wired:
            found += each.plans
        return found

    def is_broken(self) -> bool:
        if not self.wired:
            return False
        if any(plan.refusal or plan.missing or switched_off(plan) for plan in self.plans()):
            return True
        return _check_launcher(Launcher(self.user_site.ctx)).level == "problem"

    def data(self) -> AgentHealth:
        return {
            "agent": self.name,
            "detected": self.user_site.is_detected(),
            "wired": bool(self.wired),
            "scopes": ["local" if site.checkout else "user" for site in self.wired_sites()],
            "outdated": any(plan.is_change for plan in self.plans()),
            "broken": self.is_broken(),
            "hooks": self.last_runs,
        }


def survey(ctx: Context) -> list[SurveyedAgent]:
    """Looks at every agent. One that has lost every piece counts as wired if it is in the ledger and still detected."""
    agents: dict[str, SurveyedAgent] = {}
    recorded = InstallLedger(ctx).sites()
    for site in sites_in_view(ctx):
        name = site.agent.name
        if name not in agents:
            agents[name] = SurveyedAgent(site, [], _last_runs(site))
        if is_wired(site) or (site.key in recorded and site.is_detected()):
            agents[name].wired.append(SitePlans(site, plan_install(site)))
    return list(agents.values())


def repair(ctx: Context) -> list[str]:
    """Installs again wherever install has been, and nowhere new. Returns the files that it wrote."""
    sites = []
    for agent in survey(ctx):
        sites += agent.wired_sites()
    result = wire(ctx, sites)
    written = []
    if result["launcher"]["action"] != "unchanged":
        written.append(result["launcher"]["path"])
    written += [file["path"] for file in files_of(result["agents"]) if file["action"] in ("create", "update")]
    return written


def check_agents(ctx: Context, agents: list[SurveyedAgent]) -> Iterator[Finding]:
    if any(agent.wired for agent in agents):
        yield _check_launcher(Launcher(ctx))
    findings: list[Finding] = []
    for agent in agents:
        findings += _check_wired_agent(ctx, agent) if agent.wired else _check_unwired_agent(ctx, agent)
    if not findings:
        yield Finding("warning", "agents", "none is detected; name yours: `crumbs install --agent NAME`")
    yield from findings


def _check_launcher(launcher: Launcher) -> Finding:
    named = launcher.launched_paths()
    python = named.get("python", "")
    program = named.get("program", "")
    fault = _launcher_fault(launcher, python, program)
    if fault:
        message = f"{fault}, so agents cannot start crumbs; {_FIX} writes it anew"
        return Finding("problem", "launcher", message, launcher.path)

    state = f"it starts {os.path.dirname(program)} with {python}"
    if launcher.is_current():
        return Finding("ok", "launcher", state, launcher.path)
    if launcher.has_outdated_copy():
        state = "agents run an outdated copy of crumbs, kept because macOS protects the folder it is installed in"
    elif launcher.starts_this_crumbs():
        return Finding("warning", "launcher", f"outdated: its script; {_FIX} updates that", launcher.path)
    return Finding("warning", "launcher", f"{state}; {_FIX} brings it in line with this crumbs", launcher.path)


def _launcher_fault(launcher: Launcher, python: str, program: str) -> str:
    """Returns why the launcher cannot start crumbs, or "" if it can."""
    if launcher.is_missing():
        return "it is missing"
    if not (python and program):
        return "it is damaged"
    if not os.access(launcher.path, os.X_OK):
        return "it is not executable"
    if not os.access(python, os.X_OK):
        return f"its Python, {python}, is gone"
    if not os.path.exists(program):
        return f"its crumbs, {os.path.dirname(program)}, is gone"
    return ""


def _check_unwired_agent(ctx: Context, agent: SurveyedAgent) -> Iterator[Finding]:
    name = agent.name
    ran = _describe_runs(ctx, agent)
    if ran:
        yield Finding("ok", name, f"not wired itself, but a plugin's or another agent's hooks ran in it: {ran}")
    elif agent.user_site.is_detected():
        yield Finding("warning", name, f"detected but not wired; run `crumbs install --agent {name}`")


def _check_wired_agent(ctx: Context, agent: SurveyedAgent) -> Iterator[Finding]:
    about_files: list[Finding] = []
    for each in agent.wired:
        about_files += _check_files(agent.name, each.plans)
    scopes = ["this project" if site.checkout else "the user" for site in agent.wired_sites()]
    summary = f"wired for {' and '.join(scopes)}"
    if all(finding.level == "ok" for finding in about_files):
        summary += ", and up to date"

    yield from _check_profiles(ctx, agent)
    yield Finding("ok", agent.name, summary)
    yield from about_files
    yield from _check_runs(ctx, agent)


def _check_profiles(ctx: Context, agent: SurveyedAgent) -> Iterator[Finding]:
    name = agent.name
    bound = {site.profile for site in agent.wired_sites()}
    existing = profiles(ctx)
    for profile in bound:
        if profile and profile not in existing:
            yield Finding("problem", name, f"it is bound to the profile {profile}, which is gone; add it, or uninstall")
    if len(bound) > 1:
        clash = "its hooks for the user and for this project name different profiles, and either may answer"
        yield Finding("warning", name, f"{clash}; uninstall one of the two, or bind both to one profile")


def _check_files(name: str, plans: list[FilePlan]) -> Iterator[Finding]:
    """What holds for several of a site's commands is said once, of their folder."""
    paths: dict[Finding, list[str]] = {}
    for plan in plans:
        for finding in _check_file(name, plan):
            if plan.target.is_shareable and (plan.missing or plan.outdated) and not plan.refusal:
                paths.setdefault(replace(finding, path=None), []).append(plan.target.path)
            else:
                yield finding
    for finding, alike in paths.items():
        yield replace(finding, path=os.path.commonpath(alike))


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


def _check_runs(ctx: Context, agent: SurveyedAgent) -> Iterator[Finding]:
    ran = _describe_runs(ctx, agent)
    if ran:
        message = f"hooks last ran: {ran}"
        never_ran = [event for event, time in agent.last_runs.items() if not time]
        if never_ran:
            message += f"; not yet: {', '.join(never_ran)}"
        yield Finding("ok", agent.name, message)
    elif any("hooks" in plan.target.piece_names() for plan in agent.plans()):
        notes = agent.wired[-1].site.notes()  # A project's site comes last, and its notes include the user's.
        yield Finding("warning", agent.name, " ".join(["no hook has run yet.", *notes]))


def _describe_runs(ctx: Context, agent: SurveyedAgent) -> str:
    """Lists the hooks that have run, each with how long ago that was."""
    now = ctx.clock()
    return ", ".join(f"{event} {times.age(time, now)}" for event, time in agent.last_runs.items() if time)


def _last_runs(site: InstallSite) -> dict[str, str | None]:
    """Reads when each hook last ran from its heartbeat, a file that the hook touches."""
    runs: dict[str, str | None] = dict.fromkeys(hook_events(site))
    for file in files.names_in(site.ctx.state("heartbeats")):
        agent, _, event = file.partition(".")
        if agent == site.agent.name:
            runs[event] = times.stamp(os.path.getmtime(site.ctx.heartbeat_path(agent, event)))
    return runs
