import json
import os
import re

from crumbs.transcripts.find import past_transcripts


def write_record(path, record, when):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record) + "\n")
    os.utime(path, (when, when))
    return str(path)


def claude(home, cwd, when):
    folder = home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))
    return write_record(folder / f"{when}.jsonl", {"type": "user", "sessionId": "a", "cwd": str(cwd)}, when)


def codex(home, cwd, when, source="user"):
    meta = {"type": "session_meta", "payload": {"id": "b", "cwd": str(cwd), "thread_source": source}}
    return write_record(home / "sessions/2026/01/02" / f"rollout-{when}.jsonl", meta, when)


def test_finds_the_projects_conversations_oldest_first(box):
    linked = box.root / "linked"
    box.git("worktree", "add", "-q", "-b", "other", linked)
    nested = box.repository("project/vendor")
    write_record(box.home / ".gemini/projects.json", {"projects": {str(box.project): "project", "/else": "else"}}, 1)
    write_record(box.home / ".gemini/tmp/else/chats/session-1.jsonl", {"projectHash": "x"}, 1)
    claude(box.home / ".claude", box.root / "project-src", 1)  # It shares a folder with project/src.
    claude(box.home / ".claude", nested, 1)
    codex(box.home / ".codex", box.root / "project2", 1)
    codex(box.home / ".codex", box.project, 2, "subagent")
    expected = [
        codex(box.home / ".codex", linked, 10),
        claude(box.home / ".claude", box.project / "src", 20),
        write_record(box.home / ".gemini/tmp/project/chats/session-1.jsonl", {"projectHash": "x", "kind": "main"}, 30),
        claude(box.home / ".claude", box.project, 40),
    ]
    assert past_transcripts(box.ctx(), str(box.project)) == past_transcripts(box.ctx(), str(linked)) == expected


def test_honours_the_hosts_variables(box):
    env = {"CLAUDE_CONFIG_DIR": str(box.root / "a[1]"), "CODEX_HOME": str(box.root / "b")}
    expected = [claude(box.root / "a[1]", box.project, 1), codex(box.root / "b", box.project, 2)]
    assert past_transcripts(box.ctx(env=env), str(box.project)) == expected
    assert past_transcripts(box.ctx(), str(box.project)) == []
