from concurrent.futures import ThreadPoolExecutor

import pytest

from crumbs.lifecycle.monitor import rearm, watch
from crumbs.model.event import AFTER_TOOL, Event
from tests.transcripts.talk import FIXTURES, Talk


@pytest.fixture
def talk(box):
    yield Talk(box).asks("Read it all")
    assert box.log == ""


def test_usage_decides_and_the_nudge_comes_once_with_a_checkpoint(box, talk):
    assert talk.says("Long. " * 10**5, 89_999).after_tool() == ""
    nudge = talk.says("Short.", 190_000).after_tool()
    assert "95% full (190,000 of 200,000 tokens)" in nudge and "saved a checkpoint" in nudge and "/clear" in nudge
    assert "Read it all" in box.run("handoff").stdout
    assert talk.says("More.", 195_000).after_tool() == ""


def test_the_window_comes_from_the_payload_the_transcript_or_the_setting(box, talk):
    assert talk.says("x", 190_000).after_tool(context_window={"context_window_size": 10**6}) == ""
    event = Event(AFTER_TOOL, transcript=str(talk.path))
    assert watch(box.ctx(env={"CRUMBS_MONITOR_WINDOW": "500000"}), event) == ""
    assert watch(box.ctx(env={"CRUMBS_MONITOR_THRESHOLD": "0"}), event) == ""
    rollout = (FIXTURES / "codex.jsonl").read_text()
    talk.path.write_text(rollout[: rollout.index("\n", rollout.rindex('"total_tokens":265020'))])
    assert "265,020 of 258,400" in watch(box.ctx(), event)


def test_compaction_rearms_it_for_newer_figures_only(talk):
    assert talk.says("x", 150_000).after_tool()
    talk.says("x", 160_000).start("compact")
    assert talk.after_tool() == ""
    assert "60% full" in talk.says("x", 120_000).after_tool()


def test_a_figure_from_before_a_compaction_does_not_count(talk):
    assert talk.says("x", 150_000).raw({"type": "system", "subtype": "compact_boundary"}).after_tool() == ""


def test_an_unannounced_compaction_rearms_it(talk):
    nudges = [bool(talk.says("x", tokens).after_tool()) for tokens in (91_000, 88_000, 92_000, 20_000, 95_000)]
    assert nudges == [True, False, False, False, True]


def test_a_payloads_stale_figure_does_not_nudge_again(box):
    ctx = box.ctx(agent="opencode", session="o")

    def nudges(*figures):
        return [bool(watch(ctx, Event(AFTER_TOOL, tokens=tokens, can_inject=True))) for tokens in figures]

    assert nudges(150_000, 155_000) == [True, False]
    rearm(ctx)
    assert nudges(160_000, 160_000, 30_000, 160_000) == [False, False, False, True]


def test_subagents_do_not_count(talk):
    assert talk.says("x", 190_000, isSidechain=True).after_tool() == ""
    assert talk.says("x", 190_000).after_tool(agent_id="helper") == ""
    assert talk.after_tool()


def test_the_figure_is_found_behind_large_results_and_a_torn_line(talk):
    talk.says("x", 190_000).calls("Agent", {}, "y" * 900_000, toolUseResult={"usage": {"input_tokens": 5}})
    with talk.path.open("a") as file:
        file.write('{"type":"assistant","message":{"usage":{"input_tokens":1}')
    assert "190,000" in talk.after_tool()


def test_parallel_hooks_nudge_once(talk):
    talk.says("x", 190_000)
    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(lambda _: talk.after_tool(), range(6)))) == 1


def test_the_nudge_stays_due_until_the_host_can_take_it(box):
    events = [Event(AFTER_TOOL, tokens=190_000, can_inject=can) for can in (False, False, True, True)]
    assert [bool(watch(box.ctx(), event)) for event in events] == [True, False, True, False]
