"""Remembers what a conversation has asked and touched, to rank and ration the notes at its next file."""

from __future__ import annotations

from crumbs.base import files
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
# Notes name these in passing, and agents open them for any reason. They bring up only what suits the prompt.
_EVERYDAY_FILES = (
    *("readme.md", "changelog.md", "package.json", "tsconfig.json", "cargo.toml", "pyproject.toml", "go.mod"),
    *("requirements.txt", ".gitignore", "cargo.lock", "pnpm-lock.yaml", "package-lock.json", "yarn.lock", "uv.lock"),
)


def is_everyday_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _EVERYDAY_FILES


class Focus:
    """`asked` are search terms of the latest prompts, newest first. Only those that some memory has are kept."""

    def __init__(self, ctx: Context, event: Event) -> None:
        self._path = Shown(ctx, event).path + "-focus"
        self._now = ctx.clock()
        saved = files.load_state(self._path) or {}
        self.asked: list[str] = saved.get("asked", [])
        self.files_this_turn: list[str] = saved.get("files_this_turn", [])
        self.earlier_files: list[str] = saved.get("earlier_files", [])
        self.strengths: dict[str, float] = saved.get("strengths", {})  # See `FileSearch`.
        self.notes_this_turn: int = saved.get("notes_this_turn", 0)
        self._turn_started: float = saved.get("turn_started", self._now)
        if abs(self._now - self._turn_started) > _LONGEST_TURN:
            self.start_turn([])

    @property
    def has_files(self) -> bool:
        """False if no file has been touched, so that a new turn would change nothing."""
        return bool(self.files_this_turn or self.strengths or self.notes_this_turn)

    def start_turn(self, asked: list[str]) -> None:
        self.asked = list(dict.fromkeys(asked + self.asked))[:_MOST_TERMS]
        self.earlier_files = list(dict.fromkeys(self.files_this_turn + self.earlier_files))[:_MOST_FILES]
        self.files_this_turn = []
        self.strengths = {key: strength * _FADING for key, strength in self.strengths.items()}
        self.notes_this_turn = 0
        self._turn_started = self._now

    def save(self) -> None:
        strongest = sorted(self.strengths, key=lambda key: -self.strengths[key])[:_MOST_STRENGTHS]
        files.save_state(
            self._path,
            {
                "asked": self.asked,
                "files_this_turn": self.files_this_turn[-_MOST_FILES:],
                "earlier_files": self.earlier_files,
                "strengths": {key: self.strengths[key] for key in strongest},
                "notes_this_turn": self.notes_this_turn,
                "turn_started": self._turn_started,
            },
        )


def forget_files(ctx: Context, event: Event) -> None:
    """After a compaction the notes on the files so far are gone from the context, so each file is new again."""
    focus = Focus(ctx, event)
    focus.start_turn([])
    focus.earlier_files = []
    focus.strengths = {}
    focus.save()
