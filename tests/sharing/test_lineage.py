import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def parent(box):
    folder = box.repository("platform")
    box.run("project", "link", folder)
    return folder


def test_a_project_sees_two_hops_up_and_never_down(box, parent):
    company, world = box.repository("company"), box.repository("world")
    box.run("project", "link", company, cwd=parent)
    box.run("project", "link", world, cwd=company)
    for folder in (box.project, parent, company, world):
        box.remember(f"Fact of {folder.name}", cwd=folder)
    text = box.injected()
    assert [f"Fact of {name}" in text for name in ("project", "platform", "company", "world")] == [
        True,
        True,
        True,
        False,
    ]
    assert "from parent project company" in text
    assert "Fact of project" not in box.injected(cwd=parent)
    assert "own ancestor" in box.run("project", "link", box.project, cwd=world, code=1).stderr
    box.run("project", "unlink", "platform")
    assert "Fact of platform" not in box.injected()


def test_the_nearer_memory_on_a_subject_wins(box, parent):
    box.remember("The database is MySQL", "--subject", "Database", cwd=parent)
    ours = box.remember("The database is Postgres", "--subject", "database")
    assert "MySQL" not in box.injected() + box.run("recall", "database").stdout
    box.run("forget", ours["id"])
    assert "MySQL" in box.injected()


def test_equally_near_parents_that_disagree_are_put_to_the_user(box, parent):
    other = box.repository("data")
    box.run("project", "link", other)
    first = box.remember("The database is MySQL", "--subject", "database", cwd=parent)
    box.remember("The database is Postgres", "--subject", "database", cwd=other)
    assert f"conflicts with {first['id']} of parent project platform; ask the user" in box.injected()
    assert "disagree on 'database'" in box.run("doctor").stdout
    box.remember("The database is SQLite", "--subject", "database")
    assert "conflicts" not in box.injected()


@pytest.mark.parametrize(
    ("flags", "passes"), [((), False), (("all",), True), (("project",), True), (("sibling",), False)]
)
def test_a_preference_passes_down_only_when_marked(box, parent, flags, passes):
    box.remember("Prefer small commits", "--type", "preference", *(f"--pass-to={name}" for name in flags), cwd=parent)
    assert ("small commits" in box.injected()) == passes == bool(box.json("recall", "commits")["memories"])


def test_a_parents_command_rule_comes_up_in_the_child(box, parent):
    box.remember("Pushes need a ticket", "--on-command", "git push", cwd=parent)
    assert "need a ticket" in box.injected("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "git push"}})


@pytest.mark.parametrize("to", ["global", "platform"])
def test_what_projects_repeat_is_promoted_only_on_confirmation(box, parent, to):
    sibling = box.repository("sibling")
    box.run("project", "link", parent, cwd=sibling)
    for folder, ending in ((box.project, "safe"), (sibling, "not safe")):
        box.remember("Use uv", "--type", "preference", cwd=folder)
        box.remember(f"Restarts are {ending}", cwd=folder)
    (group,) = box.json("project", "common", "--to", to)["groups"]
    assert [memory["body"] for memory in group["memories"]] == ["Use uv", "Use uv"]
    assert len(box.json("list", "--scope", "project")["memories"]) == 2
    box.run("project", "common", group["id"], "--to", to, "--apply")
    for folder in (box.project, sibling):
        (found,) = box.json("recall", "uv", cwd=folder)["memories"]
        assert (found["scope"], found["authority"]) == ("global" if to == "global" else "parent", "user")
