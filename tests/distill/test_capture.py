"""What a candidate may do to a store that already holds memories."""

import pytest

from crumbs.distill.run import distill
from tests.distill.talks import Talk, finds, judges, memory, texts
from tests.llm.server import Raw

OLD, NEW = "Background jobs run on Celery.", "Background jobs run on Dramatiq."


@pytest.fixture
def moved(talk, model):
    talk.user(NEW)
    model.replies = [finds(memory(NEW))]
    return model


@pytest.mark.parametrize("how", ["reject", "forget", "supersede"])
def test_a_retired_memory_does_not_come_back_in_any_wording(box, moved, how):
    mode = "review" if how == "reject" else "auto"
    id = box.json("distill", env={"CRUMBS_CAPTURE_MODE": mode})["results"][0]["memory"]["id"]
    if how == "supersede":
        box.remember("There is no queue.", "--supersedes", id)
    else:
        box.run(*["inbox"] * (how == "reject"), how, id)
    later = Talk(box, "s2").user(f"{NEW} As I said, Dramatiq runs our background jobs.")
    moved.replies = [
        finds(
            memory(NEW, "As I said, Dramatiq"),
            memory("The task queue is Dramatiq.", "jobs run on Dramatiq"),
            memory("Dramatiq runs the background jobs.", "Dramatiq runs our background jobs"),
        )
    ]
    data = box.json("distill", later.path)
    assert (data["results"], data["dropped"]) == ([], {"rejected, forgotten or replaced before": 3})


def test_a_repeat_changes_nothing_and_confirms_nothing(box, moved):
    before = box.remember(NEW, "--scope", "global", "--confirmed")
    assert box.json("distill")["dropped"] == {"already known": 1}
    assert box.json("list", "--all")["memories"] == [before]


def test_one_quote_may_bear_two_facts_but_not_one_twice(box, talk, model):
    talk.user(quote := "We run Postgres 16 and Redis 7.")
    model.replies = [finds(*(memory(text, quote) for text in ("Postgres is 16.", "Redis is 7.", "redis is 7")))]
    box.run("distill")
    assert texts(box) == ["Postgres is 16.", "Redis is 7."]


def test_an_explicit_yes_supersedes_an_agents_memory(box, moved):
    old = box.remember(OLD, "--tag", "jobs")
    box.remember("The logo is blue.")
    moved.replies.append(judges("yes"))
    (result,) = box.json("distill")["results"]
    assert moved.sent[1] == f"Pair 1\nOLD: {OLD}\nNEW: {NEW}"
    assert (result["memory"]["supersedes"], result["memory"]["tags"]) == ([old["id"]], ["jobs"])
    assert (texts(box), texts(box, "superseded")) == ([NEW, "The logo is blue."], [OLD])


@pytest.mark.parametrize(("answer", "active"), [("no", [OLD, NEW]), ("same", [OLD])])
def test_other_clear_answers_retire_nothing(box, moved, answer, active):
    box.remember(OLD)
    moved.replies.append(judges(answer))
    box.run("distill")
    assert (texts(box), texts(box, "pending")) == (active, [])


@pytest.mark.parametrize(
    "reply",
    [judges("unsure"), judges("yes, probably"), judges(), {"verdicts": judges("yes")["verdicts"] * 2 + [{"pair": 1}]}],
)
def test_doubt_is_a_conflict(box, moved, reply):
    old = box.remember(OLD)
    moved.replies.append(reply)
    assert f"which may conflict with {old['id']}" in box.run("distill").stdout
    assert (texts(box), texts(box, "pending")) == ([OLD], [NEW])


@pytest.mark.parametrize(
    ("decision", "active"), [(["accept"], [NEW]), (["reject"], [OLD]), (["accept", "--keep-both"], [OLD, NEW])]
)
def test_the_users_memory_is_never_superseded_even_at_their_terminal(box, talk, moved, decision, active):
    old = box.remember(OLD, "--confirmed")
    moved.replies.append(judges("yes"))
    (result,) = distill(box.ctx(user_present=True), [str(talk.path)])["results"]
    assert texts(box) == [OLD]
    shown = box.run("inbox").stdout
    assert f"(conflicts with {old['id']}: the queue changed)" in shown
    assert f"Would replace {old['id']}" in shown and "--keep-both" in shown
    box.run("inbox", *decision, result["memory"]["id"])
    assert texts(box) == active
    assert box.json("show", result["memory"]["id"])["memory"]["supersedes"] == [old["id"]] * (active == [NEW])


def test_a_conflict_with_a_global_memory_waits_too(box, moved):
    old = box.remember(OLD, "--scope", "global", "--confirmed")
    moved.replies.append(judges("yes"))
    assert box.json("distill")["results"][0]["conflict"] == f"conflicts with {old['id']}: the queue changed"
    assert (texts(box), texts(box, "pending")) == ([OLD], [NEW])


def test_an_old_conversation_does_not_overrule_a_newer_memory(box, talk, moved):
    box.remember(OLD)
    talk.held(days_ago=30)
    moved.replies.append(judges("yes"))
    box.run("distill")
    assert (texts(box), texts(box, "pending")) == ([OLD], [NEW])


def test_history_is_weighed_in_its_own_order(box, model):
    Talk(box, "s1").user(OLD).held(days_ago=30)
    Talk(box, "s2").user(NEW).held(days_ago=20)
    model.replies = [finds(memory(OLD)), finds(memory(NEW)), judges("yes")]
    box.run("distill", "--history")
    assert (texts(box), texts(box, "superseded")) == ([NEW], [OLD])


def test_two_candidates_may_replace_one_memory(box, talk, model):
    box.remember(OLD)
    talk.user(f"{NEW} Nightly background jobs run on cron.")
    model.replies = [finds(memory(NEW), memory("Nightly background jobs run on cron.")), judges("yes", "yes")]
    box.run("distill")
    assert (len(texts(box)), texts(box, "superseded")) == (2, [OLD])


def test_the_store_is_free_during_a_call_and_an_edit_made_then_is_respected(box, moved):
    old = box.remember(OLD)

    def edit_meanwhile(handler):
        box.run("edit", old["id"], "--text", "Mail jobs run on Celery.", env={"CRUMBS_STORE_LOCK_WAIT": "0"})
        return judges("yes")

    moved.replies.append(edit_meanwhile)
    box.run("distill")
    assert (texts(box), texts(box, "pending")) == (["Mail jobs run on Celery."], [NEW])


def test_a_failed_pass_loses_nothing(box, moved):
    box.remember(OLD)
    moved.replies += [Raw(401), finds(memory(NEW)), judges("yes")]
    box.run("distill", code=1)
    assert texts(box) == [OLD]
    box.run("distill")
    assert texts(box) == [NEW]


def test_the_pass_can_be_switched_off(box, moved):
    box.remember(OLD)
    box.run("distill", env={"CRUMBS_CAPTURE_CONTRADICTIONS": "false"})
    assert (texts(box), len(moved.requests)) == ([OLD, NEW], 1)
