"""Turns whatever went wrong with a source into a message, so that one source's failure stops no other."""

from __future__ import annotations

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.http import without_keys
from crumbs.sources.protocol import SHORTEST_SECRET
from crumbs.sources.registry import Binding


def failure_message(ctx: Context, binding: Binding, error: Exception) -> str:
    """Returns the error's message without the source's token. An error that crumbs did not foresee is also logged."""
    variable = str(binding.definition.get("key_variable"))  # The definition may not have passed its check.
    token = ctx.env.get(variable, "").strip()
    secrets = [token] if len(token) >= SHORTEST_SECRET else []
    message = without_keys(log.describe(error), *secrets)
    if isinstance(error, CrumbsError):
        return message
    log.log(ctx, f"source {binding.name}", message)
    return f"Its reply could not be understood; please report this: {message}"
