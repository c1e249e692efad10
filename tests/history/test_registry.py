"""Backups and erasing do what a row of the registry of state/ says, also for a row that is new."""

import json
import shutil
import zipfile

import pytest

from crumbs.base.state import STATE, StateEntry
from crumbs.history.backup import backup
from crumbs.history.erase import erase
from crumbs.history.restore import restore_backup

TEXT = "The staging password is kept under the doormat"


@pytest.fixture
def new_entry(box, monkeypatch):
    """Adds a row to the registry, with one file. Both are removed afterwards."""
    folder = box.crumbs_home / "state" / "extra"

    def add(content, **row):
        monkeypatch.setitem(STATE, "extra", StateEntry("extra", "lasting", "Something new", "Never", **row))
        folder.mkdir(parents=True)
        path = folder / "data.json"
        path.write_text(content)
        return path

    yield add
    shutil.rmtree(folder)


@pytest.mark.parametrize("is_backed_up", [True, False])
def test_a_backup_takes_what_the_registry_says(box, new_entry, is_backed_up):
    box.remember(TEXT)
    path = new_entry("{}", is_backed_up=is_backed_up)
    with zipfile.ZipFile(backup(box.ctx())["backup"]["path"]) as archive:
        assert ("state/extra/data.json" in archive.namelist()) == is_backed_up
    path.unlink()
    restore_backup(box.ctx(), apply=True)
    assert path.exists() == is_backed_up


@pytest.mark.parametrize(
    ("erasing", "expected"),
    [
        ("remove", None),
        ("drop", None),
        ("lines", {"ID": "*" * len(TEXT)}),
        ("ledger", {}),
        ("leave", {"ID": TEXT}),
    ],
)
def test_erasing_does_what_the_registry_says(box, new_entry, erasing, expected):
    id = box.remember(TEXT)["id"]
    path = new_entry(json.dumps({id: TEXT}), erasing=erasing)
    erase(box.ctx(), id, apply=True)
    left = json.loads(path.read_text().replace(id, "ID")) if path.exists() else None
    assert left == expected
