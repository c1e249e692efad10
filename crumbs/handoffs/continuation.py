"""What a conversation takes over from the handoff that it was given, when the user says to go on with that work.

Its own handoff soon stands in for the given one, and would otherwise lack all that it has not touched yet.
"""

from __future__ import annotations

import re

from crumbs.handoffs.file import ASKED, CONTINUES, FAILING, FILES, NEXT_STEPS, PLAN, Handoff
from crumbs.transcripts.item import COMMAND, EDIT, PROMPT, TranscriptItem
from crumbs.transcripts.item import PLAN as PLAN_ITEM

_CARRIED = "Carried over, perhaps done since:"
_GO_ON = (
    r"(?i)(?:(?:ok|okay|yes|sure|please|now|let'?s|can you)\W+)*"
    r"(?:(?:continue|carry on|keep going|go on|proceed)(?:\W*$|\W+(?:with|from|where|working|the|please|and)\b)"
    r"|(?:pick up|resume) (?:from )?where\b|(?:resume|go ahead|do it|ok|okay|yes)\W*$)"
)


def taken_over(given: Handoff, first_prompt: str) -> list[TranscriptItem]:
    """As items that come before the conversation's own, so that a command which now passes is cleared."""
    if not (given.request() and re.match(_GO_ON, first_prompt[:200])):
        return []
    found = [TranscriptItem(PROMPT, CONTINUES + given.request())]
    found += [TranscriptItem(EDIT, path) for path in reversed(_listed(given, FILES))]
    for entry in reversed(_listed(given, FAILING)):
        if parts := re.fullmatch(r"(``|`) ?(.+?) ?\1(?:: (.*))?", entry):
            found.append(TranscriptItem(COMMAND, parts[2], failed=True, output=parts[3] or ""))
    steps = tuple((step, _marked(step, " "), True) for step in _listed(given, PLAN))
    return [*found, TranscriptItem(PLAN_ITEM, steps=steps)]


def next_steps_taken_over(given: Handoff, sections: dict[str, str]) -> dict[str, str]:
    """The given handoff's next steps, for a first handoff whose `sections` continue it."""
    steps = given.sections.get(NEXT_STEPS, "").strip()
    is_continued = sections.get(ASKED, "").startswith(f"- {CONTINUES}")
    return {NEXT_STEPS: _marked(steps, "\n")} if steps and is_continued else {}


def _listed(given: Handoff, heading: str) -> list[str]:
    lines = given.sections.get(heading, "").split("\n")
    return [line[2:].strip() for line in lines if line.startswith("- ") and not re.fullmatch(r"- and \d+ more", line)]


def _marked(text: str, gap: str) -> str:
    return text if text.startswith(_CARRIED) else _CARRIED + gap + text
