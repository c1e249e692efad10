"""The transcript that crumbs itself keeps for a host that has no readable one. "crumbs" names a line's kind."""

from __future__ import annotations

from crumbs.base.fields import text
from crumbs.transcripts import items
from crumbs.transcripts.item import COMMAND, COMPACTION, EDIT, PROMPT, REPLY, TranscriptItem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record


class Recorded:
    def __init__(self) -> None:
        self._voices = items.Voices()

    def read(self, record: Record) -> list[TranscriptItem]:
        kind, words, failed = record.get("crumbs"), text(record, "text"), record.get("failed")
        if kind == PROMPT:
            return self._voices.prompt(words)
        if kind == REPLY:
            self._voices.is_aside |= bool(record.get("is_aside"))
            return self._voices.reply(words)
        if kind == COMMAND:
            return items.command(words, failed if isinstance(failed, bool) else None, text(record, "output"))
        if kind == EDIT:
            return items.edit(words)
        return [TranscriptItem(COMPACTION)] if kind == COMPACTION else []
