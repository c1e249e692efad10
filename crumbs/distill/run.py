"""Turns the unread part of conversations into memories."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.conversations.unforgotten import unforgotten_transcripts
from crumbs.core.stores import project_only
from crumbs.core.switch import said_while_on
from crumbs.distill.bookmark import Bookmark, Reader, reading_lock
from crumbs.distill.capture import Capture, Tally
from crumbs.distill.closing import offer_closing
from crumbs.distill.extraction import extraction, summarising
from crumbs.distill.passages import Passage
from crumbs.distill.promises import open_promises, withdraw_kept_promises
from crumbs.distill.relations import propose_relations
from crumbs.distill.results import DistillCost, DistillResult
from crumbs.distill.standing import standing_instructions
from crumbs.distill.statements import statements
from crumbs.distill.withdrawing import withdraw_taken_back
from crumbs.llm.backends import ask, chosen_models
from crumbs.llm.errors import BackendError, Declined
from crumbs.llm.usage import read_usage
from crumbs.transcripts.read import origin_of, read_transcript
from crumbs.transcripts.rewinds import standing_after


def require_capture(ctx: Context) -> None:
    if ctx.settings["capture.mode"] == "off":
        raise CrumbsError("capture.mode is off, so nothing is distilled; run `crumbs config set capture.mode review`.")


def choose_transcripts(ctx: Context, file: str | None = None, *, history: bool = False) -> list[str]:
    """Returns the named file, or else the project's latest transcript. With `history` it is all, oldest first.

    A conversation that the user has forgotten is read only if it is named.
    """
    require_capture(ctx)
    store = project_only(ctx)
    if file is not None:
        path = ctx.absolute(file)
        if not os.path.isfile(path):
            raise NotFound(f"There is no file {path}; give a host's transcript or a text file.")
        if next(read_transcript(path), None) is None:
            raise CrumbsError(f"{path} holds no conversation that crumbs can read; give a transcript or plain text.")
        return [path]
    folder = store.project.folder if store.project else ctx.cwd
    found = unforgotten_transcripts(ctx, store, folder)
    if history:
        return found
    if not found:
        raise NotFound(f"No conversation of Claude Code, Codex or Gemini CLI was found for {folder}; name a file.")
    return [found[-1]]


def estimate_cost(ctx: Context, transcripts: Sequence[str], *, again: bool = False) -> DistillCost:
    store = project_only(ctx)
    reader: Reader = "model" if chosen_models(ctx) else "none"
    conversations = 0
    passages = 0
    for path in transcripts:
        bookmark = Bookmark(ctx, store, path, again=again)
        unread = sum(1 for _ in bookmark.unread(reader))
        if unread:
            conversations += 1
            passages += unread
    calls = passages if reader == "model" else 0
    passes = [name for name in ("contradictions", "relations") if ctx.settings[f"capture.{name}"]]
    return {
        "conversations": conversations,
        "passages": passages,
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
    on_progress: Callable[[int], None] | None = None,
) -> DistillResult:
    """Distils each transcript in turn. `on_progress` is told how many passages are done.

    After a failure no model is asked again. The rest stays unread, or is read by `none` if that is among the backends.
    """
    tally = Tally()
    error = None
    for path in transcripts:
        try:
            _Distiller(ctx, path, tally, on_progress).run(again=again, may_ask=not error)
        except BackendError as failure:
            error = str(failure)
            if not _falls_back(ctx):
                break
    return summary_of(tally) | {"error": error, "fell_back": bool(error) and _falls_back(ctx)}


def summary_of(tally: Tally) -> DistillResult:
    return {
        "results": tally.results,
        "relations": tally.relations,
        "dropped": dict(Counter(tally.dropped)),
        "passages": tally.passages,
        "backends": list(dict.fromkeys(tally.backends)),
        "error": None,
        "fell_back": False,
    }


def distill_and_summarise(ctx: Context, transcript: str, on_summary: Callable[[str], object]) -> None:
    """Does the worker's job. With capture off, a model is asked only for a summary of the last passage."""
    distiller = _Distiller(ctx, transcript, Tally())
    try:
        if ctx.settings["capture.mode"] == "off":
            distiller.summarise()
        else:
            distiller.run(skip_declined=True)
    finally:
        if distiller.summary:
            on_summary(distiller.summary)


def _falls_back(ctx: Context) -> bool:
    return "none" in ctx.settings["backend.order"]


