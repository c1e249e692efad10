"""Writes Claude Code transcripts in the shape of the recorded one, and fires the hooks that go with them."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"


class Talk:
    def __init__(self, box, session="s1", cwd=None):
        self.box, self.session, self.cwd = box, session, cwd or box.project
        self.path = box.root / f"{session}.jsonl"
        self._calls = 0

    def line(self, kind, content, message=None, **more):
        record = {"type": kind, "message": {"role": kind, "content": content} | (message or {})}
        return self.raw(record | {"cwd": str(self.cwd), "sessionId": self.session} | more)

    def raw(self, record):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
        return self

    def asks(self, text, **more):
        return self.line("user", text, **more)

    def says(self, text, tokens=1000, **more):
        usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 10}
        return self.line("assistant", [{"type": "text", "text": text}], {"usage": usage}, **more)

    def calls(self, name, arguments, result="", failed=False, **more):
        self._calls += 1
        id = f"toolu_{self._calls}"
        self.line("assistant", [{"type": "tool_use", "id": id, "name": name, "input": arguments}])
        outcome = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}
        return self.line("user", [outcome], **more)

    def edits(self, name):
        return self.calls("Edit", {"file_path": str(self.cwd / name)})

    def runs(self, command, error=None):
        return self.calls("Bash", {"command": command}, f"Exit code 1\n{error or ''}", error is not None)

    def works(self, request, name="app.py"):
        return self.asks(request).edits(name).says("Done so far.").hook("Stop")

    def payload(self, **more):
        return {"session_id": self.session, "transcript_path": str(self.path)} | more

    def hook(self, event, **more):
        assert self.box.hook("claude", event, self.payload(**more), cwd=self.cwd) == ""
        return self

    def start(self, source="startup"):
        """The handoff that it is given."""
        text = self.box.injected("SessionStart", self.payload(source=source), cwd=self.cwd)
        return "".join(text.partition("## Handoff")[1:])

    def after_tool(self, **more):
        return self.box.injected("PostToolUse", self.payload(**{"tool_name": "Read"} | more), cwd=self.cwd)
