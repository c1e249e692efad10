"""RTF's syntax: groups, control words, and text in its code pages."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

from crumbs.documents.convert.limits import DEEPEST, corrupt

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|([{}])|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]+)++)|\\(.?)", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]+")
_HEADER = 1000
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": " ", "_": "-",
    "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ",
}  # fmt: skip
_CODE_PAGES = {
    77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
    177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
}  # fmt: skip


def tokens(data: bytes) -> Iterator[tuple[str, int, str]]:
    """A control word or brace with its number (1 if it has none), or an empty word with text."""
    at, usual, to_skip = data.index(b"{"), "cp1252", 0
    fonts: dict[int, str] = {}
    font, fallbacks = -1, 1  # `fallbacks` is how many characters follow a Unicode one, for readers without it.
    outer: list[tuple[int, int]] = []
    while match := _TOKEN.match(data, at):
        at = match.end()
        if match[4]:
            raw = _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1] else m[2] or b"", match[4])
            yield "", 0, raw[to_skip:].decode(fonts.get(font, usual), "replace")
            to_skip = max(0, to_skip - len(raw))
            continue
        word, number, to_skip = (match[1] or match[3] or match[5]).decode("latin-1"), int(match[2] or 1), 0
        if word == "{":
            outer.append((font, fallbacks))
            if len(outer) > DEEPEST:
                raise corrupt("its groups are nested too deeply")
        elif word == "}":
            font, fallbacks = outer.pop()
            if not outer:
                return
        elif word == "bin":
            at += max(0, number)
        elif word == "uc":
            fallbacks = max(0, number)
        elif word in ("f", "plain"):
            font = number if word == "f" else -1
        elif word == "ansicpg" and at < _HEADER:
            usual = _codec(number)
        elif word == "fcharset" and number in _CODE_PAGES:
            fonts[font] = _codec(_CODE_PAGES[number])
        if word == "u" or word in _CHARACTERS:
            to_skip = fallbacks * (word == "u")
            yield "", 0, _CHARACTERS.get(word) or chr(number % 0x10000)
        elif word:
            yield "par" if word in "\r\n" else word, number, ""
    raise corrupt("it is cut short")


def _codec(page: int) -> str:
    try:
        return codecs.lookup({10000: "mac-roman", 65001: "utf-8"}.get(page, f"cp{page}")).name
    except LookupError:
        return "cp1252"
