"""Backups and erasing do what a row of the registry of state/ says, also for a row that is new."""

import json
import zipfile

import pytest

from crumbs.base.state import STATE, StateEntry
from crumbs.history.backup import backup
from crumbs.history.erase import erase
from crumbs.history.restore import restore_backup

TEXT = "The staging password is kept under the doormat"


def new_entry(box, monkeypatch, content, **row):
    """Tests name `monkeypatch` before `box`, so that the row is still there when `box` checks what was written."""
    monkeypatch.setitem(STATE, "extra", StateEntry("extra", "lasting", "Something new", "Never", **row))
    path = box.crumbs_home / "state" / "extra" / "data.json"
    path.parent.mkdir(parents=True)
    path.write_text(content)
    return path


@pytest.mark.parametrize("is_backed_up", [True, False])
def test_a_backup_takes_what_the_registry_says(monkeypatch, box, is_backed_up):
    box.remember(TEXT)
    path = new_entry(box, monkeypatch, "{}", is_backed_up=is_backed_up)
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
def test_erasing_does_what_the_registry_says(monkeypatch, box, erasing, expected):
    id = box.remember(TEXT)["id"]
    path = new_entry(box, monkeypatch, json.dumps({id: TEXT}), erasing=erasing)
    erase(box.ctx(), id, apply=True)
    left = json.loads(path.read_text().replace(id, "ID")) if path.exists() else None
    assert left == expected
