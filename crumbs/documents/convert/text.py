"""Reads plain text in any Unicode encoding or in Windows-1252."""

from __future__ import annotations

import re

from crumbs.base.text import MISREAD, decode, unix_lines, without_colours
from crumbs.documents.convert.limits import Refusal
from crumbs.documents.convert.writer import Writer

_CONTROL_CHARACTER = re.compile(r"[\x00-\x07\x0e-\x19\x1c-\x1f]")
_GARBLED = re.compile(r"[\xa1-\xff]{4}|\ufffd")
_SAMPLE_CHARACTERS = 65_536


def convert(data: bytes, out: Writer) -> None:
    out.plain_text(read_text(data, out))


def read_text(data: bytes, out: Writer) -> str:
    """Decodes a text file. It refuses binary data, and sets the writer's warning if the encoding seems wrong."""
    text = unix_lines(decode(data)).rstrip("\0\x1a")  # Old programs pad a file with these.
    sample = text[:_SAMPLE_CHARACTERS]
    if _looks_binary(sample):
        raise Refusal("it is neither text nor a known kind of document; export it as one")
    if _looks_misread(sample, data):
        out.warning = MISREAD
    return without_colours(text)


def _looks_binary(sample: str) -> bool:
    """True if more than one character in a hundred is a control character."""
    return len(_CONTROL_CHARACTER.findall(sample)) > max(1, len(sample) // 100)


def _looks_misread(sample: str, data: bytes) -> bool:
    """True if the sample has garbled characters that the file does not really hold in Unicode."""
    garbled = _GARBLED.search(sample)
    if not garbled:
        return False
    return garbled[0].encode("utf-8") not in data and garbled[0].encode("utf-16-le") not in data
