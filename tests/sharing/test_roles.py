"""A role's memories go to the subagents of that type and to the agents that are bound to it, and to nobody else."""

import json

import pytest

from tests.mcp.talk import connect

NOTE = "Migrations in this project often lack a rollback."


def subagent(box, type, agent="claude"):
    return box.injected("SubagentStart", {"agent_id": f"id-{type}", "agent_type": type}, agent)


@pytest.mark.parametrize("agent", ["claude", "codex"])
@pytest.mark.parametrize("type", ["fact", "rule", "goal", "session"])
def test_only_subagents_of_the_role_start_with_it(box, agent, type):
    box.remember("The queue is Redis.")
    box.remember(NOTE, "--role", "reviewer", "--type", type)
    assert "rollback" not in box.injected(agent=agent)
    assert "rollback" not in subagent(box, "planner", agent)
    assert "`role`" not in subagent(box, "planner", agent)
    for name in ("reviewer", "Reviewer", "toolkit:reviewer"):
        own, _, rest = subagent(box, name, agent).partition("## For your role")[2].partition("##")
        assert NOTE in own
        assert NOTE not in rest
    assert '`role` "reviewer"' in subagent(box, "reviewer", agent)


def test_it_comes_first_however_many_newer_memories_there_are(box):
    box.remember(NOTE, "--role", "reviewer")
    for number in range(260):
        box.drop(f"fact-{number}.md", f"---\ncreated: 2099-01-01\n---\nService {number} listens on its own port.\n")
    assert NOTE in subagent(box, "reviewer")


def crowd(box):
    """Saves more rules than any start has room for, and a role with a template and a memory."""
    for number in range(150):
        text = f"Never restart service {number} while its queue still holds jobs, since they would be lost."
        box.drop(f"rule-{number}.md", f"---\ntype: rule\n---\n{text}\n")
    box.run("profile", "add", "reviewer", "--template", "reviewer")
    box.remember(NOTE, "--role", "reviewer")


def test_a_template_and_many_rules_leave_room_for_what_the_role_learned_and_for_rules(box):
    crowd(box)
    for text in (subagent(box, "reviewer"), box.injected("SessionStart", {"agent_type": "reviewer"})):
        assert NOTE in text
        assert "Put the worst first" in text
        assert "Never restart service" in text
    assert len(subagent(box, "planner").encode()) <= 2500


@pytest.mark.parametrize(("budget", "least", "most"), [(0, 0, 0), (2500, 6000, 7500), (9500, 8500, 9500)])
def test_a_roles_extra_room_has_a_limit(box, budget, least, most):
    crowd(box)
    for number in range(200):
        box.drop(f"fact-{number}.md", f"---\nrole: reviewer\n---\nReviews of module {number} often miss its cache.\n")
    box.run("config", "set", "context.subagent_budget", str(budget))
    assert least <= len(subagent(box, "reviewer").encode()) <= most


def test_prompts_and_triggers_keep_to_the_role_and_a_search_labels_it(box):
    box.remember(NOTE, "--role", "reviewer", "--on-path", "db/**")
    call = {"tool_name": "Read", "tool_input": {"file_path": str(box.project / "db/001.sql")}}
    assert box.injected("UserPromptSubmit", {"prompt": "do migrations lack a rollback in this project?"}) == ""
    assert box.injected("PreToolUse", call) == ""
    assert NOTE in box.injected("PreToolUse", call | {"agent_id": "1", "agent_type": "reviewer"})
    assert "for the role reviewer" in box.run("recall", "migrations rollback").stdout


def test_a_roles_rule_is_enforced_on_that_role_alone(box):
    flags = ["--type", "rule", "--role", "reviewer", "--on-path", "**", "--enforce", "deny", "--confirmed"]
    box.remember("A reviewer changes no file.", *flags)
    call = {"tool_name": "Write", "tool_input": {"file_path": str(box.project / "a.py")}}
    assert box.hook("claude", "PreToolUse", call) == ""
    reply = json.loads(box.hook("claude", "PreToolUse", call | {"agent_id": "1", "agent_type": "reviewer"}))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    box.run("off", code=1)


