"""Reads any transcript as items, from the start or from where an earlier read ended."""

from __future__ import annotations

import os

from crumbs.base import fastjson
from crumbs.base.errors import cannot
from crumbs.base.fields import table, text
from crumbs.transcripts.claude import Claude, is_bookkeeping
from crumbs.transcripts.codex import Codex
from crumbs.transcripts.gemini import Gemini
from crumbs.transcripts.item import USAGE, TranscriptItem
from crumbs.transcripts.opencode import OpenCode
from crumbs.transcripts.recorded import Recorded
from crumbs.transcripts.textfile import TextFile
from crumbs.transcripts.usage import usage_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crumbs.base.fields import Record

# A line can depend on earlier ones, as a result does on its call. So this much is read again, in silence.
_LOOK_BACK = 1024 * 1024
_HEADER_LINES = 200
_ABOVE_JSON = ("Exporting session", "```", "//", "#")


class Origin:
    """Whose conversation a transcript is, as far as it says."""

    agent = session = cwd = ""
    is_subagent = False


def read_transcript(path: str, offset: int = 0, *, most_bytes: float = float("inf")) -> Iterator[TranscriptItem]:
    """The items after `offset`, which is 0 or an earlier item's `end`. A file that is not there has none.

    `most_bytes` ends the read early, where the transcript `is_in_lines`.
    """
    try:
        if not os.path.isfile(path):
            return
        with open(path, "rb", buffering=0) as file:
            source = TextFile(file)
            layout, offset = _layout(source.head), offset if offset <= source.size else 0
            if layout == "lines":
                yield from _read_lines(source, offset, offset + most_bytes)
            elif layout == "document":
                yield from _read_document(source, offset)
            elif layout == "plain":
                from crumbs.transcripts.plain import read_plain

                yield from read_plain(source, offset)
    except OSError as error:
        raise cannot("read", path, error) from error


def origin_of(path: str) -> Origin:
    origin = Origin()
    try:
        with open(path, "rb", buffering=0) as file:
            source = TextFile(file)
            if _layout(source.head) == "document":
                origin.agent = "gemini" if '"projectHash"' in source.head else "opencode"
                key = '"sessionId"' if origin.agent == "gemini" else '"id"'
                origin.session = source.head.partition(key)[2].partition('"')[2].partition('"')[0]
            for _, (_, _, line) in zip(range(_HEADER_LINES), source.lines(), strict=False):
                if origin.agent or _note_origin(origin, _parse(line)):
                    break
    except OSError as error:
        raise cannot("read", path, error) from error
    return origin


def is_in_lines(path: str) -> bool:
    """Whether any position in the file will do as an offset, which lets a reader skip ahead."""
    try:
        with open(path, "rb", buffering=0) as file:
            return _layout(TextFile(file).head) == "lines"
    except OSError:
        return False


class _Hosts:
    """Gives each record to the reader of the host whose shape it has."""

    def __init__(self) -> None:
        self._claude, self._codex, self._gemini = Claude(), Codex(), Gemini()
        self._opencode, self._recorded = OpenCode(), Recorded()

    def read(self, record: Record) -> list[TranscriptItem]:
        if "payload" in record:
            found = self._codex.read(record)
        elif "message" in record or "attachment" in record or "subtype" in record:
            found = self._claude.read(record)
        elif "parts" in record:
            found = self._opencode.read(record)
        elif "crumbs" in record:
            found = self._recorded.read(record)
        else:
            found = self._gemini.read(record)
        tokens, window = usage_in(record)
        return [TranscriptItem(USAGE, tokens=tokens, window=window), *found] if tokens else found


def _layout(head: str) -> str:
    """JSON of an unknown kind is never plain text: its tool output would pass for the user's words."""
    lines = [line for raw in head.replace("\r", "\n").split("\n", 40)[:40] if (line := raw.strip())]
    while lines and lines[0].startswith(_ABOVE_JSON) and len(lines) > 1:
        del lines[0]
    if not lines:
        return ""
    first = lines[0].replace(" ", "")
    if first in ("{", "[") or first.startswith(('{"info":', '[{"')):
        return "document"
    if first.startswith('{"') or 2 * sum(line.startswith('{"') for line in lines) >= len(lines) > 2:
        return "lines"
    return "" if "\0" in head and sum(map(head.count, "\0\1\2\3\4")) > 4 else "plain"


def _read_lines(source: TextFile, offset: int, stop: float) -> Iterator[TranscriptItem]:
    """The last item of a line ends with the line. The nth before it ends n bytes into the line."""
    _note_origin(origin := Origin(), _parse(next(source.lines(), (0, 0, ""))[2]))
    if origin.is_subagent:
        return
    hosts, newline = _Hosts(), len("\r\n".encode(source.encoding))
    for start, end, line in source.lines(max(0, offset - _LOOK_BACK)):
        if start >= stop:
            return
        if is_bookkeeping(line):
            continue
        found = hosts.read(record) if (record := _parse(line)) else []
        # A whole last line may have been read before its newline was written.
        if end <= offset or (start < offset and end - offset <= newline):
            continue
        for number, item in enumerate(found, 1):
            item.end = end if number == len(found) else min(start + number, end - newline - 1)
            if item.end > offset:
                yield item


def _read_document(source: TextFile, offset: int) -> Iterator[TranscriptItem]:
    """Each export rewrites the whole file, so an offset counts items and not bytes."""
    from crumbs.transcripts.document import messages_in

    hosts, count = _Hosts(), 0
    for message in messages_in(source):
        for item in hosts.read(message):
            item.end = count = count + 1
            if count > offset:
                yield item
    if count < offset:
        yield from _read_document(source, 0)


def _parse(line: str) -> Record:
    line = line.strip()
    try:
        record: Record = fastjson.loads(line) if line.startswith("{") and line.endswith("}") else {}
    except ValueError:
        return {}
    return record


def _note_origin(origin: Origin, record: Record) -> bool:
    if record.get("type") == "session_meta":
        meta = table(record, "payload")
        origin.agent, origin.session, origin.cwd = "codex", text(meta, "id", "session_id"), text(meta, "cwd")
        origin.is_subagent = meta.get("thread_source") == "subagent" or "subagent" in table(meta, "source")
    elif "projectHash" in record:
        origin.agent, origin.session = "gemini", text(record, "sessionId")
        origin.is_subagent = record.get("kind") == "subagent"
    elif text(record, "sessionId") and text(record, "cwd"):
        origin.agent, origin.session, origin.cwd = "claude", text(record, "sessionId"), text(record, "cwd")
    return bool(origin.agent)
