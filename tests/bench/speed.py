"""Prints the speed table: whole processes, warm cache, the median as a multiple of a bare Python start.

    python -m tests.bench.speed [--sizes 100 1000 10000 100000] [--runs 21] [--peer] [--conversations N]

It installs this checkout into an environment of its own, wires Claude Code in a scratch home, and times the very
commands that were written there. `--peer` installs foldcrumbs beside it and gives it the same memories.
`--conversations` also imports that many generated conversations of about 15 KB, and adds the rows that they bear on.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import accumulate, count
from pathlib import Path
from statistics import median

from crumbs.base.hosts import claude_project_name
from crumbs.base.locks import Lock
from tests.sandbox import CHECKOUT, Sandbox
from tests.transcripts.talk import Talk

PEER = "foldcrumbs==0.13.2"
BARE = [os.path.realpath(sys.executable), "-I", "-S", "-c", "pass"]
GOALS = {
    "SessionStart hook": {1000: 3, 10_000: 8},
    "Prompt hook, with recall": {1000: 5, 10_000: 6},
    "Tool hook, 50 MB transcript": {1000: 2.5, 10_000: 2.5},
    "Hook before a tool": {1000: 2.5, 10_000: 2.5},
    "recall": {1000: 6, 10_000: 11},
    "recall of conversations": {1000: 11, 10_000: 11},
    "Prompt hook, no memory": {1000: 5, 10_000: 6},
    "Tool hook, failed command": {},
    "remember": {1000: 8, 10_000: 16},
    "SessionStart, active task": {1000: 3, 10_000: 8},
    "Tool hook, task's edit": {1000: 2.5, 10_000: 2.5},
    "Tool hook, task's test run": {1000: 2.5, 10_000: 2.5},
}
TYPES = ("fact", "fact", "decision", "lesson", "instruction", "preference")


class Notes:
    """Made-up memories of about 35 words, whose words are as unevenly common as real ones."""

    def __init__(self, size):
        self.random = random.Random(1)
        syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
        endings = ("", "", "s", "ed", "ing", "tion")
        self.words = [
            "".join(self.random.choices(syllables, k=self.random.randint(2, 3))) + self.random.choice(endings)
            for _ in range(20_000)
        ]
        self.weights = list(accumulate(1 / (rank + 20) for rank in range(len(self.words))))
        self.all = [(self.text(6), self.text(24)) for _ in range(size)]

    def text(self, length):
        words = self.random.choices(self.words, cum_weights=self.weights, k=length)
        return " ".join(word + self.random.choice(["", "", "", " the", " in"]) for word in words) + "."

    def question(self):
        """Worded after one of the memories, so that there is something to find."""
        title, body = self.random.choice(self.all)
        return f"how do we {title[:-1]} when {' '.join(body.split()[:3])}?"

    def write(self, folder):
        """With the keys that both tools read. One in fifty has a path attached."""
        folder.mkdir(parents=True, exist_ok=True)
        for n, (title, body) in enumerate(self.all):
            created = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(1_700_000_000 + n * 600))
            front = f"name: {title}\ntype: {TYPES[n % 6]}\nid: m{n:09}\ncreated_at: {created}\ntags: bench\n"
            front += f"paths: src/{self.words[n % 20_000]}/**\n" * (n % 50 == 0)
            (folder / f"{TYPES[n % 6]}_{n}.md").write_text(f"---\n{front}---\n\n{body}\n")

    def write_conversations(self, box, number):
        """Imports them, and returns a question for each that is worded after one of its replies."""
        folder = box.home / ".claude" / "projects" / claude_project_name(str(box.project))
        folder.mkdir(parents=True, exist_ok=True)
        questions = []
        for n in range(number):
            talk = Talk(box, f"past-{n}")
            talk.path = folder / f"{talk.session}.jsonl"
            for _ in range(6):
                reply = self.text(270)
                talk.asks(self.text(15)).edits(f"src/{self.words[n]}.py").says(reply)
            questions.append(" ".join(reply.split()[:10]))
        box.run("import", "--from", "conversations", "--apply", timeout=900)
        return questions


class Tool:
    """One product, installed and wired in a sandbox of its own."""

    def __init__(self, program, root, transcript):
        root.mkdir()
        self.program, self.transcript, self.sessions = str(program), str(transcript), count()
        self.box, self.has_task = Sandbox(root), False
        self.questions = []  # About its conversations.
        self.box.env["FOLDCRUMBS_LLM_BACKEND"] = "none"
        self.run([self.program, "install", "--agent", "claude"])
        self.hooks = json.loads((self.box.home / ".claude" / "settings.json").read_text())["hooks"]
        self.run([self.program, "remember", "The first memory"])
        self.folder = next(self.box.home.rglob("MEMORY.md")).parent

    def run(self, command, stdin=""):
        """The seconds taken, and the output."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(stdin.encode())
            given.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(command, stdin=given, stdout=output, cwd=self.box.project, env=self.box.env)
            assert process.wait() == 0, command
            seconds = time.perf_counter() - started
            output.seek(0)
            return seconds, output.read().decode()

    def bare_start(self):
        """Waits for what crumbs does in the background first, since that would slow it and so flatter the ratios."""
        state = self.box.crumbs_home / "state"
        while any((state / "next-start").glob("*.wanted")):
            time.sleep(0.02)
        with Lock(str(state / "locks" / "next-start"), 900):
            return self.run(BARE)[0]

    def hook(self, event, **payload):
        if event not in self.hooks:
            return None
        common = {"cwd": str(self.box.project), "transcript_path": self.transcript, "hook_event_name": event}
        payload = {"session_id": f"s{next(self.sessions)}"} | common | payload
        tool = payload.get("tool_name", "")
        matching = [entry for entry in self.hooks[event] if tool in entry.get("matcher", "").split("|")]
        entry = (matching or self.hooks[event])[0]
        return ["/bin/sh", "-c", entry["hooks"][0]["command"]], json.dumps(payload)

    def hook_with_task(self, event, **payload):
        """The task stays active, so these cases come last."""
        if Path(self.program).name != "crumbs":
            return None
        if not self.has_task:
            self.run([self.program, "task", "new", "Retry uploads", "--criterion", "`pytest` passes", "--activate"])
            self.has_task = True
        return self.hook(event, **payload)

    def cases(self, notes):
        """For each row, what makes its next call, and what the output must hold for the call to count."""
        edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{self.box.project}/app.py"}, "session_id": "long"}
        tests = edit | {"tool_name": "Bash", "tool_input": {"command": "cd api && uv run pytest -q"}}
        window = {"context_window": {"context_window_size": 1_000_000}}
        return {
            "SessionStart hook": (lambda: self.hook("SessionStart", source="startup"), "additionalContext"),
            "Prompt hook, with recall": (lambda: self.hook("UserPromptSubmit", prompt=notes.question()), "Saved"),
            "Tool hook, 50 MB transcript": (lambda: self.hook("PostToolUse", **edit, **window), ""),
            "Hook before a tool": (lambda: self.hook("PreToolUse", **edit), ""),
            "recall": (lambda: ([self.program, "recall", notes.question()], ""), "."),
            **self.cases_with_conversations(notes, tests),
            "remember": (lambda: ([self.program, "remember", notes.text(24)], ""), "."),
            "SessionStart, active task": (lambda: self.hook_with_task("SessionStart", source="startup"), "Active task"),
            "Tool hook, task's edit": (lambda: self.hook_with_task("PostToolUse", **edit, **window), ""),
            "Tool hook, task's test run": (lambda: self.hook_with_task("PostToolUse", **tests, **window), ""),
        }

    def cases_with_conversations(self, notes, tests):
        if not self.questions:
            return {}
        failure = tests | {"error": "Exit code 1\nOperationalError: no such table: orders"}

        def question():
            return notes.random.choice(self.questions)

        return {
            "recall of conversations": (
                lambda: ([self.program, "recall", "--type", "conversation", question()], ""),
                "past conversations",
            ),
            "Prompt hook, no memory": (lambda: self.hook("UserPromptSubmit", prompt=question()), ""),
            "Tool hook, failed command": (lambda: self.hook("PostToolUseFailure", **failure), ""),
        }

    def peak_megabytes(self, command, stdin):
        """Measured from a small parent, since a child starts with its parent's peak."""
        report = (
            "import os, sys; p = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); print('', os.wait4(p, 0)[2][2])"
        )
        peak = int(self.run([sys.executable, "-I", "-S", "-c", report, *command], stdin)[1].split()[-1])
        return peak / (2**20 if sys.platform == "darwin" else 2**10)


