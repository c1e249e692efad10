"""Writers that keep changing one store, through the command line, MCP and hooks, and by hand."""

import json
import os
import random
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

from tests.mcp.talk import calling, opening
from tests.stress.audit import Promises, wording
from tests.transcripts.talk import Talk

_HOOK_SECONDS = 8


class Unanswered(Exception):
    """The process was killed, or found the store busy for too long, so nothing is promised."""


class Crowd:
    """Whoever holds `still` knows that no process is started, and no promise added, meanwhile."""

    def __init__(self, box, program):
        self.box, self.program = box, program
        self.promises, self.tally, self.processes = Promises(), Counter(), []
        self.still, self.is_over = threading.Lock(), False

    def start(self, *arguments, stdin=subprocess.PIPE):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.still:
            process = subprocess.Popen([*self.program, *arguments], cwd=self.box.project, env=self.box.env, **pipes)
            self.processes = [other for other in self.processes if other.returncode is None] + [process]
        return process

    def run(self, *arguments, stdin=subprocess.DEVNULL):
        process = self.start(*arguments, stdin=stdin)
        output, errors = process.communicate()
        if process.returncode == -9:
            raise Unanswered
        if process.returncode:
            self.refused(errors.decode())
        return output

    def refused(self, message):
        is_for_a_hand_edit = "was edited while crumbs was changing it" in message
        assert is_for_a_hand_edit or "Another crumbs process has held" in message, message
        with self.still:
            self.tally["refused for a hand edit" if is_for_a_hand_edit else "busy"] += 1
        raise Unanswered


class Writer:
    door = ""

    def __init__(self, crowd, number):
        self.crowd, self.name, self.random = crowd, f"w{number}", random.Random(number)

    def work(self, least):
        """Until the run is over, and at least this many writes have been tried."""
        step = 0
        while step < least or not self.crowd.is_over:
            step += 1
            try:
                promise = self.write(step)
            except Unanswered:
                continue
            with self.crowd.still:
                promise(self.crowd.promises)
                self.crowd.tally[self.door] += 1


class Rememberer(Writer):
    """Saves a memory, then edits and replaces it a few times, and adds notes to the shared task."""

    last = None

    def write(self, step):
        action = self.random.choice(["save", "edit", "replace", "replace", "note"])
        if action == "note":
            self.note(note := f"note {step} of {self.name}")
            return lambda promises: promises.notes.add(note)
        last, self.last = self.last, None  # After a kill it does not know what stands, and begins anew.
        topic, id = last if last and action != "save" else (f"topic{self.name}x{step}", "")
        id = (self.edit if id and action == "edit" else self.save)(wording(topic, step), id)["memory"]["id"]
        self.last = topic, id
        return lambda promises: (promises.ids.add(id), promises.versions.update({topic: step}))


class Typist(Rememberer):
    door = "cli"

    def save(self, text, old):
        return json.loads(self.crowd.run("remember", text, "--json", *["--supersedes", old] * bool(old)))

    def edit(self, text, id):
        return json.loads(self.crowd.run("edit", id, "--text", text, "--json"))

    def note(self, text):
        self.crowd.run("task", "log", text)


class Client(Rememberer):
    """Keeps its server until that is killed."""

    door, server = "mcp", None

    def work(self, least):
        try:
            super().work(least)
        finally:
            self._hang_up()

    def save(self, text, old):
        return self._call("remember", text=text, supersedes=[old] * bool(old))

    def edit(self, text, id):
        return self._call("update", ref=id, text=text)

    def note(self, text):
        self._call("task", action="log", text=text)

    def _call(self, tool, **arguments):
        if not self.server:
            self.server = self.crowd.start("mcp")
            self._exchange(opening())
        result = self._exchange(calling(tool, **arguments))["result"]
        return self.crowd.refused(result["content"][0]["text"]) if result["isError"] else result["structuredContent"]

    def _exchange(self, message):
        try:
            self.server.stdin.write(json.dumps(message).encode() + b"\n")
            self.server.stdin.flush()
            return json.loads(self.server.stdout.readline())
        except (BrokenPipeError, ValueError):
            assert self.server.wait() == -9, self.server.stderr.read()
            self._hang_up()
            raise Unanswered from None

    def _hang_up(self):
        server, self.server = self.server, None
        if server:
            server.communicate()


class Host(Writer):
    """A conversation: each turn edits a file, which is evidence for the task, and ends with a handoff."""

    door = "hook"

    def write(self, step):
        talk, file = Talk(self.crowd.box, self.name), f"{self.name}_{step}.py"
        if step % 4 == 1:
            self._hook(talk, "SessionStart", source="resume")
        talk.asks(f"Work for {self.name} turn {step}").edits(file).says("Done so far.")
        self._hook(talk, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(talk.cwd / file)})
        self._hook(talk, "Stop")
        return lambda promises: (promises.evidence.add(file), promises.requests.update({self.name: step}))

    def _hook(self, talk, event, **more):
        """A hook always exits with 0, so one that ran long enough to have given up promises nothing."""
        payload = talk.path.with_suffix(".payload")
        payload.write_text(json.dumps(talk.payload(cwd=str(talk.cwd), hook_event_name=event, **more)))
        began = time.monotonic()
        with payload.open() as stdin:
            self.crowd.run("hook", "claude", event, stdin=stdin)
        if time.monotonic() - began >= _HOOK_SECONDS:
            raise Unanswered


class Hand(Writer):
    """Adds lines to the shared task's file as an editor would, with no lock, and mostly while a change is under way."""

    door = "hand"

    def __init__(self, crowd, number, store):
        super().__init__(crowd, number)
        self._pending = store.pending_path
        (self._path,) = Path(store.root).glob("tasks/*.md")

    def write(self, step):
        time.sleep(self.random.uniform(0, 0.4))
        give_up = time.monotonic() + 0.5
        while not os.path.exists(self._pending) and time.monotonic() < give_up:
            time.sleep(0.0005)
        time.sleep(self.random.uniform(0, 0.07) ** 2)
        note = f"typed {step} by {self.name}"
        with self.crowd.still, self._path.open("ab", buffering=0) as file:
            file.write(f"- 2026-01-01T00:00:00Z note: {note}\n".encode())
            if not os.fstat(file.fileno()).st_nlink:
                raise Unanswered  # The file was replaced between opening and writing, which no program can allow for.
        return lambda promises: promises.notes.add(note)
