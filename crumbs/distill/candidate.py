"""A memory that a conversation suggests, and the quote that it rests on."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten
from crumbs.distill.passages import Speaker
from crumbs.model.types import MemoryType

LONGEST_QUOTE = 400

_QUOTE_IN_SOURCE = re.compile(r'^distilled from [^"]*, where the (?:user|agent) said "(.*)"$')
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--", "*`_")


@dataclass(frozen=True)
class Candidate:
    type: MemoryType
    text: str
    quote: str
    speaker: Speaker
    confidence: float
    title: str = ""
    keywords: tuple[str, ...] = ()
    must_wait: bool = False  # If so, it goes to the inbox whatever the capture mode.
    said: str = ""  # When the quote was said, if the memory is to have that date.

    def source(self, conversation: str, note: str = "") -> str:
        """Returns the memory's `source`. It tells the user where it came from, and lets a later run know the quote."""
        about = f"{conversation} ({note})" if note else conversation
        about = about.replace('"', "'")
        quote = shorten(one_line(self.quote), LONGEST_QUOTE)
        return one_line(f'distilled from {about}, where the {self.speaker} said "{quote}"')


def quote_in(source: str) -> str:
    match = _QUOTE_IN_SOURCE.match(source)
    return match[1] if match else ""


def is_from(source: str, conversation: str) -> bool:
    return source.startswith((f"distilled from {conversation}, ", f"distilled from {conversation} ("))


def comparable(text: str) -> str:
    """Removes what a faithful copy may change: case, spacing, Markdown emphasis and the style of punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    plain = one_line(folded.translate(_PLAIN_PUNCTUATION))
    return plain.strip("\"'.,;:!。… ")


def holds_secret(text: str) -> bool:
    """True if the text has a secret, or had one that was redacted, which leaves a fact with its point missing."""
    if "[redacted" in text:
        return True
    _, secrets = redact(text)
    return bool(secrets)
