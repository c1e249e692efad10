"""What crumbs asks a language model, and finding the JSON in what comes back."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from crumbs.base.text import one_line, shorten

T = TypeVar("T")
_MOST_TRIES = 200


@dataclass(frozen=True)
class Question(Generic[T]):
    """`schema` is the reply's JSON Schema. `read` gives the reply's meaning, or raises ValueError."""

    instructions: str
    material: str
    schema: dict[str, Any]
    read: Callable[[str], T]


def object_in(reply: str, key: str, kind: type) -> dict[str, Any]:
    """The last JSON object whose `key` is of that kind. Models wrap it in fences, prose and thinking aloud."""
    text = reply.rpartition("</think>")[2] if not reply.lstrip().startswith("{") else reply
    decoder, opening = json.JSONDecoder(strict=False), re.compile(r'\{\s*"')
    found: dict[str, Any] | None = None
    position = 0
    for _ in range(_MOST_TRIES):
        if not (match := opening.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            position = match.end()
            continue
        if isinstance(value.get(key), kind):
            found = value
    if found is None:
        raise ValueError(shorten(one_line(reply[:1000]), 80))
    return found


def schema_of(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def text_up_to(characters: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": characters}


def list_up_to(length: int, item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item, "maxItems": length}
