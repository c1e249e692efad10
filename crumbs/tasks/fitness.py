"""Whether a machine could tell that a task is done. The criteria are read, and never run."""

from __future__ import annotations

import re

from crumbs.base.digest import digest
from crumbs.base.text import shorten
from crumbs.tasks.task import Task

_PROGRAMS = (
    r"pytest|py\.test|python[\d.]*|tox|nox|ruff|mypy|pyright|flake8|pylint|uvx?|poetry|npm|npx|pnpm|yarn|bun|deno"
    r"|jest|vitest|mocha|tsc|eslint|cargo|gofmt|golangci-lint|mvn|gradle|dotnet|rspec|rake|rubocop|phpunit|ctest"
    r"|cmake|bazel|grep|rg|curl|shellcheck|pre-commit|kubectl|terraform|jq|cmp|true|false"
)
# These are also plain words, which may start a sentence.
_WORDS = r"make|go|test|just|node|git|sh|bash|diff|find|docker|bundle|mix|swift|ruby|php|black|ls|cat|echo|exit|\["
_SCRIPT = r"(?:\.{1,2}/|(?:scripts?|bin|tools|\.ci|\.venv/bin)/)[\w./-]+|[\w./-]+\.sh"
_SETTINGS = r"(?:\w+=\S* +|cd \S+ && |! )*"
_IS_COMMAND = rf"{_SETTINGS}(?:(?:{_PROGRAMS}|{_WORDS}|{_SCRIPT})(?: |$)|[a-z][\w./-]* (?:\S+ )*--?[A-Za-z])"
_TARGET = r"(?:make|just|go|mix|swift) (?:test|check|lint|build|vet)\b"
_IS_BARE_COMMAND = rf"{_SETTINGS}(?:(?:{_PROGRAMS}|{_SCRIPT})(?: |$)|(?:{_WORDS}) -|{_TARGET})"
_PROSE = r" (?:the|an?|is|are|was|has|have|should|must|no longer|looks?|feels?|with|and|to|of) "
_SUCCEEDS = r" (?:pass(?:es)?|succeeds|exits|returns 0|is green|is clean|runs)\b"


def command_in(criterion: str) -> str:
    """The command that checks a criterion, or nothing. A name or a path in backticks is none."""
    for match in re.finditer(r"`+ ?\$? ?([^`]+?) ?`+", criterion):
        code, after = match[1], criterion[match.end() :]
        is_called_one = re.match(_SUCCEEDS, after) or (match[0] == criterion.rstrip(".") and " " in code)
        if re.match(_IS_COMMAND, code) or (is_called_one and re.match(r"[a-z][\w./-]*(?: |$)", code)):
            return code
    if criterion.startswith("$ "):
        return criterion[2:]
    bare = re.split(_SUCCEEDS, criterion)[0]
    return bare if re.match(_IS_BARE_COMMAND, bare) and not re.search(_PROSE, bare) else ""


def commands(task: Task) -> list[str]:
    return list(filter(None, map(command_in, task.criteria)))


def judge(task: Task) -> tuple[str, str]:
    """The label, and the reason for it."""
    if not task.criteria:
        return "human", "it has no acceptance criteria"
    prose = [criterion for criterion in task.criteria if not command_in(criterion)]
    if not prose:
        return "machine", "every criterion is a command"
    if len(prose) == len(task.criteria):
        return "human", "no criterion is a command"
    return "split", f'{len(prose)} of {len(task.criteria)} criteria need a person, such as "{shorten(prose[0], 80)}"'


def relabel(task: Task) -> bool:
    """Whether that changed anything."""
    before = task.fitness, task.fitness_reason, task.fitness_for
    task.fitness, task.fitness_reason, task.fitness_for = after = (*judge(task), _wording(task))
    return before != after


def is_stale(task: Task) -> bool:
    return task.fitness_for != _wording(task)


def _wording(task: Task) -> str:
    return digest("\n".join([task.title, task.description, *task.criteria]), 4).hex()
