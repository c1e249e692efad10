"""A memory that a conversation suggests, and the words that it rests on."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten

_QUOTE_IN_SOURCE = re.compile(r'^distilled from [^"]*, where the (?:user|agent) said "(.*)"$')
_LOOSE_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*`")


@dataclass(frozen=True)
class Candidate:
    """`must_wait` sends it to the inbox whatever the capture mode."""

    type: str
    text: str
    quote: str
    speaker: str
    confidence: float
    title: str = ""
    keywords: tuple[str, ...] = ()
    must_wait: bool = False

    def source(self, conversation: str, note: str = "") -> str:
        """Tells the user where it came from, and lets a later run know the same quote again."""
        about = (conversation + f" ({note})" * bool(note)).replace('"', "'")
        return one_line(f'distilled from {about}, where the {self.speaker} said "{shorten(one_line(self.quote), 400)}"')


def quote_in(source: str) -> str:
    match = _QUOTE_IN_SOURCE.match(source)
    return match[1] if match else ""


def comparable(text: str) -> str:
    """Without what a faithful copy may change: case, spacing, Markdown emphasis and the style of punctuation."""
    return one_line(unicodedata.normalize("NFKC", text).casefold().translate(_LOOSE_MARKS)).strip("\"'.,;:!。… ")


def holds_secret(text: str) -> bool:
    """Also where one has been redacted: what remains would be a fact with its point missing."""
    return "[redacted" in text or bool(redact(text)[1])
