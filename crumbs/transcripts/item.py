"""A conversation as one stream of items, whichever host recorded it."""

from __future__ import annotations

# The kinds of item.
PROMPT = "prompt"  # What the user really typed: no host text, no injection.
REPLY = "reply"  # What the agent said to them.
EDIT = "edit"  # `text` is the file's path.
COMMAND = "command"  # `text` is the command line.
PLAN = "plan"
USAGE = "usage"
COMPACTION = "compaction"


class TranscriptItem:
    text = ""
    end = 0  # The offset from which reading goes on after this item. It only grows, and means nothing else.
    is_aside = False  # Whether a reply answers a hook or a crumbs command, and not the user's request.
    failed: bool | None = None  # Whether a command failed, where the host says.
    output = ""  # The end of what a failed command printed.
    steps: tuple[tuple[str, str, bool], ...] = ()  # Of a plan: key, text (empty if unchanged), and whether open.
    is_whole = False  # Whether these steps replace all earlier ones.
    tokens = 0  # How many tokens the context holds.
    window = 0  # How many it can hold, where the transcript says.

    def __init__(self, kind: str, text: str = "", **fields: object) -> None:
        self.kind, self.text = kind, text
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"Item({vars(self)})"
