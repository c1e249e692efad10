import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.view import View
from crumbs.memories.remember import remember
from crumbs.memories.revise import forget
from crumbs.model.block import size
from crumbs.model.times import DAY
from crumbs.recall.recall import list_memories, show
from crumbs.records.digest import digest
from crumbs.records.session import record_session
from crumbs.review.inbox import accept
from tests.sandbox import snapshot

PARTS = {
    "decisions": ["Retries back off exponentially."],
    "solved": ["Workers hung on deploys; send SIGTERM first."],
    "problems": ["The dashboard counts jobs twice."],
    "next_steps": ["Remove Celery", "Add a dead letter queue", "Document the retries"],
}


def later(box, days, **options):
    return box.ctx(clock=lambda: time.time() + days * DAY, **options)


def digested(ctx, room=3000):
    with View(ctx) as view:
        return digest(view.catalogs, view.overlay, view.now, room)


def roles(data):
    return [(part["role"], part["memory"]["type"], part["state"]) for part in data["parts"]]


def test_a_record_and_its_parts_are_one_change(box):
    data = record_session(box.ctx(), "Moved the jobs to Dramatiq.", **PARTS)
    assert (data["outcome"], data["memory"]["type"]) == ("created", "session")
    assert roles(data) == [
        ("decision", "decision", None),
        ("lesson", "lesson", None),
        ("problem", "problem", "open"),
        *[("next", "goal", "open")] * 3,
    ]
    assert [link["to"] for link in data["memory"]["relations"]] == [part["memory"]["id"] for part in data["parts"]]
    assert len(list((box.crumbs_home / "state" / "journal").rglob("*.json"))) == 1


@pytest.mark.parametrize("days", [0, 3, 45])
def test_a_repeat_saves_nothing_and_reopens_nothing(box, days):
    first = record_session(box.ctx(), "Moved the jobs.", **PARTS)
    closing = {"done": ["Remove Celery"], "solved": ["The dashboard counts jobs twice: count by id"]}
    record_session(box.ctx(), "Tidied up.", **closing)
    count = list_memories(box.ctx(), all=True)["total"]
    again = record_session(later(box, days), "Moved  the jobs.", **PARTS)
    assert (again["outcome"], again["memory"]["id"]) == ("duplicate", first["memory"]["id"])
    assert record_session(later(box, days), "Tidied up.", **closing)["outcome"] == "duplicate"
    assert list_memories(box.ctx(), all=True)["total"] == count
    assert "Remove Celery" not in digested(box.ctx())[0]


def test_new_parts_join_todays_record_but_start_a_new_one_later(box):
    first = record_session(box.ctx(), "Fixed tests.", next_steps=["One"])
    second = record_session(box.ctx(), "Fixed tests.", next_steps=["One", "Two", "Two"])
    assert (second["outcome"], second["memory"]["id"], len(second["parts"])) == ("updated", first["memory"]["id"], 2)
    third = record_session(later(box, 7), "Fixed tests.", next_steps=["Three"])
    assert (third["outcome"], len(third["parts"])) == ("created", 1)
    assert [step["title"] for step in sorted(third["still_open"], key=lambda m: m["title"])] == ["One", "Two"]
    assert record_session(later(box, 8), "Fixed tests.", next_steps=["Three"])["outcome"] == "duplicate"


def test_a_part_never_changes_the_type_of_a_memory_with_its_text(box):
    rule = remember(box.ctx(), "Run the linter", type="rule")["memory"]
    data = record_session(box.ctx(), "Use Dramatiq", decisions=["Use Dramatiq"], next_steps=["Run the linter"])
    assert roles(data) == [("decision", "decision", None), ("next", "goal", "open")]
    assert show(box.ctx(), rule["id"])["memory"]["type"] == "rule"


