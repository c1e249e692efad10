"""Facts that the project's manifests state, as proposals that cite their lines."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator

from crumbs.base.redact import redact
from crumbs.base.text import one_line
from crumbs.importing.lines import LineRange, json_lines, toml_lines
from crumbs.importing.source import File, Found, ImportItem, ImportSite, Remark
from crumbs.model.memory import Memory

_MOST_NAMED = 40
_LONGEST_VALUE = 500
_GO_TOKEN = re.compile(r'[()]|[^\s()"]+')

# For each manifest: the dotted key of a value, the fact's subject, and its wording, in which {} is the value.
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


def find(site: ImportSite) -> Iterator[Found]:
    if not site.checkout:
        return
    for name in (*_FACTS, "go.mod"):
        path = os.path.join(site.checkout, name)
        if os.path.lexists(path):
            yield File(path, site.checkout, _read_go_mod if name == "go.mod" else _read_manifest)


def _read_manifest(file: File, text: str) -> Iterator[ImportItem | Remark]:
    is_json = file.path.endswith(".json")
    try:
        document = json.loads(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        yield Remark(file.path, f"it is not valid {'JSON' if is_json else 'TOML'}: {error}")
        return
    for dotted_key, subject, wording in _FACTS[os.path.basename(file.path)]:
        keys = dotted_key.split(".")
        value = _value_at(document, keys)
        quotes_value = "{}" in wording
        is_inherited = isinstance(value, dict) and value.get("workspace") is True
        if value is None or is_inherited or (quotes_value and not value):
            continue
        lines = json_lines(text, keys) if is_json else toml_lines(text, keys)
        if not quotes_value:  # That a tool is configured rests on its heading, whatever its settings become.
            lines = LineRange(lines.first, lines.first)
        yield _fact(file, subject, wording.format(_in_words(value)), lines)


def _value_at(document: object, keys: list[str]) -> object:
    value = document
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _read_go_mod(file: File, text: str) -> Iterator[ImportItem | Remark]:
    required: dict[int, str] = {}  # By line number.
    is_in_require_block = False
    for number, line in enumerate(text.split("\n"), 1):
        this_line = LineRange(number, number)
        is_direct = "// indirect" not in line
        match _GO_TOKEN.findall(line.partition("//")[0]):
            case ["module", name] if name != "(":
                yield _fact(file, "Go module name", f"The Go module is `{name}`.", this_line)
            case ["go", version]:
                yield _fact(file, "Go version", f"The project needs Go `{version}` or later.", this_line)
            case ["require", "("]:
                is_in_require_block = True
            case [")"]:
                is_in_require_block = False
            case [name, version] if is_direct and is_in_require_block:
                required[number] = f"{name} {version}"
            case ["require", name, version] if is_direct and not is_in_require_block:
                required[number] = f"{name} {version}"
    if required:
        sentence = f"The Go module depends on {_in_words(list(required.values()))}."
        yield _fact(file, "Go dependencies", sentence, LineRange(min(required), max(required)))


def _fact(file: File, subject: str, text: str, lines: LineRange) -> ImportItem:
    span = f"{lines.first}-{lines.last}"
    body, _ = redact(one_line(text))
    source = f"{os.path.basename(file.path)}:{span}"
    draft = Memory(title=subject, subject=subject, body=body, status="pending", source=source)
    return ImportItem(draft, part=subject, is_typed=True, cited=f"{file.path}:{span}")


def _in_words(value: object) -> str:
    """Spells a value, a list or a table for a sentence."""
    if isinstance(value, dict) and isinstance(value.get("packages"), list):
        value = value["packages"]
    names = []
    if isinstance(value, dict):
        for name, detail in value.items():
            names.append(f"`{name}` ({_as_code(detail)})" if isinstance(detail, str) else f"`{name}`")
    elif isinstance(value, list):
        names = [_as_code(item) for item in value]
    else:
        names = [_as_code(value)]
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    return listed


def _as_code(value: object) -> str:
    return f"`{str(value)[:_LONGEST_VALUE]}`"
