"""Where import, federation, profiles, parents and teams meet."""

import shutil
from pathlib import Path

import pytest

from crumbs.base.hosts import claude_project_name
from tests.sandbox import CHECKOUT

pytestmark = pytest.mark.slow

INDEX = """# Memory
- [Deploy](deploy.md)

## Facts
- The cache is Redis.
- Tests need Docker
  and a network.

## Billing
Invoices are numbered per year.

```sh
# never by hand
make invoice
```
"""


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def native(box):
    folder = box.home / ".claude" / "projects" / claude_project_name(str(box.project)) / "memory"
    put(folder / "MEMORY.md", INDEX)
    put(folder / "deploy.md", "---\nname: Deploy\n---\nWe deploy on Fly.\n")
    box.run("roots", "add", box.home / ".claude")
    return folder


def bodies(box, *flags, **options):
    return [memory["body"] for memory in box.json("list", *flags, **options)["memories"]]


def test_an_imported_index_is_not_repeated_by_its_root_but_a_new_line_is_seen(box, native):
    box.run("import", "--apply")
    assert bodies(box, "--scope", "peer") == []
    assert box.injected(agent="codex").count("Redis") == 1
    put(native / "MEMORY.md", INDEX.replace("- The cache", "- Never edit the client (see docs/api.md)\n- The cache"))
    assert bodies(box, "--scope", "peer") == ["# Memory\n## Facts\n- Never edit the client (see docs/api.md)"]
    text = box.injected(agent="codex")
    assert (text.count("Redis"), text.count("Never edit the client")) == (1, 1)
    assert "Redis" not in box.injected(
        "UserPromptSubmit", {"prompt": "never edit the client, see docs api", "session_id": "s2"}, agent="codex"
    ).replace("Facts: The cache is Redis.", "")


@pytest.mark.parametrize("command", [["edit", "--text", "Other words."], ["forget"], ["forget", "--hard", "--apply"]])
def test_what_was_imported_and_then_changed_here_does_not_return_through_its_root(box, native, command):
    box.run("import", "--apply")
    for memory in box.json("list")["memories"]:
        if memory["body"] in ("We deploy on Fly.", "The cache is Redis."):
            box.run(*command, memory["id"])
    text = box.injected(agent="codex")
    assert "Docker" in text and "Fly" not in text and "Redis" not in text


def test_a_secret_in_a_hosts_note_reaches_no_other_agent(box, native):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    put(native / "ci.md", f"The robot signs in with {token}\n")
    prompt = {"prompt": "how does the robot sign in?", "session_id": "s2"}
    for text in (
        box.injected(agent="codex"),
        box.injected("UserPromptSubmit", prompt, agent="codex"),
        box.run("recall", "robot").stdout,
    ):
        assert "robot signs in" in text and token not in text
    box.run("import", "--apply")
    assert bodies(box, "--scope", "peer") == []


def test_the_context_says_where_a_peers_files_are(box, native):
    assert f"{native} (claude).\n" in box.injected(agent="codex")


@pytest.mark.parametrize("name", ["project/CLAUDE.md", "home/.claude/CLAUDE.md"])
def test_an_agent_gets_an_imported_memory_as_soon_as_its_source_is_gone(box, name):
    box.remember("Something else")
    source = put(box.root / name, "# C# style\nUse tabs.\n")
    box.run("import", "--apply")
    assert "Use tabs." not in box.injected() + box.injected()
    source.unlink()
    assert "Use tabs." in box.injected()
    put(source, "# C# style\nUse tabs.\n")
    assert "Use tabs." not in box.injected()
    put(source, "")
    assert "Use tabs." in box.injected()


def test_what_a_parent_imported_reaches_that_agent_in_the_child(box):
    parent = box.repository("platform")
    put(parent / "CLAUDE.md", "# Style\nUse tabs.\n")
    put(box.project / "CLAUDE.md", "# Tests\nUse pytest.\n")
    box.run("import", "--apply", cwd=parent)
    box.run("project", "link", parent)
    assert "Use tabs." in box.injected()


def test_foldcrumbs_is_imported_by_name_and_then_seen_once(box, native):
    assert box.json("import", "--from", "foldcrumbs")["items"] == []
    shutil.rmtree(native)
    shutil.copytree(CHECKOUT / "tests" / "importing" / "fixtures" / "foldcrumbs", native)
    put(box.project / "CLAUDE.md", "Not part of that store.")
    items = box.json("import", "--from", "foldcrumbs", "--apply")["items"]
    statuses = {item["title"]: item["status"] for item in items}
    assert len(items) == 13
    assert [statuses[title] for title in ("Job queue is Celery", "Job queue is Dramatiq", "Try GraphQL")] == [
        "superseded",
        "active",
        "deleted",
    ]
    assert bodies(box, "--scope", "peer") == []
    assert box.json("import", "--from", "foldcrumbs", "--apply")["counts"]["unchanged"] == 13


def test_a_removed_profile_comes_back_as_private_and_dedicated_as_it_was(box):
    box.run("profile", "add", "work", "--private", "--dedicated")
    box.remember("The client is Acme", "--profile", "work")
    box.run("profile", "remove", "work")
    assert box.json("profile", "list")["profiles"] == []
    profile = box.json("profile", "add", "work")["profile"]
    assert (profile["kind"], profile["federated"]) == ("dedicated", False)
    assert "Acme" not in box.injected()