def as_worker(ctx: Context) -> Context:
    """Returns a context without the user's authority, since what is saved is a model's word, even at a terminal."""
    worker = ctx.at(ctx.cwd)
    worker.door = "worker"
    worker.user_present = False
    return worker


def _describe_conversation(ctx: Context, path: str) -> str:
    origin = origin_of(path)
    agent = ctx.agent or origin.agent
    if not agent:
        return os.path.basename(path)
    return f"{agent} conversation {ctx.session or origin.session}"


class _Distiller:
    """Reads one transcript. `summary` is the latest that a model has given during this reading."""

    def __init__(self, ctx: Context, path: str, tally: Tally, on_progress: Callable[[int], None] | None = None) -> None:
        self._ctx = as_worker(ctx)
        self._path = path
        self._tally = tally
        self._on_progress = on_progress
        self._conversation = _describe_conversation(ctx, path)
        self._store = project_only(ctx)
        self._lock = reading_lock(ctx, path, min(ctx.settings["backend.timeout"], ctx.seconds_left()))
        self.summary = ""

    def run(self, *, again: bool = False, may_ask: bool = True, skip_declined: bool = False) -> None:
        """With `skip_declined`, a passage that every model refuses counts as read, and does not hold up the rest."""
        if not os.path.isfile(self._path):
            return  # Hosts delete old transcripts.
        capture = Capture(self._ctx, self._store, self._conversation, os.path.getmtime(self._path), self._tally)
        with self._lock:
            withdraw_taken_back(self._ctx, self._store, self._path, self._conversation)
            bookmark = Bookmark(self._ctx, self._store, self._path, again=again)
            self._follow_promises(bookmark, capture)
            if not may_ask or not chosen_models(self._ctx):
                self._read_without_model(bookmark, capture)
                return
            try:
                self._read_with_model(bookmark, capture, skip_declined)
            except BackendError:
                if _falls_back(self._ctx):
                    self._read_without_model(bookmark, capture)
                raise

    def summarise(self) -> None:
        with self._lock:
            bookmark = Bookmark(self._ctx, self._store, self._path)
            last = None
            for passage in bookmark.unread("summary"):
                last = passage
            if last:
                with suppress(Declined):
                    self.summary, _ = ask(self._ctx, summarising(last, bookmark.summary))
                bookmark.advance("summary", last, self.summary)

    def _follow_promises(self, bookmark: Bookmark, capture: Capture) -> None:
        """Only the unread part can make a promise or close a goal, but a promise is judged by the whole."""
        items = list(said_while_on(self._ctx, standing_after(self._path, 0)))
        read = bookmark.promises_read
        if not items or items[-1].end <= read:
            return
        said = list(statements(items, os.path.getmtime(self._path)))
        withdraw_kept_promises(self._ctx, self._store, said, self._conversation)
        offer_closing(self._ctx, self._store, said, read, self._conversation, self._tally)
        capture.keep(open_promises(said, read), check_contradictions=False)
        bookmark.advance_promises(items[-1].end)

    def _read_with_model(self, bookmark: Bookmark, capture: Capture, skip_declined: bool) -> None:
        for passage in bookmark.unread("model"):
            try:
                self._read_passage(passage, bookmark, capture)
            except Declined:
                if not skip_declined:
                    raise
                if _falls_back(self._ctx):
                    capture.keep(list(standing_instructions(passage)), check_contradictions=False)
                bookmark.advance("model", passage)

    def _read_passage(self, passage: Passage, bookmark: Bookmark, capture: Capture) -> None:
        settings = self._ctx.settings
        extract, backend = ask(self._ctx, extraction(passage, bookmark.summary))
        if extract.summary:
            self.summary = extract.summary
        capture.keep(extract.candidates, check_contradictions=settings["capture.contradictions"])
        if settings["capture.relations"]:
            propose_relations(self._ctx, self._store, passage, extract.candidates, self._conversation, self._tally)
        bookmark.advance("model", passage, extract.summary)
        self._tally.dropped += extract.dropped
        self._count_passage(backend)

    def _read_without_model(self, bookmark: Bookmark, capture: Capture) -> None:
        for passage in bookmark.unread("none"):
            capture.keep(list(standing_instructions(passage)), check_contradictions=False)
            bookmark.advance("none", passage)
            self._count_passage("none")

    def _count_passage(self, backend: str) -> None:
        self._tally.backends.append(backend)
        self._tally.passages += 1
        if self._on_progress:
            self._on_progress(self._tally.passages)
