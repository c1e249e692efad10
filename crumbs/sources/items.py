"""Screens a source's items for credentials, and saves them as documents. Both search and sync use it."""

from __future__ import annotations

from dataclasses import replace

from crumbs.base.http import without_keys
from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten
from crumbs.documents import storage
from crumbs.documents.cleaning import CleanText, clean, is_key_file
from crumbs.documents.convert.html import to_markdown
from crumbs.documents.swap import Swap
from crumbs.sources.protocol import SHORTEST_SECRET, Source, SourceItem

_LONGEST_TITLE = 200
_MIRRORS = "source/"


def mirror_prefix(source_name: str) -> str:
    """Returns the start of the key of each document in a source's mirror."""
    return f"{_MIRRORS}{source_name}/"


def is_mirror_key(key: str) -> bool:
    return key.startswith(_MIRRORS)


def saved_prefix(source_name: str) -> str:
    """Returns the start of the key of each saved result. These are kept apart, so that a sync does not remove them."""
    return f"saved/{source_name}/"


def screen(source: Source, item: SourceItem) -> SourceItem:
    """Returns the item as Markdown. If it seems to hold credentials, it loses its text and is marked to be skipped."""
    if item.is_html and item.text:
        item = replace(item, text=to_markdown(item.text), is_html=False)
    if _holds_credentials(source, item):
        title = title_without_secrets(source, item)
        return SourceItem(id=item.id, title=title, version=item.version, text="", skip="credentials")
    url, _ = redact(item.url)
    return replace(item, url=url)


def _holds_credentials(source: Source, item: SourceItem) -> bool:
    """One recognised credential is enough, since it often stands beside others that no pattern finds."""
    text = item.text or ""
    if is_key_file(item.title, text) or is_key_file(item.id, text):
        return True
    whole = f"{item.title}\n{text}"
    _, redacted = clean(whole)
    return bool(redacted) or any(secret in whole for secret in _long_secrets(source))


def title_without_secrets(source: Source, item: SourceItem) -> str:
    return shorten(without_keys(one_line(item.title), *_long_secrets(source)), _LONGEST_TITLE)


def short_title(item: SourceItem) -> str:
    """Returns the title of an item that has been screened, on one line."""
    return shorten(one_line(item.title), _LONGEST_TITLE)


def _long_secrets(source: Source) -> list[str]:
    return [secret for secret in source.secrets if len(secret) >= SHORTEST_SECRET]


def save_as_document(swap: Swap, source_name: str, key: str, item: SourceItem) -> storage.SavedDocument:
    document = storage.NewDocument(
        key=key,
        title=item.title,
        text=CleanText(item.text or ""),
        source=item.url or f"{source_name}: {item.id}",
        origin=source_name,
        version=item.version,
    )
    return storage.save(swap, document)
