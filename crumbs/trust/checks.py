"""Runs the memories' own checks. Anyone may have written one, so none runs until the user has seen its text."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from crumbs.base import files, processes
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.redact import redact
from crumbs.base.text import decode
from crumbs.core.stores import code_folder
from crumbs.core.view import View
from crumbs.model.memory import Memory
from crumbs.store.layout import Store
from crumbs.trust.feedback import doubting, report
from crumbs.trust.verify import chosen

_SECONDS = 300


def run_checks(
    ctx: Context, refs: Sequence[str], scope: str | None, approve: Callable[[dict[str, Any]], bool]
) -> list[dict[str, Any]]:
    """Each result's `state` is passed, failed or unapproved. `approve` asks the person at the terminal."""
    if ctx.door != "cli":
        raise CrumbsError("A memory's check runs only from the command line; run `crumbs verify --run`.")
    with View(ctx, scope) as view:
        checks = [(view.store_of(memory), memory) for memory in chosen(view, refs, scope) if memory.verify_with]
    return [_run(ctx, store, memory, approve, view.now) for store, memory in checks]


def _run(
    ctx: Context, store: Store, memory: Memory, approve: Callable[[dict[str, Any]], bool], now: str
) -> dict[str, Any]:
    folder = code_folder(ctx, store) or ctx.cwd
    result: dict[str, Any] = {"id": memory.id, "title": memory.title, "command": memory.verify_with, "folder": folder}
    # The same words run something else in another folder, so the approval is of both.
    approval = ctx.state("approved", digest(f"{folder}\0{memory.verify_with}", 32).hex())
    if not os.path.exists(approval):
        if not (ctx.user_present and memory.verify_with.isprintable() and approve(result)):
            return result | {"state": "unapproved", "exit": None, "output": ""}
        files.write(approval, b"")
    shell = [ctx.env.get("COMSPEC", "cmd.exe"), "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
    code: int | None
    try:
        code, out, errors = processes.run([*shell, memory.verify_with], b"", env=ctx.env, cwd=folder, timeout=_SECONDS)
        output = "\n".join(redact(decode(out + errors))[0].strip().split("\n")[-10:])[-2000:]
    except (processes.Stopped, OSError) as problem:
        code, output = None, f"It {problem}." if isinstance(problem, processes.Stopped) else str(problem)

    def outcome(entry: dict[str, Any]) -> dict[str, Any]:
        if code != 0:
            return doubting("failed", "", now) if entry["doubt"] != "wrong" else {}
        return {"passed": now} | (doubting("", "", "") if entry["doubt"] == "failed" else {})

    report(ctx, store, memory, outcome)
    return result | {"state": "passed" if code == 0 else "failed", "exit": code, "output": output}
