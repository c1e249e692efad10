"""Lists the sentences and commits of a conversation in which work may be promised or reported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from crumbs.distill.passages import AGENT, USER, Speaker, is_speech
from crumbs.distill.standing import LONG_PROMPT, own_sentences, sentences
from crumbs.distill.work import Work, committed_in, reported_in, settles
from crumbs.model import times
from crumbs.model.pasted import unquoted
from crumbs.transcripts.item import COMMAND, COMMIT, EDIT, PROMPT, TranscriptItem


@dataclass(frozen=True)
class Statement:
    text: str
    speaker: Speaker
    is_commit: bool
    is_in_passing: bool  # True if the agent said it in the middle of a turn.
    time: str
    end: int  # That of its item in the transcript.

    @cached_property
    def _done(self) -> list[Work]:
        return list(committed_in(self.text) if self.is_commit else reported_in(self.text))

    def shows_done(self, wanted: Work) -> bool:
        return any(settles(done, wanted) for done in self._done)


def statements(items: Iterable[TranscriptItem], last_spoken: float) -> Iterator[Statement]:
    """Yields them in order, without what was pasted. `last_spoken` is the time of an item that has none."""
    events = [item for item in items if is_speech(item) or item.kind in (EDIT, COMMAND, COMMIT)]
    for item, following in zip_longest(events, events[1:]):
        speaker: Speaker = USER if item.kind == PROMPT else AGENT
        is_commit = item.kind == COMMIT
        ends_turn = following is None or following.kind == PROMPT
        is_in_passing = speaker == AGENT and not is_commit and not ends_turn
        time = times.instant_of(item.time) or times.stamp(last_spoken)
        for text in _texts_of(item):
            yield Statement(text, speaker, is_commit, is_in_passing, time, item.end)


def _texts_of(item: TranscriptItem) -> Iterable[str]:
    if item.kind == COMMIT:
        return [item.text]
    if item.kind == PROMPT:
        return own_sentences(item.text) if len(item.text) <= LONG_PROMPT else []
    if is_speech(item):
        return sentences(unquoted(item.text).split("\n"))
    return []
