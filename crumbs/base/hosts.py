"""Where hosts keep their settings, their transcripts and the memory that they write by themselves."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.errors import Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context

LONGEST_CLAUDE_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def host_folder(ctx: Context, variable: str, default: str) -> str:
    return ctx.absolute(ctx.env.get(variable) or default)


def claude_config_folder(ctx: Context) -> str:
    return host_folder(ctx, "CLAUDE_CONFIG_DIR", "~/.claude")


def codex_config_folder(ctx: Context) -> str:
    return host_folder(ctx, "CODEX_HOME", "~/.codex")


def gemini_config_folder(ctx: Context) -> str:
    return os.path.join(host_folder(ctx, "GEMINI_CLI_HOME", "~"), ".gemini")


def claude_memory_folder(ctx: Context, config_folder: str, project_folder: str) -> str:
    """A repository's own settings could point anywhere, so only the user's are followed."""
    chosen = _chosen_memory_folder(ctx, _claude_settings(config_folder))
    return chosen or os.path.join(config_folder, "projects", claude_project_name(project_folder), "memory")


def claude_project_memory(ctx: Context, checkout: str) -> tuple[str, bool]:
    """The memory folder that a project's own settings choose, if any, and whether they leave memory on.

    The folder can be anywhere, so a caller must check it before reading it.
    """
    folder = os.path.join(checkout, ".claude")
    settings = _claude_settings(folder) | _claude_settings(folder, "settings.local.json")
    return _chosen_memory_folder(ctx, settings), settings.get("autoMemoryEnabled") is not False


def claude_loads_memory(ctx: Context, config_folder: str) -> bool:
    is_off = ctx.env.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1"
    return not is_off and _claude_settings(config_folder).get("autoMemoryEnabled") is not False


def claude_project_name(root_path: str) -> str:
    """Each UTF-16 unit that is no ASCII letter or digit becomes `-`. A long name is cut, and gains a hash."""
    points = [ord(character) for character in root_path]
    units = [unit for n in points for unit in ((n,) if n <= 0xFFFF else (0xD7C0 + (n >> 10), 0xDC00 + n % 1024))]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= LONGEST_CLAUDE_NAME:
        return name
    number, suffix = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        suffix = _DIGITS[digit] + suffix
    return f"{name[:LONGEST_CLAUDE_NAME]}-{suffix or 0}"


def _chosen_memory_folder(ctx: Context, settings: dict[str, Any]) -> str:
    """Claude Code ignores a relative path."""
    chosen = settings.get("autoMemoryDirectory")
    if not isinstance(chosen, str) or "\0" in chosen:
        return ""
    if chosen.startswith("~/"):
        return os.path.join(ctx.user_home, chosen[2:])
    return chosen if os.path.isabs(chosen) else ""


def _claude_settings(config_folder: str, name: str = "settings.json") -> dict[str, Any]:
    try:
        return fastjson.from_file(files.read(os.path.join(config_folder, name)))
    except Unreachable:
        return {}
