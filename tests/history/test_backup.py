"""Backups: making, restoring, and the daily one."""

import hashlib
import json
import os
import time
import zipfile
from pathlib import Path

import pytest

from crumbs.base import files, processes
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.core.doubts.use import last_used
from crumbs.core.stores import store_for
from crumbs.history import autobackup
from crumbs.history.backup import backup, backup_lock, list_backups, rotate, verify_backups
from crumbs.history.restore import restore_backup
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.secret_pointers.pointers import add_secret, remove_secret
from crumbs.trust.feedback import feedback
from tests.sandbox import snapshot


@pytest.fixture
def ctx(box):
    ctx = box.ctx(user_present=True)
    remember(ctx, "Jobs run on Dramatiq"), remember(ctx, "Be brief", scope="global")
    return ctx


def data_of(home):
    kept = ("state/use/", "state/consent/")
    found = {name: data for name, data in snapshot(home).items() if not name.endswith(".lock")}
    return {name: data for name, data in found.items() if not name.startswith("state/") or name.startswith(kept)}


def rewritten(path, change):
    """The same backup after `change(members, manifest)`."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("crumbs-backup.json"))
    change(members, manifest)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"crumbs-backup.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def adding(name, content=b"x"):
    def change(members, manifest):
        members[name], manifest["files"][name] = content, hashlib.sha256(content).hexdigest()

    return change


def a_day_passes(box):
    for mark in (box.crumbs_home / "state" / "autobackup").iterdir():
        os.utime(mark, (time.time() - 86401,) * 2)


def test_it_holds_the_users_data_and_nothing_of_the_machine(box, ctx):
    feedback(ctx, "Jobs run on Dramatiq", "used")
    wanted = [
        "config.toml",
        "roots.json",
        "state/consent/global.json",
        "profiles/a/profile.json",
        "global/secrets/a.md",
    ]
    for name in (*wanted, "sync.json", "bin/crumbs", "state/sync/a", "state/tokens/a", "state/approved/a"):
        files.write(str(box.crumbs_home / name), b"")
    path = backup(ctx)["backup"]["path"]
    held = set(zipfile.ZipFile(path).namelist()) - {"crumbs-backup.json"}
    assert held == set(data_of(box.crumbs_home)) - {"sync.json", "bin/crumbs"} and held >= set(wanted)
    assert any(name.startswith("state/use/") for name in held)
    assert os.name == "nt" or os.stat(path).st_mode & 0o777 == 0o600


def test_a_restore_plans_then_acts_and_keeps_a_way_back(box, ctx):
    box.run("config", "set", "recall.limit", "3")
    box.run("backup")
    then = data_of(box.crumbs_home)
    revise.edit(ctx, "Be brief", tags=["x"]), revise.forget(ctx, "Jobs run on Dramatiq")
    feedback(ctx, remember(ctx, "Newer")["memory"]["id"], "used")
    box.run("config", "set", "recall.limit", "4")
    now = data_of(box.crumbs_home)
    assert "Would restore" in box.run("backup", "restore").stdout and data_of(box.crumbs_home) == now
    done = box.json("backup", "restore", "--apply")
    assert done["counts"] == {"add": 1, "replace": 2, "remove": 3} and data_of(box.crumbs_home) == then
    assert "Dramatiq" in box.injected() and restore_backup(ctx, apply=True)["outcome"] == "unchanged"
    with pytest.raises(CrumbsError, match=done["way_back"]["name"]):
        undo(ctx)
    restore_backup(ctx, done["way_back"]["name"], apply=True)
    assert data_of(box.crumbs_home) == now


def test_a_restore_leaves_other_stores_alone(box, ctx):
    backup(ctx)
    other = Path(remember(box.ctx(box.repository("other")), "Elsewhere")["memory"]["path"])
    paths = [Path(remember(ctx, "Newer", scope=scope)["memory"]["path"]) for scope in ("project", "global")]
    restore_backup(ctx, scope="project", apply=True)
    assert [path.exists() for path in paths] == [False, True]
    restore_backup(ctx, apply=True)
    assert other.exists() and not paths[1].exists()


def test_a_new_home_gets_the_memories_and_their_use(box, ctx):
    id = feedback(ctx, "Jobs run on Dramatiq", "used")["memory"]["id"]
    path = backup(ctx, out=str(box.root / "disk") + "/")["backup"]["path"]
    new = box.ctx(home=str(box.root / "new"))
    restore_backup(new, path, apply=True)
    assert list(last_used(store_for(new, "project"))) == [id]
    assert snapshot(box.root / "new" / "projects") == snapshot(box.crumbs_home / "projects")


def test_a_foreign_index_comes_back(box, ctx):
    path = box.drop("MEMORY.md", "My own notes\n")
    backup(ctx)
    path.unlink(), remember(ctx, "Writes an index")
    restore_backup(ctx, apply=True)
    assert path.read_text() == "My own notes\n" and box.json("list", "--scope", "project")["total"] == 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda members, _: members.update({"global/store.json": b"{}"}), "does not match its checksum"),
        (lambda members, _: members.pop("global/store.json"), "not those that its manifest lists"),
        (lambda members, _: members.update({"global/memory/a.md": b"x"}), "not those that its manifest lists"),
        (lambda _, manifest: manifest.update(format=2), "upgrade crumbs"),
        (lambda _, manifest: manifest.update(files=[1]), "is damaged"),
        (lambda _, manifest: manifest.update(stores=["../x"]), "no backup may write"),
        (adding("global/store.json", b'{"format": 9}'), "upgrade crumbs"),
        *(
            (adding(name), "no backup may write")
            for name in (
                "../x",
                "global/../../x",
                "/x",
                "bin/crumbs",
                "sync.json",
                "global/.git/config",
                "state/use/../a",
            )
        ),
    ],
)
def test_a_bad_archive_changes_nothing(box, ctx, change, reason):
    rewritten(backup(ctx)["backup"]["path"], change)
    remember(ctx, "Newer")
    before = snapshot(box.home)
    with pytest.raises(CrumbsError, match=reason):
        restore_backup(ctx, apply=True)
    assert snapshot(box.home) == before


def test_verify_names_a_backup_that_is_cut_short(box, ctx):
    whole, cut = (Path(backup(ctx)["backup"]["path"]) for _ in range(2))
    cut.write_bytes(cut.read_bytes()[:-40])
    assert verify_backups(ctx, whole.name)["ok"]
    assert f"{cut} cannot be used: it is cut short" in box.run("backup", "verify", code=1).stdout
    assert "cut short" in box.run("status").stdout


def test_out_overwrites_nothing_and_a_failed_backup_leaves_nothing(box, ctx, monkeypatch):
    (box.root / "taken").write_text("Mine")
    for out, reason in ((box.root / "taken", "exists"), (box.memory_folder, "inside a store")):
        with pytest.raises(CrumbsError, match=reason):
            backup(ctx, out=str(out))

    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "writestr", full)
    with pytest.raises(Unreachable, match="free some disk space"):
        rotate(ctx)
    assert snapshot(box.crumbs_home / "state" / "backups") == {} and "No space" in box.log


def test_rotation_removes_only_automatic_ones_and_only_after_a_change(box, ctx):
    ctx = box.ctx(env={"CRUMBS_BACKUP_KEEP": "2"})
    manual, made = backup(ctx)["backup"]["name"], []
    for n in range(4):
        assert rotate(ctx)["outcome"] == "unchanged"
        remember(ctx, f"Fact {n}")
        made.append(rotate(ctx)["backup"])
    assert [each["name"] for each in list_backups(ctx)["backups"]] == [made[3]["name"], made[2]["name"], manual]
    Path(made[3]["path"]).write_text("Damaged")
    assert rotate(ctx)["outcome"] == "created"


def test_the_first_one_comes_when_a_conversation_ends(box, monkeypatch):
    del box.env["CRUMBS_BACKUP_AUTO"]
    started = []
    monkeypatch.setattr(processes, "start_detached", lambda command, env: started.append(command[-2:]))
    autobackup.request(box.ctx(), is_ending=True)
    assert snapshot(box.home) == {}
    remember(box.ctx(), "A")
    for _ in range(2):
        autobackup.request(box.ctx(), is_ending=True)
        assert started == [["backup", "--auto"]]
        rotate(box.ctx())


def test_the_daily_one_is_asked_for_once_a_day(box, monkeypatch):
    del box.env["CRUMBS_BACKUP_AUTO"]
    started = []
    monkeypatch.setattr(processes, "start_detached", lambda command, env: started.append(command[-2:]))
    autobackup.request(box.ctx())
    assert snapshot(box.home) == {}
    remember(box.ctx(), "A")
    autobackup.request(box.ctx()), autobackup.request(box.ctx())
    a_day_passes(box)
    autobackup.request(box.ctx(env={"CRUMBS_BACKUP_AUTO": "false"}))
    assert started == []
    autobackup.request(box.ctx()), autobackup.request(box.ctx())
    rotate(box.ctx())
    autobackup.request(box.ctx())
    assert started == [["backup", "--auto"]]


CALL = {"name": "remember", "arguments": {"text": "B"}}
OPENING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
MESSAGES = [{"id": 1, "method": "initialize", "params": OPENING}, {"id": 2, "method": "tools/call", "params": CALL}]


@pytest.mark.parametrize(
    "act",
    [
        lambda box: box.remember("B"),
        lambda box: box.hook("claude", "SessionEnd"),
        lambda box: box.run("mcp", stdin="".join(json.dumps({"jsonrpc": "2.0"} | m) + "\n" for m in MESSAGES)),
    ],
    ids=["cli", "hook", "mcp"],
)
def test_every_door_starts_the_daily_one(box, act):
    del box.env["CRUMBS_BACKUP_AUTO"]
    box.remember("A")
    a_day_passes(box)
    box.run("list")
    assert not (box.crumbs_home / "state" / "autobackup" / "starting").exists()
    act(box)
    give_up = time.monotonic() + 60
    while not list_backups(box.ctx())["backups"] and time.monotonic() < give_up:
        time.sleep(0.05)
    with backup_lock(box.ctx()):
        assert [(each["kind"], each["problem"]) for each in verify_backups(box.ctx())["backups"]] == [("auto", None)]


def test_restoring_stays_with_the_user(box, ctx):
    backup(ctx)
    with pytest.raises(CrumbsError, match="the user's to decide"):
        restore_backup(box.ctx(door="mcp"), apply=True)


def test_a_restore_brings_back_secret_pointers_and_keeps_them_out_of_the_journal(box, ctx):
    add_secret(ctx, "stripe", where="env:STRIPE_KEY")
    backup(ctx), remove_secret(ctx, "stripe"), remember(ctx, "Later")
    restore_backup(ctx, apply=True)
    holders = [name for name, data in snapshot(box.crumbs_home).items() if b"STRIPE_KEY" in data]
    assert [Path(name).parent.name for name in holders] == ["secrets"]
    assert [item["title"] for item in box.json("log")["changes"][0]["items"]] == ["Later"]


def test_a_new_place_without_an_extension_is_a_folder(box, ctx):
    assert os.path.dirname(backup(ctx, out=str(box.root / "safe"))["backup"]["path"]) == str(box.root / "safe")
    assert backup(ctx, out=str(box.root / "one.zip"))["backup"]["path"] == str(box.root / "one.zip")
