"""Reads and writes the Markdown file of a secret pointer."""

from __future__ import annotations

from collections.abc import Mapping

from crumbs.model.frontmatter import Document
from crumbs.model.names import derived_id, slug
from crumbs.model.times import parse_instant

FOLDER = "secrets"
TEXTS = ("name", "where", "purpose")
_TIMES = ("created", "updated")
_ORDER = (*TEXTS, *_TIMES)


def file_for(name: str) -> str:
    """Returns the path inside a store. Its digest keeps apart names that differ only in punctuation."""
    return f"{FOLDER}/secret_{slug(name, 'pointer')}_{derived_id(name.casefold())[:6]}.md"


def parse(text: str, file: str) -> dict[str, str]:
    """Returns every key, empty if it is missing. The text below the front matter is never read."""
    document = Document(text)
    pointer = dict.fromkeys(_ORDER, "")
    for key in _ORDER:
        if key in document.entries:
            pointer[key] = " ".join(document.entries[key].text().split())
    for key in _TIMES:
        pointer[key] = parse_instant(pointer[key]) or ""
    if not pointer["name"]:  # Someone made the file by hand.
        pointer["name"] = file.rpartition("/")[2].removesuffix(".md")
    return pointer


def render(pointer: Mapping[str, str], original: str = "") -> str:
    """Returns the file's text, with the unknown keys, comments and body of `original` kept."""
    document = Document(original)
    for key in _ORDER:
        if pointer[key]:
            document.set(key, pointer[key], _ORDER, is_text=key in TEXTS)
        else:
            document.remove(key)
    return document.render()
