"""Makes a text fit to keep, a piece at a time: whole, a huge one would take many times its size in memory."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import unix_lines, without_surrogates

_PIECE, _LONGEST_SECRET = 2_000_000, 25_000
# What looks like plain text, or like nothing, and so would keep grep from finding a phrase.
_ODD = re.compile("[\0-\x08\x0b-\x1f\x7f\xa0\xad\u2007\u200b\u202f\u2060\ufb00-\ufb04\ufeff]")
_PLAIN = {
    **dict.fromkeys("\x0b\x0c", "\n"),
    **dict.fromkeys("\xa0\u2007\u202f", " "),
    **dict(zip("\ufb00\ufb01\ufb02\ufb03\ufb04", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
}
_KEY_FILE = re.compile(
    r"(?:.*/)?(?:\.env(?:\.(?!example|sample)\w+)?|\.netrc|\.pgpass|id_(?:rsa|ecdsa|ed25519)"
    r"|(?:credentials|secrets)\.(?:json|ya?ml|toml)|\S+\.(?:pem|p12|pfx))",
    re.IGNORECASE,
)
# As a password manager or a cloud console exports it. A value alone in its cell fits no pattern of redaction.
_KEY_TABLE = re.compile(
    r"(?:## .*\n\n)?(?:\|.*)?\| (?:(?:login_)?password|secret access key|client[ _]secret) \|.*\n\| --- ", re.IGNORECASE
)


class CleanText:
    """`redacted` names the kind of each secret that was removed."""

    def __init__(self, text: str) -> None:
        self.redacted: list[str] = []
        self.length = 0
        self._pieces: list[bytes] = []
        start = 0
        while start < len(text):
            end = _cut(text, start + _PIECE)
            piece, found = cleaned(text[start:end])
            self._pieces.append(piece.encode())
            self.redacted += found
            self.length, start = self.length + len(piece), end

    def digest(self) -> str:
        return digest(b"".join(map(digest, self._pieces))).hex()

    def lines(self) -> Iterator[str]:
        for piece in self._pieces:
            yield from piece.decode().removesuffix("\n").split("\n")


def is_key_file(name: str, text: str) -> bool:
    """Whether it is there to hold credentials, by its name or by the header of the table that it starts with."""
    return bool(_KEY_FILE.fullmatch(name[-300:]) or _KEY_TABLE.match(text[:2000]))


def plain(text: str) -> str:
    text = _ODD.sub(lambda odd: _PLAIN.get(odd[0], ""), unix_lines(without_surrogates(text)))
    if unicodedata.is_normalized("NFC", text):
        return text
    # A word at a time, since a long run of accents takes quadratic time.
    return re.sub(r"\S{1,500}", lambda word: unicodedata.normalize("NFC", word[0]), text)


def cleaned(text: str) -> tuple[str, list[str]]:
    return redact(plain(text))


def _cut(text: str, near: int) -> int:
    """After a line or else a word, and never inside a secret."""
    while near < len(text):
        beyond = near + _LONGEST_SECRET
        at = text.find("\n", near, beyond) + 1 or text.find(" ", near, beyond) + 1 or near
        before, after = text[max(0, at - _LONGEST_SECRET) : at], text[at : at + _LONGEST_SECRET]
        if cleaned(before)[0] + cleaned(after)[0] == cleaned(before + after)[0]:
            return at
        near = beyond
    return len(text)
