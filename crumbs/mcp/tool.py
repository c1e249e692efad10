"""How a tool is declared, and how its arguments are read. Its listing comes from the same declaration."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from crumbs.base import fastjson
from crumbs.base.errors import UsageError, closest
from crumbs.base.text import shorten
from crumbs.mcp.rpc import Data
from crumbs.model.fields import FIELDS

# Gemini CLI adds this to every tool's schema for its own scheduler, and then passes it on.
_HOST_ARGUMENTS = ("wait_for_previous",)
_EXPECTED = {"string": "text", "array": "a list of texts", "integer": "a whole number", "boolean": "true or false"}


class Argument(NamedTuple):
    """`kind` is a JSON Schema type. `key` is the operation's name for it, where that differs.

    `choices` are advice for the model; the operation decides. `also` are other spellings that are understood.
    With `joins`, several texts become the lines of one. A rare one is understood without being `is_listed`.
    """

    name: str
    help: str = ""
    kind: str = "string"
    key: str = ""
    choices: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    joins: bool = False
    required: bool = False
    writes: bool = False
    is_listed: bool = True

    def schema(self) -> Data:
        items = {"type": "string"} if self.kind == "array" else None
        schema = {"type": self.kind, "items": items, "enum": list(self.choices), "description": self.help}
        return {key: value for key, value in schema.items() if value}

    def read(self, value: Any) -> Any:
        """Takes what a model plainly meant, such as "5" for 5 or one tag for a list of them."""
        try:
            return "\n".join(_strings(value)) if self.joins and type(value) is list else _READERS[self.kind](value)
        except ValueError:
            given = shorten(fastjson.dumps(value), 60)
            raise UsageError(f"`{self.name}` takes {_EXPECTED[self.kind]}, not {given}.") from None

    def merge(self, first: Any, second: Any) -> Any:
        """For an argument that came under two of its names."""
        if first == second:
            return first
        if self.joins or self.kind == "array":
            return f"{first}\n{second}" if self.joins else first + second
        raise UsageError(f"`{self.name}` is given twice, under two names; give it once.")


def field_argument(name: str, help: str = "", *, lists_choices: bool = False, is_listed: bool = True) -> Argument:
    """The argument that sets a memory's field. Its names and kind come from the table of fields."""
    field = FIELDS[name]
    kind = {str: "string", list: "array", bool: "boolean"}[field.argument_type]
    choices = field.choices if lists_choices else ()
    # A list that a command takes one by one, as `--tag`, is a plural here. Other flags keep their names.
    if field.name == field.flag + "s" and field.kind == "list":
        return Argument(field.name, help, kind, also=(field.flag,), is_listed=is_listed)
    key = "" if field.flag == field.argument else field.argument
    return Argument(field.flag, help, kind, key, choices, is_listed=is_listed)


class Tool(NamedTuple):
    """`run` takes the context and the arguments by key, and returns the command's JSON. `show` words that.

    With `empty_clears`, an empty value reaches the operation; otherwise it counts as left out. `ignores` are
    arguments that a model may well give, and that would change nothing. `receipt` takes the place of `show`
    when an argument that writes was given.
    """

    name: str
    description: str
    run: Callable[..., Data]
    show: Callable[[Data, float], str]
    arguments: tuple[Argument, ...]
    writes: bool = False
    reaches_out: bool = False
    empty_clears: bool = False
    ignores: tuple[str, ...] = ()
    receipt: Callable[[Data, float], str] | None = None

    @property
    def can_write(self) -> bool:
        return self.writes or any(argument.writes for argument in self.arguments)

    def listing(self) -> Data:
        """No tool is destructive: whatever one replaces or retires is kept, and can be restored."""
        schema: Data = {"type": "object", "properties": {a.name: a.schema() for a in self.arguments if a.is_listed}}
        if required := [argument.name for argument in self.arguments if argument.required]:
            schema["required"] = required
        hints = {"readOnlyHint": not self.can_write, "destructiveHint": False, "openWorldHint": self.reaches_out}
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": hints}

    def parse(self, given: Data) -> Data:
        known = {name: a for a in self.arguments for name in (a.name, a.key or a.name, *a.also)}
        values: Data = {}
        for name, value in given.items():
            if value is None or name in (*_HOST_ARGUMENTS, *self.ignores):
                continue
            if not (argument := known.get(name.replace("-", "_"))):
                raise UsageError(self._unknown(shorten(name, 60)))
            if value in ("", []) and not (argument.required or self.empty_clears):
                continue
            key, value = argument.key or argument.name, argument.read(value)
            values[key] = argument.merge(values[key], value) if key in values else value
        for argument in self.arguments:
            if argument.required and (argument.key or argument.name) not in values:
                raise UsageError(f"`{self.name}` needs the argument `{argument.name}`; call it again with that.")
        return values

    def reply(self, values: Data, data: Data, now: float) -> str:
        has_written = any(argument.writes and (argument.key or argument.name) in values for argument in self.arguments)
        return (self.receipt if self.receipt and has_written else self.show)(data, now)

    def _unknown(self, name: str) -> str:
        names = [argument.name for argument in self.arguments]
        meant = closest(name, names)
        remedy = f"did you mean `{meant}`?" if meant else f"it takes {', '.join(names) or 'none'}."
        return f"`{self.name}` has no argument `{name}`, so nothing was done; {remedy}"


def check_action(name: str, given: Data, takes: list[str], needs: int) -> None:
    """For a tool with several actions, each of which `takes` only some arguments and `needs` the first of those."""
    if stray := next((key for key in given if key not in takes), None):
        raise UsageError(f"`{name}` takes no `{stray}`, so nothing was done; it takes {', '.join(takes) or 'none'}.")
    if missing := next((key for key in takes[:needs] if key not in given), None):
        raise UsageError(f"`{name}` needs the argument `{missing}`; call it again with that.")


def _string(value: Any) -> str:
    """An id or a tag may be all digits. A fraction is refused, since 3.10 would arrive as 3.1."""
    if type(value) not in (str, int):
        raise ValueError(value)
    return str(value)


def _strings(value: Any) -> list[str]:
    if isinstance(value, str) and value.strip().startswith(('["', "[]")):
        value = fastjson.loads(value)
    return [item for item in map(_string, value if isinstance(value, list) else [value]) if item.strip()]


def _integer(value: Any) -> int:
    return int(value if isinstance(value, float) and value.is_integer() else _string(value))


def _boolean(value: Any) -> bool:
    return bool(("false", "true").index(str(value).lower()))


_READERS: dict[str, Callable[[Any], Any]] = {
    "string": _string,
    "array": _strings,
    "integer": _integer,
    "boolean": _boolean,
}
