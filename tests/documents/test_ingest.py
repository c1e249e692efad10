import os
import shutil
from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.core.stores import store_for
from crumbs.documents import storage
from crumbs.documents.cleaning import CleanText
from crumbs.documents.ingest import ingest
from crumbs.documents.manage import list_documents, remove_documents
from crumbs.documents.swap import Swap
from crumbs.model.sections import parts
from tests.documents.samples import FIXTURES
from tests.sandbox import snapshot

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def write(box, name, text):
    path = box.project / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def sources(box):
    return [info["source"] for info in list_documents(box.ctx())["documents"]]


def test_a_tree_goes_on_after_a_bad_file_and_a_rerun_writes_nothing(box):
    for name in ("a/.hidden.md", "a/node_modules/x.md", "a/~$lock.docx", "a/code.py", "a/deep/notes.txt"):
        write(box, name, "Cranes are serviced in May.")
    for name in ("pandoc/handbook.docx", "refused/locked.docx"):
        shutil.copy(FIXTURES / name, box.project / "a")
    with open(box.project / "a/huge.csv", "wb") as huge:
        huge.truncate(101 * 2**20)
    lines = box.run("ingest", "a", code=1).stdout.splitlines()
    assert lines[1].endswith('"Harbour handbook" from a/handbook.docx (1 page).')
    assert lines[2:] == [
        "Could not ingest a/huge.csv: it is too large (more than 100 MB); split it.",
        "Could not ingest a/locked.docx: it is encrypted; save a copy without the password.",
        "Skipped a/code.py: it is not a known kind of document.",
        "Skipped a/node_modules: it holds installed packages or caches.",
        "2 added, 2 failed, 2 skipped.",
    ]
    before = snapshot(box.crumbs_home / "projects")
    for options in ({}, {"reconvert": True}):
        assert ingest(box.ctx(), ["a"], **options)["counts"]["unchanged"] == 2
    assert snapshot(box.crumbs_home / "projects") == before


def test_a_changed_file_replaces_its_pages_and_the_text_outlives_it(box):
    path = write(box, "plan.md", "".join(f"# Part {n}\n\n{'Old words. ' * 200}\n\n" for n in range(5)))
    (old,) = ingest(box.ctx(), ["plan.md"])["documents"]
    path.write_text("# Fresh\n\nNew words.")
    (new,) = ingest(box.ctx(), [str(path)])["documents"]
    path.write_bytes(b"\1\2\3" * 99)
    assert len(ingest(box.ctx(), ["plan.md"])["failed"]) == 1
    path.unlink()
    assert (old["pages"], new["outcome"], new["id"]) == (5, "updated", old["id"])
    assert os.listdir(Path(new["path"]).parent) == ["0001-fresh.md"]
    assert "New words." in box.run("show", "plan.md").stdout
    assert not any(b"words" in content for content in snapshot(box.crumbs_home / "state" / "journal").values())


def test_a_lost_page_is_restored_by_a_rerun(box):
    write(box, "long.txt", "Many words here.\n" * 900)
    folder = Path(ingest(box.ctx(), ["long.txt"])["documents"][0]["path"]).parent
    names = sorted(os.listdir(folder))
    (folder / names[1]).unlink()
    assert "incomplete" in box.run("ingest", "--list").stdout
    assert (ingest(box.ctx(), ["long.txt"])["counts"]["updated"], sorted(os.listdir(folder))) == (1, names)


def test_another_worktree_has_the_same_documents(box):
    write(box, "plan.md", "Words.")
    box.git("add", ".")
    box.git("commit", "-m", "Plan")
    box.git("worktree", "add", box.root / "other")
    ingest(box.ctx(), ["plan.md"])
    assert ingest(box.ctx(box.root / "other"), ["."])["counts"]["unchanged"] == 1


def test_secrets_reach_neither_a_page_nor_a_name(box):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 150 + "-----END PRIVATE KEY-----"
    write(box, f"{TOKEN}.md", f"# Use {TOKEN}\n\n{key}")
    assert "private key" in ingest(box.ctx(), ["."])["redacted"]
    stored = str(snapshot(box.crumbs_home)).lower()
    assert ("a1b2c3" in stored, "miiev" in stored) == (False, False)
    assert ingest(box.ctx(), ["."])["counts"]["unchanged"] == 1
    assert remove_documents(box.ctx(), f"{TOKEN}.md", apply=True)["removed"] and sources(box) == []


