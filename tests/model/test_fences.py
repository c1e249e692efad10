"""Everything that reads Markdown agrees on what a code block is."""

import pytest

from crumbs.model.gist import gist
from crumbs.model.memory import Memory
from crumbs.model.native import without_known
from crumbs.model.sections import sections


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_two_commands_in_a_code_block_stay_apart_on_one_line(fence):
    memory = Memory(title="Release", body=f"{fence}\nmake\nmake publish\n{fence}")
    assert gist(memory, 300) == (f"Release: {fence} ↵ make ↵ make publish ↵ {fence}", True)


@pytest.mark.parametrize(("opening", "closing"), [("```", "```"), ("~~~", "~~~"), ("  ```", "  ```"), ("- ```", "```")])
def test_a_comment_in_a_code_block_is_no_heading(opening, closing):
    text = f"# Build\n{opening}\n# a comment\n{closing}\n# Test\nRun it."
    assert [section.heading for section in sections(text)] == ["Build", "Test"]


def test_a_known_bullet_is_kept_where_a_code_block_quotes_it():
    quoted = "An example:\n````\n```\n- Known\n```\n````"
    assert without_known(f"{quoted}\n- Known", lambda text: text == "Known") == quoted
