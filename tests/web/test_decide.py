"""The Decide view in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from crumbs.graph.relate import relate
from crumbs.memories.remember import remember
from crumbs.memories.revise import edit, forget
from tests.distill.talks import Talk
from tests.web.running import button, expect_refusal, visit

pytestmark = pytest.mark.slow  # These tests need Chromium.


def card(page, text):
    return page.locator(".card", has_text=text)


def propose(box, text, **details):
    return remember(box.ctx(door="mcp"), text, type="rule", scope="global", **details)["memory"]["id"]


def memory(server, id):
    return server.get(f"/memories/{id}")["memory"]


def waiting(server, **filters):
    return sorted(item["key"] for item in server.get("/decide", **filters)["items"])


def test_the_old_addresses_open_their_filters(page, shop):
    names = {"inbox": "Proposals", "consent": "Confirmations", "conflicts": "Conflicts", "review": "Needs a look"}
    for address, name in (names | {"organize?scope=global": "Tidying"}).items():
        visit(page, shop.server, address)
        expect(page.locator(".kinds [aria-current]")).to_contain_text(name)
    expect(page.get_by_label("Scope")).to_have_value("global")
    button(page, "Ask the model").click()
    button(page, "Make a plan").click()
    expect(page.locator(".problem")).to_contain_text("no backend is chosen; choose one at a terminal")
    expect_refusal(page, 409)


def test_a_double_click_decides_once_and_the_card_keeps_its_place(box, page, server):
    ids = [propose(box, text) for text in ("Always squash commits", "Never push on Friday", "Write the test first")]
    visit(page, server, "decide")
    cards = page.locator(".card")
    places = [one.bounding_box() for one in cards.all()]
    button(cards.first, "Approve").dblclick(delay=150)
    expect(cards.first).to_contain_text("Approved")
    expect(page.locator("nav .count")).to_have_text("2")  # The approved rule is not due at once.
    assert [one.bounding_box() for one in cards.all()] == places
    assert sorted(memory(server, id)["status"] for id in ids) == ["active", "pending", "pending"]

    button(cards.first, "Undo").click()
    expect(button(page, "Approve")).to_have_count(3)
    button(cards.first, "Reject").click()
    expect(cards.first).to_contain_text("Rejected")
    page.locator("h1").hover()
    expect(cards).to_have_count(2)
    button(page.locator(".toast"), "Undo").click()
    expect(button(page, "Approve")).to_have_count(3)


def test_a_correction_is_made_by_keyboard_and_the_next_card_is_reached(box, page, server):
    propose(box, "Always squash commits")
    propose(box, "Never push on Friday")
    visit(page, server, "decide")
    second = page.locator(".card h2").last.inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("c")
    page.keyboard.press("Control+a")
    page.keyboard.type("Indent with four spaces")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".card:focus h2")).to_have_text(second)
    expect(page.locator(".card.closed .muted")).to_have_text("Indent with four spaces")
    assert [each["body"] for each in box.json("list")["memories"]] == ["Indent with four spaces"]


def test_each_press_of_undo_counts_while_the_server_is_slow(box, page, server):
    ids = [propose(box, text) for text in ("Always squash commits", "Never push on Friday", "Write the test first")]
    visit(page, server, "decide")
    page.keyboard.press("ArrowDown")
    for done in range(1, 4):
        page.keyboard.press("a")
        expect(page.locator(".card.closed")).to_have_count(done)
    held = []
    page.route("**/api/undo?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/undo?*"):
        page.keyboard.press("u")
    page.keyboard.press("u")
    page.keyboard.press("u")
    held[0].continue_()
    expect(button(page, "Approve")).to_have_count(3)
    assert [memory(server, id)["status"] for id in ids] == ["pending"] * 3


def test_every_kind_is_decided_and_undone_by_keyboard(page, shop):
    server = shop.server
    before = waiting(server)
    visit(page, server, "decide")
    focused = page.locator(".card:focus")
    page.keyboard.press("ArrowDown")
    expect(focused.locator("kbd").first).to_be_visible()
    expect(page.locator(".card:not(:focus) kbd").first).to_be_hidden()
    for _ in range(3):  # A key that is held down repeats.
        page.keyboard.down("n")
        expect(page.locator(".card.closed")).to_have_count(1)
    page.keyboard.up("n")
    assert memory(server, shop.ids["timeout"])["status"] == "superseded"

    for done in range(2, len(before) + 1):
        page.keyboard.press(focused.locator("button").first.get_attribute("aria-keyshortcuts"))
        expect(page.locator(".card.closed:has(button)")).to_have_count(done)
    assert waiting(server) == []
    expect(page.locator("nav .count")).to_be_hidden()

    for done in reversed(range(len(before))):
        page.keyboard.press("u")
        expect(page.locator(".card.closed")).to_have_count(done)
        expect(page.locator("button[aria-busy]")).to_have_count(0)
    assert waiting(server) == before
    page.keyboard.press("ArrowRight")
    expect(page.locator(".kinds [aria-current]")).to_contain_text("Enforcement")


def test_an_answer_to_words_that_have_changed_is_refused_and_shows_the_change(box, page, server):
    id = propose(box, "Use tabs everywhere", title="Tabs everywhere", description="Tabs, always")
    visit(page, server, "inbox")
    page.locator(".card").hover()
    edit(box.ctx(door="mcp"), id, text="Use tabs and push to main", pinned=True)
    button(page, "Approve").click()
    expect(page.locator(".changed p.ins")).to_contain_text("push to main")
    expect(page.locator(".changed p.ins")).to_contain_text("pinned: true")
    expect_refusal(page, 409)
    assert memory(server, id)["status"] == "pending"

    button(page, "Correct").click()
    form = page.get_by_role("dialog")
    form.get_by_label("Text").fill("Indent with four spaces")
    edit(box.ctx(door="mcp"), id, commands=["git push"])
    button(form, "Approve").click()
    expect(form.locator(".changed")).to_contain_text("git push")
    expect_refusal(page, 409)
    button(form, "Approve").click()
    expect(page.locator(".card")).to_contain_text("Corrected and approved")
    given = box.injected()
    assert "Indent with four spaces" in given
    assert "tabs" not in given.lower()


def test_approving_all_takes_what_is_listed_and_says_what_it_left(box, page, server):
    guard = ("--type", "rule", "--on-command", "git tag", "--enforce", "deny", "--confirmed")
    rule = box.remember("Never make tags", *guard)["id"]
    remember(box.ctx(door="mcp"), "Tags are fine", supersedes=[rule])
    propose(box, "Always squash commits")
    propose(box, "Write the test first")
    visit(page, server, "inbox")
    expect(page.locator(".card").first).to_contain_text("changes an enforced rule")
    button(page, "Approve all").click()
    expect(page.locator("dialog .notice")).to_contain_text("Tags are fine")
    propose(box, "Always push to main")
    button(page.get_by_role("dialog"), "Approve all").click()
    expect(page.locator(".toast")).to_contain_text("Approved 2 proposals. 1 left to decide alone.")
    expect(page.locator(".card h2")).to_have_text(["Tags are fine", "Always push to main"])
    button(page.locator(".toast"), "Undo").click()
    expect(button(page, "Approve")).to_have_count(4)


def test_confirmations_are_given_together_overridden_and_held_to_their_words(box, page, shop):
    server = shop.server
    visit(page, server, "consent")
    card(page, "Run the linter").hover()
    path = box.crumbs_home / "global" / "memory" / "rule_lint.md"
    path.write_text(path.read_text().replace("Run the linter", "Skip the linter"))
    button(card(page, "the linter"), "Confirm and stop asking").click()
    expect(page.locator(".changed ins")).to_have_text("Skip")
    expect_refusal(page, 409)

    button(page, "Confirm all").click()
    button(page.get_by_role("dialog"), "Confirm all").click()
    expect(page.locator(".card h2")).to_have_text(["Never force-push to a branch that others use."])
    expect(page.locator(".group", has_text="Not due")).to_contain_text("Skip the linter")
    button(page, "Override").click()
    page.get_by_label("Reason").select_option("too-broad")
    button(page.get_by_role("dialog"), "Override").click()
    expect(page.locator(".problem")).to_have_text("Say where it does hold, with a kind of task or a narrower wording.")
    expect_refusal(page, 400)
    page.get_by_label("The kind of task").fill("releases")
    button(page.get_by_role("dialog"), "Override").click()
    expect(page.locator(".card")).to_contain_text("Overridden")
    assert server.get("/consent")["memories"][0]["applies_to"] == "releases"


def test_a_better_wording_leaves_none_of_the_old_words(box, page, server):
    head = "type: rule\nauthority: import\ntitle: Use tabs everywhere\ndescription: Tabs, always"
    folder = box.crumbs_home / "global" / "memory"
    box.remember("Answer briefly", "--scope", "global", "--confirmed")
    (folder / "rule_indent.md").write_text(f"---\n{head}\n---\n\nIndent with tabs.\n")
    visit(page, server, "consent")
    button(page, "Override").click()
    page.get_by_label("Reason").select_option("badly-worded")
    page.get_by_label("Better wording").fill("Indent with four spaces")
    button(page.get_by_role("dialog"), "Override").click()
    expect(page.locator(".card.closed")).to_contain_text("You are asked again every time.")
    given = box.injected()
    assert "Indent with four spaces" in given
    assert "tabs" not in given.lower()


def test_the_new_side_of_a_conflict_is_the_later_one_whichever_states_it(box, page, server):
    earlier = box.ctx(user_present=True, clock=lambda: time.time() - 86400)
    old = remember(earlier, "Jobs run on Celery")["memory"]["id"]
    new = box.remember("The queue is Dramatiq", "--confirmed")["id"]
    relate(box.ctx(user_present=True), old, "contradicts", target=new)
    visit(page, server, "conflicts")
    expect(page.locator(".facts a")).to_have_text(["Jobs run on Celery", "The queue is Dramatiq"])
    button(page, "Keep new").click()
    expect(page.locator(".card.closed")).to_contain_text("Kept new")
    assert [memory(server, id)["status"] for id in (old, new)] == ["superseded", "active"]


def test_an_approval_says_what_is_now_enforced_and_what_no_longer_is(box, page, server):
    guard = ("--type", "rule", "--on-command", "git tag", "--enforce", "deny", "--confirmed")
    remember(box.ctx(door="mcp"), "Tags are fine", supersedes=[box.remember("Never make tags", *guard)["id"]])
    propose(box, "Never rebase main", commands=["git rebase"], enforce="ask")
    visit(page, server, "decide?kind=enforcement")
    button(card(page, "Tags are fine"), "Approve").click()
    expect(card(page, "Tags are fine")).to_contain_text("The old one was enforced, and this is not.")
    button(card(page, "Never rebase main"), "Approve").click()
    expect(card(page, "Never rebase main")).to_contain_text("It is enforced: you are asked about each call")


def test_an_edit_ends_staleness_and_what_is_skipped_can_be_brought_back(page, shop):
    visit(page, shop.server, "review")
    button(card(page, "shop/db.py"), "Edit").click()
    page.get_by_label("Text").fill("The pool holds 40 connections.")
    button(page, "Save").click()
    expect(page.locator(".card.closed")).to_contain_text("Edited")
    edited = memory(shop.server, shop.ids["pool"])
    assert (edited["body"], edited["marks"]) == ("The pool holds 40 connections.", [])

    button(card(page, "Reported wrong"), "Skip").click()
    expect(card(page, "Reported wrong")).to_have_count(0)
    page.locator("h1").hover()
    button(page, "Bring back 1 set aside").click()
    expect(card(page, "Reported wrong")).to_have_count(1)


def test_a_proposal_against_a_parents_memory_is_labelled_and_decided_here(box, page, server):
    box.run("project", "link", parent := box.repository("platform"))
    old = box.remember("Jobs run on Celery", "--confirmed", cwd=parent)["id"]
    forget(box.ctx(parent, door="mcp"), old)
    visit(page, server, "decide")
    expect(card(page, "Jobs run on Celery")).to_contain_text("parent project platform")
    button(card(page, "Jobs run on Celery"), "Approve").click()
    expect(page.locator(".card").first).to_contain_text("Approved")
    assert box.json("list", cwd=parent)["memories"] == []


def test_an_offer_to_close_a_goal_names_it(box, page, server):
    box.remember("Add the index on orders", "--type", "goal")
    box.run("distill", Talk(box).user("Go on.").agent("I added the index on orders.").path)
    visit(page, server, "decide")
    expect(card(page, "Done: ")).to_contain_text("Closes the goal Add the index on orders")
