"""Where a conversation's work stands, worked out from its items with no model."""

from __future__ import annotations

import os
import re

from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import encode, one_line, shorten, without_colours, without_surrogates
from crumbs.handoffs import file as handoff
from crumbs.transcripts import item as transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.transcripts.item import TranscriptItem

_LATER_REQUESTS, _FILES, _FAILURES, _STEPS = 3, 30, 5, 20

# These say "no" with their exit code, which is an answer and not a failure.
_QUESTIONS = ("grep", "rg", "egrep", "fgrep", "test", "[", "which", "type", "command", "pgrep", "cmp")
_NOT_WORK = r"(?:\S*/)?(?:date|pwd|whoami|ls|git (?:status|log|branch(?= --show-current|$)))(?: |$)"
_CRUMBS = r"(?:(?:\S*/)?crumbs(?:-launcher)?|\S*python\S* (?:-m crumbs|-I .*/crumbs/__main__\.py))(?: |$)"
# These mostly fail because the agent guessed a path, so they never crowd out a build or a test.
_LOOKS = (*_QUESTIONS, "ls", "cat", "head", "tail", "sed", "find", "stat", "wc", "cd")
_RUNNERS = r"(?:(?:uv|poetry|pipenv) run |npx |python3? -m )+"
_COSMETIC = ("2>&1", "-q", "-qq", "-v", "-vv", "-x", "--quiet", "--verbose", "--no-color")
_ASSENT = (
    r"(?i)(?:(?:yes|yep|y|ok|okay|sure|please|thanks|thank you|good|great|continue|go on|go ahead|carry on|proceed"
    r"|keep going|resume|do it|let'?s|where (?:we|you) left off|pick up|from)\b[\s,.!]*)+"
)
_TROUBLE = r"(?i)error|fail|fatal|panic|exception|cannot|not found|no such|denied"


class Progress:
    """Holds text as it came until `settle`, so that only what is kept has to be redacted."""

    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.asked: list[str] = list(saved.get("asked", ()))
        self.files: dict[str, None] = dict(saved.get("files", {}))
        self.failing: dict[bytes, tuple[str, str]] = dict(saved.get("failing", {}))
        self.plan: dict[str, str] = dict(saved.get("plan", {}))
        self.conclusion: str = saved.get("conclusion", "")
        self.has_work: bool = saved.get("has_work", False)
        self.is_concluded: bool = saved.get("is_concluded", False)
        self.ends_aside: bool = saved.get("ends_aside", False)

    def add(self, item: TranscriptItem) -> None:
        if item.kind == transcript.PROMPT:
            self._ask(item.text)
            self.is_concluded = self.ends_aside = False
        elif item.kind == transcript.REPLY:
            self.ends_aside = item.is_aside
            if not (item.is_aside and self.is_concluded):
                self.conclusion, self.is_concluded = item.text, True
        elif item.kind == transcript.EDIT:
            self.files.pop(item.text, None)
            self.files[item.text] = None
            self.has_work, self.is_concluded = True, False
        elif item.kind == transcript.COMMAND:
            self._run(item)
        elif item.kind == transcript.PLAN:
            self._plan(item)

    def settle(self) -> dict[str, Any]:
        """Redacts and shortens what is kept, and returns it for saving."""
        self.asked = [_both_ends(text, 360) for text in self.asked]
        self.files = dict.fromkeys(redact(path)[0] for path in list(self.files)[-10 * _FILES :])
        self.failing = {key: (_brief(line, 160), _cause(output)) for key, (line, output) in self.failing.items()}
        self.plan = {key: _brief(text, 160) for key, text in list(self.plan.items())[: 10 * _STEPS]}
        self.conclusion = _both_ends(self.conclusion, 500)
        return dict(vars(self))

    def sections(self, worktree: str, inherited: str = "") -> dict[str, str]:
        """The most telling entry comes first in each. `inherited` is the request that "continue" refers to."""
        self.settle()
        first, later = self.asked[:1], self.asked[:0:-1]
        if inherited and first and re.fullmatch(_ASSENT, first[0]):
            first = [handoff.CONTINUES + inherited]
        files = list(dict.fromkeys(one_line(_relative(path, worktree)) for path in reversed(self.files)))
        newest_first = reversed(self.failing.values())
        failing = sorted(newest_first, key=lambda failure: _is_look(failure[0]))
        failures = [_code(line) + f": {cause}" * bool(cause) for line, cause in failing]
        entries = {
            handoff.ASKED: [*first, *(("Before that: " if n else "Latest: ") + text for n, text in enumerate(later))],
            handoff.FAILING: failures,
            handoff.FILES: _at_most(_FILES, files),
            handoff.PLAN: _at_most(_STEPS, list(self.plan.values())),
            handoff.CONCLUSION: [self.conclusion],
        }
        return {name: "\n".join(f"- {entry}" for entry in its if entry) for name, its in entries.items()}

    def _ask(self, text: str) -> None:
        if not self.asked:
            self.asked = [text]
        elif text != self.asked[-1] and not (len(text) < 80 and re.fullmatch(_ASSENT, text)):
            self.asked[1:] = [*self.asked[1:], text][-_LATER_REQUESTS:]

    def _run(self, item: TranscriptItem) -> None:
        if "crumbs" in item.text and _only_tends_memory(item.text):
            return
        words = _words(item.text)
        key, is_question = digest(" ".join(words)), _last_program(item.text) in _QUESTIONS
        is_alone = not re.search(r"&&|;|\|\||\n", " ".join(words) + "\n" * ("\n" in item.text))
        if is_alone and not item.failed and key not in self.failing and re.match(_NOT_WORK, " ".join(words)):
            return
        self.has_work, self.is_concluded = True, False
        if item.failed is None:
            return
        self.failing.pop(key, None)
        if not item.failed:
            # When a whole test suite passes, so does the part of it that failed.
            if self.failing and not is_question and any(word.endswith(("test", "tests", "jest")) for word in words):
                self.failing = {k: v for k, v in self.failing.items() if not _is_part(_words(v[0]), words)}
        elif item.output.strip() or not is_question:
            self.failing[key] = item.text, item.output
            if len(self.failing) > _FAILURES:
                del self.failing[min(self.failing, key=lambda key: not _is_look(self.failing[key][0]))]

    def _plan(self, item: TranscriptItem) -> None:
        if item.is_whole:
            self.plan = {}
        for name, text, is_open in item.steps:
            key = digest(name).hex()
            if not is_open:
                self.plan.pop(key, None)
            elif text:
                self.plan[key] = text


