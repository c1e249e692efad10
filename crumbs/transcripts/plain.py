"""A conversation as plain text. Without labels such as "User:" and "Assistant:", it is all the user's."""

from __future__ import annotations

import re

from crumbs.base.text import without_colours
from crumbs.model import block
from crumbs.transcripts.item import PROMPT, REPLY, TranscriptItem
from crumbs.transcripts.items import Voices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crumbs.transcripts.textfile import TextFile

_NOBODY = "nobody"
_SPEAKERS = {
    **dict.fromkeys(("user", "human", "me", "you"), PROMPT),
    **dict.fromkeys(("assistant", "agent", "ai", "claude", "codex", "gemini", "chatgpt", "copilot"), REPLY),
    **dict.fromkeys(("system", "tool", "tool result", "tool output"), _NOBODY),
}
_NAMES = "|".join(_SPEAKERS)
_LABEL = re.compile(
    rf" ?(?:#+ *)?(?:\*\*)?({_NAMES})(?: said)?(?:\*\*)? ?[:：](?:\*\*)?\s*"
    rf"|(?:#+ *|\*\*)({_NAMES})(?:\*\*)?\s*$|\[({_NAMES})\]:?(?:\s+|$)",
    re.IGNORECASE | re.ASCII,
)
_LONG_TURN = 8_000  # Characters after which a turn is cut at a blank line. At eight times this, at any line.


def read_plain(source: TextFile, offset: int) -> Iterator[TranscriptItem]:
    """Who speaks depends on all that came before, so the lines before `offset` are looked at again."""
    speakers = {_label(line)[0] for line in source.head.splitlines()}
    speaker = _NOBODY if {PROMPT, REPLY} <= speakers else PROMPT  # What stands above a dialogue is its title.
    voices, lines, length, last = Voices(), list[str](), 0, 0
    is_injected = False

    def turn() -> list[TranscriptItem]:
        words = "\n".join(lines)
        found = voices.prompt(words) if speaker == PROMPT else voices.reply(words) if speaker == REPLY else []
        for item in found:
            item.end = last
        return found

    for start, end, raw in source.lines():
        line = without_colours(raw).replace("\0", "").rstrip()
        new, words = ("", line) if is_injected else _label(line)
        is_long = length > _LONG_TURN * (8 if line.strip() or is_injected else 1)
        if new or is_long:
            yield from turn()
            speaker, lines, length = new or speaker, [], 0
        is_injected = block.CLOSE not in line and (is_injected or line.rstrip().endswith(block.OPEN))
        if end > offset and (start >= offset or end - offset > len("\r\n".encode(source.encoding))):
            lines.append(words)
            length, last = length + len(words) + 1, end
    yield from turn()


def _label(line: str) -> tuple[str, str]:
    """Who starts to speak on this line, if anyone, and the rest of it."""
    match = _LABEL.match(line)
    return (_SPEAKERS[match[match.lastindex or 0].lower()], line[match.end() :]) if match else ("", line)
