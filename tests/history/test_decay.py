"""`decay`, `prune`, and what `status` says of them."""

import time
from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.history.decay import decay
from crumbs.history.log import log
from crumbs.history.prune import prune
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.model import times
from crumbs.review import inbox
from crumbs.trust.feedback import feedback
from tests.sandbox import snapshot


def ago(days):
    return times.stamp(time.time() - days * 86400)


def after(box, days, **options):
    return box.ctx(clock=lambda: time.time() + days * 86400, **options)


def put(folder, name, **fields):
    folder.mkdir(parents=True, exist_ok=True)
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
    (folder / f"{name}.md").write_text(f"---\nid: {name}\n{lines}---\nAbout {name}\n")


def ids(data, key="memories"):
    return sorted(memory["id"] for memory in data[key])


def test_only_the_expired_and_the_doubtful_untouched_decay(box):
    folder, weak = box.memory_folder, {"confidence": 0.2, "created": ago(31)}
    put(folder, "used", **weak)
    feedback(box.ctx(), "used", "used")
    put(folder, "weak", **weak)
    put(folder, "expired", expires=ago(1))
    put(folder, "enough", **weak | {"confidence": 0.3})
    put(folder, "young", **weak | {"created": ago(29)})
    put(folder, "pinned", **weak, pinned="true")
    put(folder, "edited", **weak, updated=ago(3))
    put(folder, "verified", **weak, verified=ago(2))
    put(folder, "undated", confidence=0.1)
    before = snapshot(folder.parent)
    plan = decay(box.ctx())
    assert ids(plan) == ["expired", "weak"] and snapshot(folder.parent) == before
    assert [memory["id"] for memory in plan["next"][:3]] == ["young", "edited", "verified"]
    assert "confidence 0.2, and untouched since" in box.run("decay").stdout
    assert "Archived 2 memories" in box.run("decay", "--apply").stdout
    assert sorted(path.stem for path in (folder.parent / "archive").iterdir()) == ["expired", "weak"]
    assert decay(box.ctx(), apply=True)["change_id"] is None
    undo(box.ctx())
    assert (folder / "weak.md").read_bytes() == before["memory/weak.md"]
    assert ids(decay(after(box, 31))) == ["edited", "expired", "undated", "used", "verified", "weak", "young"]


def test_a_team_store_is_swept_only_when_named(box):
    put(box.project / ".crumbs" / "memory", "weak", confidence=0.1, created=ago(400))
    put(box.project / ".crumbs" / "archive", "old", status="archived", updated=ago(400))
    assert (ids(decay(box.ctx())), ids(prune(box.ctx()))) == ([], [])
    assert (ids(decay(box.ctx(), scope="team")), ids(prune(box.ctx(), scope="team"))) == (["weak"], ["old"])


def test_status_shows_what_lapses_next(box):
    box.remember("Freeze", "--expires", "5d")
    put(box.memory_folder, "soon", confidence=0.1, created=ago(27))
    put(box.memory_folder, "due", confidence=0.1, created=ago(40))
    text = box.run("status").stdout
    assert "1 memory; see `crumbs decay`" in text
    assert text.index('"About soon" decays in 3 d unless used') < text.index('"Freeze" expires in 5 d')


def test_prune_removes_the_long_retired_and_old_records(box):
    ctx = box.ctx(user_present=True)
    made = {name: remember(ctx, name)["memory"]["id"] for name in ("active", "forgotten", "replaced", "recent")}
    revise.forget(ctx, "forgotten"), revise.supersede(ctx, "replaced", "active")
    expired = remember(ctx, "expired", expires="1d")["memory"]["id"]
    revise.forget(after(box, 80), "recent")
    later, before = after(box, 100), snapshot(box.memory_folder.parent)
    plan = prune(later)
    assert (ids(plan), plan["records"]) == (sorted([made["forgotten"], made["replaced"], expired]), 7)
    assert snapshot(box.memory_folder.parent) == before
    assert ids(prune(later, older_than="1y")) == [] and made["recent"] in ids(prune(later, older_than="10d"))
    assert prune(later, apply=True) | {"change_id": None, "before": ""} == plan | {"outcome": "pruned", "before": ""}
    assert len(list((box.memory_folder.parent / "archive").iterdir())) == 1
    assert [change["action"] for change in log(later)["changes"]] == ["prune", "forget"]
    undo(later)
    assert snapshot(box.memory_folder.parent) == before
    with pytest.raises(UsageError, match="Cannot read the time"):
        prune(later, older_than="soon")


def test_prune_keeps_what_is_still_of_use(box):
    proposal = remember(box.ctx(env={"CRUMBS_CAPTURE_MODE": "review"}), "Use yarn")["memory"]["id"]
    inbox.reject(box.ctx(), [proposal])
    put(box.memory_folder.parent / "archive", "cause", status="archived", updated=ago(400))
    put(box.memory_folder, "effect", relations="\n  - {predicate: caused_by, to: cause}")
    plan = prune(after(box, 100))
    assert (ids(plan), ids(plan, "kept")) == ([], sorted([proposal, "cause"]))
    assert ids(prune(after(box, 100), rejected=True)) == [proposal]
    assert "effect has a relation to it" in box.run("prune").stdout


def test_a_file_just_retired_by_hand_is_not_old(box):
    put(box.memory_folder.parent / "archive", "moved", created=ago(400))
    assert (ids(prune(box.ctx())), ids(prune(after(box, 91)))) == ([], ["moved"])


def test_a_pruned_memory_goes_from_every_machine_and_stays_gone(box):
    remote, other = box.root / "remote.git", {"CRUMBS_HOME": str(box.root / "other")}
    box.git("init", "-q", "--bare", remote)
    path = Path(revise.forget(box.ctx(), box.remember("Old", "--confirmed")["id"])["memory"]["path"])
    for env in (None, other):
        box.run("sync", "--remote", remote, env=env)
    assert "The next sync removes" in box.run("prune", "--older-than", "0d", "--apply").stdout
    for env in (other, None, other, None):
        box.run("sync", env=env)
    assert not path.exists() and box.json("list", "--all", env=other)["memories"] == []


def test_sweeps_stay_with_the_user(box):
    ctx = box.ctx(door="mcp")
    assert decay(ctx)["outcome"] == "unchanged"
    for sweep in (decay, prune):
        with pytest.raises(CrumbsError, match="the user's to decide"):
            sweep(ctx, apply=True)
