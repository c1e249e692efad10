"""Runs crumbs under a cap on memory and processor time, and says how much of each it used."""

import json
import subprocess
import sys
from typing import NamedTuple

from tests.sandbox import CRUMBS

# A small parent, since a child's peak starts at its parent's. SIGTERM is passed on, to end a server.
_PARENT = """
import os, resource, signal, sys
report, megabytes, seconds, *command = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes) << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(seconds),) * 2)
child = os.spawnv(os.P_NOWAIT, command[0], command)
signal.signal(signal.SIGTERM, lambda *frame: os.kill(child, signal.SIGKILL))
_, status, used = os.wait4(child, 0)
with open(report, "w") as file:
    print([used.ru_utime + used.ru_stime, used.ru_maxrss >> (20 if sys.platform == "darwin" else 10)], file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: int


class Cap:
    def __init__(self, box, megabytes, seconds):
        self._box, self._report = box, box.root / "cost.json"
        self.program = [sys.executable, "-I", "-S", "-c", _PARENT, self._report, str(megabytes), str(seconds), *CRUMBS]

    def run(self, *arguments, stdin=b"", codes=(0,)):
        """The finished process. A bug fails here, and so does running out of memory."""
        options = {"cwd": self._box.project, "env": self._box.env, "capture_output": True}
        done = subprocess.run([*self.program, *map(str, arguments)], input=stdin, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        is_sound = done.returncode in codes and "a bug in crumbs" not in done.stderr and "Traceback" not in done.stderr
        assert is_sound, f"{arguments[:3]}: exit {done.returncode}: {done.stderr[-600:]}{done.stdout[:300]}"
        assert "not enough memory" not in done.stderr, arguments[:3]
        assert "MemoryError" not in self._box.log, self._box.log
        return done

    @property
    def cost(self):
        """Of the last process that ended, with the children it waited for."""
        return Cost(*json.loads(self._report.read_text()))
