"""An event that arrives by two routes is answered once, in the format of the host that is really running."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

OWN, PLUGIN = ("claude", "SessionStart"), ("claude", "SessionStart", "--plugin")


@pytest.fixture(autouse=True)
def memory(box):
    box.remember("Jobs run on Dramatiq")


def hook(box, words, payload=None, **options):
    payload = payload or {"session_id": "s1", "cwd": str(box.project), "source": "compact"}
    return box.run("hook", *words, stdin=json.dumps(payload), **options).stdout


@pytest.mark.parametrize(
    ("routes", "answers"),
    [
        ([OWN, PLUGIN], [True, False]),
        ([PLUGIN, OWN, OWN, PLUGIN], [True, False, True, False]),
        ([OWN, OWN], [True, True]),
        ([PLUGIN, PLUGIN], [True, True]),
    ],
)
def test_each_event_is_answered_once(box, routes, answers):
    assert ["Dramatiq" in hook(box, route) for route in routes] == answers


def test_routes_that_race_give_one_answer(box):
    with ThreadPoolExecutor() as pool:
        assert sum("Dramatiq" in output for output in pool.map(lambda route: hook(box, route), [OWN, PLUGIN])) == 1


def test_cursor_running_claudes_hook_is_answered_as_cursor_and_once(box):
    payload = {"conversation_id": "c1", "session_id": "c1", "cursor_version": "3.20.17"}
    payload |= {"hook_event_name": "sessionStart", "workspace_roots": [str(box.project)]}
    assert "Dramatiq" in json.loads(hook(box, OWN, payload, cwd=box.home))["additional_context"]
    assert hook(box, ("cursor", "sessionStart"), payload, cwd=box.home) == ""
    assert box.log == ""


def test_copilot_running_claudes_hook_is_answered_as_copilot_and_once(box):
    common = {"cwd": str(box.project), "source": "new"}
    payload = common | {"hook_event_name": "SessionStart", "session_id": "c1", "timestamp": "2026-01-01T00:00:00Z"}
    assert "Dramatiq" in json.loads(hook(box, OWN, payload))["additionalContext"]
    assert hook(box, ("copilot", "sessionStart"), common | {"sessionId": "c1", "timestamp": 1767225600000}) == ""
    assert hook(box, ("claude", "PreToolUse"), payload) == ""
    assert box.log == ""


def test_a_timestamp_from_claude_itself_changes_nothing(box):
    assert "Dramatiq" in box.injected(payload={"timestamp": "now"}, env={"CLAUDE_CODE_SESSION_ID": "s1"})


def test_the_users_and_the_projects_hooks_give_one_answer(box):
    assert ["Dramatiq" in hook(box, route) for route in [(*OWN, "--local"), OWN]] == [True, False]
