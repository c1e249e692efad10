"""Who may do what to a memory at once. It guards against mistakes; it is not a security boundary."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.memory import Memory


def authority_of(ctx: Context, confirmed: bool) -> str:
    return "user" if ctx.user_present or confirmed else "agent"


def is_overseen(ctx: Context) -> bool:
    """A person typed the command, or a host let its agent run it. MCP calls and workers ask nobody."""
    return ctx.user_present or ctx.door == "cli"


def require_oversight(ctx: Context, command: str) -> None:
    """For what approves, removes or runs something, which neither MCP nor a worker may."""
    if not is_overseen(ctx):
        raise CrumbsError(f"That is the user's to decide; ask them to run `crumbs {command}`.")


def require_user(ctx: Context, confirmed: bool, what: str) -> None:
    """For what no model's word can stand in for, and no run without a person can do."""
    if ctx.user_present:
        return
    if ctx.is_unattended or not is_overseen(ctx):
        raise CrumbsError(f"Only the user can {what}; ask them to do it in a terminal or with `crumbs ui`.")
    if not confirmed:
        raise CrumbsError(f"Only the user can {what}; ask them, and pass --confirmed if they say so.")


def is_protected(ctx: Context, memory: Memory) -> bool:
    """Whether retiring or rewriting this memory must wait for the user."""
    is_the_users = memory.authority == "user" or memory.scope == "global"
    return memory.status == "active" and is_the_users and not is_overseen(ctx)


def must_wait(ctx: Context, scope: str, authority: str) -> bool:
    """Whether a new memory goes to the inbox."""
    if scope == "global":
        return not (authority == "user" and is_overseen(ctx))
    return scope != "team" and authority != "user" and ctx.settings["capture.mode"] == "review"