def installed(folder, requirement, program):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "-q", requirement], check=True, capture_output=True)
    return folder / "bin" / program


def write_transcript(path):
    usage = {"input_tokens": 20_000, "cache_read_input_tokens": 0, "output_tokens": 20}
    reply = {"role": "assistant", "content": [{"type": "text", "text": "word " * 200}], "usage": usage}
    line = json.dumps({"type": "assistant", "sessionId": "long", "uuid": "u", "message": reply}) + "\n"
    path.write_text(line * (50_000_000 // len(line)))


def measure(tool, notes, runs):
    """Each row's ratio and peak memory. Bare starts alternate with the calls, so both see the same load."""
    rows = {}
    for row, (call, expected) in tool.cases(notes).items():
        if call() is None:
            continue
        for _ in range(2):
            tool.run(*call())
        pairs = [(tool.bare_start(), *tool.run(*call())) for _ in range(runs)]
        assert 2 * sum(expected in output for *_, output in pairs) > runs, f"{row} did no work: {pairs[-1]}"
        start = median(pair[0] for pair in pairs)
        rows[row] = (median(pair[1] for pair in pairs) / start, tool.peak_megabytes(*call()), start)
    tool.bare_start()
    assert not tool.has_task or tool.box.json("task", "ripe")["ripe"], "the hooks attached no evidence"
    assert tool.box.log == "", tool.box.log
    return rows


def report(size, cold, ours, theirs):
    start = median(row[2] for row in ours.values())
    print(f"\n{size:,} memories. A bare start takes {start * 1000:.1f} ms; a cold cache builds in {cold:.1f} s.")
    print(f"{'':30}{'crumbs':>8}{'goal':>7}{'peak MB':>9}{'peer':>8}{'peak MB':>9}")
    for row, (ratio, peak, _) in ours.items():
        is_recall_with_conversations = row == "recall" and "recall of conversations" in ours
        goal = GOALS["recall of conversations" if is_recall_with_conversations else row].get(size)
        peer = "{:8.1f}{:9.0f}".format(*theirs[row]) if row in theirs else ""
        print(
            f"{row:30}{ratio:8.1f}{goal or '':>7}{peak:9.0f}{peer}{'  MISSED' if goal and ratio > goal else ''}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--conversations", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_transcript(transcript := scratch / "transcript.jsonl")
        crumbs = installed(scratch / "ours", CHECKOUT, "crumbs")
        peer = arguments.peer and installed(scratch / "theirs", PEER, "foldcrumbs")
        for size in arguments.sizes:
            notes, tool, theirs = Notes(size), Tool(crumbs, scratch / "box", transcript), {}
            notes.write(tool.folder)
            cold = tool.run([tool.program, "index"])[0]
            if arguments.conversations:
                tool.questions = notes.write_conversations(tool.box, arguments.conversations)
            ours = measure(tool, notes, arguments.runs if size <= 10_000 else 5)
            shutil.rmtree(tool.box.root)
            if peer and size <= 10_000:
                tool = Tool(peer, scratch / "box", transcript)
                notes.write(tool.folder)
                tool.run([tool.program, "index"])
                theirs = measure(tool, notes, 5)
                shutil.rmtree(tool.box.root)
            report(size, cold, ours, theirs)


if __name__ == "__main__":
    main()
