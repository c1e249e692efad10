"""Documents sync on request, each as a whole."""

import pytest

from crumbs.documents.ingest import ingest
from tests.sandbox import snapshot
from tests.sync.machines import TOKEN, settle


def ingest_handbook(machine, topic, sections=3):
    text = "\n\n".join(f"# {topic} {number}\n\n" + f"All about {topic}. " * 200 for number in range(sections))
    (machine.project / "handbook.md").write_text(text)
    ingest(machine.ctx(), ["handbook.md"])


def documents(machine):
    return snapshot(machine.store / "documents")


@pytest.fixture
def both_on(a, b):
    a.sync(documents=True)
    b.sync(documents=True)


def test_documents_go_only_on_request_and_are_then_found(remote, a, b):
    ingest_handbook(a, "rollbacks")
    a.sync()
    assert "rollbacks" not in remote.everything
    assert "`crumbs sync --documents` adds them" in a.run("sync", "status").stdout
    a.run("sync", "--documents")
    assert b.sync()["received"] == 0
    assert b.sync(documents=True)["received"] == 1
    assert b.json("recall", "rollbacks")["memories"][0]["type"] == "document"
    settle(remote, a, b)
    assert documents(a) == documents(b)


@pytest.mark.usefixtures("both_on")
def test_the_later_conversion_wins_whole(remote, a, b):
    ingest_handbook(a, "rollbacks", sections=5)
    ingest_handbook(b, "deploys", sections=2)
    settle(remote, b, a)
    assert documents(a) == documents(b)
    assert not any(b"rollbacks" in content for content in documents(a).values())
    assert a.json("ingest", "--list")["documents"][0]["complete"]


@pytest.mark.usefixtures("both_on")
def test_a_removal_travels(remote, a, b):
    ingest_handbook(a, "rollbacks")
    settle(remote, a, b)
    b.run("ingest", "--remove", "handbook.md", "--apply")
    settle(remote, b, a)
    assert documents(a) == {}


@pytest.mark.usefixtures("both_on")
def test_two_versions_of_a_written_file_are_both_kept(remote, a, b):
    a.add("So that the stores exist.")
    settle(remote, a, b)
    a.write("documents/notes.md", "From a\n")
    b.write("documents/notes.md", "From b\n")
    settle(remote, a, b)
    assert documents(a) == documents(b) == {"notes.md": b"From a\n", "notes-2.md": b"From b\n"}


@pytest.mark.usefixtures("both_on")
def test_a_lost_page_is_not_passed_on(remote, a, b):
    ingest_handbook(a, "rollbacks")
    settle(remote, a, b)
    max((a.store / "documents").glob("*/*.md")).unlink()
    (held,) = a.sync()["held"]
    assert "has lost a page" in held["reason"]
    a.sync(missing="restore")
    assert documents(a) == documents(b)


@pytest.mark.usefixtures("both_on")
def test_credentials_and_mirrors_stay_here(remote, a):
    a.add("So that the store exists.")
    a.write("documents/keys.md", f"The token is {TOKEN}\n")
    a.write("documents/wiki_aaaaaaaaaa/0001-wiki.md", "---\nkey: source/wiki/1\npages: 1\n---\nMirrored\n")
    (held,) = a.sync()["held"]
    assert held["path"].endswith("keys.md")
    assert TOKEN not in remote.everything
    assert "Mirrored" not in remote.everything
