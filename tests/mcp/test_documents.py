"""An agent keeps a file of the project as a document, through `remember`."""

import subprocess

import pytest

from tests.documents.samples import docx
from tests.mcp.talk import calling, connect


def git(box, folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, env=box.env, check=True, capture_output=True)


def kept(box):
    return [document["source"] for document in box.json("ingest", "--list")["documents"]]


def test_a_file_of_the_project_is_kept_and_found(box):
    body = "<p><ins><r><t>Zeppelins moor at the north mast.</t></r></ins></p>"
    (box.project / "plan.docx").write_bytes(docx(body))
    peer = connect(box)
    said = peer.text("remember", file="plan.docx")
    assert said.startswith("Added ")
    assert said.endswith("Check plan.docx: its tracked changes were read as accepted.")
    assert "north mast" in peer.text("recall", query="zeppelins")
    assert peer.data("remember", file=str(box.project / "plan.docx"), text="")["counts"]["unchanged"] == 1
    assert kept(box) == ["plan.docx"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"file": "../outside.md"}, "outside the project's folder"),
        ({"file": "link.md"}, "outside the project's folder"),
        ({"file": "private/notes.md"}, "Git ignores"),
        ({"file": "to-private.md"}, "Git ignores"),
        ({"file": "private/clone/notes.md"}, "Git ignores"),
        ({"file": ".git/config"}, "git's own files"),
        ({"file": ".env"}, "file of credentials"),
        ({"file": ".npmrc"}, "file of credentials"),
        ({"file": "private"}, "is a folder"),
        ({"file": "missing.md"}, "There is no file"),
        ({"file": "a\0b"}, "outside the project's folder"),
        ({"file": "broken.docx"}, "it is corrupt"),
        ({"file": "notes.md", "text": "A fact."}, "goes only with `scope`"),
        ({"file": "notes.md", "tags": ["a"]}, "goes only with `scope`"),
    ],
)
def test_what_an_agent_may_not_keep(box, arguments, reason):
    (box.project / "private/clone").mkdir(parents=True)
    git(box, box.project, "init")
    git(box, box.project / "private/clone", "init")
    (box.project / ".gitignore").write_text("private/\n")
    for name in ("../outside.md", "notes.md", "private/notes.md", "private/clone/notes.md", ".env", ".npmrc"):
        (box.project / name).write_text("Some words.")
    (box.project / "broken.docx").write_text("Some words.")
    (box.project / "link.md").symlink_to("../outside.md")
    (box.project / "to-private.md").symlink_to("private/notes.md")
    assert reason in connect(box).refusal("remember", **arguments)
    assert (kept(box), box.log) == ([], "")


def test_no_file_is_kept_without_a_project_or_on_a_read_only_server(box):
    (box.home / "notes.md").write_text("Some words.")
    assert "No project is open" in connect(box, box.home).refusal("remember", file="notes.md")
    (box.project / "notes.md").write_text("Some words.")
    reply = connect(box, read_only=True).exchange(calling("remember", file="notes.md"))
    assert "read-only" in reply["error"]["message"]
    assert kept(box) == []
