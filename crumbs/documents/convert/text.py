"""Plain text, in any Unicode encoding or Windows-1252."""

from __future__ import annotations

import re

from crumbs.base.text import MISREAD, decode, unix_lines, without_colours
from crumbs.documents.convert.limits import Refusal
from crumbs.documents.convert.writer import Writer

_CONTROL = re.compile(r"[\x00-\x07\x0e-\x19\x1c-\x1f]")
_GARBLED = re.compile(r"[\xa1-\xff]{4}|\ufffd")
_SAMPLE = 65_536


def convert(data: bytes, out: Writer) -> None:
    out.paragraphs(read(data, out))


def read(data: bytes, out: Writer) -> str:
    text = unix_lines(decode(data)).rstrip("\0\x1a")
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(1, len(sample) // 100):
        raise Refusal("it is neither text nor a known kind of document; export it as one")
    if (odd := _GARBLED.search(sample)) and not any(odd[0].encode(name) in data for name in ("utf-8", "utf-16-le")):
        out.warning = MISREAD
    return without_colours(text)
