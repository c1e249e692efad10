"""A handoff: where one conversation's work stands, as Markdown sections that a person may edit."""

from __future__ import annotations

from crumbs.model import block, times
from crumbs.model.frontmatter import Document

NEXT_STEPS = "Next steps"
ASKED = "Asked"
FAILING = "Still failing"
FILES = "Files edited"
PLAN = "Open plan items"
SUMMARY = "Summary"
CONCLUSION = "Last conclusion"
EARLIER_STEPS = "Earlier next steps"
CONTINUES = "Continues: "

_ORDER = ("", ASKED, NEXT_STEPS, SUMMARY, FAILING, FILES, PLAN, CONCLUSION)
_URGENCY = (ASKED, NEXT_STEPS, FAILING, FILES, CONCLUSION, PLAN, SUMMARY)
_SPELLINGS = {heading.lower(): heading for heading in (*_ORDER, EARLIER_STEPS)}
FIELDS = ("agent", "session", "updated", "branch", "commit", "worktree")
_LONG_LINE = 400


class Handoff:
    """`sections` holds the text under each `##` heading, and under "" what stands above the first."""

    agent = session = updated = branch = commit = worktree = ""

    def __init__(self, name: str, text: str = "") -> None:
        self.name, self._document = name, Document(text)
        self.id = name.removesuffix(".md").rpartition("_")[2]
        entries = self._document.entries
        vars(self).update({field: entries[field].text() for field in FIELDS if field in entries})
        self.updated = times.parse_instant(self.updated) or ""
        lines: dict[str, list[str]] = {"": []}
        heading = ""
        for line in self._document.body.split("\n"):
            if line.startswith("## "):
                heading = _SPELLINGS.get(line[3:].strip(" :").lower(), line[3:].strip())
            else:
                lines.setdefault(heading, []).append(line)
        self.sections = {heading: "\n".join(its).strip("\n") for heading, its in lines.items()}

    def set_section(self, heading: str, text: str) -> None:
        """A heading inside the text is lowered, so that it stays inside."""
        self.sections[heading] = f"\n{text}".replace("\n## ", "\n### ").strip("\n")

    def render(self) -> str:
        for field in FIELDS:
            if value := getattr(self, field):
                self._document.set(field, value, FIELDS)
            else:
                self._document.remove(field)
        self._document.body = self.body()
        return self._document.render()

    def body(self) -> str:
        parts = (f"## {name}\n\n" * bool(name) + self.sections[name] for name in self._headings())
        return "\n\n".join(parts)

    def request(self) -> str:
        """What the work began with, also when that was in an earlier conversation."""
        return self.sections.get(ASKED, "").partition("\n")[0].removeprefix("- ").removeprefix(CONTINUES)

    def label(self, now: float) -> str:
        """Such as "codex, 2 h ago, on main at 6eefc3c"."""
        place = " ".join(f"{word} {name}" for word, name in (("on", self.branch), ("at", self.commit[:7])) if name)
        return ", ".join(filter(None, (self.agent, times.age(self.updated, now), place)))

    def excerpt(self, room: int) -> tuple[str, bool]:
        """As many whole entries as fit in `room` bytes, and whether that is all of them.

        Each section takes one in turn, so that none crowds out another. The agent's next steps take three.
        """
        headings = [name for name in self._headings() if name != EARLIER_STEPS]
        waiting = {name: _entries(block.defuse(self.sections[name])) for name in headings}
        titles = {name: block.defuse(f"{name}:\n") * bool(name) for name in headings}
        taken: dict[str, list[str]] = {name: [] for name in headings}
        turns = [name for name in dict.fromkeys((*_URGENCY, *headings)) if name in headings]
        is_first_round = is_whole = True
        while any(waiting.values()):
            for name in turns:
                for _ in range(3 if name == NEXT_STEPS and not is_first_round else 1):
                    if not waiting[name]:
                        break
                    entry = waiting[name].pop(0)
                    cost = block.size(titles[name] * (not taken[name]) + entry) + 1
                    if cost > room:
                        waiting[name], is_whole = [], False
                    else:
                        taken[name].append(entry)
                        room -= cost
            is_first_round = False
        return "\n".join(titles[name] + "\n".join(taken[name]) for name in headings if taken[name]), is_whole

    def _headings(self) -> list[str]:
        return [name for name in dict.fromkeys((*_ORDER, *self.sections)) if self.sections.get(name, "").strip()]


def _entries(text: str) -> list[str]:
    """The lines. A long paragraph counts as its sentences, so that its start can be given."""
    entries = []
    for line in text.split("\n"):
        is_paragraph = block.size(line) > _LONG_LINE and not line.startswith("- ")
        entries += line.replace(". ", ".\n").replace("。", "。\n").split("\n") if is_paragraph else [line]
    return [entry.rstrip() for entry in entries if entry.strip()]
