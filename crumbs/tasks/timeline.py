"""A task's timeline: a Markdown list at the end of its file. The order of its lines says what is newer."""

from __future__ import annotations

from crumbs.model.frontmatter import trim
from crumbs.model.times import parse_instant

HEADING = "## Timeline"
EDITED, PASSED, FAILED, UNKNOWN = "edited", "passed", "failed", "ran"
RUNS = (PASSED, FAILED, UNKNOWN)
EVIDENCE = (EDITED, *RUNS)
SPAWNED = ("decision", "problem", "lesson")
WRITTEN = ("note", *SPAWNED)
ERASED = "erased"  # The text of an entry whose memory was.
_LINK = " (memory "


class TimelineEntry:
    """`source` is its text in the file, which is written back as it was found."""

    def __init__(self, time: str, kind: str, text: str = "", memory: str = "", source: str | None = None) -> None:
        self.time, self.kind, self.text, self.memory = time, kind, text, memory
        if source is None:
            whole = f"- {time} {kind}" + f": {text}" * bool(text) + f"{_LINK}{memory})" * bool(memory)
            first, *more = whole.split("\n")
            source = "\n".join([first, *(f"  {line}" if line else "" for line in more)])
        self.source = source

    def data(self) -> dict[str, str | None]:
        return {"time": self.time or None, "kind": self.kind, "text": self.text, "memory_id": self.memory or None}


def split_body(body: str) -> tuple[str, list[TimelineEntry], str]:
    """The description, the entries, and any sections that someone has put below them."""
    lines = body.split("\n")
    headings = [number for number, line in enumerate(lines) if line.rstrip().lower() == HEADING.lower()]
    if not headings:
        return body, [], ""
    start = headings[-1] + 1
    end = next((n for n in range(start, len(lines)) if lines[n].startswith(("# ", "## "))), len(lines))
    items: list[list[str]] = []
    for line in lines[start:end]:
        if items and line[:1] in ("", " ", "\t"):
            items[-1].append(line)
        elif line.strip():
            items.append([line])
    return trim("\n".join(lines[: start - 1])), [_read(item) for item in items], "\n".join(lines[end:])


def join_body(description: str, entries: list[TimelineEntry], appendix: str) -> str:
    return "\n\n".join(filter(None, [description, HEADING, "\n".join(entry.source for entry in entries), appendix]))


def _read(lines: list[str]) -> TimelineEntry:
    """A line that is not in our form is somebody's note."""
    source = "\n".join(lines).rstrip()
    text = source.removeprefix("- ").removeprefix("* ").replace("\n  ", "\n")
    first, _, rest = text.partition(" ")
    time = parse_instant(first.rstrip(":")) if first[:4].isdigit() else None
    if not time:
        return TimelineEntry("", "note", text, source=source)
    kind, _, said = rest.partition(":")
    if not (kind.replace("-", "").isalpha() and kind.islower()):
        return TimelineEntry(time, "note", rest, source=source)
    said, memory = said.removeprefix(" "), ""
    if kind in SPAWNED and _LINK in said and said.endswith(")"):
        said, _, memory = said[:-1].rpartition(_LINK)
    return TimelineEntry(time, kind, said, memory, source)
