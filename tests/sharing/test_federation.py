import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.base.hosts import claude_project_name
from crumbs.core.stores import stores_in_view
from crumbs.install.descriptor import agent_names
from crumbs.sharing.roots import register_found
from crumbs.store.change import Change
from tests.sandbox import snapshot


def native(box, text="Invoices are numbered per year", config=".claude"):
    folder = box.home / config / "projects" / claude_project_name(str(box.project)) / "memory"
    folder.mkdir(parents=True)
    (folder / "invoices.md").write_text(f"---\nname: invoices\nmetadata:\n  type: project\npinned: true\n---\n{text}\n")
    (folder / "MEMORY.md").write_text("# Index\n- [invoices](invoices.md) — numbering\n")
    box.run("roots", "add", box.home / config)
    return folder


def other_home(box, name, *texts):
    env = {"CRUMBS_HOME": str(box.root / name)}
    saved = [box.remember(text, "--confirmed", env=env) for text in texts]
    box.run("roots", "add", box.root / name)
    return saved


def test_a_peer_is_seen_live_last_and_labelled_and_nothing_of_either_side_changes(box):
    box.remember("Our own fact")
    index = (box.memory_folder / "MEMORY.md").read_bytes()
    (theirs,) = other_home(box, "work", "Releases are cut on Tuesday")
    before = snapshot(box.root / "work")
    text = box.injected()
    assert text.index("Our own fact") < text.index("## From other stores")
    assert f"- Releases are cut on Tuesday [{theirs['id']}, fact, from work]\n</crumbs-memory>" in text
    (found,) = box.json("recall", "release")["memories"]
    assert (found["scope"], found["origin"], found["authority"], found["path"]) == (
        "peer",
        "work",
        "import",
        theirs["path"],
    )
    assert (snapshot(box.root / "work"), (box.memory_folder / "MEMORY.md").read_bytes()) == (before, index)
    Path(theirs["path"]).write_text("Releases are cut on Monday")
    assert "Monday" in box.injected()
    assert "Monday" not in box.injected(cwd=box.repository("elsewhere"))


def test_peers_merge_in_one_order_whichever_was_added_first(box):
    other_home(box, "a", "Uno", "Dos")
    other_home(box, "b", "Three")
    before = box.injected()
    box.run("roots", "remove", "a")
    assert "Uno" not in box.injected()
    box.run("roots", "add", box.root / "a")
    assert box.injected() == before


def test_every_agent_is_handed_a_hosts_notes_and_another_accounts(box):
    native(box)
    native(box, "The work account uses SSO", ".claude-work")
    prompt = {"prompt": "how are invoices numbered per year?", "session_id": "s2"}
    assert "Invoices are numbered" in box.injected(agent="codex")
    assert "Invoices are numbered" in box.injected("UserPromptSubmit", prompt, agent="codex")
    assert "Invoices are numbered" in box.injected("UserPromptSubmit", prompt)
    assert "uses SSO" in box.injected()


def test_facts_that_live_only_in_a_hosts_index_are_seen(box):
    index = native(box) / "MEMORY.md"
    assert len(box.json("list", "--scope", "peer")["memories"]) == 1
    index.write_text(index.read_text() + "- The VPN is needed for staging\n")
    assert "VPN is needed" in box.injected(agent="codex")


def test_a_single_store_belongs_to_the_project_where_it_was_added(box):
    folder = box.root / "old"
    folder.mkdir()
    (folder / "a.md").write_text("---\nname: Queue\ntype: instruction\nstatus: active\n---\nUse Dramatiq")
    (folder / "b.md").write_text("---\nname: Queue\nstatus: superseded\n---\nUse Celery")
    (folder / "HANDOFF.md").write_text("Half done")
    box.run("roots", "add", folder)
    assert [(m["body"], m["type"]) for m in box.json("list", "--scope", "peer")["memories"]] == [
        ("Use Dramatiq", "rule")
    ]
    assert box.json("list", "--scope", "peer", cwd=box.repository("elsewhere"))["memories"] == []


def test_writing_to_a_peer_is_refused_and_disagreeing_marks_it_contested(box):
    (theirs,) = other_home(box, "work", "Releases are cut on Tuesday")
    before = snapshot(box.root / "work")
    for command in (["forget"], ["edit", "--tag", "x"], ["forget", "--hard", "--apply"]):
        assert "only read here" in box.run(*command, theirs["id"], code=1).stderr
    with pytest.raises(CrumbsError, match="only read here"), Change(box.ctx(), stores_in_view(box.ctx())[-1], "test"):
        pass
    ours = box.remember("Releases are cut on Friday", "--supersedes", theirs["id"])
    assert ours["relations"] == [{"predicate": "contradicts", "to": theirs["id"], "authority": "agent"}]
    assert f"from work, contested by {ours['id']}]" in box.injected()
    assert box.json("show", theirs["id"])["memory"]["marks"] == [f"contested by {ours['id']}"]
    assert snapshot(box.root / "work") == before


def test_a_text_that_we_hold_or_forgot_is_not_repeated_by_a_peer(box):
    other_home(box, "work", "Releases are cut on Tuesday")
    ours = box.remember("Releases are cut on Tuesday")
    assert box.injected().count("Tuesday") == 1
    box.run("forget", ours["id"])
    assert "Tuesday" not in box.injected()


