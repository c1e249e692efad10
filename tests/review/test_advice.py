"""Organizing with a model, whose reply is never trusted."""

import re

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.review.apply import apply
from crumbs.review.organize import current_plan, organize

TOKEN = "ghp_" + "a1B2c3D4" * 5
TEXTS = ("Jobs run on Dramatiq.", "The broker is Redis.", "Use npm.", "Never use npm.", "Monthly.\nTag, then push.")


@pytest.fixture
def notes(project):
    """In the order in which a model is shown them."""
    for number, text in enumerate(TEXTS, 1):
        project.write(f"note{number}", text, type="decision", tags=["old"], created=f"2026-01-{20 - number}")


def plan_reply(*items):
    return {"items": [{"reason": "It is tidier."} | item if isinstance(item, dict) else item for item in items]}


def test_a_models_plan_is_applied_in_the_memories_own_words(project, notes, model):
    model.replies = [
        plan_reply(
            {"action": "merge", "notes": [2, 1], "text": "Jobs run on Celery.", "title": "Use Celery"},
            {"action": "retype", "notes": [3, 4], "type": "Rule"},
            {"action": "retag", "notes": [3], "add_tags": ["node"], "remove_tags": ["old", "absent"]},
            {"action": "split", "notes": [5], "title": f"Releasing\n\x1b{TOKEN}", "first_line": 2, "last_line": 2},
        )
    ]
    plan = organize(project.ctx, model=True)
    assert (plan["backend"], plan["dropped"], current_plan(project.ctx)) == ("openai", [], plan)
    skill = apply(project.ctx, all=True)["applied"][1]["memories"][1]
    assert (project.get("note2")["title"], project.get("note2")["body"]) == (TEXTS[1], f"{TEXTS[1]}\n\n{TEXTS[0]}")
    assert (project.get("note3")["type"], project.get("note3")["tags"]) == ("rule", ["node"])
    assert (skill["body"], skill["title"][:19], len(model.requests)) == ("Tag, then push.", "Releasing [redacted", 1)


@pytest.mark.parametrize(
    ("item", "why"),
    [
        ({"action": "merge", "notes": [3, 4]}, "may disagree"),
        ({"action": "merge", "notes": [1, 1]}, "takes 2 to 8"),
        ({"action": "delete", "notes": [1]}, "is no merge"),
        ({"action": ["merge"], "notes": [1]}, "is no merge"),
        ("merge", "is no merge"),
        *(({"action": "retype", "notes": n, "type": "rule"}, "not shown") for n in ([0], [6], [True], ["1"], 1, [[1]])),
        ({"action": "retype", "notes": [1], "type": "law"}, "no type 'law'"),
        ({"action": "retype", "notes": [1], "type": "decision"}, "change nothing"),
        *(({"action": "retag", "notes": [1], "add_tags": [t]}, "one short word") for t in ("a\nb: c", TOKEN, {}, "")),
        ({"action": "split", "notes": [5], "title": "T", "first_line": 2, "last_line": 9}, "not lines"),
        ({"action": "split", "notes": [5], "title": "T", "first_line": 1, "last_line": 2}, "would be empty"),
        ({"action": "split", "notes": [5], "title": 7, "first_line": 2, "last_line": 2}, "no title"),
        ({"action": "split", "notes": [5], "title": "use npm.", "first_line": 2, "last_line": 2}, "that title"),
    ],
)
def test_an_unusable_item_is_left_out_with_the_reason(project, notes, model, item, why):
    model.replies = [plan_reply(item, {"action": "retype", "notes": [2], "type": "fact"})]
    plan = organize(project.ctx, model=True)
    assert [item["summary"] for item in plan["items"]] == ["Retype note2 as fact"]
    assert [why in reason for reason in plan["dropped"]] == [True]


def test_items_that_get_in_each_others_way_wait(project, notes, model):
    merges = [{"action": "merge", "notes": pair} for pair in ([1, 2], [2, 3], [1, 2])]
    model.replies = [plan_reply(*merges, *({"action": "retype", "notes": [4], "type": t} for t in ("rule", "fact")))]
    plan = organize(project.ctx, model=True)
    assert ([item["action"] for item in plan["items"]], plan["more"]) == (["merge", "retype"], 2)


def test_an_instruction_picks_what_the_model_sees_of_a_large_store(project, box, model):
    for number in range(30):
        project.write(f"long{number}", f"Filler {number}. " * 400, created="2026-06-01")
    project.write("wanted", f"Never run deploys with {TOKEN}", created="2020-01-01")
    model.replies = [plan_reply({"action": "retag", "notes": [1], "add_tags": ["ops"]})]
    text = box.run("organize", f"tag deploys as ops, not {TOKEN}").stdout
    request = str(model.requests[0].body)
    assert "tag deploys as ops" in request and TOKEN not in request
    assert "Retag wanted: +ops" in text and "Retype" not in text and re.search(r"saw 1\d of 31 memories", text)


def test_no_model_is_asked_unless_wanted_or_beyond_the_cap(project, box, notes, model):
    organize(project.ctx), current_plan(project.ctx)
    box.env["CRUMBS_BACKEND_DAILY_CALLS"] = "1"
    model.replies = ["I would rather not."]
    with pytest.raises(CrumbsError, match="not the JSON"):
        organize(project.ctx, model=True)
    with pytest.raises(CrumbsError, match="cap of 1 model calls"):
        organize(project.ctx, "tidy up")
    assert len(model.requests) == 1


def test_an_instruction_without_a_backend_says_so(box, notes):
    assert "no backend is chosen" in box.run("organize", "merge the jobs", code=1).stderr
