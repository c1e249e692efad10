"""The table of the kinds of source, and the checks that a source's definition must pass."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.sources.brave import Brave
from crumbs.sources.command import Command
from crumbs.sources.definition import DEFAULT_TIMEOUT, LONGEST_TIMEOUT, Definition
from crumbs.sources.dify import Dify
from crumbs.sources.feishu import Feishu, Lark
from crumbs.sources.mcp.source import Mcp
from crumbs.sources.notion import Notion
from crumbs.sources.perplexity import Perplexity
from crumbs.sources.protocol import SHORTEST_SECRET, Source
from crumbs.sources.service import check_url

KINDS: dict[str, type[Source]] = {
    "mcp": Mcp,
    "notion": Notion,
    "feishu": Feishu,
    "lark": Lark,
    "dify": Dify,
    "command": Command,
    "brave": Brave,
    "perplexity": Perplexity,
}
_KEYS_OF_EVERY_KIND = ("kind", "projects", "timeout", "queries")
_LIST_KEYS = ("command", "env", "spaces", "queries")
_OBJECT_KEYS = ("projects", "arguments")
_SINGULARS = {"queries": "query", "spaces": "space", "arguments": "argument"}

_VARIABLE_NAME = re.compile("[A-Z_][A-Z0-9_]*")
_LOOKS_LIKE_TOKEN = re.compile("[A-Z0-9]{20}")


def class_of(kind: str) -> type[Source]:
    """Returns the class of a kind. An unknown kind, as an edited file may have, gets the base class."""
    return KINDS.get(kind, Source)


@contextmanager
def open_source(definition: Definition, env: Mapping[str, str], deadline: float = math.inf) -> Iterator[Source]:
    """Gives the source for one use. The definition is checked each time, since its file may have been edited."""
    check_definition(definition, env)
    source_class = KINDS[definition["kind"]]
    with closing(source_class(definition, env, deadline)) as source:
        yield source


def check_definition(definition: Definition, env: Mapping[str, str]) -> None:
    """Raises a `UsageError` for the first fault in a definition. No message repeats a value that may be a secret."""
    if definition["kind"] not in KINDS:
        raise UsageError(f"There is no kind of source {definition['kind']!r}; use one of {', '.join(KINDS)}.")
    _check_keys(definition)
    if not 1 <= definition.get("timeout", DEFAULT_TIMEOUT) <= LONGEST_TIMEOUT:
        raise UsageError(f"--timeout takes 1 to {LONGEST_TIMEOUT} seconds.")
    if "fetch_tool" in definition and "search_tool" not in definition:
        raise UsageError("--fetch-tool reads what a search finds; name the --search-tool too.")
    _check_variable_names(definition, env)
    _check_no_credential(definition, env)
    if "url" in definition:
        try:
            check_url(definition["url"])
        except CrumbsError as error:
            raise UsageError(str(error)) from None


def _check_keys(definition: Definition) -> None:
    kind = definition["kind"]
    for key, value in definition.items():
        if key not in _KEYS_OF_EVERY_KIND and key not in KINDS[kind].allowed_keys:
            raise UsageError(f"A {kind} source takes no {_flag(key)}; leave it out.")
        if not _has_right_form(key, value):
            raise UsageError(f"Its {key} has the wrong form in sources.json; set it again with {_flag(key)}.")
    for group in KINDS[kind].required_keys:
        given = [key for key in group if definition.get(key)]
        if len(given) == 1:
            continue
        flags = " or ".join(_flag(key) for key in group)
        if len(group) > 1:
            flags = f"either {flags}"
        raise UsageError(f"A {kind} source needs {flags}.")


def _has_right_form(key: str, value: object) -> bool:
    if key == "timeout":
        return type(value) is int  # True and False are no numbers here.
    if key in _LIST_KEYS:
        return isinstance(value, list) and all(isinstance(member, str) for member in value)
    if key in _OBJECT_KEYS:
        return isinstance(value, dict) and all(isinstance(member, str) for member in value.values())
    return isinstance(value, str)


def _check_variable_names(definition: Definition, env: Mapping[str, str]) -> None:
    if "key_variable" in definition:
        _check_variable_name("key_variable", definition["key_variable"], env)
    for name in definition.get("env", []):
        _check_variable_name("env", name, env)


def _check_variable_name(key: str, name: str, env: Mapping[str, str]) -> None:
    looks_like_name = _VARIABLE_NAME.fullmatch(name) and not _LOOKS_LIKE_TOKEN.search(name)
    if name not in env and not looks_like_name:
        raise UsageError(f"{_flag(key)} takes the name of a variable, such as WIKI_TOKEN, and never its value.")


def _check_no_credential(definition: Definition, env: Mapping[str, str]) -> None:
    token = env.get(definition.get("key_variable", ""), "").strip()
    arguments = [f"{name}={value}" for name, value in definition.get("arguments", {}).items()]
    texts = {
        "url": definition.get("url", ""),
        "command": " ".join(definition.get("command", [])),
        "arguments": " ".join(arguments),
        "queries": " ".join(definition.get("queries", [])),
    }
    for key, text in texts.items():
        _, secrets = redact(text)
        has_token = len(token) >= SHORTEST_SECRET and token in text
        if secrets or has_token:
            raise UsageError(
                f"{_flag(key)} holds a credential; put it in a variable, and name that with --key-variable."
            )


def _flag(key: str) -> str:
    """Returns the flag of `source add` that sets a key."""
    return "--" + _SINGULARS.get(key, key).replace("_", "-")