@pytest.mark.parametrize("form", ["{id}", "{title}", "{body}", "{id}: pin the clock", "json"])
def test_solving_a_saved_problem(box, form):
    problem = remember(box.ctx(), "Checkout fails at midnight.", title="Flaky checkout", type="problem")["memory"]
    assert "Flaky checkout" in digested(box.ctx())[0]
    item = {"problem": problem["id"], "solution": "pin the clock"} if form == "json" else form.format(**problem)
    data = record_session(box.ctx(), "Tests are green.", solved=[item])
    has_fix = form in ("json", "{id}: pin the clock")
    assert roles(data) == [("solved", "problem", "solved"), *[("lesson", "lesson", None)] * has_fix]
    assert "Flaky checkout" not in digested(box.ctx())[0]
    forget(box.ctx(), data["memory"]["id"])
    assert ("Flaky checkout" in digested(box.ctx())[0]) != has_fix


def test_a_problem_that_comes_back_is_open_again(box):
    record_session(box.ctx(), "One.", problems=["The build is slow"])
    record_session(box.ctx(), "Two.", solved=["The build is slow"])
    assert roles(record_session(box.ctx(), "Three.", problems=["The build is slow"])) == [
        ("problem", "problem", "open")
    ]
    assert record_session(box.ctx(), "Two.", solved=["The build is slow"])["outcome"] == "duplicate"
    assert list_memories(box.ctx(), type="problem")["total"] == 1
    assert roles(record_session(box.ctx(), "Four.", solved=["The build is slow"])) == [("solved", "problem", "solved")]
    assert "slow" not in digested(box.ctx())[0]


def test_a_step_that_is_done_leaves_the_folder_that_agents_grep(box):
    record_session(box.ctx(), "One.", next_steps=["Remove Celery"])
    data = record_session(box.ctx(), "Two.", done=["remove celery"])
    assert (roles(data), data["still_open"]) == ([("done", "goal", "done")], [])
    assert not any(b"Celery" in content for content in snapshot(box.memory_folder).values())


def test_a_step_lapses_after_thirty_days_unless_it_is_named_again(box):
    record_session(box.ctx(), "One.", next_steps=["Remove Celery", "Write docs"])
    record_session(later(box, 20), "Two.", next_steps=["Write docs"])
    text = digested(later(box, 31))[0]
    assert ("Remove Celery" in text, text.count("Write docs")) == (False, 1)


def test_an_agent_over_mcp_rewrites_none_of_the_users_memories(box):
    user = box.ctx(user_present=True)
    goal = remember(user, "Ship version 2", type="goal")["memory"]
    remember(user, "Use Postgres", type="decision")
    before = snapshot(box.memory_folder)
    data = record_session(box.ctx(door="mcp"), "Shipped.", done=[goal["id"]], decisions=["Use Postgres"])
    assert (data["outcome"], roles(data)) == ("created", [("decision", "decision", None), ("done", "goal", "done")])
    assert {name for name, content in before.items() if snapshot(box.memory_folder)[name] != content} == {"MEMORY.md"}


def test_in_review_mode_nothing_holds_until_it_is_accepted(box):
    record_session(box.ctx(), "One.", next_steps=["Remove Celery"])
    ctx = box.ctx(env={"CRUMBS_CAPTURE_MODE": "review"})
    for _ in range(2):
        assert record_session(ctx, "Two.", done=["Remove Celery"], next_steps=["Write docs"])["outcome"] == "pending"
    assert [m.title for m in digested(ctx)[1]] == ["One.", "Remove Celery"]
    assert len(accept(ctx, all=True)["results"]) == 2
    assert [m.title for m in digested(ctx)[1]] == ["Two.", "One.", "Write docs"]


def test_secrets_are_redacted_and_a_repeat_is_still_one(box):
    token = "ghp_" + "a1B2c3D4" * 5
    saved = [record_session(box.ctx(), f"Used {token}", next_steps=[f"Rotate {token}"]) for _ in range(2)]
    assert [(data["outcome"], len(data["redacted"])) for data in saved] == [("created", 2), ("duplicate", 2)]
    assert not any(token.encode() in content for content in snapshot(box.crumbs_home).values())


