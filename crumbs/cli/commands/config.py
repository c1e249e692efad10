"""config"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand
from crumbs.cli.terminal import dim
from crumbs.core.config import get_setting, list_settings, set_setting

_KEY = Operand("key", "A setting, such as context.budget.")


def spelled(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _show_all(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for setting in data["settings"]:
        source = "" if setting["source"] == "default" else f"  (from {setting['source']})"
        lines += [f"{setting['key']} = {spelled(setting['value'])}{source}", f"    {dim(setting['help'])}"]
    return "\n".join(lines)


def _show_changed(data: dict[str, Any], ctx: Context) -> str:
    is_overridden = data["source"] not in ("default", ctx.settings.path)
    return f"{data['key']} = {spelled(data['value'])}" + f", because {data['source']} is set" * is_overridden


COMMANDS = (
    Command(
        "config",
        "List and change settings.",
        list_settings,
        _show_all,
        details="Settings live in config.toml under CRUMBS_HOME. A variable CRUMBS_<SECTION>_<KEY> wins over it.",
        examples=["crumbs config"],
    ),
    Command("config list", "List the settings.", list_settings, _show_all, examples=["crumbs config list"]),
    Command(
        "config get",
        "Print one setting.",
        get_setting,
        lambda data, ctx: spelled(data["value"]),
        [_KEY],
        examples=["crumbs config get context.budget"],
    ),
    Command(
        "config set",
        "Change a setting.",
        set_setting,
        _show_changed,
        [_KEY, Operand("value", "Its new value; a list has commas.")],
        examples=["crumbs config set context.budget 6000"],
    ),
    Command(
        "config unset",
        "Return a setting to its default.",
        set_setting,
        _show_changed,
        [_KEY],
        examples=["crumbs config unset context.budget"],
    ),
)
