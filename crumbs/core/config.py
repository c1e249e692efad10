"""Reading and changing settings."""

from __future__ import annotations

from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.locks import Lock
from crumbs.base.redact import redact
from crumbs.base.settings import SETTINGS, setting_named
from crumbs.base.text import decode, encode
from crumbs.core.configfile import with_setting


def list_settings(ctx: Context) -> dict[str, Any]:
    return {"path": ctx.settings.path, "settings": [get_setting(ctx, key) for key in SETTINGS]}


def get_setting(ctx: Context, key: str) -> dict[str, Any]:
    setting = setting_named(key)
    value, source = ctx.settings.with_source(key)
    return {"key": key, "value": value, "source": source, "default": setting.default, "help": setting.help}


def set_setting(ctx: Context, key: str, value: Any = None) -> dict[str, Any]:
    """No value goes back to the default. The result is what applies, which a variable may override."""
    setting, path = setting_named(key), ctx.settings.path
    try:
        parsed = value if value is None else setting.parse(value)
    except ValueError:
        raise UsageError(f"{key} cannot be {value!r}; make it {setting.expected()}.") from None
    if isinstance(parsed, str) and redact(parsed)[1]:
        raise CrumbsError(f"That value for {key} holds a credential; settings name a variable that holds it.")
    with Lock(ctx.state("locks", "config"), 10):
        ctx.at(ctx.cwd).settings.written()  # Names the line of a syntax error.
        old = decode(files.read(path) or b"")
        try:
            new = with_setting(old, key, parsed)
        except ValueError:
            raise CrumbsError(f"{path} is laid out in a way that crumbs cannot edit; set {key} by hand.") from None
        if new != old:
            files.write(path, encode(new))
    return get_setting(ctx.at(ctx.cwd), key)
