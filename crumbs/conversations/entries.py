"""Picks from a transcript what is kept of it, without secrets."""

from __future__ import annotations

import os
from collections.abc import Iterable

from crumbs.base.hidden import without_hidden
from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten, without_colours, without_surrogates
from crumbs.conversations import commands
from crumbs.conversations.file import PLAN_OPENING, Entry
from crumbs.conversations.scripts import on_one_line
from crumbs.model import times
from crumbs.model.block import without_private
from crumbs.model.memory import TITLE_LENGTH, title_from
from crumbs.model.shell import only_reads
from crumbs.transcripts.item import COMMAND, COMMIT, EDIT, PROMPT, REPLY, TITLE, TranscriptItem

# In characters.
_LONGEST_MESSAGE = 24_000  # A longer one has a log or a file pasted into it, and keeps both its ends.
_REDACTION_MARGIN = 12_000  # Redaction sees this much more, so that it recognises a secret that the cut divides.
_LONGEST_COMMAND = 400
_LONGEST_LINE = 240
_SHORT_TITLE = 40

_MOST_UNTIL_PASSED = 40  # A command that passes more entries later than this has not been got past by them.
_MOST_UNTIL_CORRECTED = 4
_FEWEST_TITLE_WORDS = 4


class Selection:
    """`entries` are what is kept of the items. `folders` are the checkouts that edited files are named from."""

    def __init__(self, items: Iterable[TranscriptItem], folders: list[str]) -> None:
        self.entries: list[Entry] = []
        self.branches: list[str] = []
        self.redacted: list[str] = []  # The kind of each secret that was removed.
        self._folders = folders
        self._given_title = ""
        for item in items:
            self._add(item)
        self.entries = _without_idle_commands(self.entries)
        for entry in self.entries:
            if entry.kind in ("failed", "ran", "passed"):
                entry.text = self._command(entry.text)

    @property
    def title(self) -> str:
        """The host's name for the conversation, or else the start of the first prompt that says something."""
        prompts = [entry.text.removeprefix(PLAN_OPENING) for entry in self.entries if entry.kind == "user"]
        if self._given_title:
            return title_from(self._given_title)
        titles = [_title_of(prompt) for prompt in prompts if prompt.strip()]
        telling = [title for title in titles if len(title.split()) >= _FEWEST_TITLE_WORDS]
        return (telling or titles or ["Untitled"])[0]

    def _add(self, item: TranscriptItem) -> None:
        if item.kind == TITLE:
            self._given_title = self._line(without_private(item.text), _LONGEST_LINE)
        elif item.kind == PROMPT:
            self._add_prompt(item)
        elif item.kind == REPLY and not item.is_aside:
            self.entries.append(Entry("agent", self._message(item.text)))
        elif item.kind == EDIT:
            self._add_edit(item.text)
        elif item.kind == COMMIT:
            self.entries.append(Entry("commit", self._line(item.text, _LONGEST_LINE)))
        elif item.kind == COMMAND and item.failed is not None:
            self._add_command(item)

    def _add_prompt(self, item: TranscriptItem) -> None:
        self.entries.append(Entry("user", self._message(item.text), times.instant_of(item.time)))
        if item.branch and item.branch not in (*self.branches, "HEAD"):
            self.branches.append(item.branch)

    def _add_edit(self, path: str) -> None:
        entry = Entry("edited", self._line(self._from_checkout(path), _LONGEST_COMMAND))
        last = self.entries[-1] if self.entries else None
        is_repeat = last is not None and (last.kind, last.text) == (entry.kind, entry.text)
        if not is_repeat:
            self.entries.append(entry)

    def _add_command(self, item: TranscriptItem) -> None:
        if not item.failed:
            self.entries.append(Entry("ran", item.text))
        elif item.output.strip() or not only_reads(item.text):  # `grep` fails when it finds nothing.
            # The output is redacted before lines are picked, since a secret may be known only by the line above it.
            lines = commands.short_error(self._clean(item.output))
            error = [shorten(one_line(line), _LONGEST_LINE) for line in lines]
            self.entries.append(Entry("failed", item.text, error=error))

    def _from_checkout(self, path: str) -> str:
        for folder in self._folders:
            if path.startswith(os.path.join(folder, "")):
                return path[len(folder) + 1 :].replace(os.sep, "/")
        return path

    def _message(self, text: str) -> str:
        if len(text) <= _LONGEST_MESSAGE:
            return self._clean(text)
        half = _LONGEST_MESSAGE // 2
        start = self._clean(text[: half + _REDACTION_MARGIN])
        end = self._clean(text[-(half + _REDACTION_MARGIN) :])
        return f"{start[:half]}\n[…]\n{end[-half:]}"

    def _command(self, text: str) -> str:
        whole_lines = text[: _LONGEST_COMMAND + _REDACTION_MARGIN].replace("\\\n", "")
        return shorten(on_one_line(self._clean(whole_lines), _LONGEST_COMMAND), _LONGEST_COMMAND)

    def _line(self, text: str, longest: int) -> str:
        return shorten(one_line(self._clean(text[: longest + _REDACTION_MARGIN])), longest)

    def _clean(self, text: str) -> str:
        text, kinds = redact(without_hidden(without_colours(without_surrogates(text))))
        self.redacted += kinds
        return text


def _title_of(prompt: str) -> str:
    """A short opening often only leads up to what follows, so the title goes on into that. A heading is whole."""
    title = title_from(prompt)
    first_line, _, rest = prompt.strip().partition("\n")
    first_line = one_line(first_line)
    if len(title) >= _SHORT_TITLE or not first_line.startswith(title):
        return title
    if title != first_line or not rest.strip():
        return shorten(first_line, TITLE_LENGTH)
    separator = ": " if title[-1:].isalnum() else " "
    return shorten(title + separator + title_from(rest), TITLE_LENGTH)


def _without_idle_commands(entries: list[Entry]) -> list[Entry]:
    """Of the commands that did not fail, keeps each that got past a failure, and those that led up to it."""
    kept: set[Entry] = set()
    for position, entry in enumerate(entries):
        if entry.kind != "failed":
            continue
        way = _way_to_a_pass(entry, entries[position + 1 : position + 1 + _MOST_UNTIL_PASSED])
        if way:
            way[-1].kind = "passed"
        kept.update(step for step in way if step.kind == "ran" and not only_reads(step.text))
    return [entry for entry in entries if entry.kind != "ran" or entry in kept]


def _way_to_a_pass(failure: Entry, later: list[Entry]) -> list[Entry]:
    """Returns the entries up to the one where the command passes, or its correction does. It may be empty."""
    failed_steps = commands.steps_of(failure.text)
    has_edited = False
    for position, entry in enumerate(later):
        if entry.kind == "edited":
            has_edited = True
        if entry.kind not in ("ran", "passed"):
            continue
        steps = commands.steps_of(entry.text)
        may_be_corrected = position < _MOST_UNTIL_CORRECTED and not has_edited
        if commands.is_same(failed_steps, steps) or (may_be_corrected and commands.is_correction(failed_steps, steps)):
            return later[: position + 1]
    return []
