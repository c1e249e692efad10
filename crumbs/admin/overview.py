"""The state of the stores: where they are, what they hold, and what an agent would be given."""

from __future__ import annotations

from typing import Any

from crumbs import __version__
from crumbs.base.context import Context
from crumbs.core.githistory import read_history, read_history_alone
from crumbs.core.stores import store_for, stores_in_view
from crumbs.core.view import View
from crumbs.lifecycle.start_context import start_context
from crumbs.model import block, times
from crumbs.model.memory import Memory
from crumbs.store.change import Change
from crumbs.store.layout import INDEX_FILE
from crumbs.store.projects import project_store


def path(ctx: Context, *, scope: str | None = None) -> dict[str, Any]:
    return {"path": store_for(ctx, scope).memory_folder}


def reindex(ctx: Context, *, scope: str | None = None, checkout: str | None = None) -> dict[str, Any]:
    """Moves each memory to the folder of its status, rewrites MEMORY.md if it is ours and outdated, and reads git.

    With a `checkout`, it only reads that checkout's history.
    """
    if checkout is not None:
        read_history_alone(ctx.at(checkout))
        return {"stores": []}
    stores = []
    for store in stores_in_view(ctx, scope, peers="none"):
        if not (store.is_own or scope):
            continue
        with Change(ctx, store, "index") as change:
            active = change.look_at_memories().counts(change.now)["active"]
        stores.append(
            {
                "scope": store.scope,
                "path": store.path(INDEX_FILE),
                "active": active,
                "index": "foreign" if change.has_foreign_index else "written" if change.wrote_index else "current",
                "moved": [memory.data(change.now) for memory in change.moved],
            }
        )
    read_history(ctx)
    return {"stores": stores}


def context(ctx: Context, *, subagent: bool = False, agent: str = "") -> dict[str, Any]:
    """For a named `agent`, without what its host loads by itself."""
    ctx = _as_agent(ctx, agent)
    start = start_context(ctx, subagent=subagent, settle=False)
    shown = set(start["shown"])
    news, loaded_by_host = _reachable(ctx)
    now = times.stamp(ctx.clock())
    return {
        "text": start["text"],
        "bytes": block.size(start["text"]),
        "budget": start["budget"],
        "shown": start["shown"],
        "left_out": [memory.data(now) for memory in news if memory.id not in shown],
        "loaded_by_host": loaded_by_host,
    }


def _as_agent(ctx: Context, agent: str) -> Context:
    ctx = ctx.at(ctx.cwd)
    if agent:
        from crumbs.install.descriptor import load

        host = load(agent)
        if len(host.pieces) == 1:  # With no hook, it has only the instructions of a server outside any project.
            ctx = ctx.at(ctx.user_home)
        ctx.agent = host.name
    return ctx


def _reachable(ctx: Context) -> tuple[list[Memory], int]:
    """The memories that the agent can get from crumbs, and the number of those that its host loads by itself."""
    with View(ctx) as view:
        active = [memory for catalog in view.catalogs for memory in catalog.with_status("active", view.now)]
        admitted = [memory for memory in active if view.overlay.admits(memory)]
        news = [memory for memory in admitted if view.overlay.is_news_to_agent(memory)]
    return news, len(admitted) - len(news)


def status(ctx: Context) -> dict[str, Any]:
    from crumbs.distill.backend import backend_status
    from crumbs.history.backup import latest
    from crumbs.history.decay import outlook
    from crumbs.install.agents import wired_agents

    with View(ctx) as view:
        stores = [
            {
                "scope": c.store.scope,
                "origin": c.store.origin or None,
                "path": c.store.root,
                "counts": c.counts(view.now),
            }
            for c in view.catalogs
        ]
        lapsing = outlook(view)
    store, start = project_store(ctx), start_context(ctx, settle=False)
    agents = wired_agents(ctx)
    return {
        "version": __version__,
        "home": ctx.home,
        "project": store and (store.project.folder if store.project else store.root),
        "profile": ctx.profile or None,
        "stores": stores,
        "lapsing": lapsing,
        "backup": latest(ctx),
        "agents": agents,
        "backend": backend_status(ctx),
        "context": {
            "bytes": block.size(start["text"]),
            "budget": start["budget"],
            "shown_count": len(start["shown"]),
            "agents": {agent: _summary(ctx, agent) for agent in agents},
        },
    }


def _summary(ctx: Context, agent: str) -> dict[str, int]:
    """What one agent gets at its start, what can reach it later, and what its host loads without crumbs."""
    ctx = _as_agent(ctx, agent)
    start = start_context(ctx, settle=False)
    news, loaded_by_host = _reachable(ctx)
    shown = set(start["shown"])
    return {
        "bytes": block.size(start["text"]),
        "shown_count": len(shown),
        "left_out_count": sum(memory.id not in shown for memory in news),
        "loaded_by_host": loaded_by_host,
    }