def _words(line: str) -> list[str]:
    """A command without what does not decide whether it passes."""
    words = [word for word in line.split() if word not in _COSMETIC]
    if words[:1] == ["cd"] and os.path.isabs("".join(words[1:2])) and words[2:3] == ["&&"]:
        words = words[3:]
    return [word.rstrip("/") or word for word in re.sub(f"^{_RUNNERS}", "", " ".join(words)).split()]


def _only_tends_memory(line: str) -> bool:
    """Even a failure of crumbs is none of the project's, and its handoff would hide that of the real work."""
    from crumbs.model.shell import simple_commands

    commands = simple_commands(line.replace("2>&1", ""))
    others = [words for words in commands if not re.match(_CRUMBS, " ".join(words))]
    return len(others) < len(commands) and all(os.path.basename(words[0]) in (*_LOOKS, "echo") for words in others)


def _last_program(line: str) -> str:
    """The one whose exit code is the line's."""
    words = re.split(r"\s(?:&&|\|)\s", line)[-1].split()
    return os.path.basename(words[0]) if words else ""


def _is_look(line: str) -> bool:
    words = _words(line)
    return bool(words) and os.path.basename(words[0]) in _LOOKS and _last_program(line) in _LOOKS


def _is_part(failed: list[str], suite: list[str]) -> bool:
    whole, rest = " ".join(suite), " ".join(failed).removeprefix(" ".join(suite))
    is_inside = " ".join(failed).startswith((f"{whole} ", f"{whole}/", f"{whole}::"))
    return is_inside and "|" not in suite and not {"&&", ";", "||", "|"} & set(rest.split())


def _both_ends(text: str, most_bytes: int) -> str:
    """A request often follows a pasted log, and a reply ends with what remains."""
    if len(encode(text)) <= most_bytes:
        return _brief(text, most_bytes)
    start, end = _brief(text, most_bytes // 2), encode(one_line(redact(text[-32_000:])[0]))
    if len(end) <= most_bytes and len(text) <= 32_000:
        return end.decode()
    tail = end[-(most_bytes // 2 - 1) :].decode("utf-8", "ignore")
    return f"{start} {tail.partition(' ')[2] or tail}"


def _brief(text: str, most_bytes: int) -> str:
    """One line. Redaction comes first, since it would not know half of a secret."""
    line = one_line(redact(text[:8000])[0])
    data = encode(line)
    if len(data) <= most_bytes:
        return data.decode()
    return shorten(data.decode(), len(data[: most_bytes - 3].decode("utf-8", "ignore")))


def _cause(output: str) -> str:
    """The last lines that name an error, or else the last lines."""
    plain = redact(without_colours(output))[0]
    lines = [line for raw in plain.splitlines() if (line := raw.strip(" \t=_"))]
    telling = [line for line in lines if re.search(_TROUBLE, line)] or lines
    return _brief(" | ".join(telling[-2:]), 240)


def _code(line: str) -> str:
    return f"`` {line} ``" if "`" in line else f"`{line}`"


def _relative(path: str, worktree: str) -> str:
    inside = os.path.join(worktree, "")
    if os.path.isabs(path) and not path.startswith(inside) and "\0" not in path:
        real = os.path.realpath(without_surrogates(path))
        path = real if real.startswith(inside) else path
    return path.removeprefix(inside)


def _at_most(most: int, entries: list[str]) -> list[str]:
    return entries if len(entries) <= most else [*entries[:most], f"and {len(entries) - most} more"]
