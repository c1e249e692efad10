"""The `install` and `uninstall` commands."""

from __future__ import annotations

import os
import textwrap
from typing import TypedDict, Unpack

from crumbs.admin.install import files_of, install
from crumbs.admin.results import FirstImport, InstallResult, UninstallResult, WiringResult
from crumbs.admin.uninstall import uninstall
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.settings import BACKEND_NAMES
from crumbs.base.text import count
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim
from crumbs.install.results import AgentReport, FileAction, FileReport
from crumbs.store.seen import Changed

_PAST_TENSE = {"create": "created", "update": "updated", "remove": "removed"}
_ABOUT_BACKENDS = (
    "A model backend lets crumbs propose memories from finished conversations. It is sent what you and your\n"
    "agents say, after redaction. Everything else works without one; `crumbs backend` changes it later."
)
_ABOUT_IMPORTING = (
    "crumbs can copy them, without secrets, so that every agent can search them. It then keeps your new\n"
    "conversations too. Conversations stay on this machine, and the originals are only read."
)
_OPTIONS = (
    Option("--agent", "This agent, such as claude or codex.", "NAME", key="agents", repeats=True),
    Option("--all", "Every agent that crumbs knows, detected or not."),
    Option("--local", "In this project's settings, not the user's."),
    Option("--dry-run", "Show the changes and write nothing."),
    Option("--yes", "Ask nothing."),
)


class _InstallChoices(TypedDict, total=False):
    agents: list[str]
    all: bool
    local: bool
    backend: str


class _UninstallChoices(TypedDict, total=False):
    agents: list[str]
    all: bool
    local: bool
    purge: bool


def _install(
    ctx: Context, *, yes: bool = False, dry_run: bool = False, imports: bool = False, **choices: Unpack[_InstallChoices]
) -> InstallResult:
    revision = ""
    if terminal.can_ask() and not (yes or dry_run):
        plan = install(ctx, dry_run=True, **choices)
        revision = plan["revision"]
        if plan["changed"]:
            terminal.note("\n".join(_install_lines(plan, ctx, in_full=False)))
            _ask_to_go_ahead()
            _, source = ctx.settings.with_source("backend.order")
            if "backend" not in choices and source == "default":
                choices["backend"] = _ask_for_backend()
    result = install(ctx, dry_run=dry_run, revision=revision, **choices)
    if imports or (terminal.can_ask() and not choices.get("local")):
        result["found"] = _bring_in(ctx, is_asked_for=imports and not dry_run, may_ask=not (yes or dry_run))
    return result


def _bring_in(ctx: Context, *, is_asked_for: bool, may_ask: bool) -> FirstImport:
    from crumbs.admin.first_minute import first_import

    if is_asked_for:
        return first_import(ctx, apply=True, on_progress=terminal.progress)
    while True:
        found = first_import(ctx, apply=False)
        if not may_ask or not _amounts(found):
            return found
        terminal.note(f"Found {_amounts(found)}.\n{_ABOUT_IMPORTING}")
        if terminal.ask("Bring them in? [y/N]").lower() not in ("y", "yes"):
            return found
        try:
            return first_import(ctx, apply=True, revision=found["revision"], on_progress=terminal.progress)
        except Changed:
            terminal.note("That has changed since it was shown, so nothing was brought in yet.")


def _amounts(found: FirstImport) -> str:
    """Returns the empty text if nothing was found."""
    kinds = (
        (found["notes"], "note"),
        (found["rule_files"], "rule file"),
        (found["conversations"], "past conversation"),
    )
    amounts = [count(number, noun) for number, noun in kinds if number]
    if not amounts:
        return ""
    text = " and ".join(filter(None, [", ".join(amounts[:-1]), amounts[-1]]))
    return f"{text} in {count(found['projects'], 'project')}" if found["projects"] else text


def _found_lines(found: FirstImport | None) -> list[str]:
    if found is None:
        return []
    lines = [f"Not imported: {error}" for error in found["errors"]]
    if found["conversations_off"]:
        lines.append(f"{count(found['conversations_off'], 'conversation')} left out, where crumbs is off.")
    if _amounts(found) and found["applied"]:
        lines.append(f"Brought in {_amounts(found)}. In a project, try `crumbs recall` with a few words.")
    elif _amounts(found):
        lines.append(f"Not in crumbs yet: {_amounts(found)}. `crumbs install --import` brings them in.")
    return lines


