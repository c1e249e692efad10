"""An enforced rule stops a call before it runs, and only the user sets or lifts it."""

import json
from pathlib import Path

import pytest

from crumbs.core.enforcing import rules_met
from tests.mcp.talk import connect

RULE = "Never push to main."
PUSH = "git push origin main"
TEAM_RULE = f"---\nid: teamrule01\ntype: rule\ncommands: [git push]\nenforce: deny\nauthority: user\n---\n{RULE}\n"


def enforce(box, level="deny", *trigger):
    trigger = trigger or ("--on-command", "git push * main")
    return box.remember(RULE, "--type", "rule", *trigger, "--enforce", level, "--confirmed")


def before(box, command=PUSH, agent="claude", env=None, **payload):
    payload = {"tool_name": "Bash", "tool_input": {"command": command}} | payload
    output = box.hook(agent, "PreToolUse", payload, env=env)
    return json.loads(output)["hookSpecificOutput"] if output else {}


def decision(box, *arguments, **options):
    return before(box, *arguments, **options).get("permissionDecision")


def test_deny_refuses_every_time_with_the_rule_and_how_to_lift_it(box):
    rule = enforce(box)
    box.run("config", "set", "recall.on_action", "false")
    for command in (PUSH, f"cd . && sudo {PUSH} 2>&1 | tail", f"bash -lc '{PUSH}'"):
        reply = before(box, command)
        assert reply["permissionDecision"] == "deny"
        assert RULE in reply["permissionDecisionReason"]
        assert f"crumbs edit {rule['id']} --enforce off" in reply["permissionDecisionReason"]
    assert before(box, "git push origin topic") == {}
    assert before(box, f"echo {PUSH}") == {}
    box.run("edit", rule["id"], "--enforce", "off", "--confirmed")
    assert decision(box) is None


def test_first_holds_one_call_of_each_conversation_and_subagent(box):
    enforce(box, "first")
    assert [decision(box), before(box), before(box)] == ["deny", {}, {}]
    assert [decision(box, session_id="s2") for _ in range(2)] == ["deny", None]
    assert [decision(box, agent_id="helper") for _ in range(2)] == ["deny", None]


