"""Lists the roots, where other stores may be: the folders in roots.json, and the profiles of this home."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode
from crumbs.store.layout import PROFILE_FILE, read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, NotRequired, TypedDict

    from crumbs.base.context import Context

    RootKind = Literal["crumbs", "claude", "folder"]

    class Root(TypedDict):
        name: str
        kind: RootKind
        path: str
        project: NotRequired[str]  # Only a root of kind "folder" has it: the project that it is about.
        role: NotRequired[str]  # Only a role's profile has it.

    class RootRegistry(TypedDict):
        roots: list[Root]
        removed: list[str]  # The user removed the roots at these paths, so they are never registered unasked.


KINDS: tuple[RootKind, ...] = ("crumbs", "claude", "folder")


def registry_path(ctx: Context) -> str:
    return os.path.join(ctx.home, "roots.json")


def read_registry(ctx: Context) -> RootRegistry:
    """Reads roots.json. A root with an empty name or path, or of an unknown kind, is left out."""
    path = registry_path(ctx)
    content = files.read(path)
    try:
        written = fastjson.loads(decode(content)) if content else {}
        roots = [root for root in written.get("roots", []) if root["name"] and root["path"] and root["kind"] in KINDS]
        return {"roots": roots, "removed": list(written.get("removed", []))}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CrumbsError(f"{path} is damaged; correct it, or delete it and add the roots again.") from None


def profiles(ctx: Context) -> dict[str, dict[str, Any]]:
    """Returns each profile's name with its profile.json, unchecked."""
    folder = os.path.join(ctx.home, "profiles")
    found = {}
    for name in files.names_in(folder):
        profile = read_json(os.path.join(folder, name, PROFILE_FILE))
        if profile:
            found[name] = profile
    return found


def roots_in_view(ctx: Context) -> list[Root]:
    """Returns the other profiles and the registered roots. A profile that is not federated neither sees nor is seen."""
    known = profiles(ctx)
    if ctx.profile and not known.get(ctx.profile, {}).get("federated", True):
        return []
    roots: list[Root] = []
    for name, profile in known.items():
        if name != ctx.profile and profile.get("federated", True):
            root: Root = {"name": f"profile {name}", "kind": "crumbs", "path": ctx.in_profile(name).data}
            if profile.get("role") is True:
                root["role"] = name
            roots.append(root)
    if ctx.profile:
        roots.append({"name": "default profile", "kind": "crumbs", "path": ctx.home})
    return roots + read_registry(ctx)["roots"]


def reads_hosts_memory(ctx: Context, checkout: str) -> bool:
    """True if crumbs will see a note that this agent writes to its host's memory folder, which need not exist yet."""
    if ctx.agent != "claude":
        return False
    try:
        roots = roots_in_view(ctx)
    except CrumbsError:
        return False
    return any(root["kind"] == "claude" and is_claudes_memory(ctx, root, checkout) for root in roots)


def is_claudes_memory(ctx: Context, root: Root, checkout: str) -> bool:
    """True if Claude Code's own memory is switched on for this checkout, and is kept in that root."""
    from crumbs.base.hosts import claude_config_folder, claude_loads_memory, claude_project_memory

    # The root's path was resolved when it was registered, and touching it again could hang.
    if os.path.realpath(claude_config_folder(ctx)) != root["path"]:
        return False
    other_folder, is_on = claude_project_memory(ctx, checkout)
    return is_on and not other_folder and claude_loads_memory(ctx, root["path"])
