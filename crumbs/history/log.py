"""Who changed what, and when."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile, islice
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import NotFound, check_positive
from crumbs.core.stores import stores_in_view
from crumbs.core.view import View
from crumbs.history.entries import MOST_ITEMS, LoggedChange, entries
from crumbs.store.layout import Store


def log(
    ctx: Context,
    ref: str = "",
    *,
    session: str = "",
    scope: str | None = None,
    limit: int = 20,
    before: str = "",
    diff: bool = False,
    all: bool = False,
) -> dict[str, Any]:
    """Newest first. `ref` is a memory, or a change, which then comes whole and with its diffs.

    `before` is the id of the last change on the page before. `all` adds housekeeping.
    """
    check_positive("limit", limit)
    stores = stores_in_view(ctx, scope, peers="none")
    if one := change_named(stores, ref):
        return {"changes": [one.data(diff=True)], "truncated": False}
    memory = memory_id(ctx, stores, ref) if ref else ""
    found = entries(stores, memory=memory, session=session.strip())
    if before:
        found = dropwhile(lambda entry: entry.id != before, found)
        if not next(found, None):
            raise NotFound(f"The change {before!r} is not among these; give --before an id from the same log.")
    page = list(islice((entry for entry in found if all or not entry.is_housekeeping), limit + 1))
    changes = [entry.data(diff=diff, memory=memory, most=1 if memory else MOST_ITEMS) for entry in page[:limit]]
    return {"changes": changes, "truncated": len(page) > limit}


def change_named(stores: Sequence[Store], ref: str) -> LoggedChange | None:
    """With all its parts, even where another change came between them."""
    ref = ref.strip()
    found = list(entries(stores, change=ref)) if len(ref) == 8 and ref.isalnum() else []
    return (
        LoggedChange([part for entry in reversed(found) for part in entry.parts], found[0].undone_by) if found else None
    )


def memory_id(ctx: Context, stores: Sequence[Store], ref: str) -> str:
    """A memory whose file is gone is still known by its whole id."""
    try:
        with View(ctx) as view:
            return view.find(ref).id
    except NotFound as error:
        if next(entries(stores, memory=ref.strip()), None):
            return ref.strip()
        message = str(error).replace("No memory has", "No change or memory has")
        raise NotFound(message.replace("`crumbs list --all`", "`crumbs log`"), **error.details) from None
