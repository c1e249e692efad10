"""doctor"""

from __future__ import annotations

from typing import Any

from crumbs.admin.doctor import doctor
from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim


def _show(data: dict[str, Any], ctx: Context) -> str:
    lines = [f"{bold('fixed   ')}{path}" for path in data["fixed"]]
    for finding in data["findings"]:
        level = f"{finding['level']:8}"
        lines.append(
            f"{dim(level) if finding['level'] == 'ok' else bold(level)}{finding['area']}: {finding['message']}"
        )
        lines += [f"        {dim(finding['path'])}"] if finding["path"] else []
    levels = [finding["level"] for finding in data["findings"]]
    found = [count(levels.count(level), level) for level in ("problem", "warning") if level in levels]
    return "\n".join([*lines, f"{' and '.join(found) or 'No problems'} found."])


COMMANDS = (
    Command(
        "doctor",
        "Check the stores, the settings and each agent's wiring.",
        doctor,
        _show,
        [Option("--fix", "Restore and update the launcher and the pieces of each wired agent.")],
        details="It exits with 1 when it finds a problem. A warning alone does not fail it.",
        examples=["crumbs doctor", "crumbs doctor --fix"],
        failed=lambda data: not data["ok"],
    ),
)
