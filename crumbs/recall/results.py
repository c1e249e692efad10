"""The JSON of `recall`, `show` and `answer`. Quick commands import this only for the type checker."""

from __future__ import annotations

from typing import TYPE_CHECKING, NotRequired, TypedDict

from crumbs.conversations.results import ConversationDetails
from crumbs.model.shapes import MemoryData

if TYPE_CHECKING:
    from crumbs.documents.results import OutlineHeading
    from crumbs.recall.about_files import Anchors
    from crumbs.search.rank import Explanation
    from crumbs.sources.results import SearchResult


class FoundDetails(ConversationDetails, total=False):
    score: float  # Only with a question.
    anchors: Anchors  # With `path` or `explain`.
    tied_by: list[str]  # With `path`: what its text names of that file.
    replaced_by: list[MemoryData]  # With `history`.
    why: Explanation  # With `explain`.
    page: int  # A conversation has this too.
    section: str | None  # Only a document has it.


class FoundMemory(MemoryData, FoundDetails):
    """A memory, a task, or a page of a document or a conversation that `recall` found."""

    excerpt: str


class RelatedMatches(TypedDict):
    """A related project that answers the question much better than this one."""

    project: str
    store: str
    matches: int


class RecallResult(TypedDict):
    memories: list[FoundMemory]
    unmatched_terms: list[str]
    corrections: dict[str, str]  # Each mistyped word, with the word that it was read as.
    warnings: NotRequired[list[str]]  # Only if semantic recall is on and did not work in full.
    connected: NotRequired[SearchResult]  # With `connected`: what the live sources found.
    related: NotRequired[list[RelatedMatches]]  # Only if there are any, and they were not asked for.


class ShownDetails(ConversationDetails):
    replaced_by: list[MemoryData]
    anchors: NotRequired[Anchors]  # Only a memory has it.
    page: NotRequired[int]  # A document has these three, and a conversation the first two.
    pages: NotRequired[int]
    outline: NotRequired[list[OutlineHeading]]


class ShownMemory(MemoryData, ShownDetails):
    """A memory, a task, or a page of a document or a conversation, in full."""


class ShowResult(TypedDict):
    memory: ShownMemory


class AnswerResult(RecallResult):
    answer: str | None
    cited: list[str]  # The ids of the memories that the answer rests on.
    backend: str | None
    error: str | None
