"""How the start context spends its budget."""

from __future__ import annotations

import re

from crumbs.admin.overview import context
from crumbs.base.context import Context
from crumbs.model import block
from crumbs.web.survey.rows import Data, listing, newest_first, row

_REST = "Guidance and notices"
_HEADING = re.compile(r"## (Active task|From other stores|[^(,\n]+)")


def budget(ctx: Context) -> Data:
    start = context(ctx)
    return {
        "bytes": start["bytes"],
        "budget": start["budget"],
        "shown_count": len(start["shown"]),
        "sections": [{"name": name, "bytes": size} for name, size in _sections(start["text"]).items()],
        "left_out": listing(newest_first(start["left_out"]), row),
    }


def _sections(text: str) -> dict[str, int]:
    """They add up to the whole."""
    paragraphs = text.removesuffix("\n" + block.CLOSE).split("\n\n")
    sizes = {found[1].strip(): block.size(one) for one in paragraphs if (found := _HEADING.match(one))}
    return sizes | {_REST: block.size(text) - sum(sizes.values())} if text else {}
