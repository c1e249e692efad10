"""Lets many writers at one store, kills them at random points, and checks the store after every kill. Linux only.

    python -m tests.stress.storm [--writers 32] [--kills 500] [--writes 10] [--seed 1]

For a kill, all writers are stopped where they are. That shows where the victim was, and lets the next command be one
that only reads, with no other writer to mend things for it.
"""

import argparse
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from crumbs.core.stores import store_for
from tests.sandbox import CRUMBS
from tests.stress import audit
from tests.stress.home import scratch
from tests.stress.writers import Client, Crowd, Hand, Host, Typist

LOCKS = Path("/proc/locks")
MID_CHANGE = "killed with a change half made"
_DOORS = ("cli", "mcp", "hook")
_NEXT_COMMANDS = [["list"], ["recall", "version"], ["hook", "claude", "SessionStart"], ["context"], ["backup"]]


class Storm:
    def __init__(self, box, program=CRUMBS, seed=1, next_commands=_NEXT_COMMANDS):
        self._box, self._random, self._next_commands = box, random.Random(seed), next_commands
        box.remember(audit.wording("topic0", 0))
        box.run("task", "new", "Shared work", "--activate")
        self._store, self._crowd = store_for(box.ctx(), "project"), Crowd(box, program)
        self._root = Path(self._store.root)

    def run(self, writers, *, writes, is_enough=lambda tally: True):
        """Kills until the tally `is_enough`. Each writer tries at least that many `writes`."""
        crowd = self._crowd
        with ThreadPoolExecutor(writers + 1) as pool:
            kinds = zip(cycle((Typist, Client, Host)), range(writers))
            running = [pool.submit(kind(crowd, number).work, writes) for kind, number in kinds]
            running.append(pool.submit(Hand(crowd, writers, self._store).work, writes))
            try:
                while not (is_enough(crowd.tally) or any(one.done() for one in running)):
                    self._strike()
            finally:
                crowd.is_over = True
        for one in running:
            one.result()
        self._check_at_rest()
        return crowd.tally

    def _strike(self):
        """Most of a process's life is its start, so three kills in four wait for a change to begin."""
        wanted, give_up = self._acknowledged() + self._random.randrange(1, 12), time.monotonic() + 3
        while self._acknowledged() < wanted and time.monotonic() < give_up:
            time.sleep(0.01)
        is_aimed, give_up = self._random.random() < 0.75, time.monotonic() + 2
        while is_aimed and not os.path.exists(self._store.pending_path) and time.monotonic() < give_up:
            time.sleep(0.0002)
        time.sleep(self._random.uniform(0, 0.08) ** 2)
        with self._stopped() as stopped:
            is_pending, holders = os.path.exists(self._store.pending_path), _lock_holders()
            lock = os.stat(self._store.lock_path).st_ino
            victims = [process for process in stopped if process.pid in holders]  # They would hold up the check.
            for victim in victims or self._random.sample(stopped, min(1, len(stopped))):
                victim.send_signal(signal.SIGKILL)
                victim.wait()
                place = "killed holding another lock" if victims else "killed holding no lock"
                if lock in holders.get(victim.pid, ()):
                    place = MID_CHANGE if is_pending else "killed holding the store's lock"
                self._crowd.tally.update(["kills", place])
            self._check()

    def _acknowledged(self):
        return sum(self._crowd.tally[door] for door in _DOORS)

    @contextmanager
    def _stopped(self):
        with self._crowd.still:
            try:
                for process in self._crowd.processes:
                    process.send_signal(signal.SIGSTOP)
                yield [process for process in self._crowd.processes if _has_stopped(process)]
            finally:
                for process in self._crowd.processes:
                    process.send_signal(signal.SIGCONT)

    def _check(self):
        self._box.run(*self._random.choice(self._next_commands), stdin="{}")
        active = audit.check_files(self._root, self._crowd.promises)
        audit.check_index(self._root)
        listed = {memory["id"] for memory in self._box.json("list")["memories"]}
        assert listed == active, f"`list` is wrong about {listed ^ active}"

    def _check_at_rest(self):
        box, promises = self._box, self._crowd.promises
        self._check()
        for session in promises.requests:
            box.injected("SessionStart", {"session_id": f"after-{session}"})
        box.run("task", "log", "The end")
        box.run("index")
        audit.check_hook_writes(self._root, promises)
        assert not (left := list(self._root.rglob("*.crumbs-tmp"))), f"left behind: {left}"
        changes = box.json("log", "--limit", 1_000_000)["changes"]
        logged = {item["id"] for change in changes for item in change["items"]}
        assert promises.ids <= logged, f"not in the log: {promises.ids - logged}"
        recalled = box.json("recall", "version ends", "--limit", 50)
        Path(self._store.cache_folder, "catalog.sqlite").unlink()
        assert box.json("recall", "version ends", "--limit", 50) == recalled, "the cache is not what its files give"
        expected = ("Another crumbs process has held", "gave up after", "it is stuck", "was edited while")
        assert not (odd := [line for line in box.log.splitlines() if not any(map(line.count, expected))]), odd


def _lock_holders():
    """The inodes that each process has locked."""
    held = {}
    for *_, pid, file, _, _ in map(str.split, LOCKS.read_text().splitlines()):
        held.setdefault(int(pid), set()).add(int(file.rpartition(":")[2]))
    return held


def _has_stopped(process):
    """Waits until it has, or has ended."""
    while process.returncode is None:
        try:
            state = Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2][0]
        except OSError:
            break
        if state in "TZX":
            return state == "T"
        time.sleep(0.001)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"writers": 32, "kills": 500, "writes": 10, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given, began = parser.parse_args(), time.monotonic()
    with scratch() as box:
        storm = Storm(box, seed=given.seed)
        tally = storm.run(given.writers, writes=given.writes, is_enough=lambda tally: tally["kills"] >= given.kills)
    for door in _DOORS:
        print(f"{tally.pop(door, 0):6} acknowledged through {door}")
    print(f"{tally.pop('hand', 0):6} edits by hand")
    print(f"{tally.pop('busy', 0):6} refused as busy")
    for what, number in sorted(tally.items()):
        print(f"{number:6} {what}")
    print(f"Nothing was lost, torn or missing from the index, in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