def _uninstall(
    ctx: Context, *, yes: bool = False, dry_run: bool = False, **choices: Unpack[_UninstallChoices]
) -> UninstallResult:
    revision = ""
    needs_consent = terminal.can_ask() or choices.get("purge")
    if needs_consent and not (yes or dry_run):
        plan = uninstall(ctx, dry_run=True, **choices)
        revision = plan["revision"]
        if not terminal.can_ask():
            raise CrumbsError(f"--purge deletes every memory in {ctx.home} for good; add --yes to confirm it.")
        if plan["changed"] or plan["purged"]:
            terminal.note("\n".join(_uninstall_lines(plan, ctx, in_full=False)))
        if plan["purged"]:
            _require_answer(f"Delete {ctx.home} with every memory in it, for good? Type yes:", "yes")
        elif plan["changed"]:
            _ask_to_go_ahead()
    return uninstall(ctx, dry_run=dry_run, revision=revision, **choices)


def _ask_to_go_ahead() -> None:
    _require_answer("Go ahead? [y/N]", "y", "yes")


def _require_answer(question: str, *agreeing: str) -> None:
    if terminal.ask(question).lower() not in agreeing:
        raise CrumbsError("Nothing was changed; --dry-run shows the changes in full.")


def _ask_for_backend() -> str:
    terminal.note(_ABOUT_BACKENDS)
    while True:
        answer = terminal.ask(f"Which backend ({', '.join(BACKEND_NAMES)})? [none]").lower() or "none"
        if answer in BACKEND_NAMES:
            return answer
        terminal.note("Type one of those names, or press Enter for none.")


def _show_install(result: InstallResult, ctx: Context) -> str:
    lines = _install_lines(result, ctx, in_full=True)
    lines += _backup_lines(result, ctx)
    if not result["agents"]:
        lines.append("No agent was detected; name yours, as in `crumbs install --agent claude`.")
    backend = result["backend"]
    if backend:
        lines.append(f"Backend: {', then '.join(backend['order'])}")
        lines += backend.get("warnings", [])
    if result["changed"] and not result["dry_run"]:
        lines.append("After your next conversation, `crumbs doctor` shows whether the hooks ran.")
    lines += _found_lines(result["found"])
    lines += _closing_lines(result)
    return "\n".join(lines)


def _show_uninstall(result: UninstallResult, ctx: Context) -> str:
    lines = _uninstall_lines(result, ctx, in_full=True)
    lines += _backup_lines(result, ctx)
    if not result["agents"]:
        lines.append("No agent was wired here.")
    for site in result["remaining"]:
        if site["project"]:
            lines.append(f"{site['agent']} is still wired in {site['project']}; run `crumbs uninstall --local` there.")
    for root in result["roots"]:
        path = _with_tilde(root["path"], ctx)
        lines.append(f"The memory in {path} is still seen, read-only; `crumbs roots remove {root['name']}` stops that.")
    home = _with_tilde(result["home"], ctx)
    if result["purged"]:
        verb = "Would delete" if result["dry_run"] else "Deleted"
        lines.append(f"{verb} {home} with every memory in it.")
    elif os.path.isdir(result["home"]):
        lines.append(f"Your memories stay in {home}.")
    lines += _closing_lines(result)
    return "\n".join(lines)


def _install_lines(result: InstallResult, ctx: Context, *, in_full: bool) -> list[str]:
    lines = _wiring_lines(result, ctx, in_full=in_full)
    verb = "would be" if result["dry_run"] else "is now"
    for root in result["roots"]:
        path = _with_tilde(root["path"], ctx)
        lines.append(f"The memory in {path} {verb} seen, read-only; `crumbs roots remove {root['name']}` stops that.")
    return lines


def _uninstall_lines(result: UninstallResult, ctx: Context, *, in_full: bool) -> list[str]:
    lines = _wiring_lines(result, ctx, in_full=in_full)
    for hook in result["git_hooks"]:
        lines.append(_file_line(hook["action"], hook["path"], "the line that logs commits", result["dry_run"], ctx))
    return lines


