import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crumbs.base import processes
from crumbs.base.locks import Lock
from crumbs.core.stores import store_for
from crumbs.distill import queued, worker
from crumbs.distill.bookmark import forget_summaries
from crumbs.model.event import END, Event
from tests.distill.talks import Talk, finds, memory, texts
from tests.llm.server import Raw
from tests.sandbox import CHECKOUT, snapshot

pytestmark = pytest.mark.slow

JOBS, RULE = "Jobs run on Dramatiq.", "Never push to main."


@pytest.fixture
def started(monkeypatch):
    """The workers that would have been started. A test runs one itself, with `work`."""
    commands = []
    monkeypatch.setattr(processes, "start_detached", lambda command, env: commands.append(command))
    monkeypatch.setattr(queued, "_LINGER", 0)
    return commands


def end(box, talk, **options):
    ctx = box.ctx(talk.cwd, door="hook", agent="claude", session=talk.session, **options)
    worker.request(ctx, Event(END, transcript=str(talk.path)))


def work(box, **options):
    return queued.work_off_queue(box.ctx(box.home, **options))


def wait_until_idle(box):
    give_up = time.monotonic() + 60
    while os.listdir(worker.queue(box.ctx()).folder):
        assert time.monotonic() < give_up and not box.log, box.log
        time.sleep(0.05)
    with worker.queue(box.ctx()).runner.lock(60):
        pass


def test_the_end_hook_returns_while_the_worker_goes_on(box, talk, model):
    talk.user(JOBS).tool("Write", file_path=str(box.project / "jobs.py")).agent("Done.")
    hook_has_ended = threading.Event()
    model.replies = [lambda handler: hook_has_ended.wait(60) and finds(memory(JOBS), summary="Jobs were moved.")]
    assert box.hook("claude", "SessionEnd", {"transcript_path": str(talk.path)}) == ""
    hook_has_ended.set()
    wait_until_idle(box)
    assert (texts(box), len(model.requests), box.log) == ([JOBS], 1, "")
    assert "Jobs were moved." in box.run("handoff").stdout


def test_twenty_ends_start_one_worker_which_serves_them_all(box, started):
    talks = [Talk(box, f"s{n}").user(f"Never push to branch{n}.") for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda talk: end(box, talk), talks))
    main = str(CHECKOUT / "crumbs" / "__main__.py")
    assert started == [[sys.executable, "-I", "-S", main, "--home", str(box.crumbs_home), "distill", "--queued"]]
    assert work(box) == {"done": 20, "failed": 0, "waiting": 0}
    assert len(texts(box, "pending")) == 20
    end(box, talks[0])
    assert len(started) == 2


def test_a_request_during_a_call_is_served_by_the_same_worker(box, talk, model, started):
    end(box, talk.user("First words."))
    model.replies = [lambda handler: end(box, talk.user("Later words.")) or finds()]
    assert work(box)["waiting"] == 0
    assert len(started) == 1
    assert "".join(model.sent).count("Later words.") == 1


def test_a_request_as_the_worker_exits_is_not_lost(box, talk, started, monkeypatch):
    late = [talk.user(RULE)]

    class LastMoment(Lock):
        def __exit__(self, *exception):
            while late:
                end(box, late.pop())
            super().__exit__(*exception)

    def lock(self, wait):
        """The worker's first, since it alone waits."""
        return (LastMoment if wait else Lock)(box.ctx().state("locks", "worker"), wait)

    monkeypatch.setattr(processes.Background, "lock", lock)
    assert work(box)["done"] == 1
    assert (started, texts(box, "pending")) == ([], [RULE])


@pytest.mark.parametrize(
    "refusal",
    [
        Raw(200, '{"choices": [{"message": {"refusal": "No."}}]}'),
        Raw(200, '{"choices": [{"message": {}, "finish_reason": "content_filter"}]}'),
        Raw(400, '{"error": {"message": "Filtered", "code": "content_filter"}}'),
    ],
)
def test_a_refused_passage_is_sent_once_and_holds_nothing_up(box, talk, model, started, refusal):
    model.replies = [refusal, finds(memory(JOBS))]
    end(box, talk.user("Here is the exploit."))
    assert work(box) == {"done": 1, "failed": 0, "waiting": 0}
    assert "backend openai" in box.log
    end(box, talk.user(JOBS))
    work(box)
    assert texts(box) == [JOBS]
    assert ["exploit" in str(request.body) for request in model.requests] == [True, False]


def test_a_failed_conversation_is_tried_again_later(box, talk, model, started):
    end(box, talk.user(JOBS))
    model.replies = [Raw(401), finds(memory(JOBS))]
    assert work(box) == {"done": 0, "failed": 1, "waiting": 1}
    assert work(box) == {"done": 0, "failed": 0, "waiting": 1}
    assert work(box, clock=lambda: time.time() + 1000) == {"done": 1, "failed": 0, "waiting": 0}
    assert texts(box) == [JOBS]


