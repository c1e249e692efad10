"""A repository with a history, notes as agents really write them, and the hooks of one conversation."""

import os

from crumbs.base.hosts import claude_project_name

FILLER = "It took a while to find, and the details are below. " * 12


class Shop:
    def __init__(self, box):
        self.box = box
        self.native_folder = box.home / ".claude" / "projects" / claude_project_name(str(box.project)) / "memory"

    def commit(self, files=None, message="Work", date="2026-03-05T12:00:00Z"):
        """Writes the files, or deletes those whose text is None, and commits all that has changed."""
        for name, text in (files or {}).items():
            path = self.box.project / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
        self.box.git("add", "-A")
        self.box.env["GIT_COMMITTER_DATE"] = date
        self.box.git("commit", "-qm", message)
        del self.box.env["GIT_COMMITTER_DATE"]
        return self.box.git("rev-parse", "HEAD")

    def note(self, name, text, description="", front=""):
        """A long note with no annotations, in the project's store. The next `index` makes the hooks see it."""
        return self.box.drop(f"{name}.md", _as_claude_writes(name, text, description, front))

    def native(self, name, text, description="", type="project"):
        """The same in Claude Code's own folder, dated before `native_crowd`."""
        self.native_folder.mkdir(parents=True, exist_ok=True)
        path = self.native_folder / f"{name}.md"
        path.write_text(_as_claude_writes(name, text, description, "", type))
        os.utime(path, (1_700_000_000, 1_700_000_000))
        return path

    def native_crowd(self):
        """So many newer notes that a start has no room for the others."""
        for number in range(120):
            topic = ("billing", "search", "mobile")[number % 3]
            path = self.native(f"{topic}-case-{number}", "See [[billing-case-0]].", f"What we learned in case {number}")
            os.utime(path, (1_750_000_000 + number, 1_750_000_000 + number))

    def register(self):
        self.box.run("roots", "add", self.box.home / ".claude")

    def index(self):
        self.box.run("index")

    def prompt(self, text, session="s1", agent="claude"):
        return self.box.injected("UserPromptSubmit", {"prompt": text, "session_id": session}, agent=agent)

    def read(self, path, session="s1", **payload):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(self.box.project / path)}, "session_id": session}
        return self.box.injected("PreToolUse", call | payload)

    def fail(self, output, command="make", session="s1"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "session_id": session}
        return self.box.injected("PostToolUseFailure", call | {"error": f"Exit code 1\n{output}"})


def names(text):
    """The notes in an injected text, in order, by the names of their files."""
    lines = [line for line in text.split("\n") if line.startswith("- ") and " for the rest]" in line]
    return [os.path.basename(line.rpartition(", read ")[2].partition(".md for")[0]) for line in lines]


def _as_claude_writes(name, text, description, front, type="project"):
    head = f"name: {name}\ndescription: {description or 'About ' + name}\n{front}metadata:\n  type: {type}\n"
    return f"---\n{head}---\n\n{text}\n\n{FILLER * 3}\n"
