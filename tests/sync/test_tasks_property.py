"""Three homes that work on tasks in any order converge, and lose no line of a timeline."""

import itertools
import shutil
from contextlib import suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from crumbs.base.errors import CrumbsError
from crumbs.tasks import transitions
from crumbs.tasks.transactions import read_board
from crumbs.tasks.writing import new_task
from tests.sandbox import Sandbox
from tests.sync.machines import Machine, Remote, settle

pytestmark = pytest.mark.slow

MOVES = ["activate", "pause", "done", "cancel", "reopen", "block", "unblock"]
ACTS = ["new", "log", "log", "log", "describe", "describe", "move", "move", "sync", "sync", "sync", "lose state"]
STEP = st.tuples(st.integers(0, 2), st.sampled_from(ACTS), st.integers(0, 1), st.sampled_from(MOVES))


@settings(max_examples=15, phases=[Phase.generate])  # Shrinking through real git takes many minutes.
@given(steps=st.lists(STEP, min_size=12, max_size=36))
def test_three_homes_converge_on_tasks(tmp_path_factory, steps):
    box = Sandbox(tmp_path_factory.mktemp("homes"))
    remote = Remote(box)
    machines = [Machine(box, name) for name in ("laptop", "desktop", "server")]
    texts = (f"Text {number}." for number in itertools.count())
    ids = {new_task(machines[0].ctx(), next(texts))["task"]["id"] for _ in range(2)}
    logged = []
    described = set()
    replaced = set()  # A description may vanish only if someone who saw it replaced it.
    for machine in machines:
        machine.sync(remote)

    for side, act, pick, move in steps:
        machine = machines[side]
        task = read_board(machine.ctx()).in_order()[pick]
        text = next(texts)
        if act == "new":
            ids.add(new_task(machine.ctx(), text)["task"]["id"])
        elif act == "log":
            machine.log_on(task.id, text)
            logged.append((task.id, text))
        elif act == "describe":
            machine.edit_task(task.id, description=text)
            described.add(text)
            replaced.add(task.description)
        elif act == "move":
            with suppress(CrumbsError):  # The move does not apply to the task's state.
                getattr(transitions, move)(machine.ctx(), task.id)
        elif act == "sync":
            assert machine.sync()["held"] == []
        else:
            machine.lose_state()
    for machine in machines:
        machine.sync()  # A machine may answer a pause by saying that the task is still active there.
    settle(remote, *machines)

    first, second, third = machines
    assert first.task_files == second.task_files == third.task_files
    board = read_board(first.ctx())
    assert board.tasks.keys() == ids
    assert board.problems == []
    for id in ids:
        notes = [entry.text for entry in board.tasks[id].timeline if entry.kind == "note"]
        assert notes == [text for its_id, text in logged if its_id == id]
    everything = "".join(task.text for task in board.tasks.values())
    assert [text for text in described - replaced if text not in everything] == []
    shutil.rmtree(box.root)
