"""What `doctor` says about stores that may belong to another project than it seems."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.base.hosts import claude_config_folder, claude_memory_folder
from crumbs.core.claude_folder import other_owner
from crumbs.model.finding import Finding
from crumbs.store.identity import Identity, strings
from crumbs.store.layout import IDENTITY_FILE, Store
from crumbs.store.past import records
from crumbs.store.projects import identities, lookalikes, project_store

_AREA = "project"
_BRINGING_ACTIONS = ("sync", "import", "backup restore")


def check_identities(ctx: Context) -> Iterator[Finding]:
    for identity in identities(ctx):
        if identity.is_mixed():
            yield Finding("warning", _AREA, _about_mixed(ctx, identity), identity.root)
    store = project_store(ctx)
    if not store or not store.project:
        return
    for other in lookalikes(ctx, store.project, store.root):
        message = f"the store {other.name} may be this project's; if it is, run `crumbs project use {other.name}`"
        message += ", and if not, `crumbs project use .`"
        yield Finding("warning", _AREA, message, other.root)
    folder = claude_memory_folder(ctx, claude_config_folder(ctx), store.project.folder)
    if owner := other_owner(ctx, folder, store.project.folder):
        message = f"Claude Code keeps {owner} in the same folder as this project, so crumbs does not read its notes"
        yield Finding("warning", _AREA, message, folder)


def _about_mixed(ctx: Context, identity: Identity) -> str:
    since = _when_last_remote_came(Store(ctx, identity.root, "project"), identity.remotes[-1])
    first, *_, last = identity.remotes
    return (
        f"it has served {' and '.join(identity.remotes)}, so it is not sent to a shared remote. If that is one "
        f"project, run `crumbs project use .` in it. If not, run `crumbs project split --since {since or 'WHEN'}` in a "
        f"checkout of {last}; then, in one of {first}, read `crumbs list` and run `crumbs project use .`"
    )


def _when_last_remote_came(store: Store, remote: str) -> str:
    """Returns the time of the change that added the remote to store.json, if the journal still has it."""
    for record in records([store]):
        for edit in record.about["files"]:
            if edit["file"] != IDENTITY_FILE:
                continue
            if remote in _remotes_in(edit["after"]) and remote not in _remotes_in(edit["before"]):
                # What came from elsewhere was mixed at some earlier time.
                return "" if record.about["action"] in _BRINGING_ACTIONS else record.about["time"]
    return ""


def _remotes_in(stored: object) -> list[str]:
    content = stored.encode() if isinstance(stored, str) else None
    return strings(fastjson.from_file(content).get("remotes"))
