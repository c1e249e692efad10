"""Separate stores for one agent, role or account."""

from __future__ import annotations

import os
from typing import Any

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.roots import profiles
from crumbs.install.agents import sites_for
from crumbs.model.names import slug
from crumbs.store.layout import PROFILE_FILE, is_profile_name, read_json

_REMOVED_FILE = "removed.json"


def list_profiles(ctx: Context) -> dict[str, Any]:
    return {"profiles": [_described(ctx, name) for name in profiles(ctx)]}


def add_profile(ctx: Context, name: str, *, kind: str | None = None, federated: bool | None = None) -> dict[str, Any]:
    """Adding it again changes whether it federates. A removed profile comes back with its name, as it was."""
    if not is_profile_name(name):
        raise UsageError(
            f"{name!r} cannot name a profile; use up to 64 letters, digits, dots, hyphens and underscores."
        )
    old = profiles(ctx).get(name, {})
    if old and kind and kind != old.get("kind"):
        raise CrumbsError(f"The profile {name} is {old.get('kind')}; remove it first, or choose another name.")
    removed = os.path.join(ctx.in_profile(name).data, _REMOVED_FILE)
    profile = (
        {"kind": "per-project", "federated": True} | (old or read_json(removed)) | ({"kind": kind} if kind else {})
    )
    profile |= {} if federated is None else {"federated": federated}
    files.write(os.path.join(ctx.in_profile(name).data, PROFILE_FILE), fastjson.to_file(profile))
    files.discard(removed)
    return {"profile": _described(ctx, name)}


def profile_env(ctx: Context, name: str) -> dict[str, Any]:
    home = {"CRUMBS_HOME": ctx.home} if ctx.home != ctx.default_home else {}
    return {"profile": _described(ctx, name), "env": home | {"CRUMBS_PROFILE": name}}


def remove_profile(ctx: Context, name: str) -> dict[str, Any]:
    """Its memories stay where they are, and so does the word that they are private."""
    profile = _described(ctx, name)
    files.rename(os.path.join(profile["path"], PROFILE_FILE), os.path.join(profile["path"], _REMOVED_FILE))
    return {"profile": profile}


def import_profiles(ctx: Context, agent: str) -> dict[str, Any]:
    """A dedicated profile for each of an agent's own. Each says which folder of the agent's it stands for."""
    (site,) = sites_for(ctx, [agent.partition(",")[0]])
    folder = site.path("@config@/profiles")
    variable = next((place[1:] for place in site.agent.paths["config"] if place[0] == "$" and "/" not in place), None)
    made = []
    for theirs in files.names_in(folder):
        if not theirs.startswith(".") and os.path.isdir(os.path.join(folder, theirs)):
            name = theirs if is_profile_name(theirs) else slug(theirs, "profile")
            is_new = name not in profiles(ctx)
            profile = add_profile(ctx, name, kind="dedicated")["profile"] if is_new else _described(ctx, name)
            made.append(profile | {"created": is_new, "source": os.path.join(folder, theirs)})
    if not made:
        raise NotFound(f"{folder} holds no profiles; make one in {agent} first.")
    return {"agent": site.agent.name, "variable": variable, "profiles": made}


def _described(ctx: Context, name: str) -> dict[str, Any]:
    profile = profiles(ctx).get(name)
    if profile is None:
        raise NotFound(f"There is no profile {name!r}; `crumbs profile list` shows them.")
    kind = "dedicated" if profile.get("kind") == "dedicated" else "per-project"
    return {"name": name, "kind": kind, "federated": profile.get("federated", True), "path": ctx.in_profile(name).data}
