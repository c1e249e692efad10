"""Simulates daily use with five new worktrees a day, and fails unless state/ levels off by itself.

    python -m tests.stress.year [--days 365]

The hooks' steps run in this process, on a clock that starts that many days ago. Each evening, the times of the files
under state/ are set back to that clock.
"""

import argparse
import os
import time
from collections import Counter

from crumbs.hooks.dialects.claude import DIALECT
from crumbs.lifecycle.events import respond
from crumbs.memories.remember import remember
from crumbs.tasks import transitions, writing
from tests.stress.home import Prose, scratch
from tests.transcripts.talk import Talk

DAY = 86400
_WORKTREES_A_DAY = 5
_TEAM_MEMORIES = 20
_MOST_GROWTH = 1.15  # Of the last quarter's largest size, over the quarter's before.


class Year:
    def __init__(self, box, days):
        self._box = box
        self._prose = Prose(1)
        self._now = time.time() - days * DAY
        team = box.project / ".crumbs" / "memory"
        team.mkdir(parents=True)
        for number in range(_TEAM_MEMORIES):
            (team / f"{number}.md").write_text(self._prose(60))
        box.git("add", "-A")
        box.git("commit", "-qm", "Add the team's memories")

    def live_a_day(self, day):
        for number in range(_WORKTREES_A_DAY):
            name = f"work-{day}-{number}"
            folder = self._box.root / name
            self._box.git("worktree", "add", "-q", "--detach", folder)
            self._converse(name, folder, has_task=number == 0)
            self._box.git("worktree", "remove", "--force", folder)
        for path in self._box.crumbs_home.glob("state/**/*"):
            self._set_back(path)
        self._now += DAY

    def sizes(self):
        """The bytes under each entry of state/. A file takes at least one block of the disk."""
        state = self._box.crumbs_home / "state"
        sizes = Counter()
        for path in state.rglob("*"):
            if path.is_file():
                sizes[path.relative_to(state).parts[0]] += max(4096, path.stat().st_size)
        return sizes

    def _converse(self, session, folder, has_task):
        talk = Talk(self._box, session)
        prompt = self._prose(12)
        self._hook(talk, folder, "SessionStart", source="startup")
        self._hook(talk, folder, "UserPromptSubmit", prompt=prompt)
        if has_task:
            writing.new_task(self._ctx(folder), self._prose(5), activate=True)
            remember(self._ctx(folder), self._prose(80))
        talk.asks(prompt).edits("app.py").says(self._prose(30))
        self._hook(talk, folder, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(folder / "app.py")})
        self._hook(talk, folder, "Stop")
        if has_task:
            transitions.done(self._ctx(folder))
        self._hook(talk, folder, "SessionEnd")

    def _hook(self, talk, folder, name, **more):
        ctx = self._ctx(folder, door="hook", agent="claude")
        event = DIALECT.read(name, talk.payload(cwd=str(folder), hook_event_name=name, **more), ctx.env)
        ctx.session = event.session
        respond(ctx, event)

    def _ctx(self, folder, **options):
        return self._box.ctx(folder, clock=lambda: self._now, **options)

    def _set_back(self, path):
        try:
            status = path.stat()
            if max(status.st_atime, status.st_mtime) > self._now:
                os.utime(path, (min(status.st_atime, self._now), min(status.st_mtime, self._now)))
        except FileNotFoundError:
            pass  # A process in the background has just replaced it.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    days = parser.parse_args().days
    totals = []
    with scratch() as box:
        year = Year(box, days)
        for day in range(1, days + 1):
            year.live_a_day(day)
            sizes = year.sizes()
            totals.append(sizes.total())
            if day % 30 == 0 or day == days:
                largest = ", ".join(f"{name} {size / 1e6:.1f}" for name, size in sizes.most_common(5))
                print(f"Day {day:3}: {sizes.total() / 1e6:5.1f} MB ({largest})", flush=True)
        assert not box.log, box.log[-2000:]
    quarter = days // 4
    assert max(totals[-quarter:]) < _MOST_GROWTH * max(totals[-2 * quarter : -quarter]), "state/ is still growing"


if __name__ == "__main__":
    main()
