"""Facts that the project's manifests state, as proposals that cite their lines."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from crumbs.base.redact import redact
from crumbs.base.text import one_line
from crumbs.importing.lines import json_lines, toml_lines
from crumbs.importing.source import File, ImportItem, ImportSite, Remark
from crumbs.model.memory import Memory

_MOST_NAMED = 40

# For each manifest: where a value stands, what the fact is about, and its words.
_FACTS: dict[str, tuple[tuple[str, str, str], ...]] = {
    "pyproject.toml": (
        ("project.name", "Python package name", "The Python package is called {}."),
        ("tool.poetry.name", "Poetry package name", "The Python package is called {}."),
        ("project.requires-python", "Python version", "The project needs Python {}."),
        ("tool.poetry.dependencies.python", "Poetry Python version", "The project needs Python {}."),
        ("build-system.build-backend", "Python build backend", "The Python package is built with {}."),
        ("project.dependencies", "Python dependencies", "The Python package depends on {}."),
        ("tool.poetry.dependencies", "Poetry dependencies", "The Python package depends on {}."),
        ("project.scripts", "Python commands", "The Python package installs these commands: {}."),
        ("tool.pytest", "pytest", "Python tests run with pytest, which pyproject.toml configures."),
        ("tool.ruff", "ruff", "Python code is checked with ruff, which pyproject.toml configures."),
        ("tool.black", "black", "Python code is formatted with black, which pyproject.toml configures."),
        ("tool.mypy", "mypy", "Python types are checked with mypy, which pyproject.toml configures."),
    ),
    "package.json": (
        ("name", "npm package name", "The npm package is called {}."),
        ("engines.node", "Node.js version", "The project needs Node.js {}."),
        ("packageManager", "JavaScript package manager", "The JavaScript package manager is {}."),
        ("type", "JavaScript module type", "The npm package's module type is {}."),
        ("workspaces", "npm workspaces", "The npm workspaces are {}."),
        ("scripts", "npm scripts", "package.json has these scripts: {}."),
        ("dependencies", "npm dependencies", "The npm package depends on {}."),
        ("devDependencies", "npm development dependencies", "Developing the npm package takes {}."),
    ),
    "Cargo.toml": (
        ("package.name", "Rust crate name", "The Rust crate is called {}."),
        ("package.edition", "Rust edition", "The crate uses the {} edition of Rust."),
        ("package.rust-version", "Rust version", "The crate needs Rust {} or later."),
        ("workspace.package.edition", "Rust workspace edition", "The workspace uses the {} edition of Rust."),
        ("workspace.package.rust-version", "Rust workspace version", "The workspace needs Rust {} or later."),
        ("workspace.members", "Cargo workspace members", "The Cargo workspace's members are {}."),
        ("dependencies", "Rust dependencies", "The Rust crate depends on {}."),
    ),
}
_Lines = Callable[[str, list[str]], tuple[int, int]]


def find(site: ImportSite) -> Iterator[File | Remark]:
    for name in (*_FACTS, "go.mod"):
        if site.checkout and os.path.lexists(path := os.path.join(site.checkout, name)):
            yield File(path, site.checkout, _go if name == "go.mod" else _manifest)


def _manifest(file: File, text: str) -> Iterator[ImportItem | Remark]:
    is_json = file.path.endswith(".json")
    lines_of: _Lines = json_lines if is_json else toml_lines
    try:
        document = json.loads(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        yield Remark(file.path, f"it is not valid {'JSON' if is_json else 'TOML'}: {error}")
        return
    for place, subject, wording in _FACTS[os.path.basename(file.path)]:
        value: Any = document
        for key in place.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        is_inherited = isinstance(value, dict) and value.get("workspace") is True
        if (value or (value is not None and "{}" not in wording)) and not is_inherited:
            first, last = lines_of(text, place.split("."))
            # That a tool is configured rests on its heading, whatever its settings become.
            yield _fact(file, subject, wording.format(_spelled(value)), (first, last if "{}" in wording else first))


def _go(file: File, text: str) -> Iterator[ImportItem | Remark]:
    needed: dict[int, str] = {}
    is_requiring = False
    for number, line in enumerate(text.split("\n"), 1):
        words = re.findall(r'[()]|[^\s()"]+', line.partition("//")[0])
        match words:
            case ["module", name] if name != "(":
                yield _fact(file, "Go module name", f"The Go module is `{name}`.", (number, number))
            case ["go", version]:
                yield _fact(file, "Go version", f"The project needs Go `{version}` or later.", (number, number))
            case ["require", "("] | [")"]:
                is_requiring = words[0] == "require"
            case [*start, name, version] if start == ["require"] * (not is_requiring) and "// indirect" not in line:
                needed[number] = f"{name} {version}"
    if needed:
        words_of_fact = f"The Go module depends on {_spelled(list(needed.values()))}."
        yield _fact(file, "Go dependencies", words_of_fact, (min(needed), max(needed)))


def _fact(file: File, subject: str, text: str, lines: tuple[int, int]) -> ImportItem:
    source = f"{os.path.basename(file.path)}:{lines[0]}-{lines[1]}"
    draft = Memory(title=subject, subject=subject, body=redact(one_line(text))[0], status="pending", source=source)
    return ImportItem(draft, subject, is_typed=True, cited=f"{file.path}:{lines[0]}-{lines[1]}")


def _spelled(value: Any) -> str:
    if isinstance(value, dict) and isinstance(value.get("packages"), list):
        value = value["packages"]
    if isinstance(value, dict):
        names = [f"`{name}`" + (f" (`{v[:500]}`)" if isinstance(v, str) else "") for name, v in value.items()]
    else:
        names = [f"`{str(v)[:500]}`" for v in (value if isinstance(value, list) else [value])]
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
