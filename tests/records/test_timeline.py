import pytest

from crumbs.base.errors import UsageError
from crumbs.memories.remember import remember
from crumbs.memories.revise import forget
from crumbs.model.times import seconds
from crumbs.records.session import record_session
from crumbs.records.timeline import timeline
from crumbs.records.wording import timeline_text
from crumbs.tasks import transitions
from crumbs.tasks.writing import new_task


def on(box, day, hour=12):
    return box.ctx(clock=lambda: seconds(f"2026-03-{day:02}T{hour:02}:00:00Z"))


def told(data):
    return [(entry["type"], entry["event"], entry["title"]) for entry in data["entries"]]


@pytest.fixture
def week(box):
    remember(on(box, 1), "The build is slow", type="problem")
    remember(on(box, 1), "Not an event", type="rule")
    forget(on(box, 1), remember(on(box, 1), "A mistake", type="decision")["memory"]["id"])
    record_session(on(box, 2), "Chose a queue.", decisions=["Use Dramatiq"], next_steps=["Remove Celery"])
    task = new_task(on(box, 3), "Cache the build", activate=True)["task"]
    transitions.done(on(box, 4), task["id"])
    transitions.reopen(on(box, 4, 13), task["id"])
    record_session(on(box, 5, 23), "Tidied up.", solved=["The build is slow"], done=["Remove Celery"])
    return box


def test_everything_is_listed_once_and_newest_first(week):
    data = timeline(on(week, 6))
    assert told(data) == [
        ("session", "created", "Tidied up."),
        *(("task", event, "Cache the build") for event in ("reopened", "done", "started", "created")),
        ("session", "created", "Chose a queue."),
        ("problem", "created", "The build is slow"),
    ]
    assert [(part["role"], part["state"]) for part in data["entries"][5]["parts"]] == [
        ("decision", None),
        ("next", "done"),
    ]
    assert data["entries"][-1]["state"] == "solved"


def test_filters_and_the_limit(week):
    ctx = on(week, 6)
    assert told(timeline(ctx, type="decision")) == [("decision", "created", "Use Dramatiq")]
    assert timeline(ctx, since="2026-03-02", until="2026-03-03")["total"] == 3
    assert timeline(ctx, until="3d", type="task")["total"] == 2
    assert timeline_text(timeline(ctx, limit=2), 0).endswith("5 earlier entries; a higher limit shows them.")
    for bad in ({"limit": 0}, {"until": "soon"}, {"type": "rule"}, {"since": "1d", "until": "1w"}):
        with pytest.raises(UsageError):
            timeline(ctx, **bad)


def test_days_are_the_users_own_and_an_undated_memory_comes_last(week):
    week.drop("old.md", "---\ntype: session\n---\nFrom before.\n")
    lines = week.run("timeline", env={"TZ": "JST-9"}).stdout.splitlines()
    assert (lines[0], lines[-2]) == ("2026-03-06 Friday", "Undated")
    assert lines[1].startswith("  08:00  session") and lines[-1].endswith("From before.")


@pytest.mark.parametrize("words", [["timeline"], ["session", "Done."]])
def test_the_home_folder_has_no_records(box, words):
    assert "go to a project's folder." in box.run(*words, cwd=box.home, code=1).stderr


def test_an_empty_timeline_creates_nothing(box):
    assert timeline(box.ctx()) == {"entries": [], "total": 0}
    assert not box.crumbs_home.exists()
