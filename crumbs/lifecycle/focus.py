"""What a conversation has asked and touched, by which the notes at its next file are ranked and rationed."""

from __future__ import annotations

from crumbs.core.shown import Shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event

NOTES_IN_A_TURN = 6
_LONGEST_TURN = 600  # In seconds. An agent that works on by itself for longer is due more notes.
_MOST_TERMS = 40
_MOST_FILES = 300
_MOST_STRENGTHS = 200
_FADING = 0.5  # What the files of one turn still count for in the next.


class Focus:
    """`asked` are search terms of the latest prompts, newest first. Only those that some memory has are kept."""

    def __init__(self, ctx: Context, event: Event) -> None:
        self._shown = Shown(ctx, event)
        self._now = ctx.clock()
        saved = self._shown.load_focus()
        self.asked: list[str] = saved.get("asked", [])
        self.files_this_turn: list[str] = saved.get("files_this_turn", [])
        self.earlier_files: list[str] = saved.get("earlier_files", [])
        self.strengths: dict[str, float] = saved.get("strengths", {})  # See `FileSearch`.
        self.notes_this_turn: int = saved.get("notes_this_turn", 0)
        self._turn_started: float = saved.get("turn_started", self._now)
        if abs(self._now - self._turn_started) > _LONGEST_TURN:
            self.start_turn([])

    def start_turn(self, asked: list[str]) -> None:
        self.asked = list(dict.fromkeys(asked + self.asked))[:_MOST_TERMS]
        self.earlier_files = list(dict.fromkeys(self.files_this_turn + self.earlier_files))[:_MOST_FILES]
        self.files_this_turn = []
        self.strengths = {key: strength * _FADING for key, strength in self.strengths.items()}
        self.notes_this_turn = 0
        self._turn_started = self._now

    def save(self) -> None:
        strongest = sorted(self.strengths, key=lambda key: -self.strengths[key])[:_MOST_STRENGTHS]
        self._shown.save_focus(
            {
                "asked": self.asked,
                "files_this_turn": self.files_this_turn[-_MOST_FILES:],
                "earlier_files": self.earlier_files,
                "strengths": {key: self.strengths[key] for key in strongest},
                "notes_this_turn": self.notes_this_turn,
                "turn_started": self._turn_started,
            }
        )
