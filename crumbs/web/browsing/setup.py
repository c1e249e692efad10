"""Settings and imports, within what a browser may do."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.base.settings import SETTINGS, setting_named
from crumbs.core.config import list_settings, set_setting
from crumbs.importing.run import SOURCE_NAMES, import_from

# The other sections decide which program is started, or where text and keys are sent. A new one is closed too.
_OPEN_SECTIONS = ("context", "recall", "handoff", "monitor", "capture", "consent", "tasks", "backup", "import", "store")


def settings(ctx: Context) -> dict[str, Any]:
    listed = list_settings(ctx)
    return listed | {"settings": [_described(setting) for setting in listed["settings"]]}


def change_setting(ctx: Context, key: str, value: str | None) -> dict[str, Any]:
    if not _is_open(setting_named(key).key):
        raise CrumbsError(f"{key} decides what runs or leaves this machine; change it with `crumbs config set`.")
    return _described(set_setting(ctx, key, value))


def unset_setting(ctx: Context, key: str) -> dict[str, Any]:
    return change_setting(ctx, key, None)


def plan_import(ctx: Context, **given: str) -> dict[str, Any]:
    """`given` may hold `from`, which Python cannot spell as a parameter."""
    return import_from(ctx, _known(given.get("from", "")))


def apply_import(ctx: Context, **given: str) -> dict[str, Any]:
    return import_from(ctx, _known(given.get("from", "")), apply=True)


def _known(source: str) -> str:
    """A path would let a browser read any file, by way of the store."""
    if source not in ("", *SOURCE_NAMES):
        raise UsageError(
            f"Only these can be imported here: {', '.join(SOURCE_NAMES)}; for a path, use `crumbs import`."
        )
    return source


def _is_open(key: str) -> bool:
    return key.partition(".")[0] in _OPEN_SECTIONS


def _described(listed: dict[str, Any]) -> dict[str, Any]:
    setting, value = SETTINGS[listed["key"]], listed["value"]
    return listed | {
        "value": redact(value)[0] if isinstance(value, str) else value,
        "choices": list(setting.choices),
        "expected": setting.expected(),
        "editable": _is_open(setting.key),
    }
