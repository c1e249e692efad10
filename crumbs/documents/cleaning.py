"""Removes secrets and odd characters from a document's text before it is stored."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import unix_lines, without_surrogates

_PIECE_LENGTH = 2_000_000
_LONGEST_SECRET = 25_000

# These characters look like plain text, or like nothing, and so would keep grep from finding a phrase.
# One that has no replacement is dropped.
_ODD_CHARACTERS = (
    *map(chr, [*range(0x09), *range(0x0B, 0x20), *range(0xFB00, 0xFB05)]),
    *"\x7f\xa0\xad\u2007\u200b\u202f\u2060\ufeff",
)
_REPLACEMENTS = {
    # The vertical tab and the form feed.
    "\x0b": "\n",
    "\x0c": "\n",
    # No-break spaces.
    "\xa0": " ",
    "\u2007": " ",
    "\u202f": " ",
    # Ligatures.
    "\ufb00": "ff",
    "\ufb01": "fi",
    "\ufb02": "fl",
    "\ufb03": "ffi",
    "\ufb04": "ffl",
}

_KEY_FILE_NAME = re.compile(
    r"(?:.*/)?(?:\.env(?:\.(?!example|sample)\w+)?|\.netrc|\.pgpass|id_(?:rsa|dsa|ecdsa|ed25519)"
    r"|\.npmrc|\.pypirc|\.git-credentials|\.htpasswd"
    r"|(?:credentials|secrets)\.(?:json|ya?ml|toml)|\S+\.(?:pem|p12|pfx))",
    re.IGNORECASE,
)
# This is the header of a table that a password manager or a cloud console exports.
# Redaction could miss some of its values, such as a password of plain words.
_KEY_TABLE_HEADER = re.compile(
    r"(?:## .*\n\n)?(?:\|.*)?\| (?:(?:login_)?password|secret access key|client[ _]secret) \|.*\n\| --- ", re.IGNORECASE
)
_LONGEST_NAME = 300
_LONGEST_HEADER = 2000


class CleanText:
    """A text that was cleaned a piece at a time, since cleaning a huge one whole takes many times its size in memory.

    `redacted` names the kind of each secret that was removed.
    """

    def __init__(self, text: str) -> None:
        self.redacted: list[str] = []
        self.length = 0
        self._pieces: list[bytes] = []
        start = 0
        while start < len(text):
            end = _safe_cut(text, start + _PIECE_LENGTH)
            piece, redacted = clean(text[start:end])
            self._pieces.append(piece.encode())
            self.redacted += redacted
            self.length += len(piece)
            start = end

    def digest(self) -> str:
        digests = [digest(piece) for piece in self._pieces]
        return digest(b"".join(digests)).hex()

    def lines(self) -> Iterator[str]:
        for piece in self._pieces:
            yield from piece.decode().removesuffix("\n").split("\n")


def clean(text: str) -> tuple[str, list[str]]:
    """Returns the text with plain characters and no secrets, and the kind of each secret that was removed."""
    return redact(_with_plain_characters(text))


def is_key_file(name: str, text: str) -> bool:
    """True if the file exists to hold credentials, going by its name or by the table that it starts with."""
    if _KEY_FILE_NAME.fullmatch(name[-_LONGEST_NAME:]):
        return True
    return _KEY_TABLE_HEADER.match(text[:_LONGEST_HEADER]) is not None


def _with_plain_characters(text: str) -> str:
    text = unix_lines(without_surrogates(text))
    for character in _ODD_CHARACTERS:  # Many searches for one character are far faster than one for any of them.
        if character in text:
            text = text.replace(character, _REPLACEMENTS.get(character, ""))
    if unicodedata.is_normalized("NFC", text):
        return text
    return "\n".join(map(_with_composed_accents, text.split("\n")))


def _with_composed_accents(line: str) -> str:
    if line.isascii():
        return line
    # Accents are composed a word at a time, since a long run of them takes quadratic time.
    return re.sub(r"\S{1,500}", lambda word: unicodedata.normalize("NFC", word[0]), line)


def _safe_cut(text: str, earliest: int) -> int:
    """Returns a place to cut the text, from `earliest` on, that is not inside a secret."""
    while earliest < len(text):
        latest = earliest + _LONGEST_SECRET
        cut = _after_line_or_word(text, earliest, latest)
        before = text[max(0, cut - _LONGEST_SECRET) : cut]
        after = text[cut : cut + _LONGEST_SECRET]
        cleaned_apart = clean(before)[0] + clean(after)[0]
        cleaned_together = clean(before + after)[0]
        if cleaned_apart == cleaned_together:
            return cut
        earliest = latest
    return len(text)


def _after_line_or_word(text: str, start: int, end: int) -> int:
    """Returns the place after the first line end in this range, else after the first space, else its start."""
    for separator in ("\n", " "):
        found = text.find(separator, start, end)
        if found >= 0:
            return found + 1
    return start