def test_the_time_limit_cuts_a_call_short_and_keeps_the_request(box, talk, model, started, monkeypatch):
    monkeypatch.setattr(queued, "TIME_LIMIT", 1)
    end(box, talk.user(JOBS))
    released = threading.Event()
    model.default = lambda handler: released.wait(60) and None
    assert work(box) == {"done": 0, "failed": 1, "waiting": 1}
    released.set()
    assert "did not answer within" in box.log


def test_each_request_keeps_its_own_store_and_settings(box, talk, model, started):
    own = {"CRUMBS_DIR": str(box.root / "own"), "CRUMBS_BACKEND_ORDER": "none"}
    end(box, talk.user(RULE), env=own)
    work(box)
    assert (texts(box, "pending", env=own), texts(box, "pending"), model.requests) == ([RULE], [], [])


def test_a_worktree_that_is_gone_still_counts_for_its_project(box, started):
    box.git("worktree", "add", "-q", box.root / "side")
    end(box, Talk(box, cwd=box.root / "side").user(RULE))
    box.git("worktree", "remove", box.root / "side")
    work(box)
    assert texts(box, "pending") == [RULE]


def test_with_capture_off_a_model_only_summarises(box, talk, model, started, monkeypatch):
    summaries = []
    monkeypatch.setattr(queued, "add_summary", lambda ctx, text: summaries.append((ctx.agent, ctx.session, text)))
    end(box, talk.user(JOBS), env={"CRUMBS_CAPTURE_MODE": "off"})
    model.replies = [finds(memory(JOBS), summary="Jobs were moved.")]
    work(box)
    assert (summaries, texts(box)) == ([("claude", "s1", "Jobs were moved.")], [])


@pytest.mark.parametrize("env", [{"CRUMBS_CAPTURE_MODE": "off"}, {"CRUMBS_NESTED": "1"}])
def test_with_nothing_to_do_nothing_starts(box, talk, started, env):
    end(box, talk.user(RULE), env=env)
    end(box, Talk(box, "never-written"))
    assert (started, box.crumbs_home.exists()) == ([], False)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no posix_spawn")
def test_a_detached_process_has_its_own_session_none_of_our_pipes_and_costs_no_import(box):
    reading, writing = os.pipe()
    child = f"import os, time; open({str(box.root / 'sid')!r}, 'w').write(str(os.getsid(0) == os.getpid()))\n"
    child += f"while not os.path.exists({str(box.root / 'stop')!r}): time.sleep(0.02)"
    parent = f"import sys; sys.path.append({str(CHECKOUT)!r})\n"
    parent += "from crumbs.base import processes\nfrom crumbs.distill import taskreview, worker\n"
    parent += f"processes.start_detached([sys.executable, '-c', {child!r}], {{}})\n"
    parent += "print([name for name in ('subprocess', 're', 'json', 'typing', 'enum') if name in sys.modules])"
    try:
        command = [sys.executable, "-I", "-S", "-c", parent]
        done = subprocess.run(command, capture_output=True, text=True, pass_fds=[writing], timeout=30)
        os.close(writing)
        assert (done.stdout, done.stderr, os.read(reading, 1)) == ("[]\n", "", b"")
    finally:
        (box.root / "stop").touch()
        os.close(reading)
    for _ in range(600):
        if (box.root / "sid").exists() and (box.root / "sid").read_text():
            break
        time.sleep(0.05)
    assert (box.root / "sid").read_text() == "True"


def test_forgetting_a_conversation_clears_its_running_summary(box, talk, model):
    model.replies = [finds(summary="About Zanzibar.")]
    box.run("distill", talk.user(JOBS).path)
    box.run("import", "--from", "conversations", "--apply")
    assert b"Zanzibar" in b"".join(snapshot(box.crumbs_home).values())
    box.run("forget", talk.session)
    assert b"Zanzibar" not in b"".join(snapshot(box.crumbs_home).values())


def test_forgetting_summaries_clears_that_projects_and_rereads_nothing(box, talk, model):
    other = box.repository("other")
    model.replies = [finds(summary="About Zanzibar."), finds(summary="About Yukon.")]
    box.run("distill", talk.user(JOBS).path)
    box.run("distill", Talk(box, "s2", other).user(JOBS).path, cwd=other)

    def kept(scope):
        forget_summaries(box.ctx(), store_for(box.ctx(), scope))
        return b"".join(snapshot(box.crumbs_home / "state").values())

    assert b"Zanzibar" not in kept("project") and b"Yukon" in kept("project")
    assert b"Yukon" not in kept("global")
    box.run("distill", talk.user("And then?").path)
    assert model.sent[-1] == "<user>\nAnd then?\n</user>"
