"""What the user and the agent said, in passages that each fit one model call. Tool output is never in them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from crumbs.base.redact import redact
from crumbs.transcripts.item import PROMPT, REPLY, TranscriptItem

USER, AGENT = "user", "agent"
_LONGEST_MESSAGE = 72_000  # Beyond this it is a pasted log, which would use up the day's calls.


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str


@dataclass(frozen=True)
class Passage:
    """`end` is where reading resumes once it is done, or None when it stops inside its only message."""

    messages: tuple[Message, ...]
    end: int | None


def is_speech(item: TranscriptItem) -> bool:
    """An aside repeats what crumbs already holds."""
    return item.kind in (PROMPT, REPLY) and not item.is_aside


def passages(items: Iterable[TranscriptItem], size: int) -> Iterator[Passage]:
    """Secrets go before any cut is made, since half of one is no longer recognised."""
    messages: list[Message] = []
    length, end = 0, None
    for item in filter(is_speech, items):
        speaker = USER if item.kind == PROMPT else AGENT
        for piece in _pieces(_without_middle(redact(item.text)[0]), size):
            if messages and length + len(piece) > size:
                yield Passage(tuple(messages), end)
                messages, length, end = [], 0, None
            messages.append(Message(speaker, piece))
            length += len(piece)
        end = item.end
    if messages:
        yield Passage(tuple(messages), end)


def material_of(passage: Passage, summary_so_far: str) -> str:
    parts = [("earlier", summary_so_far)] * bool(summary_so_far) + [(m.speaker, m.text) for m in passage.messages]
    own_tags = re.compile(rf"(?i)<(?=/?(?:{USER}|{AGENT}|earlier)>)")
    return "\n".join(f"<{tag}>\n{own_tags.sub('‹', text)}\n</{tag}>" for tag, text in parts)


def _without_middle(text: str) -> str:
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:half]}\n[…]\n{text[-half:]}"


def _pieces(text: str, size: int) -> Iterator[str]:
    while len(text) > size:
        places = (text.rfind(mark, size // 2, size) + len(mark) for mark in ("\n\n", "\n", ". ", " "))
        cut = next((place for place in places if place > size // 2), size)
        yield text[:cut]
        text = text[cut:]
    yield text
