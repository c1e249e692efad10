"""Notes with no annotations arrive when the agent opens a file that they are about."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crumbs.lifecycle.events import respond
from crumbs.model import event
from tests.notes import names
from tests.sandbox import snapshot

CODE = "def apply_discount(cart):\n    return cart.total * 0.9\n\n\ndef other():\n    return 1\n"


@pytest.fixture(autouse=True)
def code(shop):
    shop.commit({"src/cart.py": CODE, "web/index.ts": "1", "api/index.ts": "2", "src/UserStore.ts": "3"})


def test_a_note_that_names_a_file_comes_once_and_again_after_compaction(box, shop):
    shop.note("rounding", "`cart.py` rounds once.")
    shop.index()
    before = snapshot(box.crumbs_home / "projects")
    assert shop.read("web/index.ts") == ""
    assert names(shop.read("src/cart.py")) == ["rounding"]
    assert shop.read("src/cart.py") == ""
    assert names(shop.read("src/cart.py", agent_id="helper")) == ["rounding"]
    assert snapshot(box.crumbs_home / "projects") == before
    for number in range(150):
        shop.note(f"newer-{number}", "Nothing", front="created: 2026-01-01\n")
    assert "rounding" not in names(box.injected(payload={"source": "compact"}))
    assert names(shop.read("src/cart.py")) == ["rounding"]


def test_a_name_counts_only_if_it_can_mean_one_file(shop):
    shop.note("vague", "It is in index.ts.")
    shop.note("exact", "It is in web/index.ts.")
    shop.note("by-class", "UserStore caches too much.")
    shop.index()
    assert shop.read("api/index.ts") == ""
    assert names(shop.read("web/index.ts")) == ["exact"]
    assert names(shop.read("src/UserStore.ts")) == ["by-class"]


def test_a_renamed_file_is_followed(box, shop):
    shop.note("rounding", "`src/cart.py` rounds once.")
    shop.commit({"src/cart.py": None, "shop/basket.py": CODE})
    shop.commit({"shop/basket.py": None, "shop/trolley.py": CODE})
    shop.index()
    given = shop.read("shop/trolley.py")
    assert "outdated: src/cart.py was moved to shop/trolley.py on 2026-03-05" in given
    assert box.json("show", "rounding")["memory"]["anchors"]["files"] == ["shop/trolley.py"]


def test_a_note_on_the_commit_that_changed_a_file_is_about_it(shop):
    shop.commit({"web/index.ts": "4"}, "Debounce the search box (#871)")
    commit = shop.commit({"api/index.ts": "5"})
    shop.note("by-number", "Shipped in #871.")
    shop.note("by-hash", f"Shipped as {commit}.")
    shop.note("other", "Shipped in #872.", "Why #872 happened")
    shop.index()
    assert names(shop.read("web/index.ts")) == ["by-number"]
    assert names(shop.read("api/index.ts")) == ["by-hash"]


def test_a_hot_file_gives_at_most_two_notes_chosen_by_what_was_asked(shop):
    for number in range(20):
        shop.note(f"note-{number}", f"`src/cart.py` has quirk {number}.")
    shop.note("vouchers", "`src/cart.py` and `web/index.ts` apply vouchers before shipping.")
    shop.index()
    assert "vouchers" not in names(shop.read("src/cart.py", "other"))
    shop.prompt("the total looks off to the customer whenever vouchers are typed in at the checkout page")
    given = names(shop.read("src/cart.py"))
    assert given[0] == "vouchers" and len(given) <= 2


def test_the_files_already_opened_count(shop):
    shop.note("a-alone", "`src/cart.py` and `docs/one.md`.")
    shop.note("z-both", "`src/cart.py` and `api/index.ts`.")
    for name in ("first", "second"):
        shop.note(name, "`api/index.ts`, `api/index.ts`, `api/index.ts`.", "All about api/index.ts")
    shop.index()
    assert names(shop.read("src/cart.py", "other"))[0] == "a-alone"
    assert sorted(names(shop.read("api/index.ts"))) == ["first", "second"]
    assert names(shop.read("src/cart.py"))[0] == "z-both"


def test_a_turn_has_a_budget_that_parallel_calls_share_and_a_prompt_or_time_renews(box, shop):
    shop.commit({f"src/part{number}.py": "" for number in range(16)})
    for number in range(16):
        shop.note(f"note-{number}", f"Mind `src/part{number}.py`.")
    shop.index()
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(lambda number: shop.read(f"src/part{number}.py"), range(8)))) == 6
    shop.prompt("ok, continue")
    assert [bool(shop.read(f"src/part{number}.py")) for number in range(8, 15)] == [True] * 6 + [False]
    later = box.ctx(door="hook", agent="claude", session="s1", clock=lambda: time.time() + 700)
    assert respond(later, event.Event(event.BEFORE_TOOL, paths=("src/part15.py",), can_inject=True)).context


def test_triggers_come_first_and_replace_what_the_text_names(box, shop):
    shop.note("first", "`src/cart.py`, `src/cart.py`.", "About src/cart.py")
    shop.note("second", "`src/cart.py`, `src/cart.py`.", "More on src/cart.py")
    box.remember("Unlike web/index.ts, it is audited.", "--on-path", "src/*.py")
    given = shop.read("src/cart.py")
    assert (given.count("\n- "), given.index("audited") < given.index("first")) == (2, True)
    assert shop.read("web/index.ts", "s2") == ""


def test_a_shell_command_touches_only_files_that_exist(box, shop):
    shop.note("rounding", "`cart.py` and `gone.py` round once.")
    shop.index()

    def run(command):
        return box.injected("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": command}})

    assert run("echo src/gone.py") == ""
    assert names(run("cd src && sed -n 1,5p cart.py")) == ["rounding"]


def test_a_memory_can_opt_out_and_in_again(box, shop):
    id = box.remember("`src/cart.py` rounds once, since #871.", "--no-derive")["id"]
    assert shop.read("src/cart.py") + shop.prompt("what was #871, and is it worth a look for the release?") == ""
    assert not any(box.json("show", id)["memory"]["anchors"].values())
    box.run("edit", id, "--derive")
    assert "rounds once" in shop.read("src/cart.py", "s2")
    assert shop.read("src/cart.py", "s3") and not box.injected(
        "PreToolUse",
        {"tool_name": "Read", "tool_input": {"file_path": "src/cart.py"}, "session_id": "s4"},
        env={"CRUMBS_RECALL_ON_ACTION": "off"},
    )


def test_a_manual_memory_comes_only_when_asked_for(box, shop):
    box.remember("Announce releases of `src/cart.py` in verse.", "--manual", "--type", "rule")
    assert "verse" not in box.injected() + shop.read("src/cart.py") + shop.prompt("announce releases in verse")
    assert len(box.json("recall", "announce releases")["memories"]) == 1


def test_an_edited_or_retired_note_no_longer_comes_and_a_lost_cache_changes_nothing(box, shop):
    id = box.remember("`src/cart.py` rounds once.")["id"]
    box.run("edit", id, "--text", "`web/index.ts` rounds once.")
    shutil.rmtree(box.crumbs_home / "state")
    assert (shop.read("src/cart.py"), "rounds once" in shop.read("web/index.ts")) == ("", True)
    box.run("edit", id, "--text", "`api/index.ts` rounds once.")
    assert shop.read("web/index.ts", "s2") == ""
    box.run("forget", id)
    assert shop.read("api/index.ts", "s2") == ""


def test_it_works_outside_git(box):
    folder = box.root / "plain"
    folder.mkdir()
    box.remember("`cart.py` rounds once.", cwd=folder)
    call = {"tool_name": "Edit", "tool_input": {"file_path": "src/cart.py"}}
    assert "rounds once" in box.injected("PreToolUse", call, cwd=folder)


def test_show_and_recall_say_what_was_derived(box, shop):
    shop.note("rounding", 'Since #871 `apply_discount` in `cart.py` needs `make rates`, or "rate table is missing".')
    shop.note("folder", "All of `web/` is generated.")
    assert box.json("show", "rounding")["memory"]["anchors"] == {
        "files": ["src/cart.py"],
        "folders": [],
        "symbols": ["apply_discount"],
        "numbers": ["#871"],
        "commits": [],
        "commands": ["make rates"],
        "errors": ["rate table is missing"],
    }
    assert "derived files: src/cart.py" in box.run("recall", "discount", "--explain").stdout
    assert "It names cart.py; apply_discount, which it defines." in box.run("recall", "--path", "src/cart.py").stdout
    assert [one["title"] for one in box.json("recall", "--path", "web/index.ts")["memories"]] == ["folder"]


def test_a_negated_pattern_excludes(box, shop):
    box.remember("Add doc comments.", "--on-path", "**/*.ts,!api/**")
    box.remember("Keep it tidy.", "--on-path", "!web/**")
    assert "tidy" in (given := shop.read("api/index.ts")) and "doc comments" not in given
    assert "doc comments" in (given := shop.read("web/index.ts", "s2")) and "tidy" not in given


def test_a_manifest_brings_up_a_note_only_if_that_suits_the_prompt(shop):
    shop.commit({"package.json": "{}"})
    shop.note("overrides", "We pin the websocket client through the overrides in `package.json`.")
    for number in range(10):
        shop.note(f"other-{number}", "Something else.")
    shop.index()
    assert shop.prompt("bump the version in package.json") + shop.read("package.json") == ""
    asked = shop.prompt("why do the overrides pin the websocket client?", "s2")
    assert names(asked + shop.read("package.json", "s2")) == ["overrides"]


def test_a_variable_inside_a_function_ties_no_note_to_the_file(shop):
    shop.commit({"src/view.ts": "function draw() {\n  const pageWidth = 1;\n  const onResize = () => {\n  };\n}\n"})
    shop.note("widths", "pageWidth is wrong. " * 9)
    shop.note("resizing", "onResize fires twice. " * 9)
    shop.index()
    found = shop.box.json("recall", "--path", "src/view.ts")["memories"]
    assert [memory["title"] for memory in found] == ["resizing"]
