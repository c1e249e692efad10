"""Follows one conversation's transcript from where the last refresh stopped."""

from __future__ import annotations

import os

from crumbs.base.digest import digest
from crumbs.core.conversation import Conversation
from crumbs.handoffs.presence import DELEGATED_PART
from crumbs.handoffs.summary import Progress
from crumbs.transcripts.item import EDIT, PROMPT, REPLY, TranscriptItem
from crumbs.transcripts.read import is_in_lines, read_transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.handoffs.file import Handoff

_PART = "progress"
_STRIDE = 2 * 1024 * 1024  # A hook reads this much at each end of what is unread; half, in its last second.


class Follower:
    """`progress` is up to date once this is made, and `has_news` says whether it has changed since `save`.

    A hook that is far behind takes one stride, and looks at the transcript's end without keeping that.
    So it stays quick, and each later one closes the gap further.
    """

    def __init__(self, ctx: Context, transcript: str, reply: str = "", inherited: Handoff | None = None) -> None:
        self._conversation = conversation = Conversation(ctx)
        saved, size = conversation.load(_PART), size_of(transcript)
        transcript = transcript if size else saved.get("transcript", "")
        size, offset = size_of(transcript), saved.get("offset", 0)
        if transcript != saved.get("transcript"):
            offset = 0  # A resumed conversation goes on in another file.
        elif size and _mark(transcript, saved["size"]) != saved["mark"]:
            is_trimmed = os.path.dirname(transcript) == os.path.dirname(conversation.path(_PART))
            offset, saved = 0, saved if is_trimmed else {}
        self.progress = Progress(saved.get("progress"))
        delegated = saved.get("delegated", 0)
        for item in read_transcript(conversation.path(DELEGATED_PART), delegated):
            self.progress.add(TranscriptItem(EDIT, item.text))
            delegated = item.end
        step = _STRIDE if ctx.seconds_left() > 1 else _STRIDE // 2
        is_behind = ctx.door == "hook" and size - offset > 2 * step and is_in_lines(transcript)
        stride = step if is_behind else float("inf")
        reached = offset + step if is_behind else offset
        for item in read_transcript(transcript, offset, most_bytes=stride):
            if inherited and item.kind == PROMPT and not self.progress.asked:
                self._take_over(inherited, item.text)
            self.progress.add(item)
            reached = max(reached, item.end)
        if reply:  # The host may not have written it down yet.
            self.progress.add(TranscriptItem(REPLY, reply, is_aside=self.progress.ends_aside))
        kept = self.progress.settle()
        if is_behind:
            self.progress = Progress(kept)
            for item in read_transcript(transcript, max(reached, size - step)):
                self.progress.add(item)
        shown = digest(repr(self.progress.settle()))
        self.has_news = shown != saved.get("shown")
        read = {"transcript": transcript, "offset": reached, "size": size, "mark": _mark(transcript, size)}
        self._state = read | {"delegated": delegated, "progress": kept, "shown": shown}

    def save(self) -> None:
        self._conversation.save(_PART, self._state)

    def _take_over(self, inherited: Handoff, first_prompt: str) -> None:
        from crumbs.handoffs.continuation import taken_over

        has_work = self.progress.has_work
        for item in taken_over(inherited, first_prompt):
            self.progress.add(item)
        self.progress.has_work = has_work  # The earlier conversation's work does not earn this one a handoff.


def size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _mark(path: str, size: int) -> bytes:
    """Stands for the file's first `size` bytes, to tell a file that grew from one that was rewritten."""
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(min(size, 4096))
            file.seek(max(0, size - 4096))
            return digest(start + file.read(min(size, 4096)))
    except (OSError, ValueError):
        return b""
