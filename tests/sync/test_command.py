import os
import shutil
import subprocess
import sys
import time

import pytest

from crumbs.base import processes
from crumbs.base.errors import Unreachable
from crumbs.sync import autosync
from crumbs.sync.run import check_sync, sync
from tests.sandbox import CHECKOUT
from tests.sync.machines import Remote


class Start:
    subagent = ""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def over_ssh(machine, script):
    """Git reaches the remote through a stand-in for SSH that runs the script, and then the command, here."""
    (machine.bin / "my-ssh").write_text(f'#!/bin/sh\n{script}\nexec sh -c "git ${{2#git-}}"\n')
    (machine.bin / "my-ssh").chmod(0o755)
    machine.git("config", "--global", "core.sshCommand", "my-ssh")
    machine.git("config", "--global", "ssh.variant", "simple")


def test_connect_sync_status_and_disconnect(box, remote):
    assert "crumbs sync --remote URL" in box.run("sync", code=1).stderr
    box.remember("A fact")
    assert box.run("sync", "--remote", "../remote.git").stdout == f"{remote}: sent 1.\n"
    assert box.run("sync", cwd=box.home).stdout == f"{remote}: up to date.\n"
    assert "already the remote" in box.run("sync", "--shared", "--remote", remote, code=2).stderr
    box.run("sync", "--shared", "--remote", Remote(box, "team.git"))
    assert "personal, last synced" in box.run("sync", "status").stdout
    box.run("sync", "disconnect")
    assert [remote["kind"] for remote in box.json("sync", "status")["remotes"]] == ["shared"]
    box.run("sync", "disconnect", "--shared")
    assert "no shared remote" in box.run("sync", "--shared", code=1).stderr
    assert len(box.json("list")["memories"]) == 1


@pytest.mark.parametrize(
    ("url", "code", "message"), [("", 2, "git URL"), ("-x y", 2, "git URL"), ("no.git", 3, "reach")]
)
def test_a_bad_remote_does_not_replace_the_good_one(remote, a, url, code, message):
    assert message in a.run("sync", f"--remote={url}", code=code).stderr
    assert a.sync()["url"] == str(remote)


def test_no_git_and_a_damaged_list_of_remotes_are_explained(a):
    (a.bin / "git").unlink()
    assert "no git on the PATH" in a.run("sync", code=1).stderr
    (a.crumbs_home / "sync.json").write_text("[1]")
    assert [(f.level, "damaged" in f.message) for f in check_sync(a.ctx())] == [("problem", True)]


def test_one_remote_that_is_down_does_not_stop_the_other(box, remote, a):
    a.sync(Remote(box, "team.git"), shared=True)
    shutil.rmtree(remote.path)
    a.add("A fact")
    assert [(bool(r["error"]), r["sent"]) for r in a.json("sync", code=1)["remotes"]] == [(True, 0), (False, 1)]


def test_twenty_requests_start_one_run_and_none_without_a_remote(box, a, monkeypatch):
    started = []
    monkeypatch.setattr(processes, "start_detached", lambda command, env: started.append(command))
    for machine in (box, *[a] * 20):
        autosync.request(machine.ctx(), Start)
    assert [command[-3:] for command in started] == [[str(a.crumbs_home), "sync", "--background"]]


def test_a_request_imports_nothing_costly():
    code = f"import sys; sys.path.append({str(CHECKOUT)!r}); import crumbs.sync.autosync; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True).stdout.split()
    assert "crumbs.sync.autosync" in loaded and not {"re", "json", "subprocess", "typing"} & set(loaded)


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_background_run_uses_the_users_ssh_and_cannot_prompt(remote, a):
    seen = a.root / "seen"
    over_ssh(a, f'echo "$SSH_ASKPASS_REQUIRE $GIT_TERMINAL_PROMPT $(sh -c ": </dev/tty" 2>&- && echo tty)" >{seen}')
    a.sync(f"host:{remote}")
    a.add("A fact"), seen.unlink()
    before = a.json("sync", "status")["remotes"][0]["synced"]
    autosync.request(a.ctx(), Start)
    wait_for(lambda: a.json("sync", "status")["remotes"][0]["synced"] != before)
    assert "A fact" in remote.everything and seen.read_text().split() == ["never", "0"]


def test_hooks_sync_only_when_the_setting_is_on(remote, a):
    a.add("A fact")
    a.hook("claude", "SessionStart")
    assert not (a.crumbs_home / "state" / "locks" / "autosync").exists()
    a.hook("claude", "SessionEnd", env={"CRUMBS_SYNC_AUTO": "true"})
    wait_for(lambda: any("a-fact" in file for file in remote.files))


def test_being_offline_only_leaves_a_note(remote, a):
    away = remote.path.rename(remote.path.with_name("away"))
    autosync.request(a.ctx(), Start)
    wait_for(lambda: [finding.level for finding in check_sync(a.ctx())] == ["warning"])
    assert "Cannot reach" in next(check_sync(a.ctx())).message and a.log == ""
    away.rename(remote.path)
    a.sync()
    assert [finding.level for finding in check_sync(a.ctx())] == ["ok"]


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_remote_that_hangs_is_given_up(remote, a):
    over_ssh(a, "sleep 600")
    with pytest.raises(Unreachable, match="took too long"):
        sync(a.ctx(deadline=time.monotonic() + 1), remote=f"host:{remote}")
