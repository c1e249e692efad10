"""Sets one key in the text of config.toml, keeping the user's comments and layout."""

from __future__ import annotations

import re
import tomllib
from typing import Any

from crumbs.base import fastjson
from crumbs.base.settings import flatten


def with_setting(text: str, key: str, value: Any) -> str:
    """Removes the key when `value` is None. Raises ValueError if the edit would change anything else."""
    section, name = key.split(".")
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    assignment = f"= {fastjson.dumps(value)}"
    table, section_end = "", None
    for number, line in enumerate(lines):
        if header := re.match(r"\s*\[\s*([\w.-]+)\s*\]", line):
            table = header[1].lower()
        found = re.match(r"(\s*([\w.-]+)\s*)=.*?(\s+#[^\"']*)?$", line)
        if found and f"{table}.{found[2].lower()}".lstrip(".") == key:
            lines[number : number + 1] = [] if value is None else [found[1] + assignment + (found[3] or "")]
            break
        if table == section and line.strip() and not line.lstrip().startswith("#"):
            section_end = number + 1
    else:
        if value is not None and section_end is not None:
            lines.insert(section_end, f"{name} {assignment}")
        elif value is not None:
            lines += [""] * bool(lines) + [f"[{section}]", f"{name} {assignment}"]
    edited = "".join(line + newline for line in lines)
    before, after = flatten(tomllib.loads(text)), flatten(tomllib.loads(edited))
    before.pop(key, None)
    if after.pop(key, None) != (list(value) if isinstance(value, tuple) else value) or after != before:
        raise ValueError(key)
    return edited
