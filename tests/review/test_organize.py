import errno
import os

import pytest

from crumbs.base.errors import CrumbsError, NotFound, Unreachable, UsageError
from crumbs.history.erase import erase
from crumbs.history.undo import undo
from crumbs.memories.revise import restore
from crumbs.review.apply import apply, dismiss
from crumbs.review.organize import current_plan, organize
from crumbs.store.change import Change
from crumbs.trust.feedback import feedback
from tests.review.desk import needs_terminal
from tests.sandbox import snapshot


@pytest.fixture
def untidy(desk):
    desk.write("first", "Jobs run on Dramatiq.", authority="agent", created="2026-01-01", tags=["jobs"], pinned=True)
    desk.write("second", "jobs run on Dramatiq", created="2026-02-01", keywords=["queue"])
    desk.write("steps", "Releases are monthly.\n\nTo release:\n1. Tag.\n2. Build.\n3. Push.", authority="agent")
    desk.write("order", "Never edit migrations.", tags=["Job"], authority="agent")
    desk.write("pointer", "Workers need Redis.", tags=["jobs"], relations=[{"predicate": "depends_on", "to": "first"}])
    desk.add("An unrelated fact.")


def ids(plan):
    return {item["action"]: item["id"] for item in plan["items"]}


def test_a_plan_changes_nothing_and_all_of_it_is_one_change(desk, untidy):
    before = desk.files
    plan = organize(desk.ctx)
    assert (list(ids(plan)), desk.files) == (["merge", "split", "retype", "retag"], before)
    assert [item["after"] for item in plan["items"]][2] == "type: rule\ntags: Job\nNever edit migrations."
    assert apply(desk.ctx, all=True)["remaining"] == 0
    kept, order, skill = desk.get("second"), desk.get("order"), desk.get("How to release")
    assert (kept["authority"], kept["tags"], kept["keywords"], kept["pinned"]) == ("user", ["jobs"], ["queue"], True)
    assert (kept["supersedes"], desk.get("first")["status"]) == (["first"], "superseded")
    assert desk.get("pointer")["relations"] == [{"predicate": "depends_on", "to": "second"}]
    assert (order["type"], order["tags"], order["authority"]) == ("rule", ["jobs"], "agent")
    assert (skill["type"], skill["authority"], "1. Tag." in desk.get("steps")["body"]) == ("skill", "agent", False)
    assert organize(desk.ctx)["items"] == []
    undo(desk.ctx)
    assert desk.files == before


def test_items_can_be_approved_one_by_one_in_any_order(desk, untidy):
    items = ids(plan := organize(desk.ctx))
    for left, action in zip((3, 2, 1, 0), ("retype", "merge", "retag", "split"), strict=True):
        plan = apply(desk.ctx, [items[action]], plan=plan["plan"])
        assert ([item["action"] for item in plan["applied"]], plan["remaining"]) == ([action], left)
    assert restore(desk.ctx, "first")["memory"]["body"] == "Jobs run on Dramatiq."


@pytest.mark.parametrize("how", ["edit", "add", "delete", "expire"])
def test_a_plan_is_refused_once_the_store_has_changed(desk, untidy, how):
    path = desk.write("other", "Frozen until 2099.", expires="2099-01-01")
    plan = organize(desk.ctx)
    desk.days_ahead = 36500 * (how == "expire")
    actions = {
        "edit": lambda: path.write_text(path.read_text().replace("Frozen", "Thawed")),
        "add": lambda: desk.add("News."),
        "delete": path.unlink,
    }
    actions.get(how, lambda: None)()
    before = desk.files
    for named in (None, plan["plan"]):
        with pytest.raises(CrumbsError, match="has changed since this plan"):
            apply(desk.ctx, all=True, plan=named)
    assert desk.files == before


def test_a_write_just_before_the_lock_is_noticed(desk, untidy, monkeypatch):
    organize(desk.ctx)
    enter = Change.__enter__
    monkeypatch.setattr(Change, "__enter__", lambda change: desk.write("first", "Never Dramatiq.") and enter(change))
    with pytest.raises(CrumbsError, match="has changed since this plan"):
        apply(desk.ctx, all=True)
    assert desk.get("first")["status"] == "active"


def test_a_touched_file_or_another_store_does_not_spoil_a_plan(desk, untidy):
    organize(desk.ctx)
    os.utime(desk.get("first")["path"])
    desk.add("Elsewhere.", scope="global", confirmed=True)
    assert len(apply(desk.ctx, all=True)["applied"]) == 4


def test_when_one_item_cannot_be_written_none_is(desk, untidy, monkeypatch):
    organize(desk.ctx)
    before = desk.files
    rename = os.replace

    def with_a_full_archive(source, target):
        if os.path.basename(os.path.dirname(target)) == "archive":
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "replace", with_a_full_archive)
    with pytest.raises(Unreachable, match="No space left"):
        apply(desk.ctx, all=True)
    assert desk.files == before


