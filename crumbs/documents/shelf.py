"""Puts documents into a store and takes them out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode, one_line, shorten, without_surrogates
from crumbs.documents import pages
from crumbs.documents.cleaning import CleanText, cleaned
from crumbs.documents.swap import Swap
from crumbs.model import sections
from crumbs.model.memory import title_from
from crumbs.store.layout import Store

_PAGE_SIZE, _USUAL_MOST_PAGES = 3000, 2000  # A longer text gets longer pages.
_INTERNAL = ("key", "version", "digest", "redacted")


def keep(
    swap: Swap, *, key: str, title: str, text: CleanText, source: str, origin: str, version: str = ""
) -> dict[str, Any]:
    """Adds or replaces the document with this `key`. Returns what `kept` says of it, its `outcome` and `redacted`.

    `source` is the original's address, `origin` the short label of a result, and `version` the caller's to compare.
    """
    key, store, found = stored_key(key), swap.store, list(text.redacted)
    labels = {}
    for name, label in {"title": title, "source": source, "origin": origin}.items():
        labels[name], kinds = cleaned(one_line(label))
        found += kinds * (name == "source")  # The others repeat the text or the source.
    labels["title"] = shorten(labels["title"], 200) or title_from(next(filter(str.strip, text.lines()), "Untitled"))
    content = digest("\n".join([*labels.values(), text.digest()])).hex()
    folder = pages.folder_of(key)
    old, version = _described(store, folder), redact(version)[0]
    is_same = old is not None and old["complete"] and old["digest"] == content
    if old and is_same and old["version"] == version:
        return {"outcome": "unchanged", "redacted": []} | old
    labels["created"] = (old and old["created"]) or swap.now
    labels["updated"] = "" if not old else (old["updated"] or "") if is_same else swap.now
    first, names = {"key": key, "version": version, "digest": content}, list[str]()

    def rendered() -> Iterator[tuple[str, bytes]]:
        """The first page comes last, since it counts the others."""
        parts = sections.parts(text.lines(), max(_PAGE_SIZE, text.length // _USUAL_MOST_PAGES))
        opening = next(parts, ([], ""))
        for number, (under, part) in chain(enumerate(parts, 2), [(1, opening)]):
            names.append(pages.file_of(folder, number, under[-1] if under else labels["title"]))
            first["pages"] = str(len(names))
            its = labels | {"section": pages.TRAIL.join(under)} | (first if number == 1 else {})
            yield names[-1], encode(pages.render(its, part))

    swap.put(folder, rendered())
    outcome = "unchanged" if is_same else "updated" if old else "created"
    return {"outcome": outcome, "redacted": found} | _info(store, sorted(names), labels | first)


def drop(swap: Swap, key: str) -> bool:
    """Whether there was such a document."""
    folder = pages.folder_of(stored_key(key))
    if is_kept := bool(_pages(swap.store, folder)):
        swap.put(folder, ())
    return is_kept


def kept(store: Store, prefix: str = "") -> dict[str, dict[str, Any]]:
    """The documents whose key starts so. `complete` is false, and `version` empty, when a page is missing."""
    folders = (f"{pages.SHELF}/{name}" for name in files.names_in(store.path(pages.SHELF)))
    found = (_described(store, folder) for folder in folders)
    return {info["key"]: info for info in found if info and info["key"].startswith(prefix)}


def look_up(store: Store, key: str) -> dict[str, Any] | None:
    return _described(store, pages.folder_of(stored_key(key)))


def public(info: dict[str, Any]) -> dict[str, Any]:
    """As the JSON gives a document."""
    return {name: value for name, value in info.items() if name not in _INTERNAL}


def stored_key(key: str) -> str:
    """The key as `kept` gives it back: the same, unless it holds a secret."""
    plain = without_surrogates(key)
    safe = plain if "[redacted " in key else redact(plain)[0]
    return key if safe == key else f"{safe} {digest(key, 4).hex()}"


def _pages(store: Store, folder: str) -> list[str]:
    return [file for name in files.names_in(store.path(folder)) if pages.is_page(file := f"{folder}/{name}")]


def _described(store: Store, folder: str) -> dict[str, Any] | None:
    names = _pages(store, folder)
    labels = pages.read(decode(files.read(store.path(names[0])) or b""))[0] if names else {}
    return _info(store, names, labels) if labels.get("key") else None


def _info(store: Store, names: list[str], labels: dict[str, str]) -> dict[str, Any]:
    is_complete = labels.get("pages") == str(len(names))
    return {
        "id": pages.id_of(names[0]),
        **{name: labels.get(name, "") for name in ("key", "title", "source", "origin", "digest")},
        **{name: labels.get(name) or None for name in ("created", "updated")},
        "version": labels.get("version", "") * is_complete,
        "scope": store.scope,
        "path": store.path(names[0]),
        "pages": len(names),
        "complete": is_complete,
    }
