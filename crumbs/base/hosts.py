"""Where hosts keep the memory that they write by themselves."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.errors import Unreachable
from crumbs.base.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context

_LONGEST = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def claude_config_folder(ctx: Context) -> str:
    return ctx.absolute(ctx.env.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def claude_memory_folder(config_folder: str, project_folder: str, user_home: str = "") -> str:
    """A repository's own settings could point anywhere, so only the user's are followed."""
    chosen = claude_settings(config_folder).get("autoMemoryDirectory")
    if isinstance(chosen, str) and chosen.startswith("~/"):
        return os.path.join(user_home or os.path.dirname(config_folder), chosen[2:])
    if isinstance(chosen, str) and os.path.isabs(chosen):
        return chosen
    return os.path.join(config_folder, "projects", claude_project_name(project_folder), "memory")


def claude_settings(config_folder: str) -> dict[str, Any]:
    try:
        settings = fastjson.loads(decode(files.read(os.path.join(config_folder, "settings.json")) or b"{}"))
    except (ValueError, Unreachable):
        return {}
    return settings if isinstance(settings, dict) else {}


def claude_project_name(root_path: str) -> str:
    """Each UTF-16 unit that is no ASCII letter or digit becomes `-`. A long name is cut, and gains a hash."""
    points = [ord(character) for character in root_path]
    units = [unit for n in points for unit in ((n,) if n <= 0xFFFF else (0xD7C0 + (n >> 10), 0xDC00 + n % 1024))]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _LONGEST:
        return name
    number, suffix = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        suffix = _DIGITS[digit] + suffix
    return f"{name[:_LONGEST]}-{suffix or 0}"
