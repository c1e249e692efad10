"""Splits RTF into its braces, control words and text, and decodes the text by its code page."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

from crumbs.documents.convert.limits import DEEPEST_NESTING, corrupt

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<brace>[{}])"
    rb"|(?P<text>(?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]+)++)"
    rb"|\\(?P<symbol>.?)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(?P<hex>..)|\\(?P<character>.)|[\r\n]+")
_HEADER_BYTES = 1000  # The document's code page is believed only within this many bytes of its start.
_NO_FONT = -1
_SYMBOL_CHARSET = 2
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": " ", "_": "-",
    "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ",
}  # fmt: skip
_CODE_PAGE_OF_CHARSET = {
    77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
    177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
}  # fmt: skip
_NAMED_CODE_PAGES = {10000: "mac-roman", 65001: "utf-8"}
_DEFAULT_ENCODING = "cp1252"


class Control:
    """A control word or a brace. Its number is 1 if it has none."""

    __slots__ = ("number", "word")

    def __init__(self, word: str, number: int) -> None:
        self.word = word
        self.number = number


def tokens(data: bytes) -> Iterator[Control | str]:
    """Yields the controls and the text inside the document's outermost braces."""
    decoder = _Decoder()
    position = data.index(b"{")
    while match := _TOKEN.match(data, position):
        position = match.end()
        if match["text"]:
            yield decoder.decode(match["text"])
            continue
        word = (match["word"] or match["brace"] or match["symbol"]).decode("latin-1")
        number = int(match["number"] or 1)
        decoder.follow(word, number, is_in_header=position < _HEADER_BYTES)
        if not decoder.outer_groups:
            return
        if word == "bin":  # This many bytes of binary data follow.
            position += max(0, number)
        if word == "u":
            yield chr(number % 0x10000)  # The number has 16 bits and a sign.
        elif word in _CHARACTERS:
            yield _CHARACTERS[word]
        elif word in ("\r", "\n"):
            yield Control("par", number)
        elif word:
            yield Control(word, number)
    raise corrupt("it is cut short")


def joined(pieces: list[str]) -> str:
    """Joins the pieces of a text. A character beyond 16 bits comes as two halves, which are united here."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Decoder:
    """Follows the controls that say how text is encoded.

    A Unicode character is followed by a fallback for readers that lack Unicode, which must be skipped.
    """

    def __init__(self) -> None:
        self.outer_groups: list[tuple[int, int]] = []  # The font and the fallback length to go back to after each.
        self._font = _NO_FONT
        self._fallback_length = 1
        self._bytes_to_skip = 0
        self._document_encoding = _DEFAULT_ENCODING
        self._font_encodings: dict[int, str] = {}

    def decode(self, escaped: bytes) -> str:
        raw = _ESCAPE.sub(_unescape, escaped)
        encoding = self._font_encodings.get(self._font, self._document_encoding)
        text = raw[self._bytes_to_skip :].decode(encoding, "replace")
        self._bytes_to_skip = max(0, self._bytes_to_skip - len(raw))
        return text

    def follow(self, word: str, number: int, is_in_header: bool) -> None:
        self._bytes_to_skip = 0
        if word == "{":
            self.outer_groups.append((self._font, self._fallback_length))
            if len(self.outer_groups) > DEEPEST_NESTING:
                raise corrupt("its groups are nested too deeply")
        elif word == "}":
            self._font, self._fallback_length = self.outer_groups.pop()
        elif word == "u":
            self._bytes_to_skip = self._fallback_length
        elif word == "uc":
            self._fallback_length = max(0, number)
        elif word == "f":
            self._font = number
        elif word == "plain":
            self._font = _NO_FONT
        elif word == "ansicpg" and is_in_header:
            self._document_encoding = _encoding_of(number)
        elif word == "fcharset" and number == _SYMBOL_CHARSET:
            self._font_encodings[self._font] = "latin-1"  # This keeps each code as it is.
        elif word == "fcharset" and number in _CODE_PAGE_OF_CHARSET:
            self._font_encodings[self._font] = _encoding_of(_CODE_PAGE_OF_CHARSET[number])


def _unescape(escape: re.Match[bytes]) -> bytes:
    """Returns the byte that an escape stands for. A line end in the file is no part of the text."""
    if escape["hex"]:
        return bytes.fromhex(escape["hex"].decode())
    return escape["character"] or b""


def _encoding_of(code_page: int) -> str:
    name = _NAMED_CODE_PAGES.get(code_page, f"cp{code_page}")
    try:
        return codecs.lookup(name).name
    except LookupError:
        return _DEFAULT_ENCODING
