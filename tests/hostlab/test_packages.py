"""The lab on a machine that lacks what a host needs."""

import pytest

from tests.hostlab import machine, packages
from tests.hostlab.lab import or_skip


@pytest.mark.parametrize(
    ("programs", "reason"),
    [
        ({}, "`node` is not on PATH"),
        ({"node": "echo v20.19.2"}, "it needs Node.js 22.19 or micromamba to fetch it; this is v20.19.2"),
        (
            {"node": "echo v20.19.2", "micromamba": "echo offline >&2; exit 1"},
            "micromamba could not install nodejs=24: offline",
        ),
    ],
)
def test_without_a_new_enough_node_a_test_skips_and_says_why(tmp_path, monkeypatch, programs, reason):
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(machine, "PATH", str(tmp_path))
    monkeypatch.setattr(machine, "HOSTS_ARE_REQUIRED", False)
    monkeypatch.setattr(packages, "CACHE", tmp_path / "cache")
    with pytest.raises(pytest.skip.Exception, match=f"kimi cannot run here: {reason}"), or_skip("kimi"):
        packages.node.__wrapped__((22, 19))
