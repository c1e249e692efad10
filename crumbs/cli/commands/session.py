"""The `session` and `timeline` commands."""

from __future__ import annotations

import sys
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import CONFIRMED
from crumbs.cli.terminal import is_terminal, text_or_input
from crumbs.records.request import from_json
from crumbs.records.results import SessionResult
from crumbs.records.session import record_session
from crumbs.records.timeline import KINDS, timeline
from crumbs.records.wording import session_receipt, timeline_text

_EXAMPLE = (
    'crumbs session "Moved the jobs to Dramatiq." --decision "Retries back off exponentially." --next "Remove Celery"'
)


def _record(ctx: Context, summary: str = "", **flags: Any) -> SessionResult:
    if summary in ("list", "show"):
        raise UsageError(f"`crumbs session` saves a record and has no {summary}; `crumbs timeline` lists the records.")
    is_piped = summary == "-" or not (summary or is_terminal(sys.stdin))
    text = text_or_input("-" if is_piped else summary)
    if not text.strip():
        raise UsageError(f"`crumbs session` needs SUMMARY, or JSON on standard input, as in: {_EXAMPLE}")
    is_json = is_piped and "".join(text[:200].split()).startswith(("{", '["', "[{", "[]"))
    piped: dict[str, Any] = from_json(text) if is_json else {"summary": text}
    arguments = piped | flags
    # A repeatable flag adds to the JSON's list, and any other replaces its value.
    for key, value in flags.items():
        if isinstance(value, list):
            arguments[key] = [*piped.get(key, ()), *value]
    return record_session(ctx, **arguments)


COMMANDS = (
    Command(
        "session",
        "Record what a session concluded: decisions, problems solved and next steps.",
        _record,
        lambda data, ctx: session_receipt(data, ctx.clock()),
        [
            Operand(
                "summary", "The conclusion. - or none reads it, or JSON, from stdin.", takes="words", optional=True
            ),
            Option("--decision", "A choice that was made, with its reason.", "TEXT", key="decisions", repeats=True),
            Option("--solved", "A saved problem's REF, REF: FIX, or what failed and its fix.", "TEXT", repeats=True),
            Option("--lesson", "Something that was learned.", "TEXT", key="lessons", repeats=True),
            Option("--done", "An earlier next step or a goal that is finished.", "REF", repeats=True),
            Option("--problem", "Something that is still unsolved.", "TEXT", key="problems", repeats=True),
            Option(
                "--next", "A next step; it is open until done, or for 30 days.", "TEXT", key="next_steps", repeats=True
            ),
            Option("--title", "A short name. By default, the start of the summary.", "TITLE"),
            Option("--tag", "A label for the record and its new parts.", "TAG", key="tags", repeats=True),
            CONFIRMED,
        ],
        details="Each part is an ordinary memory, linked from the record. Repeating a record saves nothing twice. The "
        "JSON's keys are summary, title, tags, decisions, solved, lessons, done, problems and next_steps.",
        examples=[_EXAMPLE, 'crumbs session "Celery is gone." --done "Remove Celery"'],
    ),
    Command(
        "timeline",
        "List sessions, decisions, problems, goals and tasks by date.",
        timeline,
        lambda data, ctx: timeline_text(data, ctx.clock()),
        [
            Option("--since", "Only from a date, or within a span such as 30d.", "WHEN"),
            Option("--until", "Only up to the end of a date, or up to a span ago.", "WHEN"),
            Option("--type", "Only entries of this type.", "TYPE", choices=KINDS),
            Option("--limit", "At most this many entries, newest first; 50 by default.", "N"),
        ],
        examples=["crumbs timeline", "crumbs timeline --since 2w --type session"],
    ),
)
