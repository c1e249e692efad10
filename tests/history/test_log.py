"""`log`"""

import pytest

from crumbs.admin.overview import reindex
from crumbs.base import files
from crumbs.base.errors import NotFound, UsageError
from crumbs.history.log import log
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.memories.remember import remember
from tests.sandbox import snapshot


def save(ctx, text, **details):
    return remember(ctx, text, **details)["memory"]["id"]


def logged(ctx, *ref, **options):
    changes = log(ctx, *ref, **options)["changes"]
    return [(change["action"], *(f"{i['what']} {i['title']}" for i in change["items"])) for change in changes]


def test_it_tells_what_became_of_each_memory_across_stores(box):
    ctx = box.ctx(user_present=True)
    old = save(ctx, "Celery")
    save(ctx, "Be brief", scope="global")
    new = save(ctx, "Dramatiq", supersedes=[old])
    revise.edit(ctx, new, tags=["jobs"])
    assert logged(ctx) == [
        ("edit", "edited Dramatiq"),
        ("remember", "added Dramatiq", "superseded Celery"),
        ("remember", "added Be brief"),
        ("remember", "added Celery"),
    ]
    assert logged(ctx, old) == [("remember", "superseded Celery"), ("remember", "added Celery")]
    assert logged(ctx, scope="global") == [("remember", "added Be brief")]
    last = log(ctx)["changes"][0]
    assert (last["who"], last["items"][0]["fields"], last["items"][0]["diff"]) == ("user", ["tags"], None)
    assert "\n+tags: [jobs]\n" in log(ctx, last["id"])["changes"][0]["items"][0]["diff"]


@pytest.mark.parametrize(("variable", "agent"), [("CLAUDE_CODE_SESSION_ID", "claude"), ("CODEX_THREAD_ID", "codex")])
def test_a_command_carries_its_conversation(box, variable, agent):
    box.remember("By a command", env={variable: "abc-123"})
    save(box.ctx(door="mcp", agent=agent, session="abc-123"), "By a tool")
    save(box.ctx(door="mcp", agent=agent, session="xabc", env={variable: "abc-123"}), "By another")
    text = box.run("log", "--session", "abc").stdout
    assert f"remember by {agent}, conversation abc-123" in text and f"by {agent} through MCP" in text
    assert "By a command" in text and "By a tool" in text and "By another" not in text


def test_pages_follow_each_other(box):
    ctx = box.ctx()
    for name in "ABC":
        save(ctx, name)
    first = log(ctx, limit=2)
    rest = log(ctx, limit=2, before=first["changes"][-1]["id"])
    assert (first["truncated"], rest["truncated"], [c["items"][0]["title"] for c in rest["changes"]]) == (
        True,
        False,
        ["A"],
    )
    with pytest.raises(UsageError):
        log(ctx, limit=0)
    with pytest.raises(NotFound, match="not among these"):
        log(ctx, before="zzzzzzzz")


def test_housekeeping_is_shown_only_when_asked(box):
    save(box.ctx(), "Freeze", expires="1d")
    later = box.ctx(clock=lambda: box.ctx().clock() + 2 * 86400)
    reindex(later)
    assert [row[0] for row in logged(later)] == ["remember"]
    assert [row[0] for row in logged(later, all=True)] == ["index", "remember"]


def test_a_removed_memory_is_still_known_by_its_id(box):
    id = save(box.ctx(), "Gone")
    undo(box.ctx())
    assert logged(box.ctx(), id) == [("undo", "removed Gone"), ("remember", "added Gone")]
    with pytest.raises(NotFound, match="No change or memory"):
        log(box.ctx(), "zzzzzzzz")


@pytest.mark.parametrize("keys", [None, b"", b"\xff\x00 torn"])
def test_damage_hides_no_other_record(box, keys):
    ids = [save(box.ctx(), name) for name in "ABC"]
    journal = box.crumbs_home / "state" / "journal"
    (path,) = journal.rglob("keys.tsv")
    path.unlink() if keys is None else path.write_bytes(keys)
    sorted(journal.rglob("*.json"))[1].write_text('{"id": 1')
    assert logged(box.ctx()) == [("remember", "added C"), ("remember", "added A")]
    assert logged(box.ctx(), ids[0]) == [("remember", "added A")]


def test_it_opens_only_the_records_that_it_shows(box, monkeypatch):
    ctx = box.ctx()
    ids = [save(ctx, f"Fact {n}") for n in range(12)]
    opened, read = [], files.read
    monkeypatch.setattr(files, "read", lambda path: opened.append(path) or read(path))
    for options, most in (({"limit": 1}, 3), ({"ref": ids[0]}, 1), ({"session": "none"}, 0)):
        opened.clear()
        log(ctx, **options)
        assert len([path for path in opened if "journal" in path and path.endswith(".json")]) <= most


def test_reading_creates_nothing(box):
    assert box.run("log").stdout == "No changes are on record.\n"
    assert "no change to undo" in box.run("undo", code=1).stderr
    for command in (["decay", "--apply"], ["prune", "--apply"], ["backup", "list"]):
        box.run(*command)
    assert "nothing to back up" in box.run("backup", code=1).stderr
    assert snapshot(box.home) == {}
