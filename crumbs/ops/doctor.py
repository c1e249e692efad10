"""Runs every check."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from crumbs.base.context import Context
from crumbs.ops.backend import check_backend
from crumbs.ops.checkup import check_log, check_settings, check_stores
from crumbs.ops.wiring import check_agents, repair, survey


def doctor(ctx: Context, *, fix: bool = False) -> dict[str, Any]:
    """With `fix`, the findings are those that remain, and `fixed` lists the files that were written."""
    fixed = repair(ctx) if fix else []
    agents = survey(ctx)
    checks = (check_settings(ctx), check_stores(ctx), check_agents(ctx, agents), check_backend(ctx), check_log(ctx))
    findings = [finding for check in checks for finding in check]
    return {
        "ok": all(finding.level != "problem" for finding in findings),
        "findings": [asdict(finding) for finding in findings],
        "agents": [agent.data() for agent in agents],
        "fixed": fixed,
    }
