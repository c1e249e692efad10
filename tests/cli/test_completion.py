"""Completion, in the shells themselves."""

import os
import select
import shlex
import shutil
import subprocess

import pytest

from tests.sandbox import CRUMBS

SHELLS = {name: shutil.which(name) for name in ("bash", "zsh", "fish")}
CASES = [
    ("crumbs remem", "remember"),
    ("crumbs --home x consent overr", "override"),
    ("crumbs remember x --volat", "--volatility"),
    ("crumbs remember x --type deci", "decision"),
    ("crumbs list --scope glo", "global"),
    ("crumbs remember x --cite not", "notes.txt"),
]


@pytest.fixture
def shell(box, request):
    if not SHELLS[request.param]:
        pytest.skip(f"{request.param} is not installed")
    (box.project / "notes.txt").touch()
    (box.bin / "crumbs").write_text(f'#!/bin/sh\nexec {shlex.join(CRUMBS)} "$@"\n')
    (box.bin / "crumbs").chmod(0o755)
    return SHELLS[request.param]


def read_until(terminal, wanted):
    seen = ""
    while wanted not in seen:
        assert select.select([terminal], [], [], 30)[0], seen
        seen += os.read(terminal, 4096).decode(errors="replace")
    return seen


@pytest.mark.slow
@pytest.mark.parametrize("shell", ["bash", "zsh"], indirect=True)
def test_the_tab_key_completes(box, shell):
    name = os.path.basename(shell)
    ours, theirs = os.openpty()
    command = [shell, "-i", "-f"] if name == "zsh" else [shell, "--norc", "-i"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        command, cwd=box.project, env=box.env | {"TERM": "vt100"}, start_new_session=True, **streams
    )
    try:
        before = "autoload -U compinit; compinit -u -D; bindkey -e; " * (name == "zsh")
        os.write(ours, f'{before}eval "$(crumbs completion {name})"; echo ready-$((1+1))\n'.encode())
        read_until(ours, "ready-2")
        for line, _ in CASES:  # Ctrl-A goes to the start, so that the completed line is written down and not run.
            os.write(ours, f"{line}\t\x01echo >>lines \necho done-$((1+1))\n".encode())
            read_until(ours, "done-2")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert [line.split()[-1] for line in (box.project / "lines").read_text().splitlines()] == [w for _, w in CASES]


@pytest.mark.slow
@pytest.mark.parametrize("shell", ["fish"], indirect=True)
def test_fish_completes(box, shell):
    script = "; ".join(["crumbs completion fish | source", *(f"complete -C '{line}'" for line, _ in CASES)])
    done = subprocess.run([shell, "-N", "-c", script], cwd=box.project, env=box.env, capture_output=True, text=True)
    assert [line.partition("\t")[0] for line in done.stdout.splitlines()] == [word for _, word in CASES]


def test_an_unknown_shell_is_named(box):
    assert "bash, zsh, fish" in box.run("completion", "csh", code=2).stderr
