"""install, uninstall"""

from __future__ import annotations

import os
import textwrap
from typing import Any

from crumbs.admin.install import install
from crumbs.admin.uninstall import uninstall
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.settings import BACKEND_NAMES
from crumbs.base.text import count
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim

Data = dict[str, Any]

_DONE = {"create": "created", "update": "updated", "remove": "removed"}
_ABOUT_BACKENDS = (
    "A model backend lets crumbs propose memories from finished conversations. It is sent what you and your\n"
    "agents say, after redaction. Everything else works without one; `crumbs backend` changes it later."
)
_OPTIONS = (
    Option("--agent", "This agent, such as claude or codex.", "NAME", key="agents", repeats=True),
    Option("--all", "Every agent that crumbs knows, detected or not."),
    Option("--local", "In this project's settings, not the user's."),
    Option("--dry-run", "Show the changes and write nothing."),
    Option("--yes", "Ask nothing."),
)


def _install(ctx: Context, *, yes: bool = False, dry_run: bool = False, **choice: Any) -> Data:
    if terminal.can_ask() and not (yes or dry_run):
        plan = install(ctx, dry_run=True, **choice)
        _confirm(ctx, plan)
        if plan["changed"] and "backend" not in choice and ctx.settings.with_source("backend.order")[1] == "default":
            choice["backend"] = _ask_backend()
    return install(ctx, dry_run=dry_run, **choice)


def _ask_backend() -> str:
    terminal.note(_ABOUT_BACKENDS)
    while True:
        answer = terminal.ask(f"Which backend ({', '.join(BACKEND_NAMES)})? [none]").lower() or "none"
        if answer in BACKEND_NAMES:
            return answer


def _uninstall(ctx: Context, *, yes: bool = False, dry_run: bool = False, **choice: Any) -> Data:
    if not (yes or dry_run) and (terminal.can_ask() or choice.get("purge")):
        plan = uninstall(ctx, dry_run=True, **choice)
        if not terminal.can_ask():
            raise CrumbsError(f"--purge deletes every memory in {ctx.home} for good; add --yes to confirm it.")
        _confirm(ctx, plan)
    return uninstall(ctx, dry_run=dry_run, **choice)


def _confirm(ctx: Context, plan: Data) -> None:
    if not (plan["changed"] or plan.get("purged")):
        return
    terminal.note("\n".join(_changes(plan, ctx, in_full=False)))
    if plan.get("purged"):
        is_agreed = terminal.ask(f"Delete {ctx.home} with every memory in it, for good? Type yes:").lower() == "yes"
    else:
        is_agreed = terminal.ask("Go ahead? [y/N]").lower() in ("y", "yes")
    if not is_agreed:
        raise CrumbsError("Nothing was changed; --dry-run shows the changes in full.")


def _changes(data: Data, ctx: Context, *, in_full: bool) -> list[str]:
    def line(file: Data, detail: str) -> str:
        action = file["action"] if data["dry_run"] else _DONE.get(file["action"], file["action"])
        return f"  {action:10}{_short(file['path'], ctx)}  {dim(detail)}"

    lines = []
    for agent in data["agents"]:
        lines.append(bold(agent["title"]) + (f", in {_short(agent['project'], ctx)}" if agent["project"] else ""))
        lines += [f"  {'profile':10}{agent['profile']}"] * bool(agent["profile"])
        touched = [file for file in agent["files"] if file["action"] != "unchanged"]
        lines += [] if touched else ["  up to date" if agent["files"] else "  not wired"]
        for file in touched:
            lines.append(line(file, ", ".join(file["what"])))
            lines += [f"    {change}" for change in file["diff"] if in_full and data["dry_run"]]
            lines += _trouble(file) if file["reason"] else []
        lines += [f"  {'to do':10}{note}" for note in agent["notes"] if in_full]
    if data["launcher"]["action"] != "unchanged":
        lines += [bold("crumbs"), line(data["launcher"], "the launcher, which agents call")]
    lines += [line(hook, "the line that logs commits") for hook in data.get("git_hooks", ())]
    for root in data.get("roots", ()):
        seen = f"The memory in {_short(root['path'], ctx)} {'would be' if data['dry_run'] else 'is now'} seen"
        lines.append(f"{seen}, read-only; `crumbs roots remove {root['name']}` stops that.")
    return lines


