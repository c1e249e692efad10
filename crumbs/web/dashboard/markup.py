"""Builds HTML and SVG. Whatever `h` did not make is text, and is escaped."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

# These are control characters, and the marks that would reverse the direction of the text around them.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Markup(str):
    """Text that is already safe HTML, and so is not escaped again."""

    __slots__ = ()


def h(selector: str, /, *children: object, **attributes: object) -> Markup:
    """Returns an element. `selector` is its tag and its classes, as in "p.note".

    `_` in an attribute's name stands for `-`. An attribute or a child that is None is left out.
    """
    tag, *classes = selector.split(".")
    opening = tag
    class_names = " ".join(name for name in classes if name)
    if class_names:
        opening += f' class="{_escaped(class_names)}"'
    for name, value in attributes.items():
        if value is not None:
            opening += f' {name.replace("_", "-")}="{_escaped(value)}"'
    return Markup(f"<{opening}>{join(children)}</{tag}>")


def join(content: object) -> Markup:
    """Returns the markup for a text, an element, or any nesting of lists of them."""
    if isinstance(content, Markup):
        return content
    if content is None:
        return Markup()
    if isinstance(content, Iterable) and not isinstance(content, str):
        return Markup("".join(join(item) for item in content))
    return Markup(_escaped(content))


def _escaped(value: object) -> str:
    text = f"{value:.7g}" if isinstance(value, float) else str(value)
    return escape(_INVISIBLE.sub("\ufffd", text))
