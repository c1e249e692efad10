"""The cached briefing gives way whenever a file that went into it changes."""

import json
import subprocess
import sys
from pathlib import Path

from tests.sandbox import CHECKOUT

WATCHED_START = """
import json, sys
sys.path.append(sys.argv.pop(1))
opened = set()
sys.addaudithook(lambda event, arguments: event == "open" and opened.add(str(arguments[0])))
from crumbs.__main__ import main
main()
print(json.dumps({"opened": sorted(opened), "built": "crumbs.lifecycle.briefing" in sys.modules}), file=sys.stderr)
"""


def start(box):
    """Returns whether a start built its briefing, and the user's files that it opened."""
    command = [sys.executable, "-I", "-S", "-c", WATCHED_START, CHECKOUT, "hook", "codex", "SessionStart"]
    payload = json.dumps({"cwd": str(box.project), "session_id": "s"})
    done = subprocess.run(command, input=payload, env=box.env, capture_output=True, text=True)
    report = json.loads(done.stderr)
    paths = {Path(path) for path in report["opened"] if path.startswith(str(box.root))}
    return report["built"], {path for path in paths if path.is_file() and not {"cache", "locks"} & set(path.parts)}


def start_until_cached(box):
    for _ in range(10):
        built, opened = start(box)
        if not built:
            return opened
    raise AssertionError("The briefing is never cached.")


def test_each_file_that_only_a_build_reads_is_watched(shop):
    box = shop.box
    # A time in whole seconds looks like a coarse clock's, and such a file is not trusted for two seconds.
    shop.native("queue", "Jobs run on Dramatiq.").touch()
    shop.register()
    box.run("import", "--from", "claude", "--apply")
    shop.native("cache", "Sessions are in Redis.").touch()
    box.run("feedback", box.remember("Deploys go out on Mondays.")["id"], "wrong")
    read_at_every_start = start_until_cached(box)

    for cached in (box.crumbs_home / "state" / "cache" / "briefings").iterdir():
        cached.unlink()
    _, read_by_a_build = start(box)
    inputs = read_by_a_build - read_at_every_start
    assert "imported.txt" in {path.name for path in inputs}
    for path in sorted(inputs):
        start_until_cached(box)
        path.write_bytes(path.read_bytes() + b"\n")
        built, _ = start(box)
        assert built, f"a change to {path} was not seen"
