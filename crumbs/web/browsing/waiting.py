"""How much waits for the user."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.review.conflicts import conflicts
from crumbs.review.inbox import inbox
from crumbs.review.walk import review
from crumbs.trust.consent import due


def waiting(ctx: Context) -> dict[str, Any]:
    return {
        "inbox": len(inbox(ctx)["memories"]),
        "consent": due(ctx)["total"],
        "conflicts": len(conflicts(ctx)["conflicts"]),
        "review": review(ctx, limit=1)["total"],
    }
