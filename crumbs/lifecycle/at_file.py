"""Gives the one or two notes that are about the file which a tool is opening, though nobody attached them to it."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.core.shown import Shown, in_block
from crumbs.lifecycle.focus import NOTES_IN_A_TURN, Focus, is_everyday_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.recall.about_files import Match

_ROOM = 1500
_LONGEST_TEXT = 450
_LONGEST_PASSAGE = 300
_MOST_FILES = 5
_ALWAYS_ENOUGH = 1.1  # With this score a note is given. A file's best note needs only one of the next two.
_TIE_WITH_ITS_NAME = 0.3
_TIE_WITHOUT_ITS_NAME = 0.9
_ASKED_FOR_A_KNOWN_FILE = 0.4  # A file that has had its notes brings up more only if they suit a new prompt.


def at_files(ctx: Context, event: Event, paths: list[str], most: int) -> str:
    """Gives up to `most` notes, as far as the turn's budget goes. `paths` are from the checkout's top."""
    focus = Focus(ctx, event)
    paths = [path for path in paths if path not in focus.files_this_turn][:_MOST_FILES]
    if not paths or focus.notes_this_turn >= NOTES_IN_A_TURN:
        return ""
    from crumbs.core.view import View
    from crumbs.model.claim import claim_of
    from crumbs.recall.about_files import FileSearch, best_first

    shown = Shown(ctx, event)
    given = set(shown.load().get("given", ()))
    with View(ctx, trust_cache=True) as view:
        search = FileSearch(ctx, view, focus.asked, focus.strengths)
        matches = []
        for path in paths:
            found = worth_giving(search.matches(path, view.overlay.may_come_up))
            if path in focus.earlier_files:
                found = [match for match in found if match.asked >= _ASKED_FOR_A_KNOWN_FILE]
            matches += [match for match in found if match.memory.id not in given]
        doubts = view.overlay.doubts
        chosen: dict[str, Match] = {}
        for match in sorted(matches, key=best_first):
            if len(chosen) < most and not doubts.is_withheld(claim_of(match.memory)):
                chosen.setdefault(match.memory.id, match)
        for match in chosen.values():
            match.memory = view.overlay.marked(match.memory)
        doubts.given([claim_of(match.memory) for match in chosen.values()])

    names = dict.fromkeys(match.path.rpartition("/")[2] for match in chosen.values())
    heading = f"Saved memories about {' and '.join(names)}:"
    entries = {id: line_for(match) for id, match in chosen.items()}
    # Hosts run the hooks of parallel tool calls at once, and they share one budget.
    with shown.held():
        focus = Focus(ctx, event)
        left = min(most, NOTES_IN_A_TURN - focus.notes_this_turn)
        lines = shown.take("given", entries, _ROOM, left)
        focus.notes_this_turn += len(lines)
        focus.files_this_turn += paths
        focus.strengths |= search.strengths
        focus.save()
    return in_block(one_line(heading), lines)


def worth_giving(matches: list[Match]) -> list[Match]:
    """Keeps the strong matches of one file, and the best of those that are plainly about it."""
    if matches and is_everyday_file(matches[0].path):
        matches = [match for match in matches if match.asked >= _ASKED_FOR_A_KNOWN_FILE]
    plain = [match for match in matches if _is_plainly_about_it(match)]
    return [match for match in matches if match.score >= _ALWAYS_ENOUGH or match in plain[:1]]


def _is_plainly_about_it(match: Match) -> bool:
    least = _TIE_WITH_ITS_NAME if match.names_the_file else _TIE_WITHOUT_ITS_NAME
    return max(match.tie.strength, match.score) >= least


def line_for(match: Match) -> str:
    """A long note with no description is represented by what it says where it names the file."""
    from crumbs.model.entry import entry, has_whole_description
    from crumbs.search.excerpt import passage

    memory = match.memory
    quoted = ""
    if not has_whole_description(memory) and len(memory.body) > _LONGEST_TEXT:
        quoted = passage(memory.body, " ".join([match.path.rpartition("/")[2], *match.tie.reasons]), _LONGEST_PASSAGE)
    return entry(memory, _LONGEST_TEXT, standalone=True, passage=quoted)
