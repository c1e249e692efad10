"""What the real hosts' models read of a reply, which is why `service.py` has a table of clients."""

import json
from contextlib import closing

import pytest

from tests.hostlab.lab import Lab

pytestmark = pytest.mark.host


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_model_reads_the_line_for_the_user_and_no_json(box, name):
    with closing(Lab(box)) as lab:
        host = lab.host(name)
        host.install()
        turn = host.ask("hello", script=[host.mcp("remember", text="Jobs run on Dramatiq"), "done"])
    (memory,) = box.json("list")["memories"]
    assert f"Saved fact {memory['id']}" in turn.last
    assert memory["created"] not in json.dumps(turn.requests[-1].body)
