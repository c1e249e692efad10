"""Reads a text file of any size and encoding as lines, with their positions in bytes."""

from __future__ import annotations

import os

from crumbs.base.text import decode, wide_encoding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

LONGEST_LINE = 16 * 1024 * 1024
_CHUNK_BYTES = 256 * 1024
_HEAD_BYTES = 64 * 1024


class TextFile:
    """`head` is the start of the file as text. `longest_line_end` is the size of CR LF in the file's encoding."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = os.fstat(file.fileno()).st_size
        first_bytes = file.read(_HEAD_BYTES)
        self.encoding = wide_encoding(first_bytes) or "utf-8"
        self.head = self._decode(first_bytes)
        self.longest_line_end = len("\r\n".encode(self.encoding))
        is_old_mac = "\r" in self.head.rstrip() and "\n" not in self.head
        newline = "\r" if is_old_mac else "\n"
        self._newline = newline.encode(self.encoding)

    def chunks(self, start: int = 0) -> Iterator[bytes]:
        self._file.seek(start)
        while chunk := self._file.read(_CHUNK_BYTES):
            yield chunk

    def lines(self, start: int = 0) -> Iterator[tuple[int, int, str]]:
        """Yields each line's start, end and text. It skips lines that are too long, and one that `start` cuts."""
        width = len(self._newline)
        pending = bytearray()
        position = start - start % width  # This is where `pending` starts in the file.
        is_skipping = position > 0
        for chunk in self.chunks(position):
            line_start = 0
            search_from = len(pending)
            pending += chunk
            while (newline_at := pending.find(self._newline, search_from)) >= 0:
                search_from = newline_at + 1
                if newline_at % width:  # These bytes are parts of two other characters.
                    continue
                line_end = newline_at + width
                if not is_skipping:
                    text = self._decode(bytes(pending[line_start:newline_at]))
                    yield position + line_start, position + line_end, text
                line_start = line_end
                is_skipping = False
            if len(pending) - line_start > LONGEST_LINE:
                line_start = len(pending)
                is_skipping = True
            del pending[:line_start]
            position += line_start
        if pending and not is_skipping:
            yield position, position + len(pending), self._decode(bytes(pending))

    def was_read(self, start: int, end: int, offset: int) -> bool:
        """True if a read that ended at `offset` saw all the text of this line, though perhaps not its line end."""
        if end <= offset:
            return True
        return start < offset and end - offset <= self.longest_line_end

    def _decode(self, data: bytes) -> str:
        if self.encoding != "utf-8":
            return data.decode(self.encoding, "replace").lstrip("\ufeff")
        try:
            return data.decode().lstrip("\ufeff")
        except UnicodeDecodeError:
            return decode(data)
