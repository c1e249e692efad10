"""The `profile` commands."""

from __future__ import annotations

import os
import shlex

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.sharing import profiles
from crumbs.sharing.profiles import AddedProfile, ImportedProfiles, ProfileData, ProfileEnv, ProfileList, ProfileResult

_NAME = Operand("name", "The profile's name.")


def _line(profile: ProfileData) -> str:
    notes: list[str] = [profile["kind"]]
    if profile["role"]:
        notes.append("a role")
    if not profile["federated"]:
        notes.append("private")
    return f"{profile['name']}  {profile['path']}  ({', '.join(notes)})"


def _show_all(result: ProfileList, ctx: Context) -> str:
    if not result["profiles"]:
        return "No profiles. `crumbs profile add NAME` makes one."
    return "\n".join(_line(profile) for profile in result["profiles"])


def _show_added(result: AddedProfile, ctx: Context) -> str:
    profile = result["profile"]
    lines = [_line(profile)]
    lines += [f"    {memory['title']}" for memory in result["memories"]]
    if profile["role"] and profile["federated"]:
        lines.append(f"Subagents of the type {profile['name']} are given its memories.")
    lines.append(f"Bind an agent to it: crumbs install --agent AGENT --profile {profile['name']}")
    return "\n".join(lines)


def _show_removed(result: ProfileResult, ctx: Context) -> str:
    profile = result["profile"]
    return f"Removed {profile['name']}. Its memories stay in {profile['path']}, and adding it again brings them back."


def _show_env(result: ProfileEnv, ctx: Context) -> str:
    return "\n".join(_shell_assignment(name, value) for name, value in result["env"].items())


def _shell_assignment(name: str, value: str) -> str:
    if os.name == "nt":  # For PowerShell.
        escaped = value.replace("'", "''")
        return f"$env:{name} = '{escaped}'"
    return f"export {name}={shlex.quote(value)}"


def _show_imported(result: ImportedProfiles, ctx: Context) -> str:
    lines = []
    for profile in result["profiles"]:
        verb = "Made" if profile["created"] else "Kept"
        setting = f"{result['variable']}={shlex.quote(profile['source'])}"
        lines.append(f"{verb} {_line(profile)}")
        lines.append(f"    To bind it: {setting} crumbs install --agent {result['agent']} --profile {profile['name']}")
    return "\n".join(lines)


COMMANDS = (
    Command(
        "profile",
        "Keep separate stores for an agent, a role or an account.",
        profiles.list_profiles,
        _show_all,
        details="Any command works in a profile with --profile NAME, or with CRUMBS_PROFILE set.",
        examples=["crumbs profile"],
    ),
    Command("profile list", "List the profiles.", profiles.list_profiles, _show_all, examples=["crumbs profile list"]),
    Command(
        "profile add",
        "Make a profile or a role, or change whether it federates.",
        profiles.add_profile,
        _show_added,
        [
            _NAME,
            Option(
                "--dedicated", "One store for all projects, for a long-running agent.", key="kind", const="dedicated"
            ),
            Option("--per-project", "A store for each project; the default.", key="kind", const="per-project"),
            Option(
                "--private",
                "Let it see no root, and no other profile see it.",
                key="federated",
                const=False,
            ),
            Option("--federated", "Let it see and be seen, read-only; the default."),
            Option(
                "--template",
                "Make it a role that starts from this template, or from a Markdown file of yours.",
                "NAME",
                usual=("project-manager", "reviewer"),
            ),
        ],
        examples=["crumbs profile add work --private", "crumbs profile add reviewer --template reviewer"],
    ),
    Command(
        "profile env",
        "Print the variables that select a profile.",
        profiles.profile_env,
        _show_env,
        [_NAME],
        examples=['eval "$(crumbs profile env work)"'],
    ),
    Command(
        "profile remove",
        "Remove a profile and keep its memories.",
        profiles.remove_profile,
        _show_removed,
        [_NAME],
        examples=["crumbs profile remove work"],
    ),
    Command(
        "profile import",
        "Make a dedicated profile for each of an agent's own profiles.",
        profiles.import_profiles,
        _show_imported,
        [Option("--agent", "The agent.", "NAME", required=True)],
        examples=["crumbs profile import --agent hermes"],
    ),
)
