"""A task and its file."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model import names
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory, title_from
from crumbs.model.times import parse_instant
from crumbs.tasks import timeline as tasklog
from crumbs.tasks.states import OPEN, PRIORITY_BY_WORD, STATE_BY_WORD

FOLDER = "tasks"
_KEYS = (
    *("id", "title", "state", "reason", "priority", "criteria", "parent", "blocked_by"),
    *("created", "order", "started", "closed", "updated", "base", "commit", "pr", "files"),
    *("fitness", "fitness_reason", "fitness_for"),
)
_TEXTS = ("title", "reason", "pr", "fitness_reason")
_LISTS = ("criteria", "blocked_by", "files")
_TIMES = ("created", "started", "closed", "updated")
_CHOICES = {"state": STATE_BY_WORD, "priority": PRIORITY_BY_WORD}
_ALIASES = {"state": "status", "title": "name"}


class Task:
    """Read from its file's text, leniently. `render` rewrites only the keys that have changed since."""

    id = ""
    title = ""
    state = "backlog"
    reason = ""  # Why it is blocked or cancelled.
    priority = "normal"
    criteria: tuple[str, ...] = ()
    parent = ""
    blocked_by: tuple[str, ...] = ()
    created = ""
    order = ""  # Its place among those created in the same second, from the second one on.
    started = ""  # The first time.
    closed = ""  # The last time, also while it is open again.
    updated = ""
    base = ""  # The commit that was checked out when work on it last began.
    commit = ""  # These three are what it had to show when it was done.
    pr = ""
    files: tuple[str, ...] = ()
    fitness = ""
    fitness_reason = ""
    fitness_for = ""  # A digest of the words that were judged.

    def __init__(self, file: str, text: str = "") -> None:
        self.file, self.text = file, text
        document = Document(text)
        self.problems = document.problems
        self._written = {key: value for key in _KEYS if (value := self._read(document, key))}
        vars(self).update(self._written)
        self.description, self.timeline, self._appendix = tasklog.split_body(document.body)
        self.id = self.id or names.derived_id(file)
        self.title = self.title or title_from(self.description) or file.rpartition("/")[2].removesuffix(".md")

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def arrival(self) -> tuple[str, int, str]:
        """Sorts the oldest first."""
        return self.created, int(self.order[:9]) if self.order.isdecimal() else 1, self.file

    @property
    def label(self) -> str:
        return f'{self.id} "{self.title}"'

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(entry.text for entry in self.timeline if entry.kind == tasklog.EDITED))

    def last(self, *kinds: str) -> int:
        """Where the newest entry of these kinds is in the timeline, or -1."""
        return next((n for n in reversed(range(len(self.timeline))) if self.timeline[n].kind in kinds), -1)

    def note(self, time: str, kind: str, text: str = "", memory: str = "") -> None:
        """Adds an entry. Evidence that repeats itself with nothing else in between keeps its newest line."""
        position = len(self.timeline) - 1
        while kind in tasklog.EVIDENCE and position >= 0 and self.timeline[position].kind == kind:
            if self.timeline[position].text == text:
                del self.timeline[position]
            position -= 1
        self.timeline.append(tasklog.TimelineEntry(time, kind, text, memory))
        self.updated = max(self.updated, time)

    def render(self) -> str:
        document = Document(self.text)
        for key in _KEYS:
            value = getattr(self, key)
            if value and value != self._written.get(key):
                document.set(key, value, _KEYS, is_text=key in _TEXTS)
                document.remove(_ALIASES.get(key, ""))
            elif not value and key in self._written:
                document.remove(key)
        document.body = tasklog.join_body(self.description, self.timeline, self._appendix)
        return document.render()

    def _read(self, document: Document, key: str) -> str | tuple[str, ...] | None:
        entry = document.entries.get(key) or document.entries.get(_ALIASES.get(key, ""))
        if entry is None:
            return None
        if key in _LISTS:
            return entry.items()
        if key in _TEXTS:
            return one_line(entry.text())
        word = entry.word()
        value = parse_instant(word) if key in _TIMES else _CHOICES[key].get(word.lower()) if key in _CHOICES else word
        if word and not value:
            self.problems.append(f"its `{key}` cannot be {word[:40]!r}; correct or remove that line")
        return value


def file_for(title: str, id: str) -> str:
    """A task keeps this name when its title changes."""
    return f"{FOLDER}/task_{names.slug(title, 'task')}_{id[:6]}.md"


def searchable(text: str, file: str) -> tuple[Memory, list[str]]:
    """The task as `recall` sees it: what people and agents wrote, without the evidence."""
    task = Task(file, text)
    written = [entry.text for entry in task.timeline if entry.kind in tasklog.WRITTEN]
    standing = f"{task.state.capitalize()}, {task.priority} priority." + f" {task.reason}" * bool(task.reason)
    parts = [task.description, *(f"Done when: {one.rstrip('.')}." for one in task.criteria), *written, standing]
    memory = Memory(
        id=task.id,
        title=task.title,
        type="task",
        status="active" if task.is_open else "archived",
        created=task.created,
        updated=task.updated,
        authority="agent",
        body="\n".join(filter(None, parts)),
        file=file,
    )
    return memory, task.problems
