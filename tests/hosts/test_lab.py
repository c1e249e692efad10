"""The lab keeps its own promise: what runs in it has no network and none of this machine's environment."""

import os

import pytest

pytestmark = pytest.mark.host


def test_a_command_has_no_route_out_and_only_the_sandbox(lab, box):
    assert lab.run("readlink", "/proc/self/ns/net").stdout.strip() != os.readlink("/proc/self/ns/net")
    assert len(lab.run("cat", "/proc/net/route").stdout.splitlines()) <= 1  # Its heading, and no route.
    assert lab.run("sh", "-c", "echo $HOME").stdout == f"{box.home}\n"
    assert lab.run("sh", "-c", "command -v claude || echo none").stdout == "none\n"
