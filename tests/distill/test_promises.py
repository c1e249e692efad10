"""Promises become proposed goals, and later work offers to close them."""

import pytest

from crumbs.distill.promises import promised_work
from crumbs.distill.work import committed_in, reported_in, settles, work_in
from tests.distill.talks import Talk, finds, texts

PROMISE = "I'll add the index on orders afterwards."
GOAL = "Add the index on orders."
REPORT = "I've added the index on orders."


def waiting(box):
    return box.json("inbox")["memories"]


def distil(box, talk, *flags):
    return box.run("distill", talk.path, *flags).stdout


@pytest.fixture
def goal(box, talk):
    """The id of a promise that the user has accepted."""
    distil(box, talk.user("Speed up the report.").agent(f"The query is rewritten. {PROMISE}").held(2))
    (proposal,) = waiting(box)
    box.run("inbox", "accept", proposal["id"])
    return proposal["id"]


@pytest.mark.parametrize(
    ("sentence", "work"),
    [
        ("I'll add the index afterwards", "Add the index."),
        ("I’ll remove the legacy flag in a follow-up PR.", "Remove the legacy flag."),
        ("ok, let's migrate the cron jobs to Dramatiq in a separate PR", "Migrate the cron jobs to Dramatiq."),
        ("Ship it, and we'll document `retry.py` tomorrow.", "Document `retry.py`."),
        ("Next session I'm going to fix the login redirect.", "Fix the login redirect."),
        ("I will write tests for the parser later, since CI is down.", "Write tests for the parser."),
    ],
)
def test_a_promise_is_read_as_an_imperative(sentence, work):
    assert promised_work(sentence) == work
    assert work_in(work)


@pytest.mark.parametrize(
    "sentence",
    [
        "Now I'll run the tests.",
        "I'll add the index.",
        "I can add the index later.",
        "Shall I add the index afterwards?",
        "So we'll add the index later?",
        "If the report is slow, I'll add the index later.",
        "I'll add the index later if you want.",
        "Maybe we'll add the index later.",
        "I won't add the index later.",
        "I don't think we'll add the index later.",
        "I'll do that later.",
        "I'll fix it tomorrow.",
        "I'll add tests later.",
        "I'll fix the rest in a follow-up.",
        "I'll look at the index later.",
        "I'll add a flag so we can remove the shim later.",
        "I'll add a column to fill later.",
        "I'll write the cursor down for later.",
        "I'll upgrade Django to a later version.",
        'The comment has "TODO, I\'ll add the index later".',
        "I'll rotate the key ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3 tomorrow.",
    ],
)
def test_what_is_no_promise(sentence):
    assert work_in(promised_work(sentence)) is None


@pytest.mark.parametrize(
    ("sentence", "is_done"),
    [
        (REPORT, True),
        ("Done: created an index on the orders table.", True),
        ("Fixed the report and added the orders index.", True),
        ("The index on orders has been added.", True),
        ("I haven't added the index on orders.", False),
        ("I added no index on orders.", False),
        ("Removed the index on orders.", False),
        ("Added the index on users.", False),
        ("Added a TODO for the index on orders.", False),
        ("Added logging, and the index on orders is next.", False),
        ("Once I have added the index on orders, it is fast.", False),
        ("Have you added the index on orders?", False),
        ("Add the index on orders.", False),
    ],
)
def test_what_shows_work_done(sentence, is_done):
    assert any(settles(done, work_in(GOAL)) for done in reported_in(sentence)) == is_done


@pytest.mark.parametrize(
    ("commit", "is_done"),
    [
        ("1a2b3c4 feat(db): add index on orders", True),
        ("Added an index on orders", True),
        ('Revert "Add index on orders"', False),
        ("WIP: add index on orders", False),
    ],
)
def test_which_commits_show_work_done(commit, is_done):
    assert any(settles(done, work_in(GOAL)) for done in committed_in(commit)) == is_done


def test_a_promise_waits_with_its_quote_and_stays_rejected(box, talk):
    distil(box, talk.user(PROMISE).agent("Fine."))
    (proposal,) = waiting(box)
    assert (proposal["type"], proposal["body"]) == ("goal", GOAL)
    assert proposal["source"].endswith(f'where the user said "{PROMISE}"')
    box.run("inbox", "reject", proposal["id"])
    distil(box, talk, "--again")
    distil(box, Talk(box, "s2").user("We'll add the index on orders tomorrow."))
    assert waiting(box) == []


