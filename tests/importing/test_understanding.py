"""Whom a rule is for and when, what is no rule, what an index is, and what a note says of its own standing."""

from pathlib import Path

import pytest

RULE = "Reply only with a release announcement."


@pytest.mark.parametrize(
    ("name", "front", "type", "manual", "loaded_by"),
    [
        (".cursor/rules/a.mdc", "description:\nglobs:\nalwaysApply: false", "rule", True, ()),
        ("api/.cursor/rules/a.mdc", "alwaysApply: false", "rule", True, ()),
        (".cursor/rules/a.mdc", "description: For releases\nalwaysApply: false", "skill", False, ()),
        (".cursor/rules/a.mdc", "description: For releases\nalwaysApply: true", "rule", False, ("cursor", "hermes")),
        (".windsurf/rules/a.md", "trigger: manual\nglobs: *.py", "rule", True, ()),
        (".windsurf/rules/a.md", "trigger: model_decision\ndescription: For releases", "skill", False, ()),
        (".windsurf/rules/a.md", "trigger: always_on", "rule", False, ("windsurf",)),
        (".github/instructions/a.instructions.md", "description: For releases", "rule", True, ()),
        (".claude/rules/a.md", "alwaysApply: false", "rule", False, ("claude", "copilot", "vscode")),
    ],
)
def test_a_rule_applies_when_its_host_applies_it(user, name, front, type, manual, loaded_by):
    user.put(name, f"---\n{front}\n---\n{RULE}\n")
    user.run()
    (memory,) = user.memories
    assert (memory.type, memory.manual, memory.loaded_by, memory.paths) == (type, manual, loaded_by, ())
    assert user.actions() == {"unchanged": 1}


def test_a_manual_rule_is_found_but_not_injected(user, box):
    user.put(".cursor/rules/a.mdc", f"---\nalwaysApply: false\n---\n{RULE}\n")
    assert "(rule, manual)" in box.run("import", "--apply").stdout
    assert RULE not in box.injected(agent="claude")
    assert RULE in box.run("recall", "announcement").stdout


@pytest.mark.parametrize(
    ("name", "text", "hosts"),
    [
        (
            ".github/copilot-instructions.md",
            "# GitHub Copilot Instructions\n## Tests\nRun make.",
            ("copilot", "vscode"),
        ),
        (".github/copilot-instructions.md", "# Shop\n## Tests\nRun make.", ()),
        (".github/copilot-instructions.md", "# Shop\nDelegate with #runSubagent.", ("copilot", "vscode")),
        ("CLAUDE.md", "# CLAUDE.md\n## Tests\nRun make.", ()),
        ("CLAUDE.md", "## Claude API\nRetry on 529.", ()),
        ("CLAUDE.md", "## Planning\nTrack steps with TodoWrite.", ("claude",)),
        ("CLAUDE.md", "## Work\nUse TodoWrite. " + "Write a test first. " * 60, ()),
        ("GEMINI.md", "## Gemini Added Memories\nThe user likes tabs.", ()),
        (".cursorrules", "# Cursor Rules\n## Cursor pagination\nNever use offsets.", ()),
        ("AGENTS.md", "# Shop\n## Notes for Codex\nThe sandbox has no network.", ("codex",)),
    ],
)
def test_whom_a_section_is_written_for(user, name, text, hosts):
    user.put(name, text)
    user.run()
    assert [memory.written_for for memory in user.memories] == [hosts]


def test_a_text_that_also_stands_in_a_general_file_is_for_all(user):
    text = "Run the whole test suite before every commit."
    user.put(".github/copilot-instructions.md", f"# Copilot Instructions\n{text}")
    user.put(".windsurfrules", f"# Tests\n{text}")
    user.run()
    assert [memory.written_for for memory in user.memories] == [()]
    user.run("copilot")
    assert [memory.written_for for memory in user.memories] == [()]


