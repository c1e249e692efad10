"""The sample's project, with crumbs run in it at the sample's own time, and the comparison of results."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from crumbs.core.stores import store_for
from crumbs.tasks.local_state import LocalTaskState
from tests.compat.script import FILES, ORIGIN
from tests.sandbox import CRUMBS

SAMPLES = Path(__file__).parent
ROOT = "/tmp/crumbs-sample"  # Where a sample was made, as its files and results say.
_WORDING = (".handoff.text", ".ripe_reason", ".obstacle", ".help")  # Sentences for people, which may improve.
_DIGESTS = (".revision",)  # Of a file's text, whose paths change when a sample is unpacked.
_AT = """
import runpy, sys, time
offset, now = float(sys.argv.pop(1)) - time.time(), time.time
time.time = lambda: now() + offset
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class Stage:
    """Each command runs two seconds after the one before it."""

    def __init__(self, box, time):
        self.box, self.time, self.project = box, time, box.repository("shop", ORIGIN)
        box.env |= {"GIT_AUTHOR_NAME": "Test", "LOCAL_KEY": "dummy"}
        for name, text in FILES.items():
            (box.root / name).parent.mkdir(exist_ok=True)
            (box.root / name).write_bytes(text.encode())
        box.git("init", "-q", "--bare", box.root / "remote.git", cwd=box.root)

    def unpack(self, sample):
        """Puts the sample's home and team store here. Paths in its text files, such as a checkout's, follow."""
        for source, target in {"home": self.box.crumbs_home, "team": self.project / ".crumbs"}.items():
            shutil.copytree(sample / source, target)
            for path in target.rglob("*"):
                if path.suffix in (".md", ".json"):
                    path.write_bytes(path.read_bytes().replace(ROOT.encode(), self.box.root.as_posix().encode()))
        ctx = self.box.ctx(self.project)
        local = LocalTaskState(ctx, store_for(ctx, "project"))
        ((worktree, active),) = local.active_tasks().items()
        local.set_active_task(worktree, None)
        local.set_active_task(local.worktree, active | {"worktree": local.worktree})

    def run(self, line):
        """Its exit code and its JSON, with paths as if it had run at ROOT."""
        if line.startswith("("):
            shutil.copy(self.box.root / "by hand.md", self.box.json("path", cwd=self.project)["path"])
            return {"exit": 0, "json": {}}
        self.time += 2
        command = [sys.executable, "-I", "-S", "-c", _AT, str(self.time), CRUMBS[-1], "--json", *shlex.split(line)]
        done = subprocess.run(command, cwd=self.project, env=self.box.env, capture_output=True, input=b"")
        assert done.stdout, done.stderr
        return {"exit": done.returncode, "json": json.loads(done.stdout.decode().replace(str(self.box.root), ROOT))}


def missing(old, new, place=""):
    """Where `new` lacks a value of `old`. It may have more keys, and a list may have more items in any order."""
    if isinstance(old, dict) and isinstance(new, dict):
        places = {key: f"{place}.{key}" for key in old if not f"{place}.{key}".endswith(_WORDING + _DIGESTS)}
        return [fault for key, its in places.items() for fault in missing(old[key], new.get(key, "(gone)"), its)]
    if isinstance(old, list) and isinstance(new, list):
        closest = (min((missing(item, other, place + "[]") for other in new or ["(gone)"]), key=len) for item in old)
        return [fault for faults in closest for fault in faults]
    return [] if old == new else [f"{place}: {old!r} became {new!r}"]


def shape(value, place=""):
    """Each key's place, and the type of what stands there."""
    if isinstance(value, dict):
        return {line for key, item in value.items() for line in (f"{place}.{key}", *shape(item, f"{place}.{key}"))}
    if isinstance(value, list):
        return {f"{place}:list"}.union(*(shape(item, place + "[]") for item in value))
    return set() if value is None else {f"{place}:{type(value).__name__.replace('int', 'float')}"}
