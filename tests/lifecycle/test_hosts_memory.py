"""Claude Code loads only the start of its MEMORY.md. All else in its folder reaches it like any memory."""

import json

import pytest

from tests.notes import names


@pytest.fixture(autouse=True)
def folder(shop):
    shop.native("queue", "Jobs run on Celery.", "Background jobs run on Celery")
    shop.register()


def everything(box, shop, agent="claude"):
    start = box.injected(agent=agent)
    prompt = shop.prompt("what do background jobs run on?", "other", agent)
    return start + prompt + box.run("recall", "background jobs").stdout


def test_the_start_has_every_rule_then_a_map_and_no_room_to_spare(box, shop):
    for number in range(21):
        shop.native(f"feedback-{number}", "Because.", f"Always follow standing instruction {number}", "feedback")
    shop.native_crowd()
    text = box.injected()
    rules, _, rest = text.partition("## Rules and pinned memories\n")[2].partition("\n## ")
    assert rules.count("Always follow standing instruction") == 21
    assert "\n* billing (" in rest and "): billing-case-0 [" in rest
    assert "grep -ril" in text and str(shop.native_folder) in text and "MEMORY.md" not in text
    assert 9200 < len(text.encode()) <= 9500
    assert text == box.injected(payload={"session_id": "s2"})
    assert box.injected(agent="codex").count("Always follow standing instruction") == 21


def test_notes_on_what_the_branch_has_changed_follow_the_stable_part(box, shop):
    shop.commit({"src/cart.py": "1", "src/tax.py": "2", "src/other.py": "3"})
    for name in ("cart", "tax", "other"):
        shop.native(name, f"Mind `src/{name}.py`.", "A description that is too long to fill a gap in the stable part")
    shop.native_crowd()
    stable = box.injected().partition("## More memories")[0]
    box.git("checkout", "-qb", "feature")
    shop.commit({"src/cart.py": "4"})
    (box.project / "src/tax.py").write_text("not committed")
    before, _, rest = box.injected().partition("## On the files that this branch has changed\n")
    assert before == stable
    assert sorted(names(rest.partition("\n## ")[0])) == ["cart", "tax"]


def test_only_the_part_of_the_index_that_claude_loads_is_withheld(box, shop):
    lines = ["- The VPN is needed for staging", *(f"- [Note {n}](note{n}.md)" for n in range(205))]
    (shop.native_folder / "MEMORY.md").write_text("\n".join([*lines, "- Backups run on Sundays"]))
    text = box.injected()
    assert ("Backups run on Sundays" in text, "VPN" in text) == (True, False)
    assert shop.prompt("is the VPN needed for staging?", "s2") == ""
    assert "Sundays" in shop.prompt("do backups run on Sundays?", "s2")
    assert "VPN" in box.injected(agent="codex")


def test_a_source_that_changed_since_its_import_wins_until_the_next_one(box, shop):
    box.run("import", "--apply")
    assert box.injected().count("run on Celery") == 1
    shop.native("queue", "Jobs run on Dramatiq.", "Background jobs run on Dramatiq")
    for agent in ("claude", "codex"):
        text = everything(box, shop, agent)
        assert ("Dramatiq" in text, "Celery" in text) == (True, False)
    assert "its source has changed" in box.run("list").stdout
    box.run("import", "--apply")
    assert box.injected().count("run on Dramatiq") == 1


def test_a_copy_in_the_users_own_words_wins_over_its_changed_source(box, shop):
    (item,) = box.json("import", "--apply")["items"]
    box.run("edit", item["id"], "--text", "Background jobs run on RQ.", "--description", "", "--confirmed")
    shop.native("queue", "Jobs run on Dramatiq.", "Background jobs run on Dramatiq")
    text = everything(box, shop)
    assert ("RQ" in text, "Dramatiq" in text) == (True, False)


def test_a_copy_outlives_its_source(box, shop):
    box.run("import", "--apply")
    (shop.native_folder / "queue.md").unlink()
    assert "Celery" in box.injected()


