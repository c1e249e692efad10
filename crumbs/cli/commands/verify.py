"""verify"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import SCOPE
from crumbs.memories.wording import named, receipt
from crumbs.model.claim import place
from crumbs.trust import verify_wording
from crumbs.trust.checks import run_checks
from crumbs.trust.verify import accept, verify


def _verify(
    ctx: Context,
    refs: Sequence[str] = (),
    scope: str | None = None,
    run: bool = False,
    strict: bool = False,
    anew: str | None = None,
) -> dict[str, Any]:
    if anew is not None:
        if refs or scope or run or strict:
            raise UsageError("--accept takes one memory and nothing else; run the rest on its own.")
        return accept(ctx, anew)
    runs = run_checks(ctx, refs, scope, _approve) if run else []
    result = verify(ctx, refs, scope=scope, strict=strict)
    return result | {"ok": result["ok"] and all(run["state"] != "failed" for run in runs), "runs": runs}


def _approve(check: dict[str, Any]) -> bool:
    if not terminal.can_ask():
        return False
    terminal.note(f"{named(check)} is checked by this command, in {check['folder']}:\n\n  {check['command']}\n")
    return terminal.ask("Run it, now and whenever you ask for --run? [y/N]").lower() in ("y", "yes")


def _show(data: dict[str, Any], ctx: Context) -> str:
    if "outcome" not in data:
        return verify_wording.verification(data, ctx.clock())
    cited = (f"It rests on {place(cite)}{': ' * bool(cite['opens'])}{cite['opens']}" for cite in data["citations"])
    return "\n".join([receipt(data), *cited])


COMMANDS = (
    Command(
        "verify",
        "Check memories against the code that they cite or name.",
        _verify,
        _show,
        [
            Operand("refs", "The memories to check; by default, all.", takes="list", optional=True, name="REF"),
            SCOPE,
            Option(
                "--accept", "Say that this memory still holds, and anchor it to the code as it is.", "REF", key="anew"
            ),
            Option("--run", "Also run each memory's `verify_with` command, once you have approved its text."),
            Option("--strict", "Exit with 1 when a memory is outdated, too."),
        ],
        details="A citation is holding, moved, changed or gone. The exit code is 1 when one is changed or gone, or "
        "a command fails. A memory is outdated when its text names a file that git shows as deleted or moved, or a "
        "symbol that has left the code.",
        examples=["crumbs verify", "crumbs verify --scope team", "crumbs verify --accept k3f9a2"],
        failed=lambda data: not data.get("ok", True),
    ),
)
