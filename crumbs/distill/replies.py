"""What every question does with a model's reply: take its text with care, and find its quote in the passage."""

from __future__ import annotations

import re
from typing import Any

from crumbs.base.text import without_surrogates
from crumbs.distill.candidate import comparable
from crumbs.distill.passages import USER, Passage
from crumbs.distill.pasted import unquoted
from crumbs.model.terms import is_unspaced

_SHORTEST_QUOTE = 8


class Unfounded(Exception):
    """The message is why an entry of the reply is not believed."""


def who_said(quote: str, passage: Passage) -> tuple[str, bool]:
    """The speaker, and whether the words are their own and not a block that they quote."""
    wanted = comparable(quote)
    if len(wanted) + sum(map(is_unspaced, wanted)) >= _SHORTEST_QUOTE:
        holders = [message for message in passage.messages if wanted in comparable(message.text)]
        ways = [(message.speaker, wanted in comparable(unquoted(message.text))) for message in holders]
        if ways:
            return max(ways, key=lambda way: (way[1], way[0] == USER))
    raise Unfounded("its quote is not in the conversation")


def text_in(entry: dict[str, Any], key: str) -> str:
    return printable(entry[key]).strip() if isinstance(entry.get(key), str) else ""


def printable(text: str) -> str:
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f]", "", without_surrogates(text))
