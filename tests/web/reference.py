"""Makes the table of routes in docs/web.md, which `tests.reference` writes."""

import re

from crumbs.web.routes import ROUTES
from tests.sandbox import CHECKOUT

PATH = CHECKOUT / "docs" / "web.md"
_MARKS = {str: "", int: "#", bool: "?", list: "[]"}


def row(route):
    names = (f"`{name}{_MARKS[kind]}`" for name, kind in route.arguments.items())
    marked = (
        f"**{text}**" if name in route.required else text for name, text in zip(route.arguments, names, strict=True)
    )
    return f"| `{route.method} {route.path}` | {route.summary} | {' '.join(marked)} |\n"


def render():
    table = "| Route | Is | Arguments |\n|---|---|---|\n" + "".join(map(row, ROUTES))
    return re.sub(r"\| Route \|.*\n(\|.*\n)*", lambda found: table, PATH.read_text(encoding="utf-8"))