def test_a_file_of_credentials_is_skipped_and_counted(box):
    write(box, "aws.csv", "Access key ID,Secret access key\nA1,hunter-horse")
    write(box, "browser.csv", "name,url,username,password\nshop,https://shop.example,zoe,hunter-horse")
    write(box, "policy.md", "# Policy\n\nRotate them.\n\n| System | Password |\n| --- | --- |\n| Shop | yearly |")
    write(box, ".env", "DB=hunter-horse")
    said = box.run("ingest", ".", ".env").stdout.splitlines()
    assert said[1:] == [
        "Skipped aws.csv and 2 more like it: it looks like a file of credentials.",
        "1 added, 3 skipped.",
    ]
    assert "credentials" in box.run("ingest", "aws.csv", code=1).stdout
    assert "hunter-horse" not in str(snapshot(box.crumbs_home))


@pytest.mark.skipif(os.name == "nt", reason="needs links, pipes and raw names")
def test_links_out_of_the_tree_and_special_files_are_not_read(box):
    (box.home / "private.txt").write_text("Private.")
    (box.project / "notes.txt").symlink_to(box.home / "private.txt")
    (box.project / "loop").symlink_to(box.project)
    os.mkfifo(box.project / "pipe.txt")
    write(box, os.fsdecode(b"caf\xe9.txt"), "Words.")
    assert [ingest(box.ctx(), ["."])["counts"][key] for key in ("created", "unchanged")] == [1, 1]
    assert "not a regular file" in ingest(box.ctx(), ["pipe.txt"])["failed"][0]["reason"]
    assert sources(box) == ["caf?.txt"]


def test_what_git_ignores_is_taken_only_when_it_is_named(box):
    box.repository(box.project / "vendor")
    write(box, ".gitignore", "build/\n*.gen.md\n")
    write(box, "vendor/.gitignore", "out.md\n")
    for name in ("a.md", "build/deep/b.md", "docs/c.md", "docs/d.gen.md", "vendor/e.md", "vendor/out.md", "x/f.gen.md"):
        write(box, name, "Words.")
    assert "Skipped build and 3 more like it: git ignores it." in box.run("ingest", ".").stdout
    assert sources(box) == ["a.md", "docs/c.md", "vendor/e.md"]
    assert [skip["source"] for skip in ingest(box.ctx(), ["docs"])["skipped"]] == ["docs/d.gen.md"]
    named = ingest(box.ctx(), ["build/deep", "docs", "docs/d.gen.md"])
    assert (named["counts"], named["skipped"]) == ({"created": 2, "updated": 0, "unchanged": 1}, [])
    write(box, "docs/c.md", "").rename(box.project / "docs/c.py")
    assert "d.gen.md, is taken only when you name it" in box.run("ingest", "docs", code=1).stderr


def test_team_documents_travel_with_the_repository(box):
    write(box, "plan.md", "Cranes are serviced in May.")
    box.run("ingest", ".", "--scope", "team")
    box.git("add", ".")
    box.git("commit", "-m", "Share")
    box.git("clone", box.project, clone := box.root / "clone")
    theirs = {"cwd": clone, "env": {"CRUMBS_HOME": str(box.root / "theirs")}}
    (hit,) = box.json("recall", "cranes", **theirs)["memories"]
    assert (hit["type"], hit["scope"], hit["origin"]) == ("document", "team", "plan.md, in this repository")
    assert box.json("ingest", ".", "--scope", "team", **theirs)["counts"]["unchanged"] == 1
    assert box.git("status", "--porcelain", cwd=clone) == ""
    assert "team, from plan.md" in box.run("ingest", "--list", **theirs).stdout
    box.run("ingest", "--remove", "plan.md", "--apply", **theirs)
    assert box.json("recall", "cranes", **theirs)["memories"] == []


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("link", ["documents", "documents/.crumbs-tmp"])
def test_a_team_store_cannot_send_documents_elsewhere(box, link):
    write(box, "plan.md", "Words.")
    (box.home / "mine.txt").write_text("Mine.")
    (box.project / ".crumbs" / link).parent.mkdir(parents=True)
    (box.project / ".crumbs" / link).symlink_to(box.home)
    assert "leads out of the team store" in box.run("ingest", "plan.md", "--scope", "team", code=3).stderr
    assert set(os.listdir(box.home)) - {".crumbs"} == {"mine.txt"}