def test_scraps_are_no_rules(user):
    user.put(
        "CLAUDE.md",
        "# CLAUDE.md\n\nThis file provides guidance to Claude Code (claude.ai/code) when working with code in this "
        "repository.\n\n<rules>\n\n## Overview\n## Steps\nSee below:\n## Docs\n- [Guide](docs/guide.md)\n"
        "## Never push to main\n## Style\nUse tabs.\n</rules>\n## Dashboard\nhttps://example.com/d\n"
        "## Markup\n```html\n<!-- kept -->\n```\n",
    )
    user.run()
    assert user.texts == ["Never push to main", "Use tabs.", "```html\n<!-- kept -->\n```", "https://example.com/d"]
    assert user.saying("https").type == "reference"


@pytest.mark.parametrize(
    ("comment", "link", "count"),
    [
        ("Built by tools/mirror; leave alone.", "rules/ci.md", 1),
        ("Generated from .claude/rules/git.md by a script.", "ci.instructions.md", 1),
        ("Ask Maria.", "ci.instructions.md", 2),
    ],
)
def test_a_generated_copy_counts_once(user, comment, link, count):
    text = "# Git\n\nSquash before merging. See `{}`."
    user.put(".claude/rules/git.md", text.format("rules/ci.md"))
    user.put(".github/instructions/git.instructions.md", f"<!-- {comment} -->\n" + text.format(link))
    assert user.actions() == {"add": count}
    assert not any("<!--" in text for text in user.texts)
    assert (user.saying("rules/ci").manual, user.actions()) == (False, {"unchanged": count})


def test_a_host_with_its_own_version_of_a_section_is_not_given_another_hosts(user):
    checks = "## Checks\n\nBefore you commit any change to the server, run `make {}` and mend what it reports.\n"
    user.put("CLAUDE.md", checks.format("verify") + "## Style\n\nWrap comments at eighty columns.\n")
    user.put("GEMINI.md", checks.format("lint") + "## Style\n\nName booleans as questions.\n")
    assert user.actions() == {"add": 4}
    assert user.saying("make lint").is_loaded_by("claude") and user.saying("make verify").is_loaded_by("gemini")
    assert not user.saying("make lint").is_loaded_by("codex")
    assert not user.saying("booleans").is_loaded_by("claude")
    assert user.actions() == {"unchanged": 4}

    user.put("CLAUDE.md", "## Style\n\nWrap comments at eighty columns.\n")
    user.actions()
    assert not user.saying("make lint").is_loaded_by("claude")


def test_a_section_that_adds_much_to_another_hosts_version_is_still_given(user):
    checks = "## Checks\n\nRun the linter first."
    user.put("CLAUDE.md", checks)
    user.put("GEMINI.md", checks + " Never regenerate snapshots on a laptop, because its fonts differ.")
    user.actions()
    assert not user.saying("snapshots").is_loaded_by("claude")


def test_the_preview_tells_deep_sections_apart(user, box):
    outer = "# The shop and all its services\n\n## Patterns that the code follows\n\n### Ways to keep a session\n\n"
    user.put("CLAUDE.md", outer + "#### Cookies\n\nSign every cookie.\n\n#### Tokens\n\nExpire tokens hourly.\n")
    shown = box.run("import").stdout
    assert "  … › Patterns that the code follows › Ways to keep a session › Cookies (rule)" in shown
    assert "› Tokens (rule)" in shown


