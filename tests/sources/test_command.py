"""A user's own program as a source."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from crumbs.core.stores import store_for
from tests.sandbox import CHECKOUT
from tests.sources.services import ENV, TOKEN


def connect(box, desk, program, **settings):
    (box.project / "source.py").write_text(program)
    desk.add(kind="command", command=f"{shlex.quote(sys.executable)} -I -S source.py", **settings)


def replying(box, desk, code, **settings):
    start = "import json, os, sys, time\nasked = json.load(sys.stdin)\nreply = lambda **data: print(json.dumps(data))\n"
    connect(box, desk, start + code, **settings)


def test_the_program_in_the_manual(box, desk):
    (program,) = re.findall(r"(?s)```python\n(.*?)```", (CHECKOUT / "docs" / "sources.md").read_text(encoding="utf-8"))
    (box.home / "notes").mkdir()
    (box.home / "notes" / "refunds.md").write_text("Refunds take 14 days.")
    connect(box, desk, program)
    assert (desk.check()["ok"], desk.titles("14 days"), desk.sync()["created"]) == (True, ["refunds"], 1)


CHANGES = """
match asked["action"], asked.get("cursor"), asked.get("page"):
    case "list", None, None: reply(items=[{"id": 1, "title": "One", "version": "1"}], next="2")
    case "list", None, "2": reply(items=[{"id": "b", "title": "Two", "text": "Second."}], cursor="c1")
    case "list", "c1", _: reply(items=[{"id": "c", "title": "Three", "text": "Third."}], removed=["b"], cursor="c2")
    case "list", "c2", _: reply(items=[], cursor="c2")
    case "fetch", _, _: reply(text="<h2>First</h2><p>Some <b>bold</b> text.</p>", format="html")
"""


def test_a_cursor_brings_only_changes(box, desk):
    replying(box, desk, CHANGES)
    assert (desk.sync()["created"], desk.listed()["cursor"]) == (2, "c1")
    assert "## First\n\nSome bold text." in desk.documents["One"]
    assert (desk.sync()["removed"], desk.sync()["removed"], sorted(desk.documents)) == (1, 0, ["One", "Three"])
    shutil.rmtree(Path(store_for(desk.ctx, "project").root) / "documents")
    assert (desk.sync()["created"], desk.listed()["cursor"]) == (2, "c1")


def test_the_cursor_waits_for_a_document_that_failed(box, desk):
    replying(box, desk, "if asked['action'] == 'fetch': sys.exit('busy')" + CHANGES)
    assert (len(desk.sync()["failed"]), desk.listed()["cursor"]) == (1, None)


def test_it_runs_outside_the_project_with_only_the_named_variables(box, desk):
    desk.ctx = box.ctx(env=ENV | {"REGION": "eu", "UNRELATED": "1"})
    code = "seen = sorted({'REGION', 'UNRELATED', 'WIKI_TOKEN'} & {*os.environ})\n"
    code += "reply(items=[{'text': json.dumps([os.listdir(), seen])}])"
    replying(box, desk, code, env=["REGION"], key_variable="WIKI_TOKEN")
    assert json.loads(desk.search("x")["results"][0]["excerpt"]) == [[], ["REGION", "WIKI_TOKEN"]]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.exit('bad ' + os.environ['WIKI_TOKEN'])", "ended with code 1 (bad [redacted key])"),
        ("reply(error='index is rebuilding')", "refused to search (index is rebuilding)"),
        ("print('hello')", "did not print one JSON object"),
        ("reply(results=[])", "no list of items"),
        ("time.sleep(60)", "did not finish within 1 s"),
    ],
)
def test_its_failures_are_named(box, desk, code, message):
    replying(box, desk, code, key_variable="WIKI_TOKEN", timeout=1 if "sleep" in code else 30)
    error = desk.search("x")["error"]
    assert message in error and TOKEN not in error


def test_a_missing_program_is_named(desk):
    desk.add(kind="command", command="no-such-program")
    assert "no program no-such-program" in desk.check()["error"]
