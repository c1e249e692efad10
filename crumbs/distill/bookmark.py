"""Remembers how far a transcript has been distilled into a store. Losing that costs model calls, but no memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Literal, NotRequired, TypedDict

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.locks import Lock
from crumbs.core.switch import said_while_on
from crumbs.distill.passages import Passage, is_speech, passages
from crumbs.store.layout import Store
from crumbs.transcripts.read import read_transcript
from crumbs.transcripts.rewinds import standing_after

# A transcript is read by a `model` for memories, by the backend `none`, or by a model for its `summary` alone.
# Each has its own offset, so that a model can later read what only `none` has read.
Reader = Literal["model", "none", "summary"]


class _SavedBookmark(TypedDict):
    model: int
    none: int
    summary: int
    promises: NotRequired[int]  # How far it has been searched for promises, and for goals that are done.
    so_far: str  # The summary of what has been read.
    store: str
    opening: bytes  # A digest of the conversation's first message.
    opening_length: int


class Bookmark:
    """The place in one transcript, for one store. With `again`, reading starts from the beginning."""

    def __init__(self, ctx: Context, store: Store, transcript: str, *, again: bool = False) -> None:
        self._ctx = ctx
        self._transcript = transcript
        self._passage_size = ctx.settings["capture.chunk_size"]
        self._path = ctx.state("distilled", digest(f"{store.key}\n{os.path.realpath(transcript)}").hex())
        opening = _first_message(transcript)
        saved: _SavedBookmark | None = files.load_state(self._path)
        if again or not saved or not _is_same_conversation(saved, opening):
            saved = _SavedBookmark(model=0, none=0, summary=0, so_far="", store="", opening=b"", opening_length=0)
        saved["store"] = store.key
        saved["opening"] = digest(opening)
        saved["opening_length"] = len(opening)
        self._saved = saved

    @property
    def summary(self) -> str:
        return self._saved["so_far"]

    @property
    def promises_read(self) -> int:
        return self._saved.get("promises", 0)

    def advance_promises(self, end: int) -> None:
        self._saved["promises"] = end
        files.save_state(self._path, self._saved)

    def unread(self, reader: Reader) -> Iterator[Passage]:
        offset = self._saved[reader] or self._saved["model"]
        return passages(said_while_on(self._ctx, standing_after(self._transcript, offset)), self._passage_size)

    def advance(self, reader: Reader, passage: Passage, summary: str = "") -> None:
        if passage.end is not None:
            self._saved[reader] = passage.end
            if reader == "model":
                # The other readers go on from here too, since they need not read what a model has read.
                self._saved["none"] = 0
                self._saved["summary"] = 0
        if summary:
            self._saved["so_far"] = summary
        files.save_state(self._path, self._saved)


def _first_message(transcript: str) -> str:
    for item in read_transcript(transcript):
        if is_speech(item):
            return item.text
    return ""


def _is_same_conversation(saved: _SavedBookmark, opening: str) -> bool:
    """False if the file now starts with other words, which makes it another conversation under the old name."""
    return saved["opening"] == digest(opening[: saved["opening_length"]])


def reading_lock(ctx: Context, transcript: str, wait: float) -> Lock:
    """Returns the lock that keeps two processes from paying for the same passage.

    All transcripts share 256 lock files, so that those do not pile up.
    """
    name = digest(os.path.realpath(transcript), 1).hex()
    return Lock(ctx.state("locks", "distill", name), wait)


def forget_summaries(ctx: Context, store: Store) -> None:
    """Clears the summaries that may repeat what that store held. The offsets stay, so nothing is read again."""
    for name in files.names_in(ctx.state("distilled")):
        path = ctx.state("distilled", name)
        saved: _SavedBookmark | None = files.load_state(path)
        if not saved:
            files.remove(path)
            continue
        # What a global or a team store holds may have been said in any project's conversation.
        may_repeat_it = store.scope != "project" or saved.get("store") == store.key
        if saved["so_far"] and may_repeat_it:
            saved["so_far"] = ""
            if not files.save_state(path, saved):
                files.remove(path)
