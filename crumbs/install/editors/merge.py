"""Decides, on parsed data, the steps that put our entries into a config or take them out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from crumbs.install.editors.editor import LAUNCHER_NAME, Refused

Path = tuple[str | int, ...]
Table = dict[str, Any]

_SERVER = "crumbs"


@dataclass(frozen=True)
class PathStep:
    """Setting the index after a list's last appends. `keep` changes nothing: someone else's value is there."""

    action: Literal["set", "delete", "keep"]
    path: Path
    value: Any = None


def spell(path: Path) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def is_marked(value: object) -> bool:
    return LAUNCHER_NAME in repr(value)


def additions(have: Table, want: Table, path: Path = ()) -> list[PathStep]:
    steps: list[PathStep] = []
    for key, wanted in want.items():
        here, found = (*path, key), have.get(key)
        if found is None:
            steps.append(PathStep("set", here, wanted))
        elif key == _SERVER:
            is_ours = isinstance(found, dict) and is_marked(found)
            # Keys that the user or the host added to our server, such as `env`, stay.
            steps += _updates(found, found | wanted, here) if is_ours else [PathStep("keep", here)]
        elif isinstance(wanted, dict) and isinstance(found, dict):
            steps += additions(found, wanted, here)
        elif isinstance(wanted, list) and isinstance(found, list):
            steps += _list_additions(found, wanted, here)
        elif isinstance(wanted, dict | list) and is_marked(wanted):
            raise Refused(f"its {spell(here)} is not a {'list' if isinstance(wanted, list) else 'table'}")
        elif found != wanted:
            steps.append(PathStep("keep", here))
    for key in _former_events(have, want):
        steps += _list_removals(have[key], [], (*path, key))
    return steps


def removals(have: Table, want: Table, path: Path = ()) -> list[PathStep]:
    """A table or list that this empties goes too. For the whole document, that is a step with no path."""
    steps: list[PathStep] = []
    shared = []
    for key in [*want, *_former_events(have, want)]:
        here, found, wanted = (*path, key), have.get(key), want.get(key, [])
        if key == _SERVER:
            steps += [PathStep("delete", here)] * is_marked(found)
        elif isinstance(wanted, dict) and isinstance(found, dict):
            steps += removals(found, wanted, here)
        elif isinstance(wanted, list) and isinstance(found, list):
            steps += _list_removals(found, wanted, here)
        elif found == wanted and is_marked(want):
            shared.append(here)  # Such as `version`, which stays while anyone else's hooks are there.
        elif found == wanted:
            steps.append(PathStep("delete", here))
    if steps and all(step.path[:-1] == path for step in steps):
        steps += [PathStep("delete", here) for here in shared]
    is_emptied = all(PathStep("delete", (*path, key)) in steps for key in have)
    return [PathStep("delete", path)] if steps and is_emptied else steps


def _former_events(have: Table, want: Table) -> list[str]:
    """Lists beside our hooks' lists, where another version of crumbs may have put one."""
    if not any(isinstance(value, list) and is_marked(value) for value in want.values()):
        return []
    return [key for key, value in have.items() if key not in want and isinstance(value, list)]


def _list_additions(have: list[Any], want: list[Any], path: Path) -> list[PathStep]:
    """Nothing moves: Codex trusts a hook by its position."""
    places = [index for index, item in enumerate(have) if is_marked(item)]
    steps: list[PathStep] = []
    end = len(have)
    for wanted in want:
        if is_marked(wanted) and places:
            index = places.pop(0)
            if key := _shared_list(have[index]):
                steps += _list_additions(have[index][key], wanted.get(key, [wanted]), (*path, index, key))
            else:
                steps += _updates(have[index], wanted, (*path, index))
        elif wanted not in have:
            steps.append(PathStep("set", (*path, end), wanted))
            end += 1
    return steps + [step for index in reversed(places) for step in _item_removals(have[index], (*path, index))]


def _list_removals(have: list[Any], want: list[Any], path: Path) -> list[PathStep]:
    places = [index for index, item in enumerate(have) if is_marked(item) or item in want]
    if places and len(places) == len(have) and not any(map(_shared_list, have)):
        return [PathStep("delete", path)]
    return [step for index in reversed(places) for step in _item_removals(have[index], (*path, index))]


def _item_removals(item: Any, path: Path) -> list[PathStep]:
    key = _shared_list(item)
    return _list_removals(item[key], [], (*path, key)) if key else [PathStep("delete", path)]


def _shared_list(group: Any) -> str:
    """The key of a group's list of handlers, if someone has put one of their own beside ours."""
    for key, value in group.items() if isinstance(group, dict) else ():
        if isinstance(value, list) and {is_marked(item) for item in value if isinstance(item, dict)} == {True, False}:
            return str(key)
    return ""


def _updates(have: Any, want: Any, path: Path) -> list[PathStep]:
    if not (isinstance(have, dict) and isinstance(want, dict)):
        return [PathStep("set", path, want)] * (have != want)
    steps = [PathStep("set", (*path, key), value) for key, value in want.items() if have.get(key) != value]
    return steps + [PathStep("delete", (*path, key)) for key in have if key not in want]