@pytest.mark.parametrize(
    ("error", "given"),
    [
        (NotFound, {"done": ["No such step"]}),
        (NotFound, {"solved": ["k3f9a2x7mq"]}),
        (UsageError, {"decisions": ["Fine", " "]}),
        (UsageError, {"decisions": [7]}),
        (UsageError, {"next_steps": [{"txet": "x"}]}),
        (UsageError, {"done": ["Open step"], "next_steps": ["Open step"]}),
        (CrumbsError, {"lessons": ["x" * 70_000]}),
        (CrumbsError, {"next_steps": [f"Step {n}" for n in range(101)]}),
    ],
)
def test_one_bad_part_saves_nothing(box, error, given):
    record_session(box.ctx(), "One.", next_steps=["Open step"])
    before = snapshot(box.crumbs_home / "projects")
    with pytest.raises(error):
        record_session(box.ctx(), "Two.", **given)
    assert snapshot(box.crumbs_home / "projects") == before


def test_the_digest_has_the_latest_sessions_and_steps_in_their_order(box):
    remember(box.ctx(), "Reach 90% coverage", type="goal")
    remember(box.ctx(), "A pinned goal", type="goal", pinned=True)
    for number in range(5):
        record_session(box.ctx(), f"Session {number}.")
    record_session(box.ctx(), "Moved the jobs.", **PARTS)
    text, shown = digested(box.ctx())
    assert [memory.title for memory in shown] == [
        *("Moved the jobs.", "Session 4.", "Session 3."),
        *PARTS["next_steps"],
        "Reach 90% coverage",
        *PARTS["problems"],
    ]
    assert digested(later(box, 9))[0] == text


def test_the_digest_keeps_to_its_room_with_whole_entries(box):
    record_session(box.ctx(), "Older.")
    record_session(box.ctx(), "Gerüst steht.\n" + "Größe " * 60, **PARTS)
    with View(box.ctx()) as view:
        for room in range(0, 1300, 7):
            text, shown = digest(view.catalogs, view.overlay, view.now, room)
            entries = [line for line in text.split("\n") if line.startswith("- ")]
            assert size(text) <= room
            assert len(entries) == len(shown) and all(line.endswith("]") for line in entries)
            assert "Older." not in text or "Gerüst" in text
    assert len(shown) == 6


def test_the_command_takes_flags_json_or_both(box):
    record = {"summary": "From JSON.", "decisions": "Use Redis", "next": ["Load test"], "problems_solved": None}
    data = box.json("session", "--next", "Tune it", stdin=json.dumps(record).encode("utf-16"))
    assert [part["memory"]["title"] for part in data["parts"]] == ["Use Redis", "Load test", "Tune it"]
    said = box.run("session", "-", "--done", "Load test", stdin="[api] Plain text.\n").stdout
    assert said.startswith("Saved session") and "Done" in said and "Tune it" in said


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        ("", "needs SUMMARY"),
        ('{"summary": "x",}', "not valid JSON"),
        ('{"summary": "x", "decisons": []}', "did you mean decisions"),
        ('{"summary": ["x"]}', "must be text"),
        ('{"next": ["x"]}', "summary is empty"),
        ('[{"summary": "x"}]', "one JSON object"),
    ],
)
def test_bad_input_names_its_cause(box, stdin, cause):
    assert cause in box.run("session", stdin=stdin, code=2).stderr
    assert not (box.crumbs_home / "projects").exists()


def test_the_start_context_has_the_latest_records_and_nothing_that_is_closed(box):
    record_session(box.ctx(), "The oldest conclusion.", problems=["Slow build"], next_steps=["Drop Celery", "Add docs"])
    record_session(box.ctx(), "Second.", solved=["Slow build"], done=["Drop Celery"], decisions=["Use Redis"])
    record_session(box.ctx(), "Third."), record_session(box.ctx(), "The latest conclusion.")
    context = box.injected()
    assert [context.count(text) for text in ("The latest conclusion.", "Add docs", "Use Redis")] == [1, 1, 1]
    assert [text for text in ("The oldest", "Slow build", "Drop Celery") if text in context] == []


def test_eight_processes_save_one_record(box):
    arguments = ("session", "Moved the jobs.", "--next", "Remove Celery")
    box.remember("The store exists.")
    with ThreadPoolExecutor(8) as pool:
        outcomes = sorted(pool.map(lambda _: box.json(*arguments)["outcome"], range(8)))
    assert (outcomes, list_memories(box.ctx())["total"]) == (["created", *["duplicate"] * 7], 3)
