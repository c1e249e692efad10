"""Runs every check."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from crumbs.base.context import Context
from crumbs.ops.checkup import check_log, check_settings, check_stores


def doctor(ctx: Context) -> dict[str, Any]:
    findings = [*check_settings(ctx), *check_stores(ctx), *check_log(ctx)]
    return {
        "ok": all(finding.level != "problem" for finding in findings),
        "findings": [asdict(finding) for finding in findings],
    }
