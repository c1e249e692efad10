"""Notes and rules anywhere in a repository."""

import json

import pytest

from crumbs.base.hosts import claude_project_name


def test_nested_rules_get_their_folder_as_trigger(desk):
    desk.put("api/.cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nFields are snake case.\n")
    desk.put("api/.claude/rules/b.md", "Validate with zod.\n")
    desk.put("api/.claude/CLAUDE.md", "The server is Fastify.\n")
    desk.put("api/.claude/memory/c.md", "Staging listens on 5433.\n")
    assert {row["source"]: row["paths"] for row in desk.run()["items"]} == {
        "api/.cursor/rules/a.mdc": ["api/**"],
        "api/.claude/rules/b.md": ["api/**"],
        "api/.claude/CLAUDE.md": ["api/**"],
        "api/.claude/memory/c.md": [],
    }


def test_a_nested_rules_globs_are_relative_to_its_folder(desk):
    desk.put("api/.cursor/rules/a.mdc", "---\nglobs: *.py,src/**,!src/gen/**,api/x.sql\n---\nType everything.\n")
    desk.run()
    assert desk.saying("Type").paths == ("api/**/*.py", "api/src/**", "!api/src/gen/**", "api/x.sql")


def test_what_is_not_about_the_project_is_named_as_skipped(desk):
    for folder in ("vendor/lib", "tests/fixtures/a", "examples/shop", "node_modules/x"):
        desk.put(f"{folder}/.cursor/rules/a.mdc", "Someone else's rule.")
        desk.put(f"{folder}/CLAUDE.md", "Someone else's instructions.")
        desk.put(f"{folder}/docs/adr/0001-a.md", "Someone else's decision.")
    desk.put("examples/AGENTS.md", "Every example has a README.")
    assert len(desk.run()["skipped"]) == 9
    assert desk.texts == ["Every example has a README."]
    assert desk.actions("examples/shop/CLAUDE.md") == {"add": 1}


def test_ignored_folders_count_only_at_the_top(desk):
    desk.put(".gitignore", ".claude\nbuild\n")
    desk.put(".claude/memory/a.md", "At the top.")
    desk.put("build/memory-bank/a.md", "Built.")
    desk.run()
    assert desk.texts == ["At the top."]


def test_links_count_once(desk, box):
    desk.put("app/AGENTS.md", "Use pnpm.")
    desk.put("app/.claude/memory/a.md", "A note.")
    desk.put("web/notes/b.md", "A linked note.")
    (box.project / "app/CLAUDE.md").symlink_to("AGENTS.md")
    (box.project / "app/.agents").mkdir()
    (box.project / "app/.agents/memory").symlink_to("../.claude/memory")
    (box.project / "web/.claude").mkdir()
    (box.project / "web/.claude/memory").symlink_to("../notes")
    desk.run()
    assert {memory.source: memory.loaded_by for memory in desk.memories} == {
        "app/AGENTS.md": ("claude", "cursor"),
        "app/.claude/memory/a.md": (),
        "web/notes/b.md": (),
    }


def test_a_link_to_zeds_rules_file_is_read_and_redacted(desk, box):
    desk.put(".rules", "Use pnpm. GH=ghp_" + "a1B2" * 9)
    (box.project / "CLAUDE.md").symlink_to(".rules")
    plan = desk.run(apply=False)
    assert ([row["source"] for row in plan["items"]], plan["redacted"]) == ([".rules"], ["access token"])


def test_the_projects_own_auto_memory_folder(desk, box):
    desk.put(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(box.project / ".notes")}))
    desk.put(".notes/MEMORY.md", "- CI needs TZ=UTC\n")
    desk.put(".notes/db.md", "Staging listens on 5433.\n")
    desk.put(f"~/.claude/projects/{claude_project_name(str(box.project))}/memory/MEMORY.md", "- From before\n")
    desk.run("claude")
    loaded = {memory.body: memory.loaded_by for memory in desk.memories}
    assert loaded == {"CI needs TZ=UTC": ("claude",), "Staging listens on 5433.": (), "From before": ()}


def test_an_auto_memory_folder_outside_the_project_is_only_named(desk):
    desk.put(".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/diary"}))
    desk.put("~/diary/a.md", "Private.")
    assert "autoMemoryDirectory" in desk.skipped()["diary"]
    assert desk.texts == []


@pytest.mark.parametrize(
    ("line", "is_loaded"),
    [
        ("Follow @flow.md: skip nothing.", False),
        ("Follow @flow.md now.", True),
        ("See @flow.md: it is\n@flow.md", True),
    ],
)
def test_an_include_before_a_colon_is_not_loaded(desk, line, is_loaded):
    desk.put("CLAUDE.md", line)
    desk.put("flow.md", "Tag first, then publish.\n")
    desk.run()
    assert ("claude" in desk.saying("Tag first").loaded_by) == is_loaded


@pytest.mark.parametrize("origin", ["", "docs/adr"])
def test_templates_and_readmes_are_no_records(desk, origin):
    for name in ("README.md", "adr-template.md", "0000-template.md", "0007-email-template.md"):
        desk.put(f"docs/adr/{name}", f"The text of {name}")
    assert set(desk.skipped(origin)) == {"README.md", "adr-template.md", "0000-template.md"}
    assert desk.texts == ["The text of 0007-email-template.md"]
