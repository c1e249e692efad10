"""Counts what a conversion leaves out, so that the user can be told."""

from __future__ import annotations

import re
from collections import Counter
from typing import Literal

Kind = Literal[
    "comment",
    "chart",
    "embedded object",
    "form control",
    "picture",
    "picture without a description",
    "header or footer",
    "piece of hidden text",
]
_PLURALS = {
    "picture without a description": "pictures without a description",
    "header or footer": "headers or footers",
    "piece of hidden text": "pieces of hidden text",
}
_PAGE_NUMBER_WORD = re.compile(r"\b(?:pages?|of|seite|von|página|pagina|de|di|sur|van|[ivx]+)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")


class Omissions:
    def __init__(self) -> None:
        self.has_tracked_changes = False
        self._counts: Counter[Kind] = Counter()
        self._margin_texts: set[str] = set()

    def add(self, kind: Kind, number: int = 1) -> None:
        if number:
            self._counts[kind] += number

    def add_hidden(self, text: str) -> None:
        if text.strip():
            self.add("piece of hidden text")

    def add_header_or_footer(self, text: str) -> None:
        """One that only numbers the pages is not counted, and neither is one that repeats another."""
        if _WORD.search(_PAGE_NUMBER_WORD.sub("", text)) and text not in self._margin_texts:
            self._margin_texts.add(text)
            self.add("header or footer")

    def warnings(self) -> list[str]:
        warnings = []
        if self.has_tracked_changes:
            warnings.append("its tracked changes were read as accepted")
        for kind, number in sorted(self._counts.items()):
            name = kind if number == 1 else _PLURALS.get(kind, kind + "s")
            warnings.append(f"left out {number:,} {name}")
        return warnings
