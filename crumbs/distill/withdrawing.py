"""Takes out of the inbox what was proposed from a turn that the user has since taken back."""

from __future__ import annotations

from collections.abc import Iterable

from crumbs.base.context import Context
from crumbs.core.view import View
from crumbs.distill.candidate import comparable, is_from, quote_in
from crumbs.distill.passages import is_speech
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.layout import Store
from crumbs.transcripts.item import TranscriptItem
from crumbs.transcripts.read import read_transcript
from crumbs.transcripts.rewinds import standing


def withdraw_taken_back(ctx: Context, store: Store, transcript: str, conversation: str) -> None:
    """Such a proposal is erased and not rejected, so that it is proposed anew if the user says it again."""
    with View(ctx, "project") as view:
        proposals = [memory for catalog in view.catalogs for memory in _proposals(catalog, conversation, view.now)]
    if not proposals:
        return
    said = _speech(read_transcript(transcript))
    still_said = _speech(standing(read_transcript(transcript)))
    quotes = {_quote_of(proposal) for proposal in proposals}
    taken_back = {quote for quote in quotes if quote in said and quote not in still_said}
    if taken_back:
        withdraw(ctx, store, conversation, taken_back)


def withdraw(ctx: Context, store: Store, conversation: str, quotes: set[str]) -> None:
    """Erases the conversation's proposals that rest on one of these quotes, as `comparable` gives them."""
    if not store.exists():
        return
    with Change(ctx, store, "distill") as change:
        for proposal in _proposals(change.catalog, conversation, change.now):
            if _quote_of(proposal) in quotes:
                change.erase(proposal)


def _proposals(catalog: Catalog, conversation: str, now: str) -> list[Memory]:
    return [memory for memory in catalog.with_status("pending", now) if is_from(memory.source, conversation)]


def _quote_of(proposal: Memory) -> str:
    return comparable(quote_in(proposal.source))


def _speech(items: Iterable[TranscriptItem]) -> str:
    return "\n".join(comparable(item.text) for item in items if is_speech(item))
