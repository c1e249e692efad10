"""Draws a map of many memories by topic, so that an agent knows what there is to search for."""

from __future__ import annotations

from crumbs.base.text import one_line, shorten
from crumbs.model.block import defuse, size
from crumbs.model.terms import STOP_WORDS, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory

HEADING = "## What else is saved, by topic (how many, and the notes that others link to most)"

# Notes on any subject have these in their titles.
_NO_TOPIC = STOP_WORDS | frozenset(
    "add added always analysis bug bugs change changes fact feature features feedback fix fixed fixes guide "  # noqa: SIM905
    "index issue issues learning learnings lesson lessons memory mode need needs never new note notes number "
    "observations one only part pattern patterns per project reference rule rules run runs set summary two "
    "update use used uses using via work works".split()
)
_WORDS_FROM_A_TITLE = 5
_LATER_WORD = 0.4  # What a word counts for when it is not a note's first.
_SMALLEST_TOPIC = 3
_MOST_TOPICS = 40
_CANDIDATES = 300
_EXAMPLES = 2
_LONGEST_TITLE = 60
_SHARE_FOR_NAMES = 0.2


class Note:
    """As much of a memory as the map needs. `connections` grows with the links to it and from it."""

    def __init__(self, id: str, title: str, topics: list[str]) -> None:
        self.id = id
        self.title = title
        self.topics = topics
        self.connections = 0.0


def topics_of(memory: Memory) -> list[str]:
    """Returns the words that it could be filed under, likeliest first: its tags, its folder and its title's start."""
    chosen = [tag.lower().replace(" ", "-") for tag in memory.tags]
    path = memory.source.partition("#")[0] if memory.source else memory.file
    folders = path.split("/")[:-1]
    if len(folders) > 1 and folders[-2] in ("memory", "memories"):
        chosen.append(folders[-1].lower().replace(" ", "-"))
    words = plain(memory.title.replace("_", " ")).split()
    telling = [word for word in words if len(word) > 1 and word[0].isalpha() and word not in _NO_TOPIC]
    return list(dict.fromkeys(chosen + telling[:_WORDS_FROM_A_TITLE]))


def topic_map(notes: list[Note], room: int) -> str:
    """Gives each of the largest topics a line, and then names the others, in at most `room` bytes."""
    topics = _largest_topics(notes)
    lines = [HEADING]
    free = room - size(HEADING)
    names = [defuse(f"{topic} ({len(members):,})") for topic, members in topics]
    named: set[str] = set()
    others: list[str] = []
    for position, (topic, members) in enumerate(topics):
        other_names = ", ".join(others + names[position + 1 :])
        kept_for_names = min(int(room * _SHARE_FOR_NAMES), size(other_names) + 3) if other_names else 0
        examples = _best_connected([note for note in members if note.id not in named])
        listed = "; ".join(f"{shorten(note.title, _LONGEST_TITLE)} [{note.id[:10]}]" for note in examples)
        line = defuse(one_line(f"* {topic} ({len(members):,}): {listed}"))
        if examples and size(line) < free - kept_for_names:
            lines.append(line)
            free -= size(line) + 1
            named.update(note.id for note in examples)
        else:
            others.append(names[position])
    while others and size("* " + ", ".join(others)) >= free:
        others.pop()
    if others:
        lines.append("* " + ", ".join(others))
    return "\n".join(lines) if len(lines) > 1 else ""


def _largest_topics(notes: list[Note]) -> list[tuple[str, list[Note]]]:
    """Chooses topics one by one, each time the one with the most notes that are not covered yet. Largest first."""
    members: dict[str, list[Note]] = {}
    weights: dict[str, float] = {}
    for note in notes:
        for position, topic in enumerate(note.topics):
            members.setdefault(topic, []).append(note)
            weights[topic] = weights.get(topic, 0.0) + (_LATER_WORD if position else 1.0)
    # In a large store, a word that nearly every note has tells them no further apart.
    largest = max(50, 0.8 * len(notes))
    eligible = [topic for topic in sorted(members) if _SMALLEST_TOPIC <= len(members[topic]) <= largest]
    candidates = sorted(eligible, key=lambda topic: -round(weights[topic], 1))[:_CANDIDATES]
    chosen: list[tuple[str, list[Note]]] = []
    covered: set[Note] = set()
    while candidates and len(chosen) < _MOST_TOPICS:
        best = max(candidates, key=lambda topic: round(weights[topic], 1))
        if weights[best] < _SMALLEST_TOPIC * _LATER_WORD:
            break
        candidates.remove(best)
        chosen.append((best, members[best]))
        for note in members[best]:
            if note not in covered:
                covered.add(note)
                for position, topic in enumerate(note.topics):
                    weights[topic] -= _LATER_WORD if position else 1.0
    return sorted(chosen, key=lambda topic: -len(topic[1]))


def _best_connected(notes: list[Note]) -> list[Note]:
    linked = [note for note in notes if note.connections >= 1]
    return sorted(linked, key=lambda note: (-note.connections, note.title, note.id))[:_EXAMPLES]
