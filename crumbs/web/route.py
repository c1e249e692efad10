"""How a route of the API is declared, and how its arguments are read."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from crumbs.base import fastjson
from crumbs.base.errors import NotFound, UsageError, closest
from crumbs.base.text import shorten, without_surrogates
from crumbs.model.fields import FIELDS
from crumbs.web.gate import Refusal

Data = dict[str, Any]

_IN_WORDS: dict[type, str] = {str: "text", int: "a whole number", bool: "true or false", list: "a list of texts"}
_IN_JSON: dict[type, str] = {str: "string", int: "integer", bool: "boolean", list: "array"}


class Route:
    """`line` is the method and the path under /api, where `{name}` is an argument too.

    `run` is an operation. It gets only the `arguments` that are named here, whatever else it could take.
    """

    def __init__(self, line: str, run: Callable[..., Data], summary: str, /, **arguments: type) -> None:
        self.method, _, path = line.partition(" ")
        self.path, self.run, self.summary, self.arguments = "/api" + path, run, summary, arguments
        self.pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", self.path))
        parameters = inspect.signature(run).parameters.values()
        self.required = [one.name for one in parameters if one.name in arguments and one.default is one.empty]

    def data(self) -> Data:
        about = {"method": self.method, "path": self.path, "summary": self.summary}
        return about | {
            "arguments": {name: _IN_JSON[kind] for name, kind in self.arguments.items()},
            "required": self.required,
        }

    def from_json(self, given: Data) -> Data:
        values = {name: self._checked(name, value) for name, value in given.items() if value is not None}
        for name in self.required:
            if name not in values:
                raise UsageError(f"{self.method} {self.path} needs the argument `{name}`; send it again with that.")
        return values

    def from_query(self, query: dict[str, list[str]]) -> Data:
        """A list is a repeated name. An empty value counts as left out."""
        given = {name: [text for text in texts if text] for name, texts in query.items()}
        return self.from_json({name: _meant(self.arguments.get(name), texts) for name, texts in given.items() if texts})

    def _checked(self, name: str, value: Any) -> Any:
        if not (kind := self.arguments.get(name)):
            meant = closest(name[:60], list(self.arguments))
            remedy = f"did you mean `{meant}`?" if meant else f"it takes {', '.join(self.arguments) or 'none'}."
            raise UsageError(f"{self.method} {self.path} has no argument `{shorten(name, 60)}`; {remedy}")
        if type(value) is not kind or (isinstance(value, list) and not all(isinstance(one, str) for one in value)):
            raise UsageError(f"`{name}` takes {_IN_WORDS[kind]}, not {shorten(fastjson.dumps(value), 60)}.")
        if isinstance(value, list):
            return [without_surrogates(item) for item in value]
        return without_surrogates(value) if isinstance(value, str) else value


def find_route(routes: Sequence[Route], method: str, path: str) -> tuple[Route, Data]:
    """The first that fits, and the arguments in its path."""
    fitting = [(route, found) for route in routes if (found := route.pattern.fullmatch(path))]
    for route, found in fitting:
        if route.method == method:
            return route, {name: unquote(text) for name, text in found.groupdict().items()}
    if not fitting:
        raise NotFound(f"The API has no {shorten(path, 80)}; GET /api/routes lists what it has.")
    allowed = sorted({route.method for route, _ in fitting})
    message = f"{shorten(path, 80)} does not take {method}; use {' or '.join(allowed)}."
    raise Refusal(405, "usage", message, {"Allow": ", ".join(allowed)})


def _meant(kind: type | None, texts: list[str]) -> Any:
    if kind is int and re.fullmatch(r"-?[0-9]{1,17}", texts[-1]):
        return int(texts[-1])
    if kind is bool and texts[-1] in ("true", "false"):
        return texts[-1] == "true"
    return texts if kind is list else texts[-1]


def field_arguments(*names: str) -> dict[str, type]:
    """The arguments that set these fields of a memory. Their names and kinds come from the table of fields."""
    return {FIELDS[name].argument: FIELDS[name].argument_type for name in names}
