"""Any interleaving of adds, edits, deletions, syncs and losses of state/ converges, and loses no last word."""

import itertools
import shutil
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.sandbox import Sandbox
from tests.sync.machines import Machine, Remote, settle

pytestmark = pytest.mark.slow

ACTS = ["add", "edit", "edit", "edit by hand", "forget", "erase", "accept", "reject", "sync", "sync", "lose state"]
STEPS = st.lists(st.tuples(st.integers(0, 1), st.sampled_from(ACTS), st.integers(0, 2)), min_size=8, max_size=24)


@settings(max_examples=20, phases=[Phase.generate])  # Shrinking through real git takes many minutes.
@given(steps=STEPS)
def test_two_homes_converge(tmp_path_factory, steps):
    box = Sandbox(tmp_path_factory.mktemp("homes"))
    remote, machines = Remote(box), [Machine(box, "laptop"), Machine(box, "desktop")]
    texts = (f"Fact {number}" for number in itertools.count())
    # Every text is written once. It may vanish only if someone who saw it replaced or removed it.
    written, dropped, removed_ids = set(), set(), set()

    def fresh():
        written.add(text := next(texts))
        return text

    machines[0].add(fresh()), machines[0].add(fresh())
    for machine in machines:
        machine.sync(remote)
    for side, act, pick in steps:
        machine = machines[side]
        candidates = sorted(
            machine.memories("pending" if act in ("accept", "reject") else "active"), key=lambda m: m.created
        )
        if act == "add":
            machine.add(fresh())
        elif act == "sync":
            machine.sync()
        elif act == "lose state":
            machine.lose_state()
        elif candidates:
            memory = candidates[pick % len(candidates)]
            if act == "edit":
                machine.edit(memory.id, fresh())
            elif act == "edit by hand":
                Path(memory.path).write_text(Path(memory.path).read_text().replace(memory.body, fresh()))
            else:
                getattr(machine, act)(memory.id)
            if act == "accept":
                dropped |= {old.body for old in machine.memories() if old.id in memory.supersedes}
            else:
                dropped.add(memory.body)
            removed_ids |= {memory.id} if act in ("forget", "erase") else set()
    settle(remote, *machines)

    first, second = machines
    assert first.files == second.files
    memories = first.memories()
    assert len({memory.id for memory in memories}) == len(memories)
    current = [memory.body for memory in memories if memory.status in ("active", "pending")]
    assert written - dropped <= set(current)
    assert not removed_ids & {memory.id for memory in memories if memory.status == "active"}
    assert not any(b"<<<<<<<" in content for content in first.files.values())
    shutil.rmtree(box.root)
