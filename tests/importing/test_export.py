import json
import stat

import pytest

from crumbs.importing.exported import document
from tests.sandbox import snapshot

pytestmark = pytest.mark.slow


def stores(home):
    return {name: data for name, data in snapshot(home).items() if not name.startswith("state/")}


@pytest.fixture
def out(box):
    box.remember("Use tabs.")
    box.remember("Answer briefly.", "--scope", "global", "--confirmed")
    box.remember("A proposal.", "--scope", "global")
    box.run("forget", box.remember("Use CVS.")["id"])
    box.remember("Of another project.", cwd=box.repository("other"))
    return box.root / "all.json"


def test_an_export_restores_byte_for_byte(box, out):
    box.drop("sub/hand.md", "---\r\nodd: 1\r\n---\r\nCafé".encode("utf-16"))
    box.drop("../documents/a.bin", bytes(range(256)))
    box.drop("../handoffs/note.md", "## Next steps\nShip.")
    (profile := box.crumbs_home / "profiles/work").mkdir(parents=True)
    (profile / "profile.json").write_text('{"kind": "dedicated"}')
    box.remember("Of a profile.", env={"CRUMBS_PROFILE": "work"})
    box.run("index")
    out.touch(0o644)
    assert len(box.json("export", "--out", out)["stores"]) == 4
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    new = box.root / "new"
    assert "Would restore" in box.run("import", "--from", out, "--home", new).stdout
    assert stores(new) == {}
    box.run("import", "--from", out, "--home", new, "--apply")
    assert stores(new) == stores(box.crumbs_home)
    assert [m["body"] for m in box.json("recall", "tabs", "--home", new)["memories"]] == ["Use tabs."]
    counts = box.json("import", "--from", out, "--home", new, "--apply")["counts"]
    assert counts == {"add": 0, "unchanged": len(stores(new)), "differs": 0}


def test_what_differs_is_kept_on_both_sides_and_the_forgotten_stay_so(box, out):
    box.run("export", "--out", out)
    box.run("edit", "Use tabs.", "--tag", "style")
    box.run("forget", "Answer briefly.")
    before = stores(box.crumbs_home)
    assert "Different here, and left as they are: 2" in box.run("import", "--from", out, "--apply").stdout
    after = stores(box.crumbs_home)
    assert before.items() <= after.items()
    assert sorted(after[name].split(b"\n")[-2] for name in after.keys() - before) == [b"Answer briefly.", b"Use tabs."]
    assert [m["body"] for m in box.json("list")["memories"]] == ["Use tabs."]


def test_scope_and_standard_output(box, out):
    assert box.json("export", "--scope", "global")["path"].startswith(str(box.home / "crumbs-export-"))
    whole = json.loads(box.run("export", "--out", "-").stdout)
    out.write_bytes(json.dumps(whole, indent=4, sort_keys=True).replace("\n", "\r\n").encode("utf-16"))
    assert box.json("import", "--from", out, "--scope", "global")["stores"] == ["global"]


def test_a_store_that_crumbs_dir_names_is_exported_too(box):
    box.remember("Direct.", env={"CRUMBS_DIR": str(box.root / "a")})
    box.run("export", "--out", box.root / "x.json", env={"CRUMBS_DIR": str(box.root / "a")})
    box.run("import", "--from", box.root / "x.json", "--apply", env={"CRUMBS_DIR": str(box.root / "b")})
    assert snapshot(box.root / "b") == snapshot(box.root / "a") != {}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace("Use tabs", "Use taps"), "does not match its checksum"),
        (lambda text: text[:-200], "cut short or damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer than this crumbs"),
    ],
)
def test_a_damaged_export_restores_nothing(box, out, damage, message):
    box.run("export", "--out", out)
    out.write_text(damage(out.read_text()))
    assert message in box.run("import", "--from", out, "--apply", "--home", box.root / "new", code=1).stderr
    assert stores(box.root / "new") == {}


@pytest.mark.parametrize(
    "name",
    [
        "global/../../x",
        "/x",
        "projects/../x",
        "state/x",
        "config.toml",
        "global/.git/config",
        "global/a\\..\\b",
        "global/a",
    ],
)
def test_paths_that_leave_a_store_are_refused(box, name):
    (out := box.root / "bad.json").write_text(json.dumps(document({"global/a/b": b"", name: b"x"}, {})))
    assert "no file of a store" in box.run("import", "--from", out, "--apply", code=1).stderr
    assert stores(box.home) == {}


def test_export_overwrites_only_an_export(box, out):
    box.run("export", "--out", out)
    box.run("export", "--out", out)
    out.write_text("Mine.")
    assert "is not an export" in box.run("export", "--out", out, code=1).stderr
    assert out.read_text() == "Mine."
