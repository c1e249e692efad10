"""Turning the unread part of conversations into memories."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.core.stores import project_only
from crumbs.distill.bookmark import MODEL, NONE, SUMMARY, Bookmark, reading_lock
from crumbs.distill.capture import Capture, Tally
from crumbs.distill.extraction import extraction, summarising
from crumbs.distill.relating import propose_relations
from crumbs.distill.standing import standing_instructions
from crumbs.llm.backends import ask, chosen_models
from crumbs.llm.errors import BackendError
from crumbs.llm.usage import read_usage
from crumbs.transcripts.find import past_transcripts
from crumbs.transcripts.read import origin_of, read_transcript


def choose_transcripts(ctx: Context, file: str | None = None, *, history: bool = False) -> list[str]:
    """The file; else the project's latest conversation; or all of them, oldest first."""
    if ctx.settings["capture.mode"] == "off":
        raise CrumbsError("capture.mode is off, so nothing is distilled; run `crumbs config set capture.mode review`.")
    store = project_only(ctx)
    if file is not None:
        path = ctx.absolute(file)
        if not os.path.isfile(path):
            raise NotFound(f"There is no file {path}; give a host's transcript or a text file.")
        if next(read_transcript(path), None) is None:
            raise CrumbsError(f"{path} holds no conversation that crumbs can read; give a transcript or plain text.")
        return [path]
    folder = store.project.folder if store.project else ctx.cwd
    found = past_transcripts(ctx, folder)
    if not (found or history):
        raise NotFound(f"No conversation of Claude Code, Codex or Gemini CLI was found for {folder}; name a file.")
    return found if history else found[-1:]


def plan(ctx: Context, transcripts: Sequence[str], *, again: bool = False) -> dict[str, Any]:
    """What distilling them would cost. `most_calls` includes the further `passes`, and no fallback."""
    store, has_model = project_only(ctx), bool(chosen_models(ctx))
    unread = (Bookmark(ctx, store, path, again=again).unread(MODEL if has_model else NONE) for path in transcripts)
    counts = [sum(1 for _ in passages) for passages in unread]
    calls = sum(counts) * has_model
    passes = [name for name in ("contradictions", "relations") if ctx.settings[f"capture.{name}"]]
    return {
        "conversations": sum(map(bool, counts)),
        "passages": sum(counts),
        "calls": calls,
        "most_calls": calls * (1 + len(passes)),
        "passes": passes,
        "calls_left_today": max(0, ctx.settings["backend.daily_calls"] - read_usage(ctx)["calls"]),
    }


def distill(
    ctx: Context,
    transcripts: Sequence[str],
    *,
    again: bool = False,
    on_progress: Callable[[int], None] = lambda passages: None,
) -> dict[str, Any]:
    """After a failure, which `error` names, no model is asked again. The rest stays unread, or `fell_back` to none."""
    tally, error = Tally(), None
    for path in transcripts:
        try:
            _Reading(ctx, path, tally, on_progress).run(again=again, may_ask=not error)
        except BackendError as failure:
            error = str(failure)
            if not _falls_back(ctx):
                break
    return {
        "results": tally.results,
        "relations": tally.relations,
        "dropped": dict(Counter(tally.dropped)),
        "passages": tally.passages,
        "backends": list(dict.fromkeys(tally.backends)),
        "error": error,
        "fell_back": bool(error) and _falls_back(ctx),
    }


def distill_and_summarise(ctx: Context, transcript: str, on_summary: Callable[[str], object]) -> None:
    """The worker's job. With capture off, a model is asked for the summary alone, of the last passage."""
    reading = _Reading(ctx, transcript, Tally(), lambda passages: None)
    try:
        if ctx.settings["capture.mode"] == "off":
            reading.summarise()
        else:
            reading.run()
    finally:
        if reading.summary:
            on_summary(reading.summary)


def _falls_back(ctx: Context) -> bool:
    return "none" in ctx.settings["backend.order"]


class _Reading:
    """One transcript. `summary` is the latest that a model gave during this reading."""

    def __init__(self, ctx: Context, path: str, tally: Tally, on_progress: Callable[[int], None]) -> None:
        # Whoever starts it, what it saves is a model's word: at a terminal too, the user's memories are protected.
        self._ctx, origin = ctx.at(ctx.cwd), origin_of(path)
        self._ctx.door, self._ctx.user_present = "worker", False
        agent, session = ctx.agent or origin.agent, ctx.session or origin.session
        self._name = f"{agent} conversation {session}" if agent else os.path.basename(path)
        self._path, self._tally, self._on_progress = path, tally, on_progress
        self._store = project_only(ctx)
        self._lock = reading_lock(ctx, path, min(ctx.settings["backend.timeout"], ctx.seconds_left()))
        self.summary = ""

    def run(self, *, again: bool = False, may_ask: bool = True) -> None:
        ctx = self._ctx
        if not os.path.isfile(self._path):
            return  # Hosts delete old transcripts.
        capture = Capture(ctx, self._store, self._name, os.path.getmtime(self._path), self._tally)
        with self._lock:
            bookmark = Bookmark(ctx, self._store, self._path, again=again)
            if not (may_ask and chosen_models(ctx)):
                self._without_model(bookmark, capture)
                return
            try:
                self._with_model(bookmark, capture)
            except BackendError:
                if _falls_back(ctx):
                    self._without_model(bookmark, capture)
                raise

    def summarise(self) -> None:
        with self._lock:
            bookmark = Bookmark(self._ctx, self._store, self._path)
            for passage in deque(bookmark.unread(SUMMARY), maxlen=1):
                self.summary = ask(self._ctx, summarising(passage, bookmark.summary))[0]
                bookmark.advance(SUMMARY, passage, self.summary)

    def _with_model(self, bookmark: Bookmark, capture: Capture) -> None:
        for passage in bookmark.unread(MODEL):
            extract, backend = ask(self._ctx, extraction(passage, bookmark.summary))
            self.summary = extract.summary or self.summary
            capture.keep(extract.candidates, weigh=self._ctx.settings["capture.contradictions"])
            if self._ctx.settings["capture.relations"]:
                propose_relations(self._ctx, self._store, passage, extract.candidates, self._name, self._tally)
            bookmark.advance(MODEL, passage, extract.summary)
            self._tally.dropped += extract.dropped
            self._count(backend)

    def _without_model(self, bookmark: Bookmark, capture: Capture) -> None:
        for passage in bookmark.unread(NONE):
            capture.keep(list(standing_instructions(passage)), weigh=False)
            bookmark.advance(NONE, passage)
            self._count("none")

    def _count(self, backend: str) -> None:
        self._tally.backends.append(backend)
        self._tally.passages += 1
        self._on_progress(self._tally.passages)
