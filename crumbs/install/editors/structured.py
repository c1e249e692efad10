"""The editor for JSON, TOML and YAML: it takes the merge's steps in the text, then checks the result."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Protocol

from crumbs.install.editors.editor import Edited, Misfit, Refused
from crumbs.install.editors.merge import Path, PathStep, Table, additions, removals, spell


class Syntax(Protocol):
    """A module that can read one format and change one value in it, leaving all other bytes."""

    def parse(self, text: str) -> Table: ...

    def put(self, text: str, path: Path, value: Any) -> str: ...

    def delete(self, text: str, path: Path) -> str: ...


@dataclass(frozen=True)
class Structured:
    syntax: Syntax
    content: Table

    def add(self, text: str) -> Edited:
        data = self.syntax.parse(text)
        return self._take(text, data, additions(data, self.content))

    def remove(self, text: str) -> Edited:
        data = self.syntax.parse(text)
        steps = removals(data, self.content)
        if steps == [PathStep("delete", ())]:
            steps = [PathStep("delete", (key,)) for key in reversed(data)]
        return self._take(text, data, steps)

    def _take(self, text: str, data: Table, steps: list[PathStep]) -> Edited:
        kept = [f"its {spell(step.path)} was set by someone else" for step in steps if step.action == "keep"]
        steps = [step for step in steps if step.action != "keep"]
        try:
            for step in steps:
                is_set = step.action == "set"
                text = self.syntax.put(text, step.path, step.value) if is_set else self.syntax.delete(text, step.path)
                _take_in_data(data, step)
            is_right = not steps or _canonical(self.syntax.parse(text)) == _canonical(data)
        except Misfit:
            raise
        except Refused:
            is_right = False
        if not is_right:
            raise Refused("it is laid out in a way that crumbs cannot edit safely")
        return Edited(text, [line for step in steps for line in _diff(step)], kept)


def _take_in_data(data: Any, step: PathStep) -> None:
    for part in step.path[:-1]:
        data = data[part]
    last = step.path[-1]
    if step.action == "delete":
        del data[last]
    elif isinstance(data, list) and last == len(data):
        data.append(step.value)
    else:
        data[last] = step.value


def _canonical(data: Table) -> str:
    """Unlike `==`, it tells 1 from true, and takes NaN for itself."""
    return json.dumps(data, sort_keys=True, default=repr)


def _diff(step: PathStep) -> list[str]:
    if step.action == "delete":
        return [f"- {spell(step.path)}"]
    value = step.value
    if isinstance(value, dict) and all(isinstance(inner, dict | list) for inner in value.values()):
        return [line for key in value for line in _diff(PathStep("set", (*step.path, key), value[key]))]
    return [f"+ {spell(step.path)} = {json.dumps(value, ensure_ascii=False)}"]
