"""The JSON that the commands on documents return. Quick commands import this only for the type checker."""

from typing import Literal, TypedDict, final

from crumbs.model.shapes import MemoryData
from crumbs.model.types import Scope

SaveOutcome = Literal["created", "updated", "unchanged"]


class DocumentData(TypedDict):
    id: str
    title: str
    source: str  # The path or address of the original.
    origin: str  # The short label that results show.
    created: str | None
    updated: str | None
    scope: Scope
    path: str  # The file of its first page.
    pages: int
    complete: bool  # False when a page is missing.


class IngestedDocument(DocumentData):
    outcome: SaveOutcome


class SaveCounts(TypedDict):
    created: int
    updated: int
    unchanged: int


class FileRemark(TypedDict):
    """Says why a file failed, was skipped or needs a look."""

    path: str
    source: str
    reason: str


@final
class IngestResult(TypedDict):
    documents: list[IngestedDocument]
    counts: SaveCounts
    failed: list[FileRemark]
    skipped: list[FileRemark]
    warnings: list[FileRemark]
    redacted: list[str]  # The kind of each secret that was removed.


@final
class DocumentList(TypedDict):
    documents: list[DocumentData]


@final
class RemovalResult(TypedDict):
    outcome: Literal["planned", "removed"]
    removed: list[DocumentData]


class DocumentHit(MemoryData):
    """A document among the results of `recall`. Its `body` is the section that matches."""

    page: int
    section: str | None  # The headings of that section.
    excerpt: str


class OutlineHeading(TypedDict):
    level: int
    heading: str
    page: int


class DocumentPage(MemoryData):
    """A document as `show` gives it. Its `body` is one page."""

    page: int
    pages: int
    outline: list[OutlineHeading]  # Empty when a page was asked for.
