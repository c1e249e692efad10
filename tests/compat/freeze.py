"""Freezes a home that this version wrote, with its interface: python -m tests.compat.freeze

Run it once for each release. A sample that was released is never changed.
"""

import json
import shutil
import time
from pathlib import Path

from crumbs import __version__
from tests.compat import script, surface
from tests.compat.stage import ROOT, SAMPLES, Stage, shape
from tests.sandbox import Sandbox

THIS_RELEASE = SAMPLES / f"release-{__version__.rpartition('.')[0]}"
DISPOSABLE = shutil.ignore_patterns("cache", "locks", "sync", "*lock", "crumbs.log")


def freeze(box, sample):
    started = int(time.time())
    stage = Stage(box, started)
    results = {line: stage.run(line) for line in script.WRITES}
    assert not (failed := {line: result for line, result in results.items() if result["exit"]}), failed
    shutil.copytree(box.crumbs_home, sample / "home", ignore=DISPOSABLE)
    shutil.rmtree(sample / "home" / "state" / "conversations", ignore_errors=True)
    shutil.copytree(stage.project / ".crumbs", sample / "team", ignore=shutil.ignore_patterns(".gitignore"))
    for name in ("export.json", "backup.zip"):
        shutil.copy(box.root / name, sample)
    box.git("bundle", "create", "-q", sample / "remote.bundle", "main", cwd=box.root / "remote.git")
    frozen, stored = stage.time, {line: stage.run(line) for line in script.STORED}
    results |= stored | {line: stage.run(line) for line in script.DERIVED}
    keys = {line: {"exit": one["exit"], "keys": ", ".join(sorted(shape(one["json"])))} for line, one in results.items()}
    for name, value in {"stored": {"time": frozen, "results": stored}, "keys": keys}.items():
        (sample / f"{name}.json").write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    required = surface.required()
    lines = (f"{line}{' (required)' * (line in required)}\n" for line in sorted(surface.offered()))
    (sample / "surface.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    THIS_RELEASE.mkdir()
    Path(ROOT).mkdir()
    try:
        freeze(Sandbox(ROOT), THIS_RELEASE)
    finally:
        shutil.rmtree(ROOT)
