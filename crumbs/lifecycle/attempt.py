"""Keeps one failing part of a hook from costing the conversation the others."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context


class Attempt:
    """A `with` block whose failure is logged under the name `what`, after which the hook goes on."""

    def __init__(self, ctx: Context, what: str) -> None:
        self._ctx = ctx
        self._what = what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, problem: BaseException | None, traceback: object) -> bool:
        if not isinstance(problem, Exception):
            return False
        from crumbs.base.log import log

        log(self._ctx, self._what, problem)
        return True
