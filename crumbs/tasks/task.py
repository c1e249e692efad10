"""A task, and how it is read from and written to its Markdown file."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model import names
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory, title_from
from crumbs.model.times import parse_instant
from crumbs.tasks.states import OPEN, PRIORITY_BY_WORD, STATE_BY_WORD
from crumbs.tasks.timeline import EDITED, EVIDENCE, WRITTEN, TimelineEntry, join_body, split_body

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.tasks.results import Priority, TaskState
    from crumbs.tasks.timeline import EntryKind

FOLDER = "tasks"
# The keys of the front matter, in the order in which a file has them. Each is an attribute of `Task`.
_KEYS = (
    *("id", "title", "state", "reason", "priority", "criteria", "parent", "blocked_by"),
    *("created", "order", "started", "closed", "updated", "base", "commit", "pr", "files"),
    *("fitness", "fitness_reason", "fitness_for", "fitness_by"),
)
_TEXT_KEYS = ("title", "reason", "pr", "fitness_reason")
_LIST_KEYS = ("criteria", "blocked_by", "files")
_TIME_KEYS = ("created", "started", "closed", "updated")
_OTHER_SPELLINGS = {"state": "status", "title": "name"}
_MOST_ORDER_DIGITS = 9


class Task:
    """A task is read leniently from its file's `text`. What cannot be read is named in `problems`."""

    id = ""
    title = ""
    state: TaskState = "backlog"
    reason = ""  # Why it is blocked or cancelled.
    priority: Priority = "normal"
    criteria: tuple[str, ...] = ()
    parent = ""
    blocked_by: tuple[str, ...] = ()
    created = ""
    order = ""  # Its place among the tasks that were created in the same second. The first has none.
    started = ""  # When work on it first began.
    closed = ""  # When it was last closed. This stays when it is reopened.
    updated = ""
    base = ""  # The commit that was checked out when work on it last began.
    # The next three are what it had to show when it was done.
    commit = ""
    pr = ""
    files: tuple[str, ...] = ()
    fitness = ""
    fitness_reason = ""
    fitness_for = ""  # A digest of the words that the fitness label was given for.
    fitness_by = ""  # It is "user" if a person chose the label, and "sharing" if a colleague wrote the words.

    def __init__(self, file: str, text: str = "") -> None:
        self.file = file
        self.text = text
        document = Document(text)
        self.problems = document.problems
        self._values_in_file: dict[str, str | tuple[str, ...]] = {}
        for key in _KEYS:
            value = self._read_key(document, key)
            if value:
                self._values_in_file[key] = value
                setattr(self, key, value)
        body = split_body(document.body)
        self.description = body.description
        self.timeline = body.timeline
        self.appendix = body.appendix
        self.id = self.id or names.derived_id(file)
        self.title = self.title or title_from(self.description) or self.file_name.removesuffix(".md")

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def file_name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def place_in_second(self) -> int:
        """Its place among the tasks that were created in the same second, from 1."""
        return int(self.order[:_MOST_ORDER_DIGITS]) if self.order.isdecimal() else 1

    @property
    def label(self) -> str:
        return f'{self.id} "{self.title}"'

    @property
    def edited(self) -> list[str]:
        """The files that the timeline records as edited, each once."""
        paths = [entry.text for entry in self.timeline if entry.kind == EDITED]
        return list(dict.fromkeys(paths))

    @property
    def other_keys(self) -> str:
        """The lines of the front matter that crumbs does not read."""
        document = Document(self.text)
        for key in (*_KEYS, *_OTHER_SPELLINGS.values()):
            document.remove(key)
        return "\n".join(line for line in document.lines if line.removesuffix(":") not in _KEYS)

    def as_read(self) -> Task:
        """Returns the task as its file had it, without the changes made since."""
        return Task(self.file, self.text)

    def last(self, *kinds: EntryKind) -> int:
        """Returns the timeline index of the newest entry of these kinds, or -1 if there is none."""
        for index in reversed(range(len(self.timeline))):
            if self.timeline[index].kind in kinds:
                return index
        return -1

    def note(self, time: str, kind: EntryKind, text: str = "", memory: str = "") -> None:
        """Adds an entry to the timeline. Repeated evidence keeps only its newest line."""
        if kind in EVIDENCE:
            self._drop_repeats(kind, text)
        self.timeline.append(TimelineEntry(time, kind, text, memory))
        self.updated = max(self.updated, time)

    def render(self) -> str:
        """Returns the file's new text. Only the keys that have changed are rewritten."""
        document = Document(self.text)
        for key in _KEYS:
            value = getattr(self, key)
            if value and value != self._values_in_file.get(key):
                document.set(key, value, _KEYS, is_text=key in _TEXT_KEYS)
                document.remove(_OTHER_SPELLINGS.get(key, ""))
            elif not value and key in self._values_in_file:
                document.remove(key)
        document.body = join_body(self.description, self.timeline, self.appendix)
        return document.render()

    def _drop_repeats(self, kind: EntryKind, text: str) -> None:
        """Removes the earlier entries with this kind and text, back to the last entry of another kind."""
        for index in reversed(range(len(self.timeline))):
            entry = self.timeline[index]
            if entry.kind != kind:
                break
            if entry.text == text:
                del self.timeline[index]

    def _read_key(self, document: Document, key: str) -> str | tuple[str, ...] | None:
        entry = document.entries.get(key) or document.entries.get(_OTHER_SPELLINGS.get(key, ""))
        if entry is None:
            return None
        if key in _LIST_KEYS:
            return entry.items()
        if key in _TEXT_KEYS:
            return one_line(entry.text())
        word = entry.word()
        value = _parse_word(key, word)
        if word and not value:
            self.problems.append(f"its `{key}` cannot be {word[:40]!r}; correct or remove that line")
        return value


def file_for(title: str, id: str) -> str:
    """Returns the file of a new task. The task keeps it when its title changes."""
    return f"{FOLDER}/task_{names.slug(title, 'task')}_{id[:6]}.md"


def searchable(text: str, file: str) -> tuple[Memory, list[str]]:
    """Returns the task as a memory for `recall`, and the file's faults. Evidence is left out of its text."""
    task = Task(file, text)
    standing = f"{task.state.capitalize()}, {task.priority} priority."
    if task.reason:
        standing += f" {task.reason}"
    lines = [task.description]
    lines += [f"Done when: {criterion.rstrip('.')}." for criterion in task.criteria]
    lines += [entry.text for entry in task.timeline if entry.kind in WRITTEN]
    lines.append(standing)
    memory = Memory(
        id=task.id,
        title=task.title,
        type="task",
        status="active" if task.is_open else "archived",
        created=task.created,
        updated=task.updated,
        authority="agent",
        body="\n".join(line for line in lines if line),
        file=file,
    )
    return memory, task.problems


def _parse_word(key: str, word: str) -> str | None:
    """Returns None for a word that the key cannot have."""
    if key in _TIME_KEYS:
        return parse_instant(word)
    if key == "state":
        return STATE_BY_WORD.get(word.lower())
    if key == "priority":
        return PRIORITY_BY_WORD.get(word.lower())
    return word