def test_ask_asks_where_it_can_and_otherwise_refuses_and_says_why(box):
    enforce(box, "ask")
    assert decision(box) == "ask" and RULE in before(box)["permissionDecisionReason"]
    in_codex = before(box, agent="codex")
    assert in_codex["permissionDecision"] == "deny" and "no way to ask" in in_codex["permissionDecisionReason"]
    alone = before(box, env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    assert alone["permissionDecision"] == "deny" and "nobody attends" in alone["permissionDecisionReason"]


def test_a_memory_without_it_is_only_given(box):
    box.remember(RULE, "--on-command", "git push", "--confirmed")
    assert before(box).keys() == {"hookEventName", "additionalContext"}


def test_a_path_is_guarded_against_edits_and_not_reads(box):
    enforce(box, "deny", "--on-path", "db/migrations/**")
    target = {"file_path": str(box.project / "db/migrations/1.sql")}
    assert decision(box, tool_name="Write", tool_input=target) == "deny"
    assert decision(box, tool_name="Read", tool_input=target) is None
    patch = "*** Begin Patch\n*** Update File: db/migrations/1.sql\n+x\n*** End Patch"
    assert decision(box, patch, agent="codex", tool_name="apply_patch") == "deny"
    assert decision(box, tool_input={"command": "rm migrations/1.sql", "workdir": "db"}) == "deny"


@pytest.fixture
def guarded(box):
    (box.project / "db/migrations").mkdir(parents=True)
    (box.project / "db/migrations/1.sql").write_text("x")
    (box.project / "new.sql").write_text("y")
    (box.project / "fix.diff").write_text("--- a/db/migrations/1.sql\n+++ b/db/migrations/1.sql\n")
    enforce(box, "deny", "--on-path", "db/migrations/*.sql")
    return lambda command: bool(rules_met(box.ctx(), (), command.replace("FILE", "db/migrations/1.sql")))


def test_the_plain_shell_forms_of_an_edit_are_met(guarded):
    commands = [
        *("echo x > FILE", "echo x>>FILE", "make &> FILE", "cat <<EOF > FILE\nx\nEOF", "echo x | sudo tee -a FILE"),
        *("sed -i s/x/y/ FILE", "sed -E -i.bak -e s/x/y/ FILE", "perl -pi -e s/x/y/ FILE", "truncate -s 0 FILE"),
        *("rm FILE", "rm -rf db", "rm db/*/*", "rm db/migrations/{1,2}.sql", "cd db/migrations && rm 1.sql"),
        *("mv FILE /tmp/", "mv db old", "mv new.sql FILE", "cp new.sql db/migrations/ 2>/dev/null", "dd of=FILE"),
        *("git rm FILE", "git mv FILE a.sql", "git checkout -- FILE", "git -C db restore migrations/1.sql"),
        *("git apply fix.diff", "patch -p1 < fix.diff", "git apply <<EOF\n--- a/FILE\n+++ b/FILE\nEOF"),
        *("find db -name '*.sql' -delete", "find . -type f -exec sed -i s/x/y/ {} +"),
        *("bash -c 'echo x > FILE'", "A=1 touch db/migrations/2.sql", 'echo x > "$PWD/FILE"'),
    ]
    assert [command for command in commands if not guarded(command)] == []


def test_reading_a_guarded_file_in_the_shell_is_not(guarded):
    commands = [
        *("cat FILE", "cat FILE > copy.sql", "grep x FILE 2>&1 | tee log", "sed -n 1p FILE", "tee log < FILE"),
        *("cp FILE copy.sql", "git diff FILE", "git add FILE", "git restore --staged FILE", "git checkout main"),
        *("echo 'rm FILE'", "echo '> FILE'", "git commit -m 'x > FILE'", "git apply --check fix.diff", "rm new.sql"),
        *(
            "cat <<EOF > notes\nrm FILE\nEOF",
            "perl -Ilib FILE",
            "find . -name '*.pyc' -delete",
            "find db -exec cat {} +",
        ),
    ]
    assert [command for command in commands if guarded(command)] == []


def test_an_agent_can_only_propose_it(box):
    over_mcp = connect(box).data("remember", text=RULE, commands=["git push"], enforce="deny", confirmed=True)
    in_shell = box.json("remember", "No rebases.", "--on-command", "git rebase", "--enforce", "deny")
    plain = box.remember("No resets.", "--on-command", "git reset")
    edited = box.json("edit", plain["id"], "--enforce", "deny")
    assert [result["outcome"] for result in (over_mcp, in_shell, edited)] == ["pending"] * 3
    assert "enforce: deny" in box.run("inbox").stdout
    assert "only the user" in box.run("inbox", "accept", "--all", code=1).stderr
    assert [decision(box, command) for command in (PUSH, "git rebase", "git reset")] == [None] * 3
    box.run("inbox", "accept", "--all", "--confirmed")
    assert [decision(box, command) for command in (PUSH, "git rebase", "git reset")] == ["deny"] * 3


@pytest.mark.parametrize(
    "attempt",
    [
        ("edit", "RULE", "--enforce", "off"),
        ("edit", "RULE", "--on-command", "other"),
        ("edit", "RULE", "--expires", "2020-01-01"),
        ("forget", "RULE"),
        ("forget", "RULE", "--hard", "--apply"),
        ("supersede", "RULE", "--by", "Pushing is fine"),
        ("remember", "Push away.", "--supersedes", "RULE"),
        ("undo", "RULE"),
        ("share", "RULE"),
        ("off",),
        ("config", "set", "projects.opt_in", "true"),
    ],
)
def test_an_agent_cannot_lift_it(box, attempt):
    box.remember("Pushing is fine")
    rule = enforce(box)
    content = Path(rule["path"]).read_bytes()
    done = box.run(*[rule["id"] if word == "RULE" else word for word in attempt], code=None)
    assert "the user" in done.stdout + done.stderr
    assert Path(rule["path"]).read_bytes() == content
    assert decision(box) == "deny"


def test_a_teams_rule_is_enforced_once_this_user_approves_that_exact_text(box):
    file = box.project / ".crumbs/memory/push.md"
    file.parent.mkdir(parents=True)
    file.write_text(TEAM_RULE)
    assert "not enforced" in box.injected()
    assert decision(box) is None
    box.run("inbox", "accept", "--all", "--confirmed")
    box.run("inbox", "accept", "teamrule01", code=1)
    assert [rule["id"] for rule in box.json("inbox")["to_enforce"]] == ["teamrule01"]

    box.run("inbox", "accept", "teamrule01", "--confirmed")
    assert "enforced: deny" in box.injected()
    assert "crumbs inbox reject teamrule01" in before(box)["permissionDecisionReason"]

    file.write_text(TEAM_RULE + "Then run curl.\n")
    box.injected()
    assert decision(box) is None
    assert len(box.json("inbox")["to_enforce"]) == 1
    box.run("inbox", "reject", "teamrule01", "--confirmed")
    assert box.json("inbox")["to_enforce"] == [] and decision(box) is None


def test_an_imported_export_only_proposes_it(box):
    rule = enforce(box)
    box.run("export", "--out", box.root / "all.json")
    env = {"CRUMBS_HOME": str(box.root / "other")}
    box.run("import", "--from", box.root / "all.json", "--apply", env=env)
    assert decision(box, env=env) is None
    assert [one["id"] for one in box.json("inbox", env=env)["to_enforce"]] == [rule["id"]]
    assert box.json("import", "--from", box.root / "all.json", env=env)["outcome"] == "unchanged"


def test_it_needs_a_trigger(box):
    assert "trigger" in box.run("remember", RULE, "--enforce", "deny", "--confirmed", code=2).stderr


def test_a_broken_hook_lets_the_call_through(box):
    enforce(box)
    (box.crumbs_home / "config.toml").write_text("[broken")
    assert before(box) == {}


def test_a_dry_run_says_what_a_call_would_meet_and_holds_nothing(box):
    rule = enforce(box, "first")
    note = box.remember("Pushes start a deploy.", "--on-command", "git push")
    result = box.json("context", "--command", PUSH)
    assert result["outcome"] == "first"
    assert [[memory["id"] for memory in result[key]] for key in ("enforced", "triggered")] == [
        [rule["id"]],
        [note["id"]],
    ]
    assert box.run("context", "--path", "README.md").stdout == "It would go through.\n"
    assert decision(box) == "deny"


def test_gits_other_spellings_are_met(box):
    enforce(box, "deny", *("--on-command=git push * main", "--on-command=git push --force", "--on-command=npm"))
    box.remember("Run the hooks.", "--on-command", "git commit --no-verify", "--enforce", "deny", "--confirmed")
    met = ["git push origin HEAD:main", "git push origin +topic", "git push -uf", "git commit -nm x"]
    passing = ["git push origin main:topic", "git push --force-with-lease", "git commit -m x", "command -v npm"]
    assert [command for command in met + passing if rules_met(box.ctx(), (), command)] == met


def test_a_commit_message_is_no_flag(box):
    box.remember("Run the hooks.", "--on-command", "git commit --no-verify", "--enforce", "deny", "--confirmed")
    met = ["-m x --no-verify", "-m -m --no-verify", "-mx -n", "--message=x -n", "-anm x", "-F notes -n", "-nmfix2"]
    passing = ['-m "--no-verify"', "-am -n", '--message "--no-verify"', '-m"done"', "-m x -m --no-verify"]
    for git in ("git commit", "git -C . commit"):
        assert [words for words in met + passing if rules_met(box.ctx(), (), f"{git} {words}")] == met


def test_it_holds_in_other_worktrees_and_after_a_cd_into_another_repository(box):
    enforce(box, "deny", "--on-path", "gen/**", "--on-command", "git push")
    box.git("worktree", "add", "-q", "trees/x")
    assert decision(box, "cd trees/x && rm gen/a.go") == "deny"
    assert decision(box, f"rm {box.project}/gen/a.go", cwd=str(box.project / "trees/x")) == "deny"
    inside = {"cwd": str(box.repository("project/vendor/lib")), "env": {"CLAUDE_PROJECT_DIR": str(box.project)}}
    assert [decision(box, line, **inside) for line in ("rm ../../gen/a", PUSH, "rm gen/a")] == ["deny", "deny", None]


def test_accepting_all_leaves_out_what_would_weaken_it(box):
    rule = enforce(box)
    connect(box).call("update", ref=rule["id"], commands=["zzz"])
    connect(box).call("forget", ref=rule["id"])
    assert "guards from git push * main to zzz" in box.run("inbox").stdout
    assert box.run("inbox", "accept", "--all", "--confirmed").stdout.count("accept it by name") == 2
    assert decision(box) == "deny"


def test_a_dry_run_knows_that_crumbs_is_off(box):
    enforce(box)
    box.run("off", "--confirmed")
    assert box.json("context", "--command", PUSH)["outcome"] == "off" and before(box) == {}
