"""profile"""

from __future__ import annotations

import os
import shlex
from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.sharing import profiles

_NAME = Operand("name", "The profile's name.")


def _line(profile: dict[str, Any]) -> str:
    return f"{profile['name']}  {profile['path']}  ({profile['kind']}{', private' * (not profile['federated'])})"


def _show_all(data: dict[str, Any], ctx: Context) -> str:
    return "\n".join(map(_line, data["profiles"])) or "No profiles. `crumbs profile add NAME` makes one."


def _show_added(data: dict[str, Any], ctx: Context) -> str:
    profile = data["profile"]
    return f"{_line(profile)}\nBind an agent to it: crumbs install --agent AGENT --profile {profile['name']}"


def _show_env(data: dict[str, Any], ctx: Context) -> str:
    if os.name == "nt":
        return "\n".join(
            f"$env:{name} = '{value.replace(chr(39), chr(39) * 2)}'" for name, value in data["env"].items()
        )
    return "\n".join(f"export {name}={shlex.quote(value)}" for name, value in data["env"].items())


def _show_imported(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for profile in data["profiles"]:
        home = f"{data['variable']}={shlex.quote(profile['source'])}"
        lines.append(("Made " if profile["created"] else "Kept ") + _line(profile))
        lines.append(f"    To bind it: {home} crumbs install --agent {data['agent']} --profile {profile['name']}")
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
        "Make a profile, or change whether it federates.",
        profiles.add_profile,
        _show_added,
        [
            _NAME,
            Option(
                "--dedicated", "One store for all projects, for a long-running agent.", key="kind", const="dedicated"
            ),
            Option("--per-project", "A store for each project; the default.", key="kind", const="per-project"),
            Option(
                "--private", "Keep it out of federation: it sees no root, and is none.", key="federated", const=False
            ),
            Option("--federated", "Let it see and be seen, read-only; the default."),
        ],
        examples=["crumbs profile add work --private", "crumbs profile add reviewer --dedicated"],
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
        lambda data, ctx: "Removed {name}. Its memories stay in {path}, and adding it again brings them back.".format(
            **data["profile"]
        ),
        [_NAME],
        examples=["crumbs profile remove work"],
    ),
    Command(
        "profile import",
        "Make a dedicated profile for each of an agent's own.",
        profiles.import_profiles,
        _show_imported,
        [Option("--agent", "The agent.", "NAME", required=True)],
        examples=["crumbs profile import --agent hermes"],
    ),
)
