"""Reads the transcript that crumbs keeps for a host that has no readable one. handoffs/recorder.py writes it."""

from __future__ import annotations

from crumbs.base.fields import text
from crumbs.transcripts import builders
from crumbs.transcripts.item import COMMAND, COMPACTION, EDIT, PROMPT, REPLY, TranscriptItem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record


class Recorded:
    def __init__(self) -> None:
        self._dialogue = builders.Dialogue()

    def read(self, record: Record) -> list[TranscriptItem]:
        kind = record.get("crumbs")
        words = text(record, "text")
        if kind == PROMPT:
            return self._dialogue.prompt(words)
        if kind == REPLY:
            if record.get("is_aside"):
                self._dialogue.is_aside = True
            return self._dialogue.reply(words)
        if kind == COMMAND:
            failed = record.get("failed")
            return builders.command(words, failed if isinstance(failed, bool) else None, text(record, "output"))
        if kind == EDIT:
            return builders.edit(words)
        if kind == COMPACTION:
            return [TranscriptItem(COMPACTION)]
        return []
