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


def connect(box, project, program, **settings):
    (box.project / "source.py").write_text(program)
    project.add(kind="command", command=f"{shlex.quote(sys.executable)} -I -S source.py", **settings)


def replying(box, project, code, **settings):
    start = "import json, os, sys, time\nasked = json.load(sys.stdin)\nreply = lambda **data: print(json.dumps(data))\n"
    connect(box, project, start + code, **settings)


def test_the_program_in_the_manual(box, project):
    (program,) = re.findall(
        r"(?s)```python\n(.*?)```", (CHECKOUT / "docs" / "documents.md").read_text(encoding="utf-8")
    )
    (box.home / "notes").mkdir()
    (box.home / "notes" / "refunds.md").write_text("Refunds take 14 days.")
    connect(box, project, program)
    assert (project.check()["ok"], project.titles("14 days"), project.sync()["created"]) == (True, ["refunds"], 1)


CHANGES = """
match asked["action"], asked.get("cursor"), asked.get("page"):
    case "list", None, None: reply(items=[{"id": 1, "title": "One", "version": "1"}], next="2")
    case "list", None, "2": reply(items=[{"id": "b", "title": "Two", "text": "Second."}], cursor="c1")
    case "list", "c1", _: reply(items=[{"id": "c", "title": "Three", "text": "Third."}], removed=["b"], cursor="c2")
    case "list", "c2", _: reply(items=[], cursor="c2")
    case "fetch", _, _: reply(text="<h2>First</h2><p>Some <b>bold</b> text.</p>", format="html")
"""


def test_a_cursor_brings_only_changes(box, project):
    replying(box, project, CHANGES)
    assert (project.sync()["created"], project.listed()["cursor"]) == (2, "c1")
    assert "## First\n\nSome bold text." in project.documents["One"]
    assert (project.sync()["removed"], project.sync()["removed"], sorted(project.documents)) == (1, 0, ["One", "Three"])
    shutil.rmtree(Path(store_for(project.ctx, "project").root) / "documents")
    assert (project.sync()["created"], project.listed()["cursor"]) == (2, "c1")


def test_the_cursor_waits_for_a_document_that_failed(box, project):
    replying(box, project, "if asked['action'] == 'fetch': sys.exit('busy')" + CHANGES)
    assert (len(project.sync()["failed"]), project.listed()["cursor"]) == (1, None)


def test_it_runs_outside_the_project_with_only_the_named_variables(box, project):
    project.ctx = box.ctx(env=ENV | {"REGION": "eu", "UNRELATED": "1"})
    code = "seen = sorted({'REGION', 'UNRELATED', 'WIKI_TOKEN'} & {*os.environ})\n"
    code += "reply(items=[{'text': json.dumps([os.listdir(), seen])}])"
    replying(box, project, code, env=["REGION"], key_variable="WIKI_TOKEN")
    assert json.loads(project.search("x")["results"][0]["excerpt"]) == [[], ["REGION", "WIKI_TOKEN"]]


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
def test_its_failures_are_named(box, project, code, message):
    replying(box, project, code, key_variable="WIKI_TOKEN", timeout=1 if "sleep" in code else 30)
    error = project.search("x")["error"]
    assert message in error and TOKEN not in error


def test_a_missing_program_is_named(project):
    project.add(kind="command", command="no-such-program")
    assert "no program no-such-program" in project.check()["error"]
