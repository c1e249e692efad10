"""Lets a conversation take over the handoff that it was given, when the user says to go on with that work.

Its own handoff soon replaces the given one, and would otherwise lack everything that it has not touched yet.
"""

from __future__ import annotations

import re

from crumbs.handoffs.file import ASKED, CONTINUES, FAILING, FILES, NEXT_STEPS, PLAN, Handoff
from crumbs.transcripts.item import COMMAND, EDIT, PROMPT, TodoStep, TranscriptItem
from crumbs.transcripts.item import PLAN as PLAN_ITEM

_CARRIED_OVER = "Carried over, perhaps done since:"
_SAYS_GO_ON = (
    r"(?i)(?:(?:ok|okay|yes|sure|please|now|let'?s|can you)\W+)*"
    r"(?:(?:continue|carry on|keep going|go on|proceed)(?:\W*$|\W+(?:with|from|where|working|the|please|and)\b)"
    r"|(?:pick up|resume) (?:from )?where\b|(?:resume|go ahead|do it|ok|okay|yes)\W*$)"
)
_SEARCHED_CHARACTERS = 200
_FAILURE_ENTRY = r"(``|`) ?(?P<command>.+?) ?\1(?:: (?P<cause>.*))?"
_COUNT_OF_THE_REST = r"- and \d+ more"


def items_taken_over(given: Handoff, first_prompt: str) -> list[TranscriptItem]:
    """Turns the handoff back into items, if the prompt says to go on.

    They come before the conversation's own items, so a command that passes now clears its earlier failure.
    """
    if not (given.request() and re.match(_SAYS_GO_ON, first_prompt[:_SEARCHED_CHARACTERS])):
        return []
    items = [TranscriptItem(PROMPT, CONTINUES + given.request())]
    # A handoff lists the newest first.
    for path in reversed(_list_entries(given, FILES)):
        items.append(TranscriptItem(EDIT, path))
    for entry in reversed(_list_entries(given, FAILING)):
        failure = re.fullmatch(_FAILURE_ENTRY, entry)
        if failure:
            items.append(TranscriptItem(COMMAND, failure["command"], failed=True, output=failure["cause"] or ""))
    steps = [TodoStep(step, _mark_carried_over(step, " "), is_open=True) for step in _list_entries(given, PLAN)]
    items.append(TranscriptItem(PLAN_ITEM, steps=tuple(steps)))
    return items


def next_steps_taken_over(given: Handoff, sections: dict[str, str]) -> str:
    """Returns the given handoff's next steps if the new `sections` continue its work, and otherwise an empty text."""
    steps = given.sections.get(NEXT_STEPS, "").strip()
    is_continued = sections.get(ASKED, "").startswith(f"- {CONTINUES}")
    if steps and is_continued:
        return _mark_carried_over(steps, "\n")
    return ""


def _list_entries(given: Handoff, heading: str) -> list[str]:
    entries = []
    for line in given.sections.get(heading, "").split("\n"):
        if line.startswith("- ") and not re.fullmatch(_COUNT_OF_THE_REST, line):
            entries.append(line.removeprefix("- ").strip())
    return entries


def _mark_carried_over(text: str, separator: str) -> str:
    if text.startswith(_CARRIED_OVER):
        return text
    return _CARRIED_OVER + separator + text
