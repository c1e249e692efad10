"""Homes that sync through a real, local bare repository. Operations run in this process, on a clock that ticks."""

import itertools
import shutil
import subprocess
import time
from pathlib import Path

from crumbs.core.stores import store_for
from crumbs.core.view import View
from crumbs.history.erase import erase
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.review import inbox
from crumbs.sync.run import sync
from crumbs.tasks import writing
from tests.sandbox import Sandbox, snapshot

ORIGIN = "https://example.com/acme/api"
TOKEN = "ghp_" + "a1B2c3D4" * 5
_TICKS = itertools.count(int(time.time()) - 100_000)


class Remote:
    def __init__(self, box, name="remote.git"):
        self.box, self.path = box, box.root / name
        box.git("init", "-q", "--bare", "-b", "main", self.path, cwd=box.root)

    def __str__(self):
        return str(self.path)

    def git(self, *arguments):
        return self.box.git(*arguments, cwd=self.path)

    @property
    def tip(self):
        return self.git("rev-parse", "main")

    @property
    def files(self):
        return self.git("ls-tree", "-r", "-z", "--name-only", "main").strip("\0").split("\0")

    @property
    def everything(self):
        """All that was ever pushed: names, contents and commits."""
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        return subprocess.run(command, cwd=self.path, env=self.box.env, capture_output=True).stdout.decode("latin-1")

    def by_hand(self, edit):
        """Pushes what `edit` does to a clone."""
        clone = self.box.root / "by-hand"
        self.box.git("clone", "-q", self.path, clone, cwd=self.box.root)
        edit(clone)
        for command in (["add", "-A"], ["commit", "-qm", "By hand"], ["push", "-q", "origin", "HEAD:main"]):
            self.box.git(*command, cwd=clone)
        shutil.rmtree(clone)

    def hook(self, name, script):
        path = self.path / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)


class Machine(Sandbox):
    def __init__(self, box, name, origin=ORIGIN):
        (box.root / name).mkdir()
        super().__init__(box.root / name)
        (self.home / ".gitconfig").write_text(f"[user]\nname = {name}\n")
        self._project = self.repository(f"{name}-api", origin)

    def ctx(self, cwd=None, env=None, **options):
        return super().ctx(cwd, env, clock=lambda: next(_TICKS), **options)

    def sync(self, remote=None, **options):
        """The first remote's report."""
        return sync(self.ctx(), remote=remote and str(remote), **options)["remotes"][0]

    def add(self, text, cwd=None, **fields):
        return remember(self.ctx(cwd), text, **fields)["memory"]["id"]

    def edit(self, id, text=None, **fields):
        revise.edit(self.ctx(), id, text=text, **fields)

    def forget(self, id):
        revise.forget(self.ctx(), id)

    def erase(self, id):
        erase(self.ctx(), id, apply=True)

    def accept(self, id, **options):
        inbox.accept(self.ctx(), [id], **options)

    def reject(self, id):
        inbox.reject(self.ctx(), [id])

    def task(self, *arguments):
        return self.json("task", *arguments)["task"]

    def log_on(self, id, note):
        writing.log_work(self.ctx(), note, ref=id)

    def edit_task(self, id, **details):
        writing.edit_task(self.ctx(), id, **details)

    @property
    def task_files(self):
        return {name: content for name, content in self.files.items() if name.startswith("tasks/")}

    def memories(self, status=None, cwd=None):
        with View(self.ctx(cwd)) as view:
            own = (catalog for catalog in view.catalogs if catalog.store.is_own)
            return [m for catalog in own for m in catalog.everything() if status in (None, m.status)]

    def texts(self, status="active", cwd=None):
        return sorted(memory.body for memory in self.memories(status, cwd))

    def get(self, id):
        (memory,) = (memory for memory in self.memories() if memory.id == id)
        return memory

    @property
    def store(self):
        return Path(store_for(self.ctx(), "project").root)

    @property
    def files(self):
        """The project store's Markdown, with its index."""
        return {name: content for name, content in snapshot(self.store).items() if name.endswith(".md")}

    def write(self, file, content):
        path = self.store / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def lose_state(self):
        shutil.rmtree(self.crumbs_home / "state", ignore_errors=True)


def settle(remote, *machines):
    """Each syncs, the earlier ones once more, and after that nothing may move."""
    for machine in (*machines, *machines[:-1]):
        machine.sync()
    tip = remote.tip
    for machine in machines:
        report = machine.sync()
        assert (report["sent"], report["received"], report["conflicts"]) == (0, 0, [])
    assert remote.tip == tip
