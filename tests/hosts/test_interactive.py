"""Gemini CLI and Kimi Code take context only with a prompt. Resuming gives it anew, so these stay in one process."""

import pytest

pytestmark = pytest.mark.host

FACT = "Jobs run on Dramatiq"
SUMMARY = "<state_snapshot>The story so far.</state_snapshot>"


def test_gemini_has_the_memory_once_and_again_after_compress_and_clear(lab, box):
    gemini = lab.host("gemini")
    gemini.install()
    box.remember(FACT)
    lab.model.reply = SUMMARY

    with gemini.terminal("-m", "gemini-2.5-flash") as terminal:
        terminal.expect("Type your message")
        assert terminal.ask("hello").count(FACT) == 1
        assert terminal.ask("go on", tokens=50_000).count(FACT) == 1

        terminal.enter("/compress", then="compressed from")
        request = terminal.ask("and now")
        assert "The story so far." in request
        assert request.count(FACT) == 1

        terminal.enter("/clear", then="Type your message")
        request = terminal.ask("afresh")
        assert "The story so far." not in request
        assert request.count(FACT) == 1
    assert box.log == ""


def test_kimi_has_the_memory_once_and_again_after_compact(lab, box):
    kimi = lab.host("kimi")
    kimi.install()
    box.remember(FACT)
    lab.model.reply = SUMMARY

    with kimi.terminal() as terminal:
        terminal.expect("Trust this folder")
        terminal.press("\r", then="context")
        assert terminal.ask("hello").count(FACT) == 1
        assert terminal.ask("go on").count(FACT) == 1
        assert "The user's words, if any: the port" in terminal.ask("/skill:remember the port")

        terminal.enter("/compact", then="(?i)compaction complete")
        request = terminal.ask("and now")
        assert "The story so far." in request
        assert request.count(FACT) == 1
    assert box.log == ""
