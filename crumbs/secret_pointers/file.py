"""A secret pointer's file, and the wording of pointers."""

from __future__ import annotations

from typing import Any

from crumbs.model.frontmatter import Document
from crumbs.model.names import derived_id, slug
from crumbs.model.times import parse_instant

FOLDER = "secrets"
TEXTS = ("name", "where", "purpose")
_ORDER = (*TEXTS, "created", "updated")


def file_for(name: str) -> str:
    """The digest keeps apart names that differ only in punctuation."""
    return f"{FOLDER}/secret_{slug(name, 'pointer')}_{derived_id(name.casefold())[:6]}.md"


def parse(text: str, file: str) -> dict[str, str]:
    """A file made by hand is named by its file name. Text below the front matter is never read."""
    document = Document(text)
    read = {key: " ".join(document.entries[key].text().split()) if key in document.entries else "" for key in _ORDER}
    return read | {
        "name": read["name"] or file.rpartition("/")[2].removesuffix(".md"),
        **{key: parse_instant(read[key]) or "" for key in ("created", "updated")},
    }


def render(pointer: dict[str, str], original: str = "") -> str:
    """Keeps the unknown keys, comments and text of `original`."""
    document = Document(original)
    for key in _ORDER:
        if pointer[key]:
            document.set(key, pointer[key], _ORDER, is_text=key in TEXTS)
        else:
            document.remove(key)
    return document.render()


def secrets_text(data: dict[str, Any], now: float) -> str:
    lines = []
    for pointer in data["secrets"]:
        lines.append(_line(pointer))
        lines += [f"    {pointer['purpose']}"] * bool(pointer["purpose"])
        lines += [f"    {pointer['problem']}"] * bool(pointer["problem"])
    return "\n".join(lines) or "No secret pointers. `crumbs secret add NAME --where env:VARIABLE` saves one."


def secret_receipt(data: dict[str, Any]) -> str:
    verb = {"created": "Saved", "updated": "Updated", "unchanged": "Already known:", "removed": "Removed"}
    before, pointer = data.get("previous"), data["secret"]
    lines = [f"{verb[data['outcome']]} {_line(pointer)}"]
    if before and before["where"] not in (None, pointer["where"]):
        lines.append(f"It pointed to {before['where']}")
    return "\n".join(lines)


def _line(pointer: dict[str, Any]) -> str:
    scope = "  (global)" * (pointer["scope"] == "global")
    return f"{pointer['name'] or '(name withheld)'}  {pointer['where'] or '(no place)'}{scope}"
