"""Runs every check."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from crumbs.admin.checkup import check_log, check_settings, check_stores
from crumbs.admin.wiring import check_agents, repair, survey
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.distill.backend import check_backend
from crumbs.model.finding import Finding
from crumbs.sharing.lineage import check_lineage
from crumbs.sharing.roots import check_roots
from crumbs.sources.checkup import check_connected
from crumbs.sync.run import check_sync


def doctor(ctx: Context, *, fix: bool = False) -> dict[str, Any]:
    """With `fix`, the findings are those that remain, and `fixed` lists the files that were written."""
    fixed = repair(ctx) if fix else []
    agents = survey(ctx)
    checks = [check(ctx) for check in (check_settings, check_stores, check_roots, check_lineage, check_connected)]
    checks += [check_agents(ctx, agents), check_backend(ctx), check_sync(ctx), check_log(ctx)]
    findings = [finding for check in checks for finding in _guarded(check)]
    reported = {finding.message for finding in findings if finding.area != "crumbs"}
    findings = [f for f in dict.fromkeys(findings) if f.area != "crumbs" or f.message not in reported]
    return {
        "ok": all(finding.level != "problem" for finding in findings),
        "findings": [asdict(finding) for finding in findings],
        "agents": [agent.data() for agent in agents],
        "fixed": fixed,
    }


def _guarded(check: Iterator[Finding]) -> Iterator[Finding]:
    """What stops one check is a finding, and the others go on."""
    try:
        yield from check
    except CrumbsError as error:
        yield Finding("problem", "crumbs", str(error))
