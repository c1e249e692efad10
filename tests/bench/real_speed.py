"""Prints the speed table for notes as people really have them, as multiples of a bare Python start.

    python -m tests.bench.real_speed [FOLDER_OF_NOTES] [--runs 21]

The folder lies in a git checkout, which is cloned so that nothing in it changes. With no folder, it generates a
checkout and 444 notes of about 3 KB that name its files, symbols and pull requests, as an agent's own notes do.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.bench.speed import Notes, Tool, installed, write_transcript
from tests.sandbox import CHECKOUT

NOTES = 444
FILES = 1500
PAUSE_SECONDS = 0.5  # Nobody starts a conversation sooner than this after a save.
GOALS = {
    "The first start after a save": 3.5,
    "A prompt with matches": 4.5,
    '"ok, continue"': 2.5,
    "All that the host waits for around one ls": 2.5,
    "A start with no cache": 40,
    "Importing the notes": 150,
}


def generate(box):
    """Makes the sandbox's project a checkout with notes, and returns their folder."""
    words = Notes(0)
    pick = words.random.choice
    files = {}
    for number in range(FILES):
        symbol = pick(words.words) + pick(words.words).capitalize()
        files[f"src/{words.words[number % 40]}/{symbol}.ts"] = symbol
    for file, symbol in files.items():
        (box.project / file).parent.mkdir(parents=True, exist_ok=True)
        (box.project / file).write_text(f"export function {symbol}() {{}}\n")

    folder = box.project / ".claude" / "memory"
    folder.mkdir(parents=True)
    for number in range(NOTES):
        paragraphs = []
        for file in words.random.sample(sorted(files), 6):
            paragraphs.append(f"{words.text(22)} `{files[file]}` in `{file}`, #{4000 + number}. {words.text(24)}")
        name = "-".join(words.random.sample(words.words[:3000], 3))
        type = "feedback" if number % 25 == 0 else "project"
        front = f"name: {name}\ndescription: {words.text(14)}\nmetadata:\n  type: {type}\n"
        (folder / f"{name}.md").write_text(f"---\n{front}---\n\n" + "\n\n".join(paragraphs) + "\n")
    box.git("add", "-A")
    box.git("commit", "-qm", "Add the code and the notes")
    return folder


def clone(box, folder):
    """Makes the sandbox's project a clone of the folder's checkout, and returns the notes' folder in it."""
    found = subprocess.run(["git", "rev-parse", "--show-toplevel"], cwd=folder, capture_output=True, text=True)
    if found.returncode:
        raise SystemExit(f"{folder} is not in a git checkout.")
    top = Path(found.stdout.strip())
    shutil.rmtree(box.project)
    box.git("clone", "-q", "--shared", top, box.project, cwd=box.root)
    copy = box.project / folder.relative_to(top)
    shutil.copytree(folder, copy, dirs_exist_ok=True)
    return copy


class Cases:
    """Each case prepares its call, and returns the seconds that the call took."""

    def __init__(self, tool, folder):
        self.tool = tool
        self.folder = folder
        self.words = Notes(0)
        self.prompts = []
        self.session = ""

    def import_notes(self):
        for name in ("projects", "state/cache", "state/journal"):
            shutil.rmtree(self.tool.box.crumbs_home / name, ignore_errors=True)
        seconds, _ = self.tool.run([self.tool.program, "import", "--from", str(self.folder), "--apply"])
        memories = self.tool.box.json("list")["memories"]
        assert memories, f"{self.folder} holds no notes"
        self.prompts = [memory["description"] or memory["title"] for memory in memories]
        return seconds

    def start(self):
        self.session = f"conversation-{next(self.tool.sessions)}"
        seconds, output = self.tool.run(*self.tool.hook("SessionStart", source="startup", session_id=self.session))
        assert "additionalContext" in output
        return seconds

    def start_after_save(self):
        self.tool.run([self.tool.program, "remember", self.words.text(24)])
        time.sleep(PAUSE_SECONDS)
        return self.start()

    def start_with_no_cache(self):
        self.tool.bare_start()
        for folder in (self.tool.box.crumbs_home / "state" / "cache").iterdir():
            if (folder / "catalog.sqlite").exists() or folder.name == "briefings":
                shutil.rmtree(folder)
        return self.start()

    def submit(self, prompt):
        return self.tool.run(*self.tool.hook("UserPromptSubmit", prompt=prompt, session_id=self.session))

    def prompt_with_matches(self):
        for _ in range(10):
            self.start()
            prompt = " ".join(self.words.random.choice(self.prompts).split()[:12])
            seconds, output = self.submit(prompt)
            if "Saved memories" in output:
                return seconds
        raise AssertionError("no prompt brought up a memory")

    def filler(self):
        seconds, output = self.submit("ok, continue")
        assert not output
        return seconds

    def around_ls(self):
        call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "session_id": self.session}
        before, _ = self.tool.run(*self.tool.hook("PreToolUse", **call))
        after, _ = self.tool.run(*self.tool.hook("PostToolUse", **call, tool_response={"stdout": "README.md\nsrc\n"}))
        return before + after


def ratio(tool, case, runs):
    """Bare starts alternate with the calls, so both see the same load."""
    case()
    bare = []
    timed = []
    for _ in range(runs):
        bare.append(tool.bare_start())
        timed.append(case())
    return median(timed) / median(bare)


def measure(tool, folder, runs):
    cases = Cases(tool, folder)
    few = max(1, runs // 7)
    importing = ratio(tool, cases.import_notes, few)
    tool.box.git("status")  # Until git has refreshed its index once, it reads every file of a new checkout.
    cases.start()
    tool.bare_start()
    ratios = [
        ratio(tool, cases.start_after_save, runs),
        ratio(tool, cases.prompt_with_matches, runs),
        ratio(tool, cases.filler, runs),
        ratio(tool, cases.around_ls, runs),
        ratio(tool, cases.start_with_no_cache, few),
        importing,
    ]
    tool.bare_start()
    assert tool.box.log == "", tool.box.log
    return dict(zip(GOALS, ratios, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_transcript(scratch / "transcript.jsonl")
        tool = Tool(installed(scratch / "ours", CHECKOUT, "crumbs"), scratch / "box", scratch / "transcript.jsonl")
        folder = clone(tool.box, arguments.folder.resolve()) if arguments.folder else generate(tool.box)
        print(f"{'':45}{'crumbs':>8}{'goal':>7}")
        for row, measured in measure(tool, folder, arguments.runs).items():
            print(f"{row:45}{measured:8.1f}{GOALS[row]:7}{'  MISSED' if measured > GOALS[row] else ''}")


if __name__ == "__main__":
    main()
