import json
import shutil

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.sync import address
from crumbs.sync.layout import is_allowed, store_folder
from crumbs.sync.rules import Rules
from crumbs.sync.version import Version
from tests.sandbox import snapshot
from tests.sync.machines import TOKEN, Machine, Remote, settle

MARKED = "<<<<<<< ours\nOne\n=======\nTwo\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        (f"```\n{MARKED}```\n", False),
        (f"~~~\n{MARKED}~~~\n", False),
        (f"````md\n```\n{MARKED}```\n````\n", False),
        (f"```\ncode\n```\n{MARKED}", True),
        ("<<<<<<< ours\n```\n=======\n```py\n>>>>>>> theirs\ncode\n```\n", True),
    ],
)
def test_only_a_code_block_may_quote_conflict_markers(text, is_refused):
    assert bool(Rules().why_refused(Version("memory/note.md", text.encode()))) == is_refused


def test_only_the_allow_list_leaves(remote, a):
    a.add("A fact", scope="global", confirmed=True)
    a.run("config", "set", "recall.limit", "7")
    for file in ("secrets/key.md", "documents/book.md", "memory/data.txt", "memory/.hidden.md", "notes.md"):
        (a.crumbs_home / "global" / file).parent.mkdir(exist_ok=True)
        (a.crumbs_home / "global" / file).write_text("Stays")
    a.sync()
    assert remote.files == ["crumbs-sync.json", f"global/{a.memories()[0].file}"]
    assert not list(a.crumbs_home.rglob(".git"))


