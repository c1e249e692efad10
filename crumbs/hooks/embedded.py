"""Some hosts send a tool's arguments or result as JSON inside a string."""

from __future__ import annotations

from crumbs.base import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.hooks.dialect import Payload


def as_table(value: object) -> Payload:
    """The object, whether or not it came as text; an empty one for anything else."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = fastjson.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}
