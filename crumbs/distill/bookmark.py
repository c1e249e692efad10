"""How far a transcript has been distilled into a store. Losing it costs model calls, and never a memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.locks import Lock
from crumbs.distill.passages import Passage, is_speech, passages
from crumbs.store.layout import Store
from crumbs.transcripts.read import read_transcript

# Each reader has its own offset, so what `none` has read while no model could still waits for a model.
MODEL, NONE, SUMMARY = "model", "none", "summary"
_FOLDER = "distilled"


def reading_lock(ctx: Context, transcript: str, wait: float) -> Lock:
    """Keeps two processes from paying for one passage. Transcripts share 256 lock files, which so never pile up."""
    return Lock(ctx.state("locks", "distill", digest(os.path.realpath(transcript), 1).hex()), wait)


def forget_summaries(ctx: Context, store: Store) -> None:
    """Clears the rolling summaries that may repeat a memory of that store. The offsets stay, so nothing is reread."""
    for name in files.names_in(ctx.state(_FOLDER)):
        path = ctx.state(_FOLDER, name)
        saved = files.load_state(path)
        # Any project's conversation may have told what a global or a team store holds.
        is_concerned = saved and saved["so_far"] and (store.scope != "project" or saved.get("store") == store.key)
        if not saved or (is_concerned and not files.save_state(path, saved | {"so_far": ""})):
            files.remove(path)


class Bookmark:
    def __init__(self, ctx: Context, store: Store, transcript: str, *, again: bool = False) -> None:
        self._transcript, self._size = transcript, ctx.settings["capture.chunk_size"]
        self._path = ctx.state(_FOLDER, digest(f"{store.key}\n{os.path.realpath(transcript)}").hex())
        saved = files.load_state(self._path)
        # A file that starts with other words is another conversation under the old name.
        opening = next((item.text for item in read_transcript(transcript) if is_speech(item)), "")
        is_same = saved and not again and saved["opening"] == digest(opening[: saved["opening_length"]])
        self._saved: dict[str, Any] = saved if is_same else {MODEL: 0, NONE: 0, SUMMARY: 0, "so_far": ""}
        self._saved |= {"store": store.key, "opening": digest(opening), "opening_length": len(opening)}

    @property
    def summary(self) -> str:
        return str(self._saved["so_far"])

    def unread(self, reader: str) -> Iterator[Passage]:
        offset = self._saved[reader] or self._saved[MODEL]
        return passages(read_transcript(self._transcript, offset), self._size)

    def advance(self, reader: str, passage: Passage, summary: str = "") -> None:
        """What a model has read, nobody needs to read again."""
        if passage.end is not None:
            self._saved |= ({NONE: 0, SUMMARY: 0} if reader == MODEL else {}) | {reader: passage.end}
        self._saved["so_far"] = summary or self.summary
        files.save_state(self._path, self._saved)
