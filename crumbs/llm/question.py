"""A question for a language model, the schema of its reply, and a way to find the JSON in that reply."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar

from crumbs.base.text import one_line, shorten

T = TypeVar("T")

# An object in a model's reply. Nothing in it can be relied on until it has been checked.
ReplyObject = dict[str, Any]

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS_TRIED = 200


class Schema(TypedDict, total=False):
    """The part of JSON Schema that replies are described with."""

    type: str
    enum: list[str]
    maxLength: int
    items: Schema
    maxItems: int
    properties: dict[str, Schema]
    required: list[str]
    additionalProperties: bool


@dataclass(frozen=True)
class Question(Generic[T]):
    """`read` turns the text of a reply into the answer, or raises ValueError if the reply is of no use."""

    instructions: str
    material: str
    schema: Schema
    read: Callable[[str], T]


def object_in(reply: str, key: str, kind: type) -> ReplyObject:
    """Returns the last JSON object whose `key` is of that kind. Models wrap it in fences, prose and their thinking."""
    text = reply
    if not reply.lstrip().startswith("{"):
        text = reply.rpartition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)
    found: ReplyObject | None = None
    position = 0
    for _ in range(_MOST_OBJECTS_TRIED):
        start = _OBJECT_START.search(text, position)
        if not start:
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
            continue
        if isinstance(value.get(key), kind):
            found = value
    if found is None:
        raise unusable_reply(reply)
    return found


def unusable_reply(reply: str) -> ValueError:
    """Returns the error for `Question.read` to raise. Its message is the start of the reply."""
    return ValueError(shorten(one_line(reply[:1000]), 80))


def schema_of(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def text_up_to(characters: int) -> Schema:
    return {"type": "string", "maxLength": characters}


def list_up_to(length: int, item: Schema) -> Schema:
    return {"type": "array", "items": item, "maxItems": length}


def one_of(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(words)}
