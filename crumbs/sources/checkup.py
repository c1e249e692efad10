"""Tells `doctor` how this project's sources are doing. It makes no request."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.model.finding import Finding
from crumbs.model.times import age
from crumbs.sources.kinds import check_definition
from crumbs.sources.registry import Binding, Registry, project_key
from crumbs.sources.state import BindingState
from crumbs.store.projects import project_store


def check_connected(ctx: Context) -> Iterator[Finding]:
    """Yields one finding for each source. A service that fails is only a warning, since memory works without it."""
    registry = Registry(ctx)
    if not registry.sources:
        return
    for binding in registry.bound_to(project_key(ctx, project_store(ctx))):
        area = f"source {binding.name}"
        try:
            check_definition(binding.definition, ctx.env)
        except CrumbsError as error:
            yield Finding("problem", area, str(error), registry.path)
        else:
            yield _finding(ctx, binding, area)


def _finding(ctx: Context, binding: Binding, area: str) -> Finding:
    state = BindingState(ctx, binding)
    error = state.last_error()
    if error:
        message = f"the {error['during']} {age(error['time'], ctx.clock())} failed: {error['message']}"
        return Finding("warning", area, message)
    variable = binding.definition.get("key_variable")
    if variable and not ctx.env.get(variable, "").strip():
        return Finding("warning", area, f"{variable} is not set; export the token in it")
    if binding.mode == "live":
        return Finding("ok", area, "searched live")
    synced = state.read("sync").get("time")
    if synced:
        return Finding("ok", area, f"synced {age(synced, ctx.clock())}")
    return Finding("warning", area, "it is not mirrored yet; run `crumbs source sync`")
