"""Saves documents in a store, looks them up and removes them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode, one_line, shorten, without_surrogates
from crumbs.documents import pages
from crumbs.documents.cleaning import CleanText, clean
from crumbs.documents.results import DocumentData, SaveOutcome
from crumbs.documents.swap import Swap
from crumbs.model import sections
from crumbs.model.memory import title_from
from crumbs.model.types import Scope
from crumbs.store.layout import Store

_PAGE_CHARACTERS = 3000
_USUAL_MOST_PAGES = 2000  # A text that would need more pages gets longer ones.
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class NewDocument:
    key: str  # A document that is saved with the same key replaces this one.
    title: str
    text: CleanText
    source: str  # The path or address of the original.
    origin: str  # The short label that results show.
    version: str = ""  # The caller compares it at the next run, to see whether the original has changed.


@dataclass(frozen=True)
class StoredDocument:
    """What the first page of a document says of it."""

    id: str
    key: str
    title: str
    source: str
    origin: str
    created: str
    updated: str
    version: str  # It is empty when a page is missing, so that the next run saves the document again.
    digest: str
    scope: Scope
    path: str
    pages: int
    is_complete: bool

    def data(self) -> DocumentData:
        return {
            "id": self.id,
            "title": self.title,
            "source": self.source,
            "origin": self.origin,
            "created": self.created or None,
            "updated": self.updated or None,
            "scope": self.scope,
            "path": self.path,
            "pages": self.pages,
            "complete": self.is_complete,
        }


@dataclass(frozen=True)
class SavedDocument:
    outcome: SaveOutcome
    document: StoredDocument
    redacted: list[str]  # The kind of each secret that was removed.


def save(swap: Swap, new: NewDocument) -> SavedDocument:
    """Adds a document, or replaces the one that has the same key."""
    key = stored_key(new.key)
    folder = pages.folder_of(key)
    version, _ = redact(new.version)
    # Secrets in the title and the origin are not reported, since those two repeat the text or the source.
    title = _clean_title(new)
    origin, _ = clean(one_line(new.origin))
    source, redacted_in_source = clean(one_line(new.source))
    content_digest = digest("\n".join([title, source, origin, new.text.digest()])).hex()

    old = _read_document(swap.store, folder)
    outcome: SaveOutcome
    if old is None:
        outcome = "created"
        updated = ""
    elif not old.is_complete or old.digest != content_digest:
        outcome = "updated"
        updated = swap.now
    elif old.version != version:  # The text is the same, but the pages are written again to record the version.
        outcome = "unchanged"
        updated = old.updated
    else:
        return SavedDocument("unchanged", old, redacted=[])
    created = old.created if old and old.created else swap.now

    labels = {"title": title, "source": source, "origin": origin, "created": created, "updated": updated}
    renderer = _PageRenderer(folder, labels, {"key": key, "version": version, "digest": content_digest})
    swap.put(folder, renderer.render(new.text))
    document = _described(swap.store, sorted(renderer.files), labels | renderer.first_page_labels)
    return SavedDocument(outcome, document, new.text.redacted + redacted_in_source)


def _clean_title(new: NewDocument) -> str:
    """Returns the given title without secrets. If there is none, the first line of the text gives it."""
    title, _ = clean(one_line(new.title))
    title = shorten(title, _LONGEST_TITLE)
    if title:
        return title
    for line in new.text.lines():
        if line.strip():
            return title_from(line)
    return "Untitled"


class _PageRenderer:
    """Cuts a text into pages one at a time, so that a huge text is not held in memory twice."""

    def __init__(self, folder: str, labels: dict[str, str], first_page_labels: dict[str, str]) -> None:
        self._folder = folder
        self._labels = labels
        self.first_page_labels = first_page_labels
        self.files: list[str] = []

    def render(self, text: CleanText) -> Iterator[tuple[str, bytes]]:
        """Yields each page's file and content. The first page comes last, since it says how many there are."""
        page_size = max(_PAGE_CHARACTERS, text.length // _USUAL_MOST_PAGES)
        parts = sections.parts(text.lines(), page_size)
        first_headings, first_text = next(parts, ([], ""))
        for number, (headings, page_text) in enumerate(parts, 2):
            yield self._page(number, headings, page_text)
        self.first_page_labels["pages"] = str(len(self.files) + 1)
        yield self._page(1, first_headings, first_text)

    def _page(self, number: int, headings: list[str], text: str) -> tuple[str, bytes]:
        name = headings[-1] if headings else self._labels["title"]
        file = pages.file_of(self._folder, number, name)
        self.files.append(file)
        labels = self._labels | {"section": pages.HEADING_SEPARATOR.join(headings)}
        if number == 1:
            labels |= self.first_page_labels
        return file, encode(pages.render(labels, text))


def remove(swap: Swap, key: str) -> bool:
    """Removes the document with this key. Returns False if there was none."""
    folder = pages.folder_of(stored_key(key))
    if not _page_files(swap.store, folder):
        return False
    swap.put(folder, ())
    return True


def documents_by_key(store: Store, prefix: str = "") -> dict[str, StoredDocument]:
    """Returns the documents whose key starts with the prefix."""
    documents = {}
    for name in files.names_in(store.path(pages.FOLDER)):
        document = _read_document(store, f"{pages.FOLDER}/{name}")
        if document and document.key.startswith(prefix):
            documents[document.key] = document
    return documents


def look_up(store: Store, key: str) -> StoredDocument | None:
    return _read_document(store, pages.folder_of(stored_key(key)))


def stored_key(key: str) -> str:
    """Returns the key as it is stored. One that holds a secret is redacted, and gets a digest that keeps it unique."""
    safe = without_surrogates(key)
    if "[redacted " not in key:
        safe, _ = redact(safe)
    if safe == key:
        return key
    return f"{safe} {digest(key, 4).hex()}"


def _page_files(store: Store, folder: str) -> list[str]:
    in_folder = [f"{folder}/{name}" for name in files.names_in(store.path(folder))]
    return [file for file in in_folder if pages.is_page(file)]


def _read_document(store: Store, folder: str) -> StoredDocument | None:
    page_files = _page_files(store, folder)
    if not page_files:
        return None
    content = files.read(store.path(page_files[0])) or b""
    labels, _ = pages.parse(decode(content))
    if not labels.get("key"):
        return None
    return _described(store, page_files, labels)


def _described(store: Store, page_files: list[str], labels: dict[str, str]) -> StoredDocument:
    """Describes a document from the files of its pages, in order, and the labels of the first."""
    is_complete = labels.get("pages") == str(len(page_files))
    return StoredDocument(
        id=pages.id_of(page_files[0]),
        key=labels["key"],
        title=labels.get("title", ""),
        source=labels.get("source", ""),
        origin=labels.get("origin", ""),
        created=labels.get("created", ""),
        updated=labels.get("updated", ""),
        version=labels.get("version", "") if is_complete else "",
        digest=labels.get("digest", ""),
        scope=store.scope,
        path=store.path(page_files[0]),
        pages=len(page_files),
        is_complete=is_complete,
    )
