"""Labels a task by whether a machine could tell that it is done. The criteria are read, and never run."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from crumbs.base.digest import digest
from crumbs.base.text import shorten
from crumbs.tasks.task import Task

_PROGRAMS = (
    r"pytest|py\.test|python[\d.]*|tox|nox|ruff|mypy|pyright|flake8|pylint|uvx?|poetry|npm|npx|pnpm|yarn|bun|deno"
    r"|jest|vitest|mocha|tsc|eslint|cargo|gofmt|golangci-lint|mvn|gradle|dotnet|rspec|rake|rubocop|phpunit|ctest"
    r"|cmake|bazel|grep|rg|curl|shellcheck|pre-commit|kubectl|terraform|jq|cmp|true|false"
)
# These programs' names are also plain words, which may start a sentence.
_WORDS = r"make|go|test|just|node|git|sh|bash|diff|find|docker|bundle|mix|swift|ruby|php|black|ls|cat|echo|exit|\["
_SCRIPT = r"(?:\.{1,2}/|(?:scripts?|bin|tools|\.ci|\.venv/bin)/)[\w./-]+|[\w./-]+\.sh"
_PREAMBLE = r"(?:\w+=\S* +|cd \S+ && |! )*"  # Variables, a change of folder or a negation, before the program.
_ANY_PROGRAM = r"[a-z][\w./-]*"
_WITH_FLAG = rf"{_ANY_PROGRAM} (?:\S+ )*--?[A-Za-z]"
_WITH_TARGET = r"(?:make|just|go|mix|swift) (?:test|check|lint|build|vet)\b"

_CODE_SPAN = r"`+ ?\$? ?([^`]+?) ?`+"
_COMMAND_IN_BACKTICKS = rf"{_PREAMBLE}(?:(?:{_PROGRAMS}|{_WORDS}|{_SCRIPT})(?: |$)|{_WITH_FLAG})"
_BARE_COMMAND = rf"{_PREAMBLE}(?:(?:{_PROGRAMS}|{_SCRIPT})(?: |$)|(?:{_WORDS}) -|{_WITH_TARGET})"
_PROSE = r" (?:the|an?|is|are|was|has|have|should|must|no longer|looks?|feels?|with|and|to|of) "
_SUCCEEDS = r" (?:pass(?:es)?|succeeds|exits|returns 0|is green|is clean|runs)\b"
_NOT_COMPUTED = ("user", "sharing")  # The values of `fitness_by` whose label is not worked out from the criteria.


class _Fitness(NamedTuple):
    label: Literal["machine", "split", "human"]
    reason: str


def command_in(criterion: str) -> str:
    """Returns the command that checks a criterion, or "". A name or a path in backticks is not a command."""
    for span in re.finditer(_CODE_SPAN, criterion):
        if _is_command(span, criterion):
            return span[1]
    if criterion.startswith("$ "):
        return criterion.removeprefix("$ ")
    subject = re.split(_SUCCEEDS, criterion)[0]
    if re.match(_BARE_COMMAND, subject) and not re.search(_PROSE, subject):
        return subject
    return ""


def commands(task: Task) -> list[str]:
    """Returns the commands in the task's criteria."""
    found = [command_in(criterion) for criterion in task.criteria]
    return [command for command in found if command]


def relabel(task: Task) -> bool:
    """Brings the task's label up to date, and returns whether that changed anything."""
    if is_overridden(task):
        return False
    task.fitness_by = ""
    fitness = _judge(task)
    if task.fitness == fitness.label and task.fitness_reason == fitness.reason and not is_stale(task):
        return False
    task.fitness = fitness.label
    task.fitness_reason = fitness.reason
    task.fitness_for = _digest_of_words(task)
    return True


def override(task: Task, label: str, reason: str) -> None:
    task.fitness = label
    task.fitness_reason = reason or "the user said so"
    task.fitness_for = _digest_of_words(task)
    task.fitness_by = "user"


def remove_label(task: Task) -> None:
    task.fitness = ""
    task.fitness_reason = ""
    task.fitness_for = ""
    task.fitness_by = ""


def label_after_sharing(task: Task, before: Task | None) -> None:
    """Labels a task that came from a shared remote. No runner gets a colleague's words until the user says so."""
    if before and (_digest_of_words(before) == _digest_of_words(task) or _keeps_runners_away(before)):
        task.fitness = before.fitness
        task.fitness_reason = before.fitness_reason
        task.fitness_for = before.fitness_for
        task.fitness_by = before.fitness_by
        return
    override(task, "human", "a colleague wrote it; read it, then give it to runners with `--set machine`")
    task.fitness_by = "sharing"


def is_overridden(task: Task) -> bool:
    return task.fitness_by in _NOT_COMPUTED and not is_stale(task)


def is_stale(task: Task) -> bool:
    """True if the title, description or criteria changed after the task got its label.

    A person's word that keeps runners away outlasts an edit, which an agent could otherwise use to lift it.
    """
    return not _keeps_runners_away(task) and task.fitness_for != _digest_of_words(task)


def _keeps_runners_away(task: Task) -> bool:
    return task.fitness_by in _NOT_COMPUTED and task.fitness != "machine"


def _is_command(span: re.Match[str], criterion: str) -> bool:
    """True if the code in backticks looks like a command, or if the criterion treats it as one."""
    code = span[1]
    if re.match(_COMMAND_IN_BACKTICKS, code):
        return True
    if not re.match(rf"{_ANY_PROGRAM}(?: |$)", code):
        return False
    if re.match(_SUCCEEDS, criterion[span.end() :]):
        return True
    is_whole_criterion = span[0] == criterion.rstrip(".")
    return is_whole_criterion and " " in code


def _judge(task: Task) -> _Fitness:
    if not task.criteria:
        return _Fitness("human", "it has no acceptance criteria")
    prose = [criterion for criterion in task.criteria if not command_in(criterion)]
    if not prose:
        return _Fitness("machine", "every criterion is a command")
    if len(prose) == len(task.criteria):
        return _Fitness("human", "no criterion is a command")
    example = shorten(prose[0], 80)
    return _Fitness("split", f'{len(prose)} of {len(task.criteria)} criteria need a person, such as "{example}"')


def _digest_of_words(task: Task) -> str:
    words = "\n".join([task.title, task.description, *task.criteria])
    return digest(words, 4).hex()
