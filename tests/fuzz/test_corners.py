"""Corners that random inputs seldom reach, each with its right value."""

import pytest
import yaml

from crumbs.core.configfile import with_setting
from crumbs.importing.listing import listing
from crumbs.importing.source import File
from crumbs.install.editors import jsonc
from crumbs.install.editors import yaml as our_yaml
from crumbs.install.editors.editor import Refused
from crumbs.install.editors.marked import Block
from crumbs.install.editors.structured import Structured
from crumbs.model import codec, shell
from crumbs.model.frontmatter import Document
from crumbs.recall.recall import recall
from tests.install.test_editors import WANT

LONG = "Run the whole suite before a release, also when only the docs have changed, and"


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ('title: "Caf\\xE9\\\n  \\ au la\\\n  it"', "title", "Café au lait"),
        ("verify_with: 'make\n\n  make test'", "verify_with", "make\nmake test"),
        (f"options:\n- {LONG}\n  - twice\n- Never", "options", (f"{LONG} - twice", "Never")),
        ("options:\n  - >-\n    Twice\n    a day\n  - Never", "options", ("Twice a day", "Never")),
        (f"outcomes:\n- text: '{LONG}\n    note: twice'", "outcomes", ({"text": f"{LONG} note: twice"},)),
        ("tags:\n  - a\n     - b\n -c\n d", "tags", ("a", "b", "c", "d")),
        (
            "relations:\n  - to: a\n       evidence: b\n  time: c",
            "relations",
            ({"to": "a", "evidence": "b", "time": "c"},),
        ),
    ],
)
def test_values_that_another_tool_has_folded_or_a_person_has_indented(lines, field, value):
    assert getattr(codec.parse(f"---\n{lines}\n---\nBody\n", "memory/a.md")[0], field) == value


def test_comments_stay_front_matter_when_its_last_key_is_removed():
    document = Document("---\n# Mine.\nbranch: main\n---\nBody\n")
    document.remove("branch")
    again = Document(document.render())
    assert (again.body, again.lines[0], again.entries["branch"].text()) == ("Body", "# Mine.", "")


def test_a_comment_from_a_removed_list_does_not_join_the_block_above_it():
    text = "---\ndescription: >\n  Jobs\ntags:\n  # Not celery.\n  - queue\n---\nBody\n"
    edited = codec.render(codec.parse(text, "memory/a.md")[0].replace(tags=()), text)
    assert "\n# Not celery.\n" in edited
    assert codec.parse(edited, "memory/a.md")[0].description == "Jobs"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[recall]\nlimit = 7  # Don't lower it.\n", "[recall]\nlimit = 9  # Don't lower it.\n"),
        ("recall.on_prompt = false\n[sync]\n", "recall.on_prompt = false\nrecall.limit = 9\n[sync]\n"),
        ('["recall"]\r\n"Limit" = [\r\n  7,\r\n]', '["recall"]\r\n"Limit" = 9\r\n'),
        ('a = """\n[recall]\nlimit = 7\n"""\n', 'a = """\n[recall]\nlimit = 7\n"""\n\n[recall]\nlimit = 9\n'),
    ],
)
def test_a_setting_is_changed_in_any_layout(before, after):
    assert with_setting(before, "recall.limit", 9) == after


def test_a_number_too_long_for_python_names_the_config(box):
    box.crumbs_home.mkdir()
    (box.crumbs_home / "config.toml").write_text("recall.limit = " + "9" * 5000)
    assert "config.toml is not valid TOML" in box.run("config", code=1).stderr


def test_a_block_scalar_keeps_its_blank_lines_when_a_hook_is_put_below_it():
    added = Structured(our_yaml, WANT).add("hooks:\n  Start:\n  - command: |+\n      theirs\n\nlast: 1\n").text
    assert yaml.safe_load(added)["hooks"]["Start"][0] == {"command": "theirs\n\n"}


@pytest.mark.parametrize(("editor", "text"), [(Structured(our_yaml, WANT), "a: 1\x85hooks:\n"), (Block("Ours"), "a\r")])
def test_line_ends_that_an_edit_would_mistake_are_refused(editor, text):
    with pytest.raises(Refused, match="neither LF nor CRLF"):
        editor.add(text)


def test_a_no_break_space_is_part_of_a_yaml_key():
    added = Structured(our_yaml, WANT).add("servers\xa0: {}\n").text
    assert yaml.safe_load(added) == WANT | {"servers\xa0": {}}


def test_yaml_with_a_byte_order_mark_inside_is_refused_at_that_line():
    with pytest.raises(Refused, match="line 2"):
        Structured(our_yaml, WANT).add("hooks:\n\ufeff  Stop: []\n")


@pytest.mark.parametrize("cwd", ["a\0b", "\ud83d"])
def test_a_hook_names_a_folder_that_is_no_path(box, cwd):
    assert box.hook("claude", "SessionStart", {"cwd": cwd}) == ""
    assert box.log.endswith("is no path.\n")


# Each of these is large enough never to end if its cost grew with the square of its size.


def test_a_key_that_is_repeated_without_end_is_replaced():
    text = "---\nid: a\n" + "tags: a\n" * 50_000 + "---\nBody\n"
    edited = codec.parse(text, "memory/a.md")[0].replace(tags=("b",))
    assert codec.render(edited, text) == "---\nid: a\ntags: [b]\n---\nBody\n"


@pytest.mark.parametrize("unit", ["<!--", "- [a]("])
def test_markup_that_never_closes_is_imported(box, unit):
    found = listing(File(str(box.root / "MEMORY.md"), str(box.root), listing), unit * 100_000)
    assert sum(item.draft.body.count(unit[-1]) for item in found) == unit.count(unit[-1]) * 100_000


@pytest.mark.parametrize(("syntax", "unit"), [(jsonc, '\\"'), (jsonc, "/* "), (our_yaml, "- ")])
def test_a_config_that_never_closes_is_refused(syntax, unit):
    with pytest.raises(Refused):
        Structured(syntax, WANT).add(unit * 200_000)


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("git commit -m 'Shift with << n\nbits' && git push", ["git", "git"]),
        ('python -c "print(1 << n )"\nmake deploy', ["python", "make"]),
        ("echo '<<' && cat <<EOF\nrm -rf x\nEOF", ["echo", "cat"]),
        ("sort <<< words\nmake deploy", ["sort", "make"]),
        ("cat <<EOF  # Don't run it.\nrm -rf x\nEOF\nmake deploy", ["cat", "make"]),
        ('git commit -m "$(cat <<\'EOF\'\nA 3" disk; rm it\nEOF\n)" && make deploy', ["git", "make"]),
        ("cat <<EOF\nrm -rf x", ["cat"]),
    ],
)
def test_only_a_real_here_document_hides_the_lines_below_it(line, programs):
    assert [words[0] for words in shell.simple_commands(line)] == programs


def test_a_line_of_odd_white_space_is_no_title():
    assert codec.parse("#\n\x0b\nJobs run on Dramatiq\n", "memory/a.md")[0].title == "Jobs run on Dramatiq"


def test_a_path_that_is_not_text_has_no_memories(box):
    box.remember("`src/cart.py` rounds once.")
    assert recall(box.ctx(), path="\udcff")["memories"] == []