@pytest.mark.parametrize("fault", ["gone", pytest.param("hangs", marks=pytest.mark.slow)])
def test_an_unreachable_root_keeps_its_last_entries_flagged(box, fault):
    (theirs,) = other_home(box, "work", "Releases are cut on Tuesday")
    box.injected()
    identity = Path(theirs["path"]).parents[1] / "store.json"
    if fault == "gone":
        shutil.move(box.root / "work", box.root / "away")
    elif hasattr(os, "mkfifo"):
        identity.unlink()
        os.mkfifo(identity)  # Opening it blocks for ever, as a dead mount does.
    else:
        pytest.skip("this system has no FIFOs")
    assert "Tuesday" in (text := box.injected()) and "unreachable" in text
    assert "unreachable" in box.run("recall", "release").stdout
    assert "work is unreachable" in box.run("doctor").stdout


def test_a_root_that_is_found_is_registered_once_and_stays_removed(box):
    (box.home / ".claude").mkdir()
    assert [root["name"] for root in register_found(box.ctx())] == ["claude"]
    assert register_found(box.ctx()) == []
    box.run("roots", "remove", "claude")
    assert (register_found(box.ctx()), box.json("roots")["roots"]) == ([], [])


def test_a_damaged_registry_is_named_and_our_own_memory_still_works(box):
    box.remember("Our own fact")
    (box.crumbs_home / "roots.json").write_text(json.dumps({"roots": [1]}))
    assert "Our own fact" in box.injected()
    assert "roots.json is damaged" in box.run("doctor", code=1).stdout


@pytest.mark.parametrize(("path", "name"), [("/a.b_c d", "-a-b-c-d"), ("/x😀", "-x--")])
def test_claudes_name_for_a_project(path, name):
    assert claude_project_name(path) == name


def test_profiles_keep_separate_stores_and_see_each_other_unless_private(box):
    for name, flags in (("work", ()), ("secret", ("--private",)), ("role", ("--dedicated",))):
        box.run("profile", "add", name, *flags)
        memory = box.remember(f"Fact of {name}", "--profile", name)
        assert memory["path"].startswith(str(box.crumbs_home / "profiles" / name))
    box.remember("Fact of default")

    def seen(*flags, **options):
        return {m["body"][8:]: m["scope"] for m in box.json("recall", "fact", *flags, **options)["memories"]}

    assert seen() == {"default": "project", "work": "peer", "role": "peer"}
    assert seen("--profile", "secret") == {"secret": "project"}
    assert seen(env=box.json("profile", "env", "work")["env"]) == {"work": "project", "default": "peer", "role": "peer"}
    assert seen("--profile", "role", cwd=box.home) == {"role": "project"}


def test_removing_a_profile_keeps_its_memories(box):
    box.run("profile", "add", "work")
    memory = box.remember("A fact", "--profile", "work")
    box.run("profile", "remove", "work")
    assert "There is no profile" in box.run("remember", "More", "--profile", "work", code=1).stderr
    box.run("profile", "add", "work")
    assert box.json("list", "--profile", "work")["memories"] == [memory]
    box.run("profile", "add", "../x", code=2)


def test_profiles_are_made_for_an_agents_own(box):
    for name in ("coder", "my bot"):
        (box.home / ".hermes" / "profiles" / name).mkdir(parents=True)
    assert "HERMES_HOME=" in box.run("profile", "import", "--agent", "hermes").stdout
    assert [(p["name"], p["kind"]) for p in box.json("profile")["profiles"]] == [
        ("coder", "dedicated"),
        ("my-bot", "dedicated"),
    ]


def test_install_registers_what_it_finds_and_says_so(box):
    (box.home / ".claude").mkdir()
    assert "crumbs roots remove claude" in box.run("install", "--agent", "codex").stdout
    assert [root["kind"] for root in box.json("roots")["roots"]] == ["claude"]


@pytest.mark.parametrize("agent", agent_names())
def test_an_agent_stays_bound_to_its_profile_until_it_is_uninstalled(box, agent):
    box.run("profile", "add", "work")
    box.run("install", "--agent", agent)
    box.run("install", "--agent", agent, "--profile", "work")
    again = box.json("install", "--agent", agent)
    assert (again["changed"], again["agents"][0]["profile"]) == (False, "work")
    box.run("uninstall")
    assert [name for name in snapshot(box.home) if not name.startswith(".crumbs")] == []


def test_a_bound_agents_hook_reads_its_profile(box):
    box.run("profile", "add", "work", "--private")
    box.remember("Fact of work", "--profile", "work")
    box.remember("Fact of default")
    box.run("install", "--agent", "claude", "--profile", "work")
    settings = json.loads((box.home / ".claude" / "settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    text = subprocess.check_output(["sh", "-c", command], input="{}", text=True, cwd=box.project, env=box.env)
    assert "Fact of work" in text and "Fact of default" not in text
    assert "Read(~/.crumbs/profiles/work/projects/*/memory/**)" in settings["permissions"]["allow"]
