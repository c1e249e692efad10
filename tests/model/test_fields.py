"""Everything about a memory's fields follows from one table."""

import json
import subprocess
import sys
from typing import get_args

import pytest

from crumbs.memories.remember import remember
from crumbs.model import types
from crumbs.model.fields import FIELDS
from crumbs.model.memory import SCOPES_IN_VIEW, Memory
from crumbs.model.shapes import MemoryData
from tests.sandbox import CHECKOUT
from tests.typed_tables import choice_type

TOKEN = "ghp_" + "a1B2c3D4" * 5
WITH_A_NEW_ROW = """
import json, os, sys
sys.path.append(sys.argv[1])
from crumbs.model.fields import FIELDS, Field
FIELDS["ticket"] = Field("ticket", "text", "Where it is tracked", noun="ticket", inherited=True, merge="same")

from crumbs.base.context import Context
from crumbs.cli.options import field_option
from crumbs.mcp.tool import field_argument
from crumbs.memories.remember import remember
from crumbs.model.memory import Memory
from crumbs.review.merging import obstacle
from crumbs.web.route import field_arguments

ctx = Context(os.environ, os.getcwd())
first = remember(ctx, "Jobs run on Celery", ticket="SHOP-1 " + sys.argv[2])["memory"]
written = open(first["path"]).read()
second = remember(ctx, "Jobs run on Dramatiq", supersedes=[first["id"]])["memory"]
option, argument = field_option("ticket", "Help.", "TEXT"), field_argument("ticket")
print(json.dumps({
    "json": first["ticket"],
    "written": [line for line in written.splitlines() if line.startswith("ticket")],
    "inherited": second["ticket"],
    "unset": remember(ctx, "Tabs are fine")["memory"]["ticket"],
    "merging": obstacle([Memory(ticket="A-1"), Memory(ticket="A-2")]),
    "doors": [option.flag, option.key, argument.name, argument.kind, field_arguments("ticket")["ticket"].__name__],
}))
"""


def test_a_new_field_is_one_row(box):
    command = [sys.executable, "-I", "-S", "-c", WITH_A_NEW_ROW, CHECKOUT, TOKEN]
    done = subprocess.run(command, cwd=box.project, env=box.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["json"].startswith("SHOP-1 [redacted") and TOKEN not in done.stdout
    assert result["written"] == [f"ticket: {result['json']}"]
    assert (result["inherited"], result["unset"]) == (result["json"], None)
    assert result["merging"] == "they differ in `ticket`"
    assert result["doors"] == ["--ticket", "ticket", "ticket", "string", "str"]


@pytest.mark.parametrize("field", [one for one in FIELDS.values() if one.noun and one.redact], ids=lambda one: one.name)
def test_no_field_that_takes_text_keeps_a_secret(box, field):
    text = f"see {TOKEN}"
    arguments = {"text": "A fact", field.argument: [text] if field.kind == "list" else text}
    saved = remember(box.ctx(), **arguments)["memory"]
    assert "[redacted" in str(saved[field.name])
    assert TOKEN not in (box.memory_folder / saved["path"]).read_text()


def test_the_types_have_the_tables_choices_and_keys():
    for field in FIELDS.values():
        if field.kind == "choice":
            name = "MemoryType" if field.name == "type" else choice_type(field)
            assert get_args(getattr(types, name)) == field.choices
    assert get_args(types.Scope) == SCOPES_IN_VIEW
    assert Memory().data("").keys() == MemoryData.__annotations__.keys()
