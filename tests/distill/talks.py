"""Conversations as Claude Code records them, and what a model might make of them."""

import json
import os
import re
import time


class Talk:
    def __init__(self, box, session="s1", cwd=None):
        self.session, self.cwd = session, str(cwd or box.project)
        self.path = box.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"{session}.jsonl"
        self.time = None  # If it is set, the lines that follow have this timestamp.
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def user(self, content):
        return self._add("user", content)

    def agent(self, text):
        return self._add("assistant", [{"type": "text", "text": text}])

    def tool(self, name, output="", **arguments):
        id = f"toolu_{os.urandom(4).hex()}"
        self._add("assistant", [{"type": "tool_use", "id": id, "name": name, "input": arguments}])
        return self.user([{"type": "tool_result", "tool_use_id": id, "content": output}])

    def held(self, days_ago):
        os.utime(self.path, (time.time() - days_ago * 86400,) * 2)
        return self

    def _add(self, role, content):
        line = {"type": role, "sessionId": self.session, "cwd": self.cwd, "message": {"role": role, "content": content}}
        if self.time:
            line["timestamp"] = self.time
        with self.path.open("a") as file:
            file.write(json.dumps(line) + "\n")
        return self


def memory(text, quote=None, type="fact", confidence=0.9, **more):
    return {"text": text, "quote": quote or text, "type": type, "confidence": confidence, **more}


def finds(*memories, summary=""):
    return {"memories": list(memories), "summary": summary}


def judges(*answers, reason="the queue changed"):
    return {"verdicts": [{"pair": n, "obsolete": answer, "reason": reason} for n, answer in enumerate(answers, 1)]}


def texts(box, status="active", **options):
    return sorted(m["body"] for m in box.json("list", "--all", **options)["memories"] if m["status"] == status)