def test_an_index_is_a_map(user):
    user.put("m/a.md", "---\ndescription: Zoom crashes on iOS\n---\nThe canvas is too large for WebKit there.")
    user.put("m/b.md", "---\ndescription: Background speech (PR\n---\nSpeech goes on.")
    user.put("m/c.md", "Rebase first.")
    index = (
        "# Memory\n## Open\n- [Zoom](a.md) MERGED #5118; verify pending · [Speech #49](b.md)\n- PR flow: [[c]]\n"
        "- The canvas is too large for WebKit there.\n- CI needs TZ=UTC\n"
        "- Nobody may deploy on a Friday after noon, whatever [this](c.md) says\n## Empty\n"
    )
    user.put("m/MEMORY.md", index)
    facts = [row["source"] for row in user.run("m")["items"] if "MEMORY" in row["source"]]
    assert (len(facts), user.saying("TZ").source, user.saying("Friday").source) == (2, *facts)
    assert "MERGED #5118; verify pending" in Path(user.saying("canvas").path).read_text()
    assert user.saying("canvas").description == "Zoom crashes on iOS"
    assert user.saying("goes on").description == "Background speech (PR … Speech #49"
    assert user.actions("m/b.md") == {"unchanged": 1}
    user.put("m/MEMORY.md", index.replace("verify pending", "verified"))
    assert user.actions("m") == {"update": 1, "unchanged": 4}
    assert "#5118; verified" in Path(user.saying("canvas").path).read_text()


@pytest.mark.parametrize(
    ("folder", "text", "status", "title"),
    [
        ("adr", "---\nstatus: superseded by ADR-0004\n---\n# Jobs", "superseded", "Jobs"),
        ("adr", "---\nstatus: deprecated\n---\n# Jobs", "archived", "Jobs"),
        ("adr", "# Jobs\n\n## Status\n\nRejected by the team", "archived", "Jobs"),
        ("adr", "# Jobs\n\n**Status**: Superseded by [7](7.md)", "superseded", "Jobs"),
        ("adr", "# Jobs\n\n* Status: proposed", "active", "Jobs (proposed)"),
        ("adr", "# Jobs\n\nStatus: Superseded in part by 7", "active", "Jobs (partly superseded)"),
        ("adr", "# Jobs\n\n## Status\n\nAccepted. Supersedes 3.", "active", "Jobs"),
        ("adr", "# Jobs\n\n## Option A\n\nStatus: rejected", "active", "Jobs"),
        ("notes", "---\nstatus: rejected\n---\n# Jobs", "archived", "Jobs"),
        ("notes", "# Jobs\n\nStatus: rejected by App Review", "active", "Jobs"),
    ],
)
def test_a_status_is_honoured(user, box, folder, text, status, title):
    user.put(f"{folder}/jobs.md", text + "\n\nJobs run on Celery.\n")
    user.run(folder)
    assert [(memory.status, memory.title) for memory in user.memories] == [(status, title)]
    assert ("Jobs" in box.run("context").stdout) == (status == "active")
    assert user.actions(folder) == {"unchanged": 1}


def test_in_a_vault_the_file_name_is_the_title(user, box):
    user.put("vault/.obsidian/app.json", "{}")
    user.put("vault/Places/Lisbon office.md", "Opens at eight.\n\n## Parking\n\nTwo spaces.\n")
    user.put("vault/ci-007.md", "# Flaky builds\n\nRetry once.\n")
    assert sorted(row["title"] for row in user.run("vault")["items"]) == ["Flaky builds", "Lisbon office"]
    assert "Opens at eight" in box.run("recall", "Lisbon").stdout


@pytest.mark.parametrize("front", ["derive: false", "metadata:\n  derive: false"])
def test_a_note_can_opt_out_of_derived_triggers(user, front):
    user.run(user.put("a.md", f"---\n{front}\n---\nAbout src/a.py.\n"))
    assert user.saying("About").derive is False


def test_manual_follows_the_source_until_the_user_changes_it(user, box):
    def set_source(always, text=RULE):
        user.put(".cursor/rules/a.mdc", f"---\nalwaysApply: {always}\n---\n{text}\n")
        user.run()
        return user.memories[0].manual

    assert [set_source("false"), set_source("true"), set_source("false")] == [True, False, True]
    box.run("edit", user.memories[0].id, "--no-manual")
    assert user.actions() == {"unchanged": 1}
    assert set_source("false", "Announce it.") is False
    assert user.texts == ["Announce it."]
