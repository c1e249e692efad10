import time

import pytest

from crumbs.hooks.dialects.claude import DIALECT as CLAUDE
from crumbs.lifecycle.events import respond
from crumbs.tasks import reading, writing


class Work:
    """A project's tasks in this process, with a clock that the test moves."""

    def __init__(self, box):
        self.box, self.ahead = box, 0
        self.ctx = self.at(box.project)

    def at(self, folder, **options):
        return self.box.ctx(folder, clock=lambda: time.time() + self.ahead, **options)

    def new(self, title="Retry uploads", **details):
        return writing.new_task(self.ctx, title, **details)["task"]["id"]

    def show(self, ref=""):
        return reading.show_task(self.ctx, ref)["task"]

    def kinds(self, ref=""):
        return [entry["kind"] for entry in self.show(ref)["timeline"]]

    def hook(self, name, dialect=CLAUDE, env=None, cwd=None, **payload):
        ctx = self.at(cwd or self.box.project, door="hook", agent="claude", session="s1")
        reply = respond(ctx, dialect.read(name, {"session_id": "s1", "cwd": ctx.cwd} | payload, env or {}))
        assert self.box.log == ""
        return reply

    def edit(self, path="app.py", event="PostToolUse", **options):
        self.hook(event, tool_name="Edit", tool_input={"file_path": str(path)}, **options)

    def run(self, command="pytest", event="PostToolUse", **options):
        self.hook(event, tool_name="Bash", tool_input={"command": command}, **options)


@pytest.fixture
def work(box):
    return Work(box)
