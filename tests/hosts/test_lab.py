"""The lab keeps its own promise: what runs in it has no network and none of this machine's environment."""

import pytest

pytestmark = pytest.mark.host


def test_a_command_has_only_loopback_and_the_sandbox(lab, box):
    program = "import os, socket; print(*(name for _, name in socket.if_nameindex())); print(os.environ['HOME'])"
    interfaces, home = lab.run("python3", "-c", program).stdout.splitlines()
    assert "lo" in interfaces.split()
    assert len(lab.run("cat", "/proc/net/route").stdout.splitlines()) <= 1  # Its heading, and no route.
    assert home == str(box.home)
    assert lab.run("sh", "-c", "command -v claude || echo none").stdout == "none\n"
