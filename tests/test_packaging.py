"""crumbs as users get it: installed into a clean environment and run outside the checkout."""

import json
import os
import shutil
import zipfile

import pytest

from tests import installed
from tests.installed import call
from tests.web.running import serving

pytestmark = pytest.mark.slow

SHIPPED = ("hooks", "commands", "installers")


@pytest.mark.skipif(os.name == "nt", reason="runs a POSIX hook command")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_crumbs_wires_an_agent_and_answers_its_hook(box, source):
    clone, (pip, crumbs) = installed.clone(box), installed.environment(box)
    if source == "wheel":
        call(pip, "wheel", "--no-deps", "-w", box.root / "dist", clone)
        (wheel,) = (box.root / "dist").iterdir()
        names = zipfile.ZipFile(wheel).namelist()
        assets = {name.removeprefix("crumbs/_assets/") for name in names if "/_assets/" in name}
        assert assets == set(box.git("ls-files", *SHIPPED, cwd=clone).split("\n"))
        assert set(box.git("ls-files", "crumbs/web", cwd=clone).split("\n")) <= set(names)
        assert {name.split("/")[0].split("-")[0] for name in names} == {"crumbs", "crumbs_memory"}
    call(pip, "install", wheel if source == "wheel" else f"git+{clone.as_uri()}")
    assert [line.split()[0] for line in call(pip, "freeze").replace("_", "-").splitlines()] == ["crumbs-memory"]
    shutil.rmtree(clone)

    (box.home / ".claude").mkdir()
    here = {"cwd": box.project, "env": box.env, "input": "{}"}
    call(crumbs, "install", **here)
    call(crumbs, "remember", "Jobs run on Dramatiq", **here)
    hooks = json.loads((box.home / ".claude/settings.json").read_text())["hooks"]
    assert "Dramatiq" in call("sh", "-c", hooks["SessionStart"][0]["hooks"][0]["command"], **here)
    assert "No problems" in call(crumbs, "doctor", **here)
    with serving(box, program=[crumbs]) as server:
        assert server.send("GET", f"/static/{server.token}/views/graph.js").status == 200
