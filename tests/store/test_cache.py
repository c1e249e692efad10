import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crumbs.admin.overview import reindex
from crumbs.lifecycle.start_context import start_context
from crumbs.memories.remember import remember
from crumbs.model import codec
from crumbs.model.fields import TYPES
from crumbs.recall.recall import list_memories, recall
from crumbs.store import cachefill


def bodies(box):
    return sorted(memory["body"] for memory in box.json("list")["memories"])


def test_hand_edits_additions_moves_and_deletions_are_seen(box):
    path = Path(box.remember("Port is 5433")["path"])
    for _ in range(3):
        box.injected()
    before = path.stat()
    path.write_text(path.read_text().replace("5433", "5434"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Port is 5434" in box.injected()
    added = box.drop("deep/er/note.MD", "Dropped in")
    assert bodies(box) == ["Dropped in", "Port is 5434"]
    (path.parents[1] / "archive").mkdir()
    path.rename(path.parents[1] / "archive" / path.name)
    added.unlink()
    assert bodies(box) == []
    assert "Port" not in box.injected()


def test_an_unchanged_file_is_never_parsed_twice(box, monkeypatch):
    paths = [box.drop(f"{n}.md", f"Fact {n}") for n in range(3)]
    list_memories(box.ctx())
    parsed, parse = [], codec.parse
    monkeypatch.setattr(cachefill.codec, "parse", lambda text, file: parsed.append(file) or parse(text, file))
    os.utime(paths[0])
    saved = remember(box.ctx(), "New")["memory"]
    recall(box.ctx(), "fact")
    start_context(box.ctx())
    assert parsed == ["memory/" + Path(saved["path"]).name]


@pytest.mark.parametrize("damage", ["delete", "garbage", "truncate", "flip", "folder", "file"])
def test_a_damaged_cache_changes_no_result(box, damage):
    for number in range(12):
        remember(box.ctx(), f"Queue number {number} " + "word " * number)
    before = [memory["id"] for memory in box.json("recall", "queue", "--limit", "9")["memories"]]
    (database,) = (box.crumbs_home / "state").rglob("catalog.sqlite")
    data = database.read_bytes()
    database.unlink()
    if damage == "folder":
        database.mkdir()
    elif damage == "file":
        shutil.rmtree(box.crumbs_home / "state" / "cache")
        (box.crumbs_home / "state" / "cache").write_text("in the way")
    elif damage != "delete":
        flipped = data.replace(b"Queue number", b"Qxeue number")
        database.write_bytes({"garbage": b"x" * 9000, "truncate": data[: len(data) // 2], "flip": flipped}[damage])
    after = box.json("recall", "queue", "--limit", "9")["memories"]
    assert [memory["id"] for memory in after] == before
    assert all(memory["body"].startswith("Queue") for memory in after)
    assert box.json("remember", "Still writable")["outcome"] == "created"


notes = st.lists(
    st.tuples(
        st.sampled_from(list(TYPES)), st.sampled_from(["", "2026-01-01", "2026-02-01"]), st.text("ab *_", max_size=9)
    ),
    min_size=1,
    max_size=8,
)


@settings(max_examples=25)
@given(notes, st.randoms())
def test_the_index_does_not_depend_on_order(box, notes, random):
    files = [(f"{n}.md", f"---\ntype: {t}\ncreated: {c}\n---\nx{body}") for n, (t, c, body) in enumerate(notes)]
    indexes = []
    for order in (files, random.sample(files, len(files))):
        folder = Path(tempfile.mkdtemp(dir=box.root), "memory")
        folder.mkdir()
        for name, text in order:
            (folder / name).write_text(text)
            reindex(box.ctx(env={"CRUMBS_DIR": str(folder.parent)}))
        indexes.append((folder / "MEMORY.md").read_bytes())
    assert indexes[0] == indexes[1]
    assert indexes[0].count(b"\n- [") == len(files)


def test_the_index_is_by_type_then_newest_with_undated_last(box):
    for name, lines in (
        ("a", "type: fact"),
        ("b", "created: 2026-01-01"),
        ("c", "created: 2026-02-01"),
        ("d", "type: rule"),
    ):
        box.drop(f"{name}.md", f"---\n{lines}\n---\nNote {name}")
    box.run("index")
    assert (box.memory_folder / "MEMORY.md").read_text().partition("# Memory\n")[2] == (
        "\n## Rules\n\n- [Note d](d.md)\n\n## Facts\n\n- [Note c](c.md)\n- [Note b](b.md)\n- [Note a](a.md)\n"
    )


def test_a_hook_that_runs_out_of_time_gives_the_rules_it_has(box):
    folder = box.drop("rule_last.md", "---\ntype: rule\n---\nNever force-push").parent
    for number in range(300):
        (folder / f"fact_{number}.md").write_text(f"Fact {number}")
    text = start_context(box.ctx(deadline=0))["text"]
    assert "Never force-push" in text and "have not been read yet" in text
    assert not (folder / "MEMORY.md").exists()
    assert "have not been read yet" not in start_context(box.ctx())["text"]