@pytest.mark.parametrize(
    ("content", "reason"),
    [(f"Use {TOKEN}", "access token"), ("x" * 2**20 + "x", "1 MB"), (MARKED, "conflict markers")],
    ids=["secret", "large", "markers"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_is_held_back_and_named_while_the_rest_go_on(remote, a, b, content, reason, encoding):
    path = a.write("memory/mine.md", "Harmless")
    a.sync()
    path.write_bytes(content.encode(encoding))
    a.add("Another")
    done = a.run("sync", code=1)
    assert f"Held back {path}" in done.stdout and reason in done.stdout and TOKEN not in done.stdout
    b.sync()
    assert b.texts() == ["Another", "Harmless"] and TOKEN not in remote.everything
    path.write_text(f"Cleaned\n```\n{MARKED}```")
    assert a.sync()["held"] == [] and b.sync()["received"] == 1


def test_a_link_does_not_leave(remote, a):
    (a.root / "private.md").write_text("Not memory")
    a.add("A fact")
    (a.store / "memory" / "link.md").symlink_to(a.root / "private.md")
    assert "it is a link" in a.sync()["held"][0]["reason"]
    assert "Not memory" not in remote.everything


def test_only_the_allow_list_arrives(remote, a):
    a.add("Mine", scope="global", confirmed=True), a.sync()
    mine = a.memories()[0].file

    def plant(clone):
        for file in (
            "memory/MEMORY.md",
            "memory/run.sh",
            "store.json",
            "synced.json",
            "memory/.x.md",
            "../config.toml",
        ):
            (clone / "global" / file).write_text("Planted")
        (clone / "global/memory/large.md").write_text("Planted" * 200_000)
        (clone / "global/memory/marked.md").write_text("Planted\n" + MARKED)
        (clone / "global/memory/good.md").write_text("Good")
        (clone / "global" / mine).unlink()
        (clone / "global" / mine).symlink_to("Planted")

    remote.by_hand(plant)
    assert len(a.sync()["refused"]) == 8
    assert a.texts(None) == ["Good", "Mine"]
    shutil.rmtree(a.crumbs_home / "state")
    assert not any(b"Planted" in content for content in snapshot(a.crumbs_home).values())
    assert a.sync()["sent"] == 0


@pytest.mark.parametrize(
    "file", ["memory/../x.md", "../x.md", "memory//x.md", "memory/a\\b.md", "/memory/x.md", "memory/a.md/b.md"]
)
def test_a_path_cannot_leave_its_store(file):
    assert is_allowed("memory/a/x.md") and not is_allowed(file)
    assert store_folder(f"projects/../{file}") == store_folder(f"profiles/../global/{file}") == ""


def test_nothing_is_written_through_a_linked_folder(remote, a, b):
    a.write("memory/sub/x.md", "Nested"), b.add("A fact")
    (b.root / "outside").mkdir()
    (b.store / "memory" / "sub").symlink_to(b.root / "outside")
    settle(remote, a, b)
    assert a.texts() == b.texts() == ["A fact", "Nested"] and snapshot(b.root / "outside") == {}


def test_a_store_in_a_newer_format_does_not_stop_the_others(a, b):
    a.add("In the project"), a.add("Global", scope="global", confirmed=True)
    a.write("store.json", json.dumps(json.loads((a.store / "store.json").read_text()) | {"format": 99}))
    assert "format 99" in a.sync()["held"][0]["reason"]
    b.sync()
    assert b.texts() == ["Global"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("README.md", "Code", "something other than crumbs memory"),
        ("crumbs-sync.json", '{"format": 2, "kind": "personal"}', "upgrade crumbs"),
        ("crumbs-sync.json", '{"format": 1, "kind": "shared"}', "--shared"),
    ],
)
def test_another_kind_of_repository_is_refused_untouched(box, remote, file, content, message):
    remote.by_hand(lambda clone: (clone / file).write_text(content))
    tip = remote.tip
    box.remember("A fact")
    assert message in box.run("sync", "--remote", remote, code=1).stderr
    assert remote.tip == tip and box.json("sync", "status")["remotes"] == []


def test_a_remote_that_refuses_says_why_and_nothing_is_lost(remote, a, b):
    remote.hook("pre-receive", "echo Protected branch >&2; exit 1")
    a.add("A fact")
    with pytest.raises(CrumbsError, match="Protected branch"):
        a.sync()
    remote.hook("pre-receive", "")
    settle(remote, a, b)
    assert b.texts() == ["A fact"]


def test_the_users_git_settings_do_not_reach_the_files_but_their_url_rules_apply(box):
    remote, a, b = Remote(box), Machine(box, "laptop"), Machine(box, "desktop")
    (hooks := box.root / "hooks").mkdir()
    (hooks / "pre-push").write_text("#!/bin/sh\nexit 1\n")
    (hooks / "pre-push").chmod(0o755)
    (box.root / "attributes").write_text("* text eol=crlf")
    for machine in (a, b):
        (machine.home / ".gitconfig").write_text(
            f"[core]\nautocrlf = true\nhooksPath = {hooks}\nattributesFile = {box.root}/attributes\n"
            "[commit]\ngpgSign = true\n[push]\ngpgSign = true\n[user]\nuseConfigOnly = true\n"
            f'[safe]\nbareRepository = explicit\n[url "{box.root}/"]\ninsteadOf = mine:\n'
        )
        machine.env["GIT_DIR"] = str(machine.project / ".git")
    a.write("memory/mixed.md", b"One\r\nTwo\n")
    a.sync("mine:remote.git"), b.sync(remote)
    assert b.files["memory/mixed.md"] == b"One\r\nTwo\n"


def test_credentials_in_a_url_are_kept_in_private_files_alone(box, remote):
    password = "hunter" + "two"
    url = f"https://me:{password}@git.invalid/remote.git"
    box.git("config", "--global", f"url.{box.root}/.insteadOf", url.removesuffix("remote.git"))
    box.remember("A fact")
    runs = [box.run("sync", "--remote", url), box.run("sync", "status", "--json")]
    assert password not in remote.everything
    shutil.rmtree(remote.path)
    runs += [box.run("sync", code=3), box.run("sync", "status"), box.run("doctor", code=None)]
    assert "https://git.invalid/remote.git" in runs[0].stdout
    assert password not in "".join(run.stdout + run.stderr for run in runs) + box.log
    holders = [box.crumbs_home / name for name, data in snapshot(box.crumbs_home).items() if password.encode() in data]
    assert {(path.name, path.stat().st_mode & 0o777) for path in holders} == {("sync.json", 0o600), ("config", 0o600)}


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://hidden@host.test/a.git", "https://host.test/a.git"),
        ("https://me:hid/d@en@host.test/a.git", "https://host.test/a.git"),
        ("https://host.test/a.git?token=hidden", "https://host.test/a.git"),
        ("ssh://git:hidden@host.test/a.git", "ssh://git@host.test/a.git"),
        ("git:hidden@host.test:a.git", "git@host.test:a.git"),
        ("git@host.test:a.git", "git@host.test:a.git"),
    ],
)
def test_a_url_is_shown_without_credentials(url, shown):
    assert address.public_url(url) == shown
    assert "hid" not in address.without_credentials(f"cannot read {url.partition('://')[2] or url}", url)
