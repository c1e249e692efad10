"""What comes in at the doors: command lines, hook payloads and JSON-RPC. None of it may reach a bug."""

import io
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.base.errors import UsageError
from crumbs.cli import run as cli
from crumbs.cli.table import MODULES, with_subcommands
from crumbs.hooks import run as hooks
from crumbs.hooks import stdin
from crumbs.mcp import rpc, stdio, tools
from crumbs.mcp.protocol import Connection
from crumbs.mcp.service import MemoryService
from tests.fuzz.inputs import altered, damaged, made_of, texts, values
from tests.hooks.test_dialects import RECORDED
from tests.mcp.talk import calling, modern, notice, opening, request
from tests.mcp.test_protocol import Echo
from tests.transcripts.talk import FIXTURES

COMMANDS = {command.name: command for name in MODULES for command in with_subcommands(name)}
# The commands that are also run: those that use nothing but the store, and start no program.
IN_THE_STORE = (
    *("remember", "recall", "list", "show", "forget", "supersede", "restore", "inbox", "feedback", "consent", "relate"),
    *("graph", "timeline", "log", "undo", "session", "handoff", "secret", "context", "decay", "task"),
)
PLAUSIBLE = ["Dramatiq", "Move jobs", "rule", "0", "-1", "3", "9" * 17, "0.5", "30d", "9999-12-31", "a.py:1-2", ""]
words = st.sampled_from(PLAUSIBLE) | made_of("\udcff", most=4).map(lambda text: text.replace("/", "").replace("\0", ""))


@pytest.fixture
def lived_in(box, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setenv("CRUMBS_CAPTURE_MODE", "off")  # So that no worker is started.
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    monkeypatch.chdir(box.project)
    (box.project / "a.py").write_text("one\ntwo\n")
    box.remember("Dramatiq", "--on-path", "*.py", "--on-command", "ls")
    box.run("task", "new", "Move jobs", "--activate")
    return box


def _single_key(option):
    return object() if option.repeats else option.key


@st.composite
def command_lines(draw, names):
    """A command, the words that follow its name, and the values that they stand for."""
    command = COMMANDS[draw(st.sampled_from(names))]
    optional = [option for option in command.options if not option.required]
    chosen = draw(st.lists(st.sampled_from(optional), max_size=3, unique_by=_single_key)) if optional else []
    line, meant = [], {}
    for option in (*chosen, *(option for option in command.options if option.required)):
        choices = st.sampled_from(list(option.choices)) if option.choices else words
        value = draw(st.integers(-9, 10**16) if option.value == "N" else choices) if option.value else option.const
        line.append(f"{option.flag}={value}" if option.value else option.flag)
        meant[option.key] = [*meant.get(option.key, ()), value] if option.repeats else value
    line.append("--")
    for operand in command.operands:
        line.append(draw(words))
        meant[operand.key] = line[-1:] if operand.takes == "list" else line[-1]
    return command, line, meant


@given(command_lines(list(COMMANDS)))
def test_any_value_can_be_spelled_on_the_command_line(drawn):
    command, line, meant = drawn
    assert command.parse(line) == meant


@given(st.sampled_from(list(COMMANDS)), st.data())
def test_any_words_are_arguments_or_a_usage_error(name, draws):
    command = COMMANDS[name]
    flags = st.sampled_from([*(option.flag for option in command.options), "--", "-", "--json", "--home="])
    try:
        found = command.parse(draws.draw(st.lists(flags | texts | damaged(flags), max_size=5)))
    except UsageError as error:
        assert str(error)
    else:
        assert found.keys() <= {argument.key for argument in command.arguments} | {"json", "home", "profile"}


@given(
    command_lines([name for name in COMMANDS if name.split()[0] in IN_THE_STORE and name != "inbox edit"]),
    st.booleans(),
)
def test_a_command_answers_or_refuses(lived_in, capfd, drawn, as_json):
    command, line, _ = drawn
    code = cli.main([*command.name.split(), *["--json"] * as_json, *line])
    printed = capfd.readouterr()
    assert code in (0, 1, 2) and "bug in crumbs" not in printed.err, printed.err
    assert not as_json or json.loads(printed.out)


odd = values | st.sampled_from(["\ud83d", "a\0b", "x" * 5000, 10**400, "Bash", "a.py"])
events = st.sampled_from([(host, key) for host in sorted(RECORDED) for key in RECORDED[host]])


@given(events, st.data())
def test_a_hook_takes_any_payload(lived_in, monkeypatch, capfd, event, draws):
    host, key = event
    here = {"cwd": str(lived_in.project), "transcript_path": str(FIXTURES / "claude.jsonl")}
    payload = draws.draw(altered(RECORDED[host][key] | here, odd))
    monkeypatch.setattr(stdin, "read_input", lambda seconds: json.dumps(payload).encode())
    monkeypatch.setattr("crumbs.hooks.watchdog.Watchdog.start", lambda self: None)
    (lived_in.crumbs_home / "state" / "crumbs.log").write_text("")
    assert hooks.main(["hook", host, key.partition(".")[0]]) == 0
    assert "Error" not in lived_in.log, lived_in.log
    printed = capfd.readouterr().out
    assert not printed or json.loads(printed)


MESSAGES = [
    opening("2025-03-26", roots={}),
    notice("notifications/initialized"),
    {"jsonrpc": "2.0", "id": "roots-1", "result": {"roots": [{"uri": "file:///a"}]}},
    calling("recall", query="é"),
    modern("resources/read", uri="gone"),
    [request("ping", "a"), request("tools/list", 2)],
]
messages = st.sampled_from(MESSAGES)
lines = damaged((messages | messages.flatmap(altered)).map(json.dumps), "\\ud83d", "\udcff", "[" * 200, "9" * 5000)


@given(st.lists(lines, max_size=4))
def test_after_any_lines_the_server_still_answers(sent):
    source = "\n".join([*sent, json.dumps(request("ping", "last"))]).encode("utf-8", "surrogateescape")
    stdio.serve(Connection(Echo()), io.BytesIO(source), sink := io.BytesIO())
    replies = [json.loads(line) for line in sink.getvalue().split(b"\n")[:-1]]
    assert replies[-1] == {"jsonrpc": "2.0", "id": "last", "result": {}}
    for reply in (one for line in replies for one in (line if isinstance(line, list) else [line])):
        assert reply["jsonrpc"] == "2.0" and len(reply.keys() & {"result", "error", "method"}) == 1
        assert reply.get("error", {}).get("code") != rpc.INTERNAL_ERROR


@st.composite
def calls(draw):
    tool = draw(st.sampled_from(tools.TOOLS))
    chosen = draw(st.lists(st.sampled_from(tool.arguments), max_size=3))
    kinds = {"string": words, "array": st.lists(words, max_size=2), "integer": st.integers(), "boolean": st.booleans()}
    arguments = {
        argument.name: draw(st.sampled_from(argument.choices) if argument.choices else kinds[argument.kind])
        for argument in (*chosen, *(argument for argument in tool.arguments if argument.required))
    }
    return calling(tool.name, **arguments | {argument.name: draw(odd) for argument in chosen[2:]})


@given(calls())
def test_a_tool_answers_or_refuses(lived_in, call):
    service = MemoryService(lived_in.ctx(door="mcp"), is_fixed=True, read_only=False)
    result = json.loads(rpc.serialise(Connection(service).receive(call)))["result"]
    assert "bug in crumbs" not in (text := result["content"][0]["text"]), text
