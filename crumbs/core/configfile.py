"""Sets one key in the text of config.toml, keeping the user's comments and layout."""

from __future__ import annotations

import tomllib
from typing import Any

from crumbs.base import fastjson
from crumbs.base.settings import flatten
from crumbs.base.text import line_end
from crumbs.model.tomltext import Statement, statements


def with_setting(text: str, key: str, value: Any) -> str:
    """Removes the key when `value` is None. Raises ValueError if the edit would change anything else."""
    before = flatten(tomllib.loads(text))
    edited = _edited(text + line_end(text) * (text[-1:] not in ("", "\n")), key, value)
    after = flatten(tomllib.loads(edited))
    before.pop(key, None)
    if after.pop(key, None) != (list(value) if isinstance(value, tuple) else value) or after != before:
        raise ValueError(key)
    return edited


def _edited(text: str, key: str, value: Any) -> str:
    section, name = key.split(".")
    spelled = fastjson.dumps(value).replace("\x7f", "\\u007f")
    lines = [line + "\n" for line in text.split("\n")[:-1]]
    related = [statement for statement in statements(text) if _dotted(statement).partition(".")[0] == section]
    if old := next((statement for statement in related if statement.key and _dotted(statement) == key), None):
        if value is not None:
            return text[: old.value[0]] + spelled + text[old.value[1] :]
        del lines[old.start : old.end]
    elif value is not None and related:
        lines.insert(related[-1].end, f"{name if related[-1].table else key} = {spelled}{line_end(text)}")
    elif value is not None:
        lines += [line + line_end(text) for line in (*[""] * bool(lines), f"[{section}]", f"{name} = {spelled}")]
    return "".join(lines)


def _dotted(statement: Statement) -> str:
    return ".".join(map(str, statement.path)).lower()
