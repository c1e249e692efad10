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


class Item:
    text = ""
    end = 0  # The offset from which reading goes on after this item.

    def __init__(self, kind: str, text: str = "", **fields: object) -> None:
        self.kind, self.text = kind, text
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"Item({vars(self)})"
