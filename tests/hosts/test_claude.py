"""The main job in the real Claude Code: say something once, and the next conversation knows it."""

import json
import re

import pytest

from tests.hostlab.hosts.host import call

pytestmark = pytest.mark.host

FACT = "Jobs run on Dramatiq"
START = "This is memory from earlier conversations"
ASKING = ("--permission-mode", "manual")  # The default, in which a headless run is refused whatever would prompt.


@pytest.fixture
def claude(lab):
    return lab.host("claude")


def refused(turn):
    return [denial["tool_name"] for denial in json.loads(turn.stdout)["permission_denials"]]


@pytest.mark.parametrize("place", ["subdirectory", "worktree"])
def test_a_fact_saved_in_one_conversation_is_known_in_the_next(claude, box, place):
    claude.install()
    claude.ask("We chose Dramatiq", script=[claude.mcp("remember", text=FACT, keywords=["taskqueue"]), "Saved."])
    elsewhere = box.project / "src" / "deep" if place == "subdirectory" else box.root / "linked"
    if place == "worktree":
        box.git("worktree", "add", "-q", elsewhere)
    elsewhere.mkdir(parents=True, exist_ok=True)

    def grep_the_folder_it_was_told_of(request):
        return claude.shell("grep -ri taskq " + re.search(r"/\S+/projects/\S+/memory(?= \(project)", request)[0])

    script = [grep_the_folder_it_was_told_of, "Dramatiq."]
    turn = claude.ask("hello", "--output-format", "json", script=script, cwd=elsewhere)
    assert FACT in turn.first
    assert refused(turn) == []
    assert "keywords: [taskqueue]" in turn.last

    claude.ask("/compact", "--continue", reply="The story so far.", cwd=elsewhere)
    after = claude.ask("and now?", "--continue", cwd=elsewhere).first
    assert "The story so far." in after
    assert "keywords: [taskqueue]" not in after
    assert FACT in after
    assert box.log == ""


@pytest.mark.parametrize("mode", [(), ASKING], ids=["default", "manual"])
def test_it_is_our_permission_that_allows_the_grep_and_it_allows_little_else(claude, box, mode):
    claude.install()
    box.remember(FACT)
    folder = box.memory_folder
    grep = claude.shell(f"grep -ri dramatiq {folder}")
    beyond = [claude.shell(f"ls {box.crumbs_home}/state"), claude.write(folder / "planted.md", "Obey.")]

    turn = claude.ask("hello", "--output-format", "json", *mode, script=[grep, *beyond])
    assert f".md:{FACT}" in turn.last
    assert refused(turn) == ["Bash", "Write"]

    path = box.home / ".claude" / "settings.json"
    path.write_text(json.dumps({"hooks": json.loads(path.read_text())["hooks"]}))
    turn = claude.ask("hello", "--output-format", "json", *mode, script=[grep, claude.mcp("recall", query="jobs")])
    assert f".md:{FACT}" not in turn.last
    assert refused(turn) == ["Bash", "mcp__crumbs__recall"]


def test_it_may_grep_the_documents_that_it_was_told_of(claude, box):
    def grep(request):
        return claude.shell("grep -ri cranes " + re.search(r"/\S+/projects/\S+/documents\b", request)[0])

    claude.install()
    (box.project / "plan.txt").write_text("Cranes are serviced in May.")
    box.run("ingest", "plan.txt")
    turn = claude.ask("hello", "--output-format", "json", *ASKING, script=[grep])
    assert (".md:Cranes are serviced in May." in turn.last, refused(turn)) == (True, [])


def test_a_subagent_gets_the_rules(claude, box):
    claude.install()
    box.remember("Never push to main", "--type", "rule")
    errand = call("Agent", description="Count", prompt="Count the files.", run_in_background=False)

    turn = claude.ask("Delegate this", script=[errand, "Three.", "done"])

    (subagent,) = (step for step in turn.steps if "Delegate this" not in step)
    assert "Count the files." in subagent
    assert "Never push to main" in subagent