def test_an_export_and_a_backup_bring_documents_back(box):
    write(box, "long.txt", "Cranes are serviced in May.\n" * 900)
    before = box.json("ingest", "long.txt")["documents"][0] | {"outcome": "unchanged"}
    box.run("export", "--out", box.root / "all.json")
    box.run("backup")
    for way_back in (("import", "--from", box.root / "all.json"), ("backup", "restore")):
        box.run("ingest", "--remove", "long.txt", "--apply")
        box.run(*way_back, "--apply")
        assert box.json("recall", "cranes")["memories"][0]["id"] == before["id"]
        assert box.json("ingest", "long.txt")["documents"] == [before]


def test_removing_by_folder_title_or_id(box):
    for name in ("old/a.txt", "old/b.txt", "older/a.txt", "c.txt"):
        write(box, name, "Words.")
    found = ingest(box.ctx(), ["."])["documents"]
    with pytest.raises(CrumbsError, match="names 2 documents"):
        remove_documents(box.ctx(), "a")
    shutil.rmtree(box.project / "old")
    assert "`undo` does not bring" in box.run("ingest", "--remove", "old/").stdout and len(sources(box)) == 4
    box.run("ingest", "--remove", "old/", "--apply")
    assert sources(box) == ["c.txt", "older/a.txt"]
    remove_documents(box.ctx(), "a.txt", apply=True)
    remove_documents(box.ctx(), found[0]["id"][:5], apply=True)
    assert os.listdir(Path(found[0]["path"]).parents[1]) == []
    assert (box.project / "c.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "needs exactly one of"),
        (("a", "--list"), "needs exactly one of"),
        (("missing.docx",), "no file or folder"),
        (("https://example.com/a.pdf",), "download it first"),
        ((".",), "no document in"),
        (("--remove", "nothing"), "No document has"),
    ],
)
def test_wrong_requests_create_nothing(box, arguments, said):
    assert said in box.run("ingest", *arguments, code=None).stderr
    assert not (box.crumbs_home / "projects").exists()


def test_a_new_version_of_the_same_text_is_noted_as_unchanged(box):
    ctx = box.ctx()
    store, outcomes = store_for(ctx, None), []
    for version, text in (("1", "a"), ("2", "a"), ("3", "b")):
        with Swap(ctx, store) as swap:
            labels = {"title": "T: x", "source": "https://example.com", "origin": "wiki", "version": version}
            outcomes.append(storage.save(swap, storage.NewDocument("wiki:7", text=CleanText(text), **labels)).outcome)
        assert storage.documents_by_key(store, "wiki:")["wiki:7"].version == version
    assert (outcomes, storage.documents_by_key(store, "other:")) == (["created", "unchanged", "updated"], {})


def test_each_part_stands_alone_and_nothing_is_lost():
    rows, code = [f"| row{n} | x |" for n in range(60)], [f"# line{n}" for n in range(60)]
    text = "\n".join(["# A", "## B", "| k | v |", "| --- | --- |", *rows, "", "## C", "```", *code, "```", "y" * 999])
    found = list(parts(text, 200))
    assert all(len(part) < 330 for _, part in found)
    assert all("| k | v |\n| --- | --- |" in part for _, part in found if "row" in part)
    assert all(part.count("```") == 2 and under == ["A", "C"] for under, part in found if "line" in part)
    lines = [line for _, part in found for line in part.split("\n")]
    assert [line for line in lines if "row" in line or "line" in line] == rows + code
    assert "".join(lines).count("y") == 999


def test_no_page_is_empty():
    assert all(part.strip() for size in range(40, 70) for _, part in parts(f"# A\n\n{'word ' * 10}\n\n" * 3, size))


@pytest.mark.parametrize("line", ["", "| --- |", "```", "# a"])
def test_no_run_of_lines_makes_a_page_too_large_to_index(line):
    assert max(len(part) for _, part in parts("a\n" + f"{line}\n" * 5000 + "b", 200)) < 700