def _wiring_lines(result: WiringResult, ctx: Context, *, in_full: bool) -> list[str]:
    """Lists the changes to each agent and the launcher. `in_full` adds what is left to do, and a dry run's diffs."""
    lines = []
    for agent in result["agents"]:
        lines += _agent_lines(agent, ctx, dry_run=result["dry_run"], in_full=in_full)
    launcher = result["launcher"]
    if launcher["action"] != "unchanged":
        what = "the launcher, which agents call"
        lines.append(bold("crumbs"))
        lines.append(_file_line(launcher["action"], launcher["path"], what, result["dry_run"], ctx))
    return lines


def _agent_lines(agent: AgentReport, ctx: Context, *, dry_run: bool, in_full: bool) -> list[str]:
    heading = bold(agent["title"])
    if agent["project"]:
        heading += f", in {_with_tilde(agent['project'], ctx)}"
    lines = [heading]
    if agent["profile"]:
        lines.append(_row("profile", agent["profile"]))

    touched = [file for file in agent["files"] if file["action"] != "unchanged"]
    if not touched:
        lines.append("  up to date" if agent["files"] else "  not wired")
    for file in touched:
        lines.append(_file_line(file["action"], file["path"], ", ".join(file["what"]), dry_run, ctx))
        if in_full and dry_run:
            lines += [f"    {change}" for change in file["diff"]]
        if file["reason"]:
            lines += _reason_lines(file)
    if in_full:
        lines += [_row("to do", note) for note in agent["notes"]]
    return lines


def _file_line(action: FileAction, path: str, what: str, dry_run: bool, ctx: Context) -> str:
    word = action if dry_run else _PAST_TENSE.get(action, action)
    return _row(word, f"{_with_tilde(path, ctx)}  {dim(what)}")


def _row(label: str, text: str) -> str:
    return f"  {label:10}{text}"


def _reason_lines(file: FileReport) -> list[str]:
    """Says why a file was kept or refused, and what the user can do about it."""
    reason = file["reason"]
    snippet = file["snippet"]
    if file["action"] != "refused":
        lines = [f"    Left alone: {reason}."]
        if snippet:
            lines += ["    crumbs would have written:", _indented(snippet)]
        return lines
    if snippet:
        return [f"    Untouched: {reason}. Put that right and try again, or add this by hand:", _indented(snippet)]
    return [f"    Untouched: {reason}. Put that right and try again, or delete its crumbs entries."]


def _backup_lines(result: WiringResult, ctx: Context) -> list[str]:
    if not any(file["backup"] for file in files_of(result["agents"])):
        return []
    folder = _with_tilde(ctx.state("backups", "install"), ctx)
    return [f"The files as they were are in {folder}."]


def _closing_lines(result: WiringResult) -> list[str]:
    lines = []
    refused = [file for file in files_of(result["agents"]) if file["action"] == "refused"]
    if refused:
        lines.append(f"This is not complete: {count(len(refused), 'file')} could not be changed, as said above.")
    if result["dry_run"]:
        lines.append("This was a dry run; nothing was written.")
    return lines


def _indented(snippet: str) -> str:
    return "\n" + textwrap.indent(snippet, "      ")


def _with_tilde(path: str, ctx: Context) -> str:
    if path.startswith(ctx.user_home + os.sep):
        return "~" + path.removeprefix(ctx.user_home)
    return path


COMMANDS = (
    Command(
        "install",
        "Wire agents to crumbs: hooks, the MCP server, permissions and commands.",
        _install,
        _show_install,
        [
            *_OPTIONS,
            Option("--backend", f"The model that proposes memories: {', '.join(BACKEND_NAMES)}.", "NAME"),
            Option("--import", "Also bring in the notes, rules and conversations of all your projects.", key="imports"),
        ],
        details="Without --agent it wires the agents that it detects. It backs each file up and edits only its own "
        "entries. A file that it cannot edit safely stays as it is: it prints what to paste, and exits with 1.",
        examples=["crumbs install", "crumbs install --agent claude --local --dry-run"],
        failed=lambda result: not result["ok"],
    ),
    Command(
        "uninstall",
        "Take crumbs out of agents' settings. Memories stay.",
        _uninstall,
        _show_uninstall,
        [*_OPTIONS, Option("--purge", "Also delete CRUMBS_HOME, with every memory in it.")],
        details="Without --agent it unwires every agent. Without a terminal, --purge needs --yes.",
        examples=["crumbs uninstall --agent claude", "crumbs uninstall --purge --dry-run"],
        failed=lambda result: not result["ok"],
    ),
)