def _trouble(file: Data) -> list[str]:
    if file["action"] != "refused":
        wanted = ["    crumbs would have written:", _quoted(file["snippet"])] if file["snippet"] else []
        return [f"    Left alone: {file['reason']}.", *wanted]
    if not file["snippet"]:
        return [f"    Untouched: {file['reason']}. Put that right and try again, or delete its crumbs entries."]
    remedy = "Put that right and try again, or add this by hand:"
    return [f"    Untouched: {file['reason']}. {remedy}", _quoted(file["snippet"])]


def _quoted(snippet: str) -> str:
    return "\n" + textwrap.indent(snippet, "      ")


def _short(path: str, ctx: Context) -> str:
    return "~" + path[len(ctx.user_home) :] if path.startswith(ctx.user_home + os.sep) else path


def _show(data: Data, ctx: Context, closing: list[str]) -> str:
    if any(file["backup"] for agent in data["agents"] for file in agent["files"]):
        closing = [f"The files as they were are in {_short(ctx.state('backups', 'install'), ctx)}.", *closing]
    if refused := sum(file["action"] == "refused" for agent in data["agents"] for file in agent["files"]):
        closing.append(f"This is not complete: {count(refused, 'file')} could not be changed, as said above.")
    closing += ["This was a dry run; nothing was written."] * data["dry_run"]
    return "\n".join([*_changes(data, ctx, in_full=True), *closing])


def _show_install(data: Data, ctx: Context) -> str:
    closing = [] if data["agents"] else ["No agent was detected; name yours, as in `crumbs install --agent claude`."]
    if backend := data["backend"]:
        closing += [f"Backend: {', then '.join(backend['order'])}", *backend["warnings"]]
    if data["changed"] and not data["dry_run"]:
        closing.append("After your next conversation, `crumbs doctor` shows whether the hooks ran.")
    return _show(data, ctx, closing)


def _show_uninstall(data: Data, ctx: Context) -> str:
    closing = [] if data["agents"] else ["No agent was wired here."]
    for site in (site for site in data["remaining"] if site["project"]):
        closing.append(f"{site['agent']} is still wired in {site['project']}; run `crumbs uninstall --local` there.")
    home = _short(data["home"], ctx)
    if data["purged"]:
        closing.append(f"{'Would delete' if data['dry_run'] else 'Deleted'} {home} with every memory in it.")
    elif os.path.isdir(data["home"]):
        closing.append(f"Your memories stay in {home}.")
    return _show(data, ctx, closing)


COMMANDS = (
    Command(
        "install",
        "Wire agents to crumbs: hooks, the MCP server, permissions and commands.",
        _install,
        _show_install,
        [*_OPTIONS, Option("--backend", f"The model that distils: {', '.join(BACKEND_NAMES)}.", "NAME")],
        details="Without --agent it wires the agents that it detects. It backs each file up and edits only its own "
        "entries. A file that it cannot edit safely stays as it is: it prints what to paste, and exits with 1.",
        examples=["crumbs install", "crumbs install --agent claude --local --dry-run"],
        failed=lambda data: not data["ok"],
    ),
    Command(
        "uninstall",
        "Take crumbs out of agents' settings. Memories stay.",
        _uninstall,
        _show_uninstall,
        [*_OPTIONS, Option("--purge", "Also delete CRUMBS_HOME, with every memory in it.")],
        details="Without --agent it unwires every agent. Off a terminal, --purge needs --yes.",
        examples=["crumbs uninstall --agent claude", "crumbs uninstall --purge --dry-run"],
        failed=lambda data: not data["ok"],
    ),
)
