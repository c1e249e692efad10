import json

import pytest

from tests.sync.machines import ORIGIN, Machine, settle

pytestmark = pytest.mark.slow


def clone(machine, source, name, origin=None):
    machine.git("clone", "-q", source, machine.root / name, cwd=machine.root)
    machine.git("remote", *(("set-url", "origin", origin) if origin else ("remove", "origin")), cwd=machine.root / name)
    return machine.root / name


@pytest.mark.parametrize(
    "origins", [(None, None), ("https://example.com/x/y", None), (None, "https://example.com/x/y")]
)
def test_stores_made_under_two_names_are_matched_by_root_commit(remote, a, b, origins):
    here = a.repository("work/tool", origins[0])
    there = clone(b, here, "src/other-name", origins[1])
    a.add("One", here), b.add("Two", there)
    settle(remote, a, b)
    assert a.texts(cwd=here) == b.texts(cwd=there) == ["One", "Two"]
    assert [len(list(machine.crumbs_home.glob("projects/*"))) for machine in (a, b)] == [1, 1]


@pytest.mark.parametrize("origin", [None, "https://example.com/x/y"])
def test_a_checkout_that_appears_later_finds_the_store_that_arrived(remote, a, b, origin):
    here = a.repository("tool", origin)
    a.add("One", here)
    settle(remote, a, b)
    there = clone(b, here, "elsewhere", origin)
    assert "One" in b.injected(cwd=there)
    b.add("Two", there)
    settle(remote, b, a)
    assert a.texts(cwd=here) == ["One", "Two"]


def test_a_fork_keeps_a_store_of_its_own(remote, a, b):
    a.add("Upstream")
    settle(remote, a, b)
    fork = clone(b, a.project, "fork", "https://example.com/me/api")
    assert b.texts(cwd=fork) == []
    b.add("Fork", fork)
    settle(remote, b, a)
    assert (a.texts(), b.texts(cwd=fork)) == (["Upstream"], ["Fork"])


def test_two_projects_with_one_store_name_stay_apart(remote, a, b):
    """Both are at one path, as two machines' ~/work/app would be."""
    folder = a.repository("app")
    a.add("First project", folder), a.sync(), b.sync()
    folder.rename(a.root / "moved")
    a.repository("app")
    assert b.texts(cwd=folder) == []
    b.add("Second project", folder)
    settle(remote, b, a)
    for machine in (a, b):
        stores = sorted(machine.crumbs_home.glob("projects/*"))
        held = sorted([path.name.split("_")[1] for path in store.glob("memory/fact_*")] for store in stores)
        assert held == [["first-project"], ["second-project"]]


def test_no_path_of_this_machine_leaves(remote, a):
    folder = a.repository("local", str(a.root / "upstream.git"))
    a.add("One", folder), a.add("Two"), a.sync()
    assert str(a.root) not in remote.everything
    described = [
        json.loads(remote.git("show", f"main:{file}")) for file in remote.files if file.endswith("project.json")
    ]
    assert [about.get("remotes") for about in described] == [[ORIGIN.removeprefix("https://")], None]


def test_profiles_travel_with_their_kind(box, remote, a):
    for name, kind in (("work", "per-project"), ("bot", "dedicated")):
        (a.crumbs_home / "profiles" / name).mkdir(parents=True)
        (a.crumbs_home / "profiles" / name / "profile.json").write_text(json.dumps({"kind": kind, "from": str(a.root)}))
        a.remember(f"For {name}", env={"CRUMBS_PROFILE": name})
    a.sync()
    b = Machine(box, "desktop")
    b.sync(remote)
    for name in ("work", "bot"):
        assert [m["body"] for m in b.json("list", env={"CRUMBS_PROFILE": name})["memories"]] == [f"For {name}"]
    assert b.texts() == [] and str(a.root) not in remote.everything
