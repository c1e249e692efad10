"""Reports on the stores: where they are, what they hold, and what an agent would be given."""

from __future__ import annotations

from typing import NamedTuple

from crumbs import __version__
from crumbs.admin.results import (
    AgentContextSize,
    ContextResult,
    IndexedStore,
    IndexResult,
    IndexState,
    PathResult,
    StatusResult,
    StoreStatus,
)
from crumbs.base.context import Context
from crumbs.core.githistory import read_history, read_history_alone
from crumbs.core.stores import store_for, stores_in_view
from crumbs.core.switch import why_off
from crumbs.core.view import View
from crumbs.lifecycle.preparing import prepare
from crumbs.lifecycle.start_context import start_context
from crumbs.model import block, times
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.layout import INDEX_FILE, Store
from crumbs.store.projects import project_store


class _Reach(NamedTuple):
    """How the active memories reach one agent."""

    through_crumbs: list[Memory]
    loaded_by_host: int  # How many its host loads by itself.


def path(ctx: Context, *, scope: str | None = None) -> PathResult:
    return {"path": store_for(ctx, scope).memory_folder}


def reindex(
    ctx: Context, *, scope: str | None = None, checkout: str | None = None, next_start: bool = False
) -> IndexResult:
    """Moves each memory to the folder of its status, rewrites MEMORY.md if it is ours and outdated, and reads git.

    With a `checkout`, it only reads that checkout's history. With `next_start`, it only rebuilds the start contexts
    that writes have asked for.
    """
    if next_start:
        prepare(ctx)
        return {"stores": []}
    if checkout is not None:
        read_history_alone(ctx.at(checkout))
        return {"stores": []}
    stores = []
    for store in stores_in_view(ctx, scope, peers="none"):
        if store.is_own or scope:
            stores.append(_reindex_store(ctx, store))
    read_history(ctx)
    return {"stores": stores}


def context(ctx: Context, *, subagent: bool = False, agent: str = "") -> ContextResult:
    """Returns the start context. For a named `agent`, it leaves out what that agent's host loads by itself."""
    ctx = as_agent(ctx, agent)
    start = start_context(ctx, subagent=subagent, settle=False)
    shown = set(start["shown"])
    reach = _reach(ctx)
    now = times.stamp(ctx.clock())
    return {
        "text": start["text"],
        "bytes": block.size(start["text"]),
        "budget": start["budget"],
        "shown": start["shown"],
        "left_out": [memory.data(now) for memory in reach.through_crumbs if memory.id not in shown],
        "loaded_by_host": reach.loaded_by_host,
    }


def status(ctx: Context) -> StatusResult:
    # `path` and `context` should start quickly, and need none of these.
    from crumbs.conversations.gather import conversation_counts
    from crumbs.distill.backend import backend_status
    from crumbs.history.backup import latest_backup
    from crumbs.history.decay import outlook
    from crumbs.install.agents import wired_agents

    with View(ctx) as view:
        stores = [_store_status(catalog, view.now) for catalog in view.catalogs]
        lapsing = outlook(view)
    project = _project_folder(ctx)
    start = start_context(ctx, settle=False)
    agents = wired_agents(ctx)
    return {
        "version": __version__,
        "home": ctx.home,
        "project": project,
        "off": why_off(ctx),
        "profile": ctx.profile or None,
        "stores": stores,
        "conversations": conversation_counts(ctx),
        "lapsing": lapsing,
        "backup": latest_backup(ctx),
        "agents": agents,
        "backend": backend_status(ctx),
        "context": {
            "bytes": block.size(start["text"]),
            "budget": start["budget"],
            "shown_count": len(start["shown"]),
            "agents": {agent: _context_size(ctx, agent) for agent in agents},
        },
    }


def _reindex_store(ctx: Context, store: Store) -> IndexedStore:
    with Change(ctx, store, "index") as change:
        counts = change.look_at_memories().counts(change.now)
    state: IndexState
    if change.has_foreign_index:
        state = "foreign"
    elif change.wrote_index:
        state = "written"
    else:
        state = "current"
    return {
        "scope": store.scope,
        "path": store.path(INDEX_FILE),
        "active": counts["active"],
        "index": state,
        "moved": [memory.data(change.now) for memory in change.moved],
    }


def _store_status(catalog: Catalog, now: str) -> StoreStatus:
    store = catalog.store
    return {"scope": store.scope, "origin": store.origin or None, "path": store.root, "counts": catalog.counts(now)}


def _project_folder(ctx: Context) -> str | None:
    """Returns the project's folder, or the store's own for a store that belongs to no folder."""
    store = project_store(ctx)
    if store is None:
        return None
    return store.project.folder if store.project else store.root


def _context_size(ctx: Context, agent: str) -> AgentContextSize:
    ctx = as_agent(ctx, agent)
    start = start_context(ctx, settle=False)
    reach = _reach(ctx)
    shown = set(start["shown"])
    left_out = [memory for memory in reach.through_crumbs if memory.id not in shown]
    return {
        "bytes": block.size(start["text"]),
        "shown_count": len(shown),
        "left_out_count": len(left_out),
        "loaded_by_host": reach.loaded_by_host,
    }


def as_agent(ctx: Context, agent: str) -> Context:
    """Returns a copy of the context, as this agent's hooks or server would have it."""
    ctx = ctx.at(ctx.cwd)
    if not agent:
        return ctx
    from crumbs.install.descriptor import load

    host = load(agent)
    has_only_server = len(host.pieces) == 1
    if has_only_server:  # With no hooks, it gets only the instructions of a server that runs outside any project.
        ctx = ctx.at(ctx.user_home)
    ctx.agent = host.name
    return ctx


def _reach(ctx: Context) -> _Reach:
    with View(ctx) as view:
        active = []
        for catalog in view.catalogs:
            active += catalog.with_status("active", view.now)
        admitted = [memory for memory in active if view.overlay.admits(memory)]
        through_crumbs = [memory for memory in admitted if not view.overlay.is_loaded_by_host(memory)]
    return _Reach(through_crumbs, loaded_by_host=len(admitted) - len(through_crumbs))
