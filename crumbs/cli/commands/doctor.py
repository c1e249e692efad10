"""The `doctor` command."""

from __future__ import annotations

from crumbs.admin.doctor import doctor
from crumbs.admin.results import DoctorResult
from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim


def _show(result: DoctorResult, ctx: Context) -> str:
    lines = [f"{bold('fixed   ')}{path}" for path in result["fixed"]]
    for finding in result["findings"]:
        style = dim if finding["level"] == "ok" else bold
        level = style(f"{finding['level']:8}")
        lines.append(f"{level}{finding['area']}: {finding['message']}")
        if finding["path"]:
            lines.append(f"        {dim(finding['path'])}")

    levels = [finding["level"] for finding in result["findings"]]
    totals = []
    if "problem" in levels:
        totals.append(count(levels.count("problem"), "problem"))
    if "warning" in levels:
        totals.append(count(levels.count("warning"), "warning"))
    summary = " and ".join(totals) or "No problems"
    lines.append(f"{summary} found.")
    return "\n".join(lines)


COMMANDS = (
    Command(
        "doctor",
        "Check the stores, the settings and each agent's wiring.",
        doctor,
        _show,
        [Option("--fix", "Restore and update the launcher and the pieces of each wired agent.")],
        details="It exits with 1 when it finds a problem. A warning alone does not fail it.",
        examples=["crumbs doctor", "crumbs doctor --fix"],
        failed=lambda result: not result["ok"],
    ),
)