def test_claude_is_told_that_either_place_will_do_only_while_that_is_so(box):
    sentence = "crumbs also reads your own memory folder, so save each fact there or with `remember`, not both."
    assert (sentence in box.injected(), sentence in box.injected(agent="codex")) == (True, False)
    (box.project / ".claude").mkdir()
    (box.project / ".claude/settings.local.json").write_text(json.dumps({"autoMemoryDirectory": "~/elsewhere"}))
    assert sentence not in box.injected()


def test_a_secret_in_a_live_note_is_neither_given_nor_cached(box, shop):
    token = "ghp_" + "a1B2c3D4" * 5
    shop.native("deploy", f"Use {token}.", f"The deploy token is {token}")
    assert "[redacted" in (text := box.injected()) and token not in text
    cached = [path.read_bytes() for path in (box.crumbs_home / "state").rglob("*") if path.is_file()]
    assert not any(token.encode() in content for content in cached)


def test_status_and_context_say_what_each_agent_gets(box, shop):
    (shop.native_folder / "MEMORY.md").write_text("- The VPN is needed for staging\n")
    for agent in ("claude", "codex"):
        box.run("install", "--agent", agent, "--yes")
    given = box.json("status")["context"]["agents"]
    assert {agent: (one["shown_count"], one["loaded_by_host"]) for agent, one in given.items()} == {
        "claude": (1, 1),
        "codex": (2, 0),
    }
    for agent, one in given.items():
        assert box.json("context", "--agent", agent)["text"] == (text := box.injected(agent=agent))
        assert one["bytes"] == len(text.encode())


def test_what_the_host_loads_cannot_crowd_out_an_older_memory(box, shop):
    box.drop("old.md", "---\ncreated: 2020-01-01\n---\nThe warehouse feed arrives at four.")
    (shop.native_folder / "MEMORY.md").write_text("".join(f"- Service svc{n} is on port {n}\n" for n in range(200)))
    box.run("import", "--apply")
    assert "warehouse" in box.injected()


def test_instructions_for_one_host_reach_another_only_when_it_searches(box, shop):
    front = "type: rule\nwritten_for: [codex]\npaths: [src/**]"
    box.drop("tools.md", f"---\n{front}\n---\nAlways call the apply_patch tool for edits.")
    assert ("apply_patch" in box.injected(), "apply_patch" in box.injected(agent="codex")) == (False, True)
    assert shop.prompt("should I call the apply_patch tool?", "s2") + shop.read("src/a.py", "s2") == ""
    assert "written for codex" in shop.prompt("should I call the apply_patch tool?", "s2", "codex")
    assert "apply_patch" in box.run("recall", "apply_patch").stdout


def test_a_note_that_the_host_writes_is_seen_once_its_turn_has_ended(box, shop):
    box.injected()
    shop.native("rounding", "Round half to even.", "Invoice totals use banker's rounding")
    box.hook("claude", "Stop")
    assert "banker's rounding" in shop.prompt("which rounding do invoice totals use?", "s2")


def test_a_source_that_was_changed_and_renamed_wins_too(box, shop):
    box.run("import", "--apply")
    shop.native("queue", "Jobs run on Dramatiq.", "Background jobs run on Dramatiq").rename(shop.native_folder / "b.md")
    text = everything(box, shop)
    assert ("Dramatiq" in text, "Celery" in text) == (True, False)


def test_rules_that_had_room_only_for_their_names_are_explained_before_other_memories(box, shop):
    for number in range(40):
        shop.native(
            f"rule-{number}", "Because.", f"Follow instruction {number}, " + "and do so with care " * 6, "feedback"
        )
    shop.native_crowd()
    text = box.injected()
    named_only, _, rest = text.partition("## What the rules that are only named above say\n")
    assert all(f"rule-{number}.md" in named_only for number in range(40))
    assert rest.count("Follow instruction") >= 8 and "## More memories" not in named_only


def test_a_description_that_the_host_cut_at_a_number_loses_its_loose_end(box, shop):
    shop.commit({"src/cart.py": "1"})
    shop.native("cart", "The total in `src/cart.py` is in cents.", "Why the cart total was wrong (PR")
    box.injected()
    text = shop.read("src/cart.py", "s2")
    assert "Why the cart total was wrong … The total in `src/cart.py` is in cents." in text
