"""Manages profiles, which are separate sets of stores for one agent, role or account."""

from __future__ import annotations

import os
from typing import Literal, TypedDict

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.roots import profiles
from crumbs.install.agents import sites_for
from crumbs.install.site import InstallSite
from crumbs.model.names import slug
from crumbs.model.shapes import MemoryData
from crumbs.sharing.templates import read_template, save_template
from crumbs.store.layout import PROFILE_FILE, REMOVED_PROFILE_FILE, is_profile_name, read_json

# A dedicated profile has one store for all projects.
ProfileKind = Literal["per-project", "dedicated"]


class ProfileData(TypedDict):
    name: str
    kind: ProfileKind
    federated: bool
    role: bool  # Other profiles are given its memories only in subagents of its name.
    path: str


class ProfileList(TypedDict):
    profiles: list[ProfileData]


class ProfileResult(TypedDict):
    profile: ProfileData


class AddedProfile(ProfileResult):
    memories: list[MemoryData]  # Those that a template added.


class ProfileEnv(ProfileResult):
    env: dict[str, str]


class ImportedProfile(ProfileData):
    created: bool
    source: str  # The agent's folder that it stands for.


class ImportedProfiles(TypedDict):
    agent: str
    variable: str | None  # The environment variable that points the agent at one of those folders.
    profiles: list[ImportedProfile]


def list_profiles(ctx: Context) -> ProfileList:
    return {"profiles": [_describe(ctx, name) for name in profiles(ctx)]}


def add_profile(
    ctx: Context,
    name: str,
    *,
    kind: ProfileKind | None = None,
    federated: bool | None = None,
    template: str | None = None,
) -> AddedProfile:
    """Makes a profile, or changes whether it federates. One that was removed comes back as it was.

    With a `template` the profile is a role, and starts with that template's memories.
    """
    if not is_profile_name(name):
        raise UsageError(
            f"{name!r} cannot name a profile; use up to 64 letters, digits, dots, hyphens and underscores."
        )
    existing = profiles(ctx).get(name)
    if existing and kind and kind != existing.get("kind"):
        raise CrumbsError(f"The profile {name} is {existing.get('kind')}; remove it first, or choose another name.")
    drafts = read_template(ctx, template, name) if template is not None else []
    folder = ctx.in_profile(name).data
    removed_path = os.path.join(folder, REMOVED_PROFILE_FILE)
    earlier = existing or read_json(removed_path)
    written = {"kind": "per-project", "federated": True, **earlier}
    if kind:
        written["kind"] = kind
    if federated is not None:
        written["federated"] = federated
    if drafts:
        written["role"] = True
    files.write(os.path.join(folder, PROFILE_FILE), fastjson.to_file(written))
    files.discard(removed_path)
    memories = save_template(ctx.in_profile(name), drafts) if drafts else []
    return {"profile": _describe(ctx, name), "memories": memories}


def profile_env(ctx: Context, name: str) -> ProfileEnv:
    """Returns the environment variables that select a profile."""
    env = {}
    if ctx.home != ctx.default_home:
        env["CRUMBS_HOME"] = ctx.home
    env["CRUMBS_PROFILE"] = name
    return {"profile": _describe(ctx, name), "env": env}


def remove_profile(ctx: Context, name: str) -> ProfileResult:
    """Removes a profile. Its memories stay, and so do its settings, so that a private one comes back private."""
    profile = _describe(ctx, name)
    files.rename(os.path.join(profile["path"], PROFILE_FILE), os.path.join(profile["path"], REMOVED_PROFILE_FILE))
    return {"profile": profile}


def import_profiles(ctx: Context, agent: str) -> ImportedProfiles:
    """Makes a dedicated profile for each of an agent's own profiles."""
    first_agent = agent.partition(",")[0]
    (site,) = sites_for(ctx, [first_agent])
    folder = site.path("@config@/profiles")
    imported: list[ImportedProfile] = []
    for their_name in files.names_in(folder):
        source = os.path.join(folder, their_name)
        if their_name.startswith(".") or not os.path.isdir(source):
            continue
        name = their_name if is_profile_name(their_name) else slug(their_name, "profile")
        is_new = name not in profiles(ctx)
        if is_new:
            add_profile(ctx, name, kind="dedicated")
        imported.append({**_describe(ctx, name), "created": is_new, "source": source})
    if not imported:
        raise NotFound(f"{folder} holds no profiles; make one in {agent} first.")
    return {"agent": site.agent.name, "variable": _config_variable(site), "profiles": imported}


def _config_variable(site: InstallSite) -> str | None:
    """Returns the environment variable that names the agent's config folder, if it has one."""
    for place in site.agent.paths["config"]:
        if place.startswith("$") and "/" not in place:
            return place.removeprefix("$")
    return None


def _describe(ctx: Context, name: str) -> ProfileData:
    written = profiles(ctx).get(name)
    if written is None:
        raise NotFound(f"There is no profile {name!r}; `crumbs profile list` shows them.")
    return {
        "name": name,
        "kind": "dedicated" if written.get("kind") == "dedicated" else "per-project",
        "federated": written.get("federated", True),
        "role": written.get("role") is True,
        "path": ctx.in_profile(name).data,
    }
