"""Lists who changed what, and when."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from crumbs.base.context import Context
from crumbs.base.errors import NotFound, check_positive
from crumbs.core.stores import stores_in_view
from crumbs.core.view import View
from crumbs.history.changes import MOST_ITEMS, LoggedChange, logged_changes
from crumbs.history.results import LogResult
from crumbs.store.layout import Store
from crumbs.store.past import Record

_CHANGE_ID_LENGTH = 8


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
) -> LogResult:
    """Lists changes, newest first. `ref` is a memory, or one change, which is then listed whole and with its diffs.

    `before` is the id of the last change on the previous page. `all` includes housekeeping.
    """
    check_positive("limit", limit)
    stores = stores_in_view(ctx, scope, peers="none")
    if named := find_change(stores, ref):
        return {"changes": [named.data(diff=True)], "truncated": False}
    memory = find_memory_id(ctx, stores, ref) if ref else ""
    changes = logged_changes(stores, memory=memory, session=session.strip())
    if before:
        _skip_past(changes, before)
    if not all:
        changes = (change for change in changes if not change.is_housekeeping)
    page = list(islice(changes, limit + 1))  # One more shows whether there is another page.
    most_items = 1 if memory else MOST_ITEMS
    return {
        "changes": [change.data(diff=diff, memory=memory, most=most_items) for change in page[:limit]],
        "truncated": len(page) > limit,
    }


def _skip_past(changes: Iterator[LoggedChange], id: str) -> None:
    for change in changes:
        if change.id == id:
            return
    raise NotFound(f"The change {id!r} is not among these; give --before an id from the same log.")


def find_change(stores: Sequence[Store], ref: str) -> LoggedChange | None:
    """Returns the change with this id, with all its parts, even if another change came between them."""
    id = ref.strip()
    if len(id) != _CHANGE_ID_LENGTH or not id.isalnum():
        return None
    pieces = list(logged_changes(stores, change=id))
    if not pieces:
        return None
    parts: list[Record] = []
    for piece in reversed(pieces):
        parts += piece.parts
    return LoggedChange(parts, pieces[0].undone_by)


def find_memory_id(ctx: Context, stores: Sequence[Store], ref: str) -> str:
    """Returns the id of the memory that `ref` names. One whose file is gone is still found by its whole id."""
    try:
        with View(ctx) as view:
            return view.find(ref).id
    except NotFound as error:
        id = ref.strip()
        if next(logged_changes(stores, memory=id), None):
            return id
        message = str(error).replace("No memory has", "No change or memory has")
        message = message.replace("`crumbs list --all`", "`crumbs log`")
        raise NotFound(message, **error.details) from None
