"""Reads a conversation in plain text. Without labels such as "User:" and "Assistant:", it is all the user's."""

from __future__ import annotations

import re

from crumbs.base.text import without_colours
from crumbs.model import block
from crumbs.transcripts.builders import Dialogue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Literal

    from crumbs.transcripts.item import TranscriptItem
    from crumbs.transcripts.textfile import TextFile

    Speaker = Literal["user", "agent", "other"]

_SPEAKERS: dict[str, Speaker] = {
    **dict.fromkeys(("user", "human", "me", "you"), "user"),
    **dict.fromkeys(("assistant", "agent", "ai", "claude", "codex", "gemini", "chatgpt", "copilot"), "agent"),
    **dict.fromkeys(("system", "tool", "tool result", "tool output"), "other"),
}
_NAMES = "|".join(_SPEAKERS)
_WITH_COLON = rf" ?(?:#+ *)?(?:\*\*)?({_NAMES})(?: said)?(?:\*\*)? ?[:：](?:\*\*)?\s*"
_AS_HEADING = rf"(?:#+ *|\*\*)({_NAMES})(?:\*\*)?\s*$"
_IN_BRACKETS = rf"\[({_NAMES})\]:?(?:\s+|$)"
_LABEL = re.compile(f"{_WITH_COLON}|{_AS_HEADING}|{_IN_BRACKETS}", re.IGNORECASE | re.ASCII)
_LONG_TURN = 8_000  # A turn with more characters is cut at the next blank line.
_LONGEST_TURN = 64_000  # A turn with more characters is cut at any line.


class _Turn:
    """The lines that one speaker has said in a row."""

    def __init__(self, speaker: Speaker) -> None:
        self.speaker = speaker
        self.length = 0
        self._lines: list[str] = []
        self._end = 0

    def add(self, line: str, end: int) -> None:
        self._lines.append(line)
        self.length += len(line) + len("\n")
        self._end = end

    def items(self, dialogue: Dialogue) -> list[TranscriptItem]:
        if self.speaker == "other":
            return []
        words = "\n".join(self._lines)
        items = dialogue.prompt(words) if self.speaker == "user" else dialogue.reply(words)
        for item in items:
            item.end = self._end
        return items


def read_plain(source: TextFile, offset: int) -> Iterator[TranscriptItem]:
    """Who speaks depends on all that came before, so the lines before `offset` are looked at again."""
    dialogue = Dialogue()
    turn = _Turn(_first_speaker(source.head))
    is_injected = False  # True inside a block that crumbs injected, where nothing is a label.
    for start, end, raw_line in source.lines():
        line = without_colours(raw_line).replace("\0", "").rstrip()
        new_speaker = None
        words = line
        if not is_injected:
            new_speaker, words = _split_label(line)
        is_between_paragraphs = not line and not is_injected
        longest = _LONG_TURN if is_between_paragraphs else _LONGEST_TURN
        if new_speaker or turn.length > longest:
            yield from turn.items(dialogue)
            turn = _Turn(new_speaker or turn.speaker)
        if block.CLOSE in line:
            is_injected = False
        elif line.endswith(block.OPEN):
            is_injected = True
        if not source.was_read(start, end, offset):
            turn.add(words, end)
    yield from turn.items(dialogue)


def _first_speaker(head: str) -> Speaker:
    """Text above a labelled dialogue is its title, which nobody said."""
    speakers = set()
    for line in head.splitlines():
        speaker, _ = _split_label(line)
        speakers.add(speaker)
    return "other" if "user" in speakers and "agent" in speakers else "user"


def _split_label(line: str) -> tuple[Speaker | None, str]:
    """Returns who starts to speak on this line, if anyone does, and the rest of the line."""
    label = _LABEL.match(line)
    if label is None:
        return None, line
    name = label[1] or label[2] or label[3]
    return _SPEAKERS[name.lower()], line[label.end() :]
