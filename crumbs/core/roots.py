"""The places where other stores may be: those in roots.json, and the profiles of this home."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode
from crumbs.store.layout import PROFILE_FILE, read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context

    # Its `name`, `kind` and `path`. One of kind "folder" also has the `project` that it is about.
    Root = dict[str, str]

KINDS = ("crumbs", "claude", "folder")


def registry_path(ctx: Context) -> str:
    return os.path.join(ctx.home, "roots.json")


def read_registry(ctx: Context) -> dict[str, list[Any]]:
    """The `roots`, and the paths that were `removed` and so are never registered unasked."""
    data = files.read(registry_path(ctx))
    try:
        written = fastjson.loads(decode(data)) if data else {}
        roots = [root for root in written.get("roots", []) if root["name"] and root["path"] and root["kind"] in KINDS]
        return {"roots": roots, "removed": list(written.get("removed", []))}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CrumbsError(
            f"{registry_path(ctx)} is damaged; correct it, or delete it and add the roots again."
        ) from None


def profiles(ctx: Context) -> dict[str, dict[str, Any]]:
    folder = os.path.join(ctx.home, "profiles")
    described = {name: read_json(os.path.join(folder, name, PROFILE_FILE)) for name in files.names_in(folder)}
    return {name: profile for name, profile in described.items() if profile}


def roots_in_view(ctx: Context) -> list[Root]:
    """A profile that is kept out of federation neither sees nor is seen."""
    known = profiles(ctx)
    if ctx.profile and not known.get(ctx.profile, {}).get("federated", True):
        return []
    others = [name for name, profile in known.items() if profile.get("federated", True) and name != ctx.profile]
    roots = [{"name": f"profile {name}", "kind": "crumbs", "path": ctx.in_profile(name).data} for name in others]
    roots += [{"name": "default profile", "kind": "crumbs", "path": ctx.home}] * bool(ctx.profile)
    return roots + read_registry(ctx)["roots"]


def reads_hosts_memory(ctx: Context, checkout: str) -> bool:
    """Whether a note that this agent writes to its host's memory folder will be seen here. It need not exist yet."""
    if ctx.agent != "claude":
        return False
    try:
        roots = roots_in_view(ctx)
    except CrumbsError:
        return False
    return any(root["kind"] == "claude" and is_claudes_memory(ctx, root, checkout) for root in roots)


def is_claudes_memory(ctx: Context, root: Root, checkout: str) -> bool:
    """Whether Claude Code keeps its memory of this checkout in that root, and not elsewhere, or nowhere."""
    from crumbs.base.hosts import claude_config_folder, claude_loads_memory, claude_project_memory

    # The root's path was resolved when it was registered, and touching it again could hang.
    if os.path.realpath(claude_config_folder(ctx)) != root["path"]:
        return False
    other_folder, is_on = claude_project_memory(ctx, checkout)
    return is_on and not other_folder and claude_loads_memory(ctx, root["path"])