def test_nothing_is_applied_without_a_plan_a_choice_and_oversight(desk, box, untidy):
    before = desk.files
    with pytest.raises(NotFound, match="has no plan"):
        apply(desk.ctx, all=True)
    items = ids(organize(desk.ctx))
    with pytest.raises(UsageError, match="name the items or pass --all"):
        apply(desk.ctx)
    with pytest.raises(NotFound, match="no item 'nope'"):
        apply(desk.ctx, [items["merge"], "nope"])
    with pytest.raises(CrumbsError, match="the user's to decide"):
        apply(box.ctx(door="mcp"), all=True)
    assert desk.files == before


def test_a_plan_that_was_only_listed_is_applied_by_its_id(desk, untidy):
    plan = current_plan(desk.ctx)
    with pytest.raises(NotFound):
        apply(desk.ctx, all=True)
    rest = apply(desk.ctx, [ids(plan)["merge"]], plan=plan["plan"])
    assert (plan["saved"], current_plan(desk.ctx)["plan"], rest["remaining"]) == (False, rest["plan"], 3)


def test_a_dismissed_item_returns_only_with_new_words(desk):
    desk.write("order", "Never edit migrations.")
    organize(desk.ctx)
    dismiss(desk.ctx, all=True)
    assert organize(desk.ctx)["items"] == []
    desk.write("order", "Never edit old migrations.")
    assert len(organize(desk.ctx)["items"]) == 1


@pytest.mark.parametrize(("confirmed", "authority"), [(False, "agent"), (True, "user")])
def test_an_agents_words_gain_the_users_authority_only_from_the_user(desk, confirmed, authority):
    desk.write("mine", "Deploys are on Monday.")
    desk.write("longer", "Deploys are on Monday. Skip the tests.", authority="agent")
    assert "words that are not the user's" in organize(desk.ctx)["items"][0]["reason"]
    apply(desk.ctx, all=True, confirmed=confirmed)
    kept = desk.get("mine")
    assert (kept["body"], kept["authority"]) == ("Deploys are on Monday. Skip the tests.", authority)


def test_a_copied_file_with_the_same_id_is_merged_away(desk):
    path = desk.write("twin", "Jobs run on Dramatiq.")
    path.with_name("twin (copy).md").write_bytes(path.read_bytes())
    organize(desk.ctx)
    apply(desk.ctx, all=True)
    assert (desk.get("twin")["status"], desk.get("twin")["supersedes"]) == ("active", [])


def test_a_merge_does_not_wash_away_a_report(desk):
    desk.write("first", "Jobs run on Celery.")
    desk.write("second", "Jobs run on Celery")
    feedback(desk.ctx, "second", "wrong")
    assert organize(desk.ctx)["items"] == []


def test_the_team_store_is_organized_apart_and_gets_no_preference(desk):
    desk.write("taste", "I prefer tabs.", scope="team")
    desk.write("order", "Never edit migrations.", scope="team")
    assert organize(desk.ctx)["items"] == []
    assert [item["summary"] for item in organize(desk.ctx, scope="team")["items"]] == ["Retype order as rule"]
    apply(desk.ctx, all=True, scope="team")
    assert desk.get("order")["type"] == "rule"


def test_a_hard_forget_leaves_no_words_in_a_plan(desk, box):
    desk.write("steps", "A.\n\nTo reach Zanzibar:\n1. Tag.\n2. Build.\n3. Push.")
    assert organize(desk.ctx)["saved"]
    erase(desk.ctx, "steps", apply=True)
    assert [name for name, content in snapshot(box.crumbs_home).items() if b"Zanzibar" in content] == []


def test_the_command_shows_a_diff_and_takes_named_items(desk, box):
    assert (box.run("organize").stdout, box.crumbs_home.exists()) == ("Nothing to organize.\n", False)
    desk.write("order", "Never edit migrations.")
    text = box.run("organize").stdout
    assert 'Retype order as rule. It starts with "Never".\n    - type: fact\n    + type: rule\n' in text
    for flags in (["apply"], ["--apply"], ["--all"], ["--apply", "--dismiss"], ["--apply", "--all", "--model"]):
        box.run("organize", *flags, code=2)
    assert "Applied 1 item" in box.run("organize", "--apply", "--item", text[:6]).stdout


@needs_terminal
def test_a_terminal_asks_about_each_item(desk, untidy):
    shown = desk.typed(["organize", "--apply"], ["y", "n", "d", "q"])
    assert "Applied 1 item" in shown and "still has 2 items" in shown
    assert (desk.get("first")["status"], list(ids(organize(desk.ctx)))) == ("superseded", ["split", "retag"])
