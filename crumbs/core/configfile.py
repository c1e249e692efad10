"""Sets one key in the text of config.toml, keeping the user's comments and layout."""

from __future__ import annotations

import tomllib
from typing import TYPE_CHECKING

from crumbs.base import fastjson
from crumbs.base.settings import flatten
from crumbs.base.text import line_end
from crumbs.model.tomltext import Statement, statements

if TYPE_CHECKING:
    from crumbs.base.settings import SettingValue


def with_setting(text: str, key: str, value: SettingValue | None) -> str:
    """Returns the text with the key set, or removed for None. Raises ValueError if anything else would change."""
    expected = flatten(tomllib.loads(text))
    if value is None:
        expected.pop(key, None)
    else:
        expected[key] = list(value) if isinstance(value, tuple) else value

    if text and not text.endswith("\n"):
        text += line_end(text)
    edited = _without_key(text, key) if value is None else _with_value(text, key, value)
    if flatten(tomllib.loads(edited)) != expected:
        raise ValueError(key)
    return edited


def _without_key(text: str, key: str) -> str:
    lines = _lines(text)
    old = _assignment_of(text, key)
    if old:
        del lines[old.start : old.end]
    return "".join(lines)


def _with_value(text: str, key: str, value: SettingValue) -> str:
    # A JSON value is also a TOML value, except that TOML needs the DEL character escaped.
    spelled = fastjson.dumps(value).replace("\x7f", "\\u007f")
    old = _assignment_of(text, key)
    if old:
        start, end = old.value
        return text[:start] + spelled + text[end:]

    section, name = key.split(".")
    newline = line_end(text)
    in_section = [statement for statement in statements(text) if _full_key(statement).partition(".")[0] == section]
    if not in_section:
        blank_line = newline if text else ""
        return f"{text}{blank_line}[{section}]{newline}{name} = {spelled}{newline}"

    # It follows the section's last statement. Outside a [table], it needs its full dotted key.
    last = in_section[-1]
    written_key = name if last.table else key
    lines = _lines(text)
    lines.insert(last.end, f"{written_key} = {spelled}{newline}")
    return "".join(lines)


def _assignment_of(text: str, key: str) -> Statement | None:
    for statement in statements(text):
        if statement.key and _full_key(statement) == key:
            return statement
    return None


def _full_key(statement: Statement) -> str:
    return ".".join(str(part) for part in statement.path).lower()


def _lines(text: str) -> list[str]:
    """Splits a text that ends with a line break, keeping the breaks. `splitlines` knows more breaks than TOML does."""
    return [line + "\n" for line in text.split("\n")[:-1]]