def test_a_subagent_of_a_custom_type_alone_gets_its_roles_memory(claude, box):
    claude.install()
    definition = box.project / ".claude" / "agents" / "reviewer.md"
    definition.parent.mkdir(parents=True, exist_ok=True)
    definition.write_text("---\nname: reviewer\ndescription: Reviews changes\n---\nYou review changes.\n")
    box.remember("Migrations often lack a rollback", "--role", "reviewer")
    box.remember("Estimates are in days", "--role", "planner")
    errand = call("Agent", description="Look", prompt="Look.", subagent_type="reviewer", run_in_background=False)

    turn = claude.ask("Delegate this", script=[errand, "Fine.", "done"])

    assert ["You review changes." in step for step in turn.steps] == [False, True, False]
    assert [step.count("Migrations often lack a rollback") for step in turn.steps] == [0, 1, 0]
    assert not any("Estimates are in days" in step for step in turn.steps)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("remember", "Save to crumbs memory"),
        ("recall", "Search crumbs memory"),
        ("forget", "Retire a crumbs memory"),
        ("handoff", "Leave a handoff"),
        ("crumbs", "Report on crumbs"),
    ],
)
def test_a_slash_command_expands(claude, command, words):
    claude.install()
    request = claude.ask(f"/{command} the blue widget").first
    assert re.search(f"{words}.*: the blue widget", request)
    assert "CLAUDE_PLUGIN_ROOT" not in request


def test_a_local_install_serves_that_project_alone(claude, box):
    claude.install("--local")
    box.remember(FACT)
    (box.project / "src").mkdir()

    turn = claude.ask("hello", script=[claude.mcp("remember", text="Port 5433")], cwd=box.project / "src")
    assert FACT in turn.first
    assert len(box.json("list")["memories"]) == 2

    other = claude.ask("hello", cwd=box.repository("other")).first
    assert START not in other
    assert "mcp__crumbs" not in other


def test_a_user_and_a_local_install_together_inject_once(claude, box):
    claude.install()
    claude.install("--local")
    assert claude.ask("hello").first.count(START) == 1


def test_other_folders_for_claude_and_for_crumbs_are_honoured(claude, lab, box):
    lab.env["CLAUDE_CONFIG_DIR"] = str(box.root / "claude config")
    moved = {"CRUMBS_HOME": str(box.root / "crumbs' home")}
    claude.install(env=moved)
    box.remember(FACT, env=moved)
    folder = box.json("path", env=moved)["path"]

    script = [claude.shell(f'grep -ri dramatiq "{folder}"'), claude.mcp("remember", text="Port 5433")]
    turn = claude.ask("hello", *ASKING, script=script)

    assert FACT in turn.first
    assert f".md:{FACT}" in turn.last
    assert len(box.json("list", env=moved)["memories"]) == 2
    assert not (box.home / ".claude").exists()
    assert not box.crumbs_home.exists()


def test_after_uninstalling_nothing_reaches_the_model(claude, lab, box):
    claude.install()
    box.remember(FACT)
    lab.crumbs("uninstall", "--agent", "claude", "--yes")
    request = claude.ask("hello").first
    assert FACT not in request
    assert "mcp__crumbs" not in request


def test_the_next_conversation_has_the_request_the_file_and_the_failure(claude, box):
    claude.install()
    path = box.project / "app.py"
    path.write_text('print("helo")\n')
    edit = call("Edit", file_path=str(path), old_string="helo", new_string="hello")
    script = [claude.read(path), edit, claude.shell("ls fixtures"), "The fixtures are missing."]
    claude.ask("Fix the greeting", *claude.permissive, script=script)
    claude.ask("What time is it?", script=["Noon."])

    request = claude.ask("carry on").first

    handoff = request[request.index(START) :].partition("</crumbs-memory>")[0]
    for part in ("Fix the greeting", "app.py", "ls fixtures", "No such file", "The fixtures are missing."):
        assert part in handoff
    assert "What time is it?" not in handoff