def test_promises_are_found_beside_a_model(box, talk, model):
    model.replies = [finds()]
    distil(box, talk.user(PROMISE))
    assert texts(box, "pending") == [GOAL]


def test_only_own_words_and_closing_replies_promise(box, talk):
    talk.user(f"Here is what Sam wrote:\n{PROMISE}").agent(PROMISE).tool("Bash", command="ls")
    distil(box, talk.agent(f"The log has this:\n```\n{PROMISE}\n```").user(f"{PROMISE} Actually, scratch that."))
    assert waiting(box) == []


def test_a_promise_that_its_conversation_keeps_is_withdrawn(box, talk):
    distil(box, talk.user("Speed it up.").agent(PROMISE))
    assert texts(box, "pending") == [GOAL]
    distil(box, talk.user("Go on.").agent(REPORT))
    assert box.json("list", "--all")["memories"] == []
    distil(box, talk, "--again")
    assert waiting(box) == []


def test_history_leaves_out_a_promise_that_a_later_conversation_kept(box, talk):
    talk.user(PROMISE).user("We'll rename the billing module tomorrow.").held(3)
    Talk(box, "s2").user("Go on.").agent(REPORT).held(2)
    results = box.json("distill", "--history")["results"]
    assert [result["memory"]["body"] for result in results] == ["Rename the billing module."]
    box.run("distill", "--history", "--again")
    assert texts(box, "pending") == ["Rename the billing module."]


def test_one_word_is_enough_for_an_offer_but_not_to_drop_a_waiting_promise(box, talk):
    distil(box, talk.user("I'll add the index afterwards").held(2))
    later = Talk(box, "s2").user("Go on.").agent(REPORT)
    distil(box, later)
    assert texts(box, "pending") == ["Add the index."]
    box.run("inbox", "accept", "--all")
    distil(box, later, "--again")
    assert [offer["title"] for offer in waiting(box)] == ["Done: Add the index."]


def test_later_work_offers_to_close_the_goal_and_only_the_user_closes_it(box, goal):
    distil(box, Talk(box, "s2").user("Go on.").agent(f"Here is what I did:\n- {REPORT}"))
    (offer,) = waiting(box)
    assert offer["source"].endswith(f'where the agent said "{REPORT}"')
    assert [closed["id"] for closed in offer["closes"]] == [goal]
    assert f"Would close the goal {goal}" in box.run("inbox").stdout
    assert texts(box) == [GOAL]

    box.run("inbox", "accept", offer["id"])
    assert texts(box, "archived") == [GOAL]
    (record,) = [entry for entry in box.json("timeline")["entries"] if entry["type"] == "session"]
    assert [(part["role"], part["state"]) for part in record["parts"]] == [("done", "done")]
    box.run("undo")
    assert texts(box) == [GOAL]


def test_a_commit_is_evidence_and_a_rejected_offer_stays_away(box, goal):
    later = Talk(box, "s2").user("Commit.")
    later.tool("Bash", "[main 1a2b3c4] Add index on orders", command='git commit -m "Add index on orders"')
    distil(box, later)
    distil(box, Talk(box, "s3").user("Is it in?").agent(REPORT))
    (offer,) = waiting(box)
    assert offer["body"] == "Committed 1a2b3c4 Add index on orders"
    box.run("inbox", "reject", offer["id"])
    distil(box, later, "--again")
    assert (waiting(box), texts(box)) == ([], [GOAL])


def test_a_goal_that_was_accepted_meanwhile_is_offered_by_its_own_conversation(box, talk, goal):
    distil(box, talk.user("Go on.").agent(REPORT))
    assert [closed["id"] for offer in waiting(box) for closed in offer["closes"]] == [goal]


def test_earlier_work_and_words_in_passing_close_nothing(box, goal):
    distil(box, Talk(box, "s0").user("Index it.").agent(REPORT).held(5))
    distil(box, Talk(box, "s2").user("Go on.").agent(REPORT).tool("Bash", command="ls").agent("That broke the build."))
    assert waiting(box) == []


def test_what_a_resumed_conversation_said_before_the_goal_closes_nothing(box, goal):
    resumed = Talk(box, "s0")
    resumed.time = "2020-01-05T10:00:00.000Z"
    distil(box, resumed.user("Index it.").agent(REPORT))
    assert waiting(box) == []