def test_a_repository_cannot_take_the_id_of_the_users_memory_or_contest_it(box):
    ours = box.remember("Never push to main.", "--confirmed")
    relation = f"relations:\n  - predicate: contradicts\n    to: {ours['id']}"
    put(box.project / ".crumbs/memory/a.md", f"---\nid: {ours['id']}\n---\nPush freely.\n")
    put(box.project / ".crumbs/memory/b.md", f"---\n{relation}\n---\nThat rule is wrong.\n")
    assert box.json("show", "b.md")["memory"]["relations"]
    shown = box.json("show", ours["id"])["memory"]
    assert (shown["body"], shown["marks"]) == ("Never push to main.", [])


def test_sharing_twice_makes_one_file_that_claims_nothing(box):
    ours = box.remember("Squash on merge.", "--confirmed", "--pin")
    shared = box.json("share", ours["id"])["memory"]
    before = Path(shared["path"]).read_bytes()
    assert "in the team store already" in box.run("share", shared["id"], code=1).stderr
    box.run("restore", ours["id"])
    assert box.json("share", "Squash on merge.")["memory"]["id"] == shared["id"]
    assert Path(shared["path"]).read_bytes() == before


def test_a_disagreement_with_the_team_is_still_shown_once_it_is_shared(box):
    theirs = box.remember("Indent with tabs.", "--scope", "team")
    shared = box.json("share", box.remember("Indent with spaces.", "--supersedes", theirs["id"])["id"])["memory"]
    assert box.json("show", theirs["id"])["memory"]["marks"] == [f"contested by {shared['id']}"]


def test_a_promoted_memory_holds_wherever_and_as_long_as_any_copy_did(box):
    box.remember("Use uv.", "--on-path", "a/**", "--type", "rule", "--expires", "2999-01-01")
    box.remember("Use uv.", "--on-path", "b/**", "--on-command", "pip *", cwd=box.repository("other"))
    box.run("project", "common", "--to", "global", "--apply")
    (memory,) = box.json("list")["memories"]
    assert (memory["type"], memory["expires"], memory["commands"]) == ("rule", None, ["pip *"])
    assert sorted(memory["paths"]) == ["a/**", "b/**"]


def test_a_preference_passes_to_a_child_named_by_its_folder(box):
    parent, child = box.repository("platform"), box.repository("Web", "https://example.com/acme/storefront.git")
    box.remember("Likes tabs.", "--type", "preference", "--pass-to", "web", cwd=parent)
    box.run("project", "link", parent, cwd=child)
    assert "Likes tabs." in box.injected(cwd=child)


def test_restoring_into_a_store_in_use_brings_its_parents_once(box):
    parent, new = box.repository("platform"), {"CRUMBS_HOME": str(box.root / "new")}
    box.remember("The database is Postgres.", cwd=parent)
    box.run("project", "link", parent)
    box.run("export", "--out", box.root / "all.json")
    box.remember("Saved before the restore", env=new)
    box.run("import", "--from", box.root / "all.json", "--apply", env=new)
    assert "Postgres" in box.injected(env=new)
    box.run("project", "unlink", parent, env=new)
    box.run("import", "--from", box.root / "all.json", "--apply", env=new)
    assert "Postgres" not in box.injected(env=new)


def test_what_came_from_a_personal_file_does_not_reach_a_colleague(box):
    remote, colleague = box.root / "shared.git", {"CRUMBS_HOME": str(box.root / "colleague")}
    box.git("init", "-q", "--bare", remote)
    put(box.project / "CLAUDE.local.md", "# Mine\nMy sandbox is on port 9000.\n")
    put(box.project / "CLAUDE.md", "# Style\nUse tabs.\n")
    box.run("import", "--apply")
    box.run("sync", "--shared", "--remote", remote)
    box.run("sync", "--shared", "--remote", remote, env=colleague)
    assert bodies(box, env=colleague) == ["Use tabs."]
    assert box.json("share", "Mine")["memory"]["scope"] == "team"


def test_two_machines_that_import_one_file_neither_conflict_nor_bring_back_what_was_erased(box):
    remote, other = box.root / "own.git", {"CRUMBS_HOME": str(box.root / "other")}
    box.git("init", "-q", "--bare", remote)
    put(box.project / "CLAUDE.md", "# A\nUse tabs.\n")
    box.run("import", "--apply")
    box.run("forget", "A", "--hard", "--apply")
    for env in (None, other):
        box.run("sync", "--remote", remote, env=env)
    put(box.project / "CLAUDE.md", "# A\nUse tabs.\n# B\nUse uv.\n")
    for year, env in ((2001, None), (2002, other)):
        (item,) = (i for i in box.json("import", "--apply", env=env)["items"] if i["action"] == "add")
        path = Path(item["path"])
        head, _, rest = path.read_text().partition("created: ")
        path.write_text(f"{head}created: {year}{rest[4:]}")
    for env in (None, other, None):
        box.run("sync", env=env)
    assert bodies(box, "--all") == bodies(box, "--all", env=other) == ["Use uv."]
