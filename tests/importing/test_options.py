"""--classify and --watch"""

import json
import signal
import subprocess

import pytest

from tests.llm.server import Raw, serving
from tests.sandbox import CRUMBS


@pytest.fixture
def endpoint():
    with serving() as endpoint:
        yield endpoint


def test_classify_states_its_cost_and_a_failure_loses_nothing(user, box, endpoint):
    token = "ghp_" + "a1B2" * 9
    for n in range(21):
        user.put(f"n/{n:02}.md", f"Note {n:02} with {token}")
    user.put("n/typed.md", "---\ntype: goal\n---\nStated.")
    assert "21 of them takes 2 model calls" in box.run("import", "--from", "n", "--classify", env=endpoint.env).stdout
    assert endpoint.requests == []
    notes = [{"number": n, "type": "lesson", "tags": ["CI\nJobs", 7]} for n in range(25)]
    endpoint.replies, endpoint.default = [{"notes": [*notes, "junk"]}], Raw(400)
    report = user.run("n", classify=True, env=endpoint.env)["classify"]
    assert (report["classified"], "400" in report["error"], len(user.memories)) == (20, True, 22)
    assert (user.saying("Note 00").type, user.saying("Note 00").tags) == ("lesson", ("ci-jobs",))
    assert (user.saying("Note 20").type, user.saying("Stated").type) == ("fact", "goal")
    assert "a1B2" not in "".join(endpoint.sent)

    endpoint.default = {"notes": notes}
    assert user.actions("n", classify=True, env=endpoint.env) == {"update": 1, "unchanged": 21}
    assert user.run("n", classify=True, env=endpoint.env)["classify"]["calls"] == 0
    user.put("n/00.md", "Note 00, reworded")
    assert user.actions("n") == {"update": 1, "unchanged": 21}
    assert (user.saying("reworded").type, user.saying("reworded").tags) == ("lesson", ("ci-jobs",))


def test_options_that_cannot_work_are_refused(box):
    assert "needs a model backend" in box.run("import", "--classify", code=1).stderr
    assert "add --apply" in box.run("import", "--watch", code=2).stderr
    assert "--every goes with --watch" in box.run("import", "--every", "3", code=2).stderr


def test_watch_follows_the_source_until_interrupted(user, box):
    user.put("CLAUDE.md", "Use tabs.")
    command = [*CRUMBS, "import", "--apply", "--watch", "--every", "1", "--json"]
    with subprocess.Popen(
        command,
        cwd=box.project,
        env=box.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL), signal.alarm(60)),
    ) as process:
        assert any("Watching" in line for line in process.stderr)
        user.put("next", "Use spaces.").replace(box.project / "CLAUDE.md")
        assert any("Updated: 1" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert json.loads(process.stdout.read())["counts"] == {"add": 1, "update": 1}
    assert user.texts == ["Use spaces."]