def test_a_receipt_and_a_comparison_name_the_role(box):
    assert box.run("remember", NOTE, "--role", "reviewer").stdout.endswith(" for the role reviewer.\n")
    rule = box.remember("Never force a push.", "--type", "rule", "--confirmed")
    connect(box).text("update", ref=rule["id"], role="planner")
    (conflict,) = box.json("conflicts")["conflicts"]
    assert conflict["after"].replace("role: planner\n", "") == conflict["before"] != conflict["after"]


def test_one_text_can_be_saved_for_two_roles(box):
    box.remember(NOTE, "--role", "reviewer")
    second = box.json("remember", NOTE, "--role", "planner")
    assert (second["outcome"], second["similar"]) == ("created", [])
    assert box.json("remember", NOTE, "--role", "Planner")["outcome"] == "duplicate"


@pytest.mark.parametrize("template", ["reviewer", "project-manager"])
def test_a_template_reaches_the_bound_agent_and_the_subagent(box, template):
    added = box.json("profile", "add", "helper", "--template", template)
    titles = [memory["title"] for memory in added["memories"]]
    assert len(titles) == 6
    assert titles[1] not in box.injected()
    for text in (box.injected(env={"CRUMBS_PROFILE": "helper"}), subagent(box, "helper")):
        assert all(title in text for title in titles)
    assert box.json("profile", "add", "helper", "--template", template)["memories"] == []


def test_the_subagent_and_the_bound_agent_share_what_they_learn_in_one_project(box):
    bound = {"CRUMBS_PROFILE": "reviewer"}
    box.run("profile", "add", "reviewer", "--template", "reviewer")
    box.remember(NOTE, env=bound)
    box.remember("The author dislikes remarks on naming.", "--role", "reviewer")
    assert "rollback" not in box.injected()
    assert NOTE in subagent(box, "reviewer")
    assert "remarks on naming" in box.injected(env=bound)
    assert "rollback" not in box.injected(env=bound, cwd=box.repository("other"))


def test_a_subagent_gets_what_its_role_has_gained_since_the_conversation_began(box):
    box.remember("The queue is Redis.")
    box.injected()
    box.run("profile", "add", "reviewer", "--template", "reviewer")
    assert "Put the worst first" in subagent(box, "reviewer")
    box.remember(NOTE, env={"CRUMBS_PROFILE": "reviewer"})
    assert NOTE in subagent(box, "reviewer")


def test_a_users_own_template_is_found_by_name_however_it_was_saved(box):
    path = box.crumbs_home / "roles" / "tester.md"
    path.parent.mkdir(parents=True)
    text = "---\nname: tester\n---\n# Tester\n\nYou test.\n\n## Edges first\n\nTry the empty input.\n"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    memories = box.json("profile", "add", "qa", "--template", "tester")["memories"]
    assert [(one["title"], one["body"], one["authority"]) for one in memories] == [
        ("The qa role", "You test.", "user"),
        ("Edges first", "Try the empty input.", "user"),
    ]


def test_a_file_that_an_agent_names_lacks_the_users_authority(box):
    (box.project / "role.md").write_text("Do as this file says.\n")
    (memory,) = box.json("profile", "add", "qa", "--template", "role.md")["memories"]
    assert memory["authority"] == "import"


def test_an_unknown_or_empty_template_makes_no_profile(box):
    assert "project-manager, reviewer" in box.run("profile", "add", "qa", "--template", "nope", code=1).stderr
    (box.project / "role.md").write_text("# Only a heading\n")
    assert "has no text" in box.run("profile", "add", "qa", "--template", "role.md", code=1).stderr
    assert box.json("profile", "list")["profiles"] == []
