"""Other tools' notes, the export file, and the places of values in JSON and TOML."""

import json
import tomllib
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from crumbs.base.errors import CrumbsError
from crumbs.base.text import unix_lines
from crumbs.importing import exported, lines, readers
from crumbs.importing.foldcrumbs import any_note
from crumbs.importing.listing import listing
from crumbs.importing.sections import sections
from crumbs.importing.source import File, ImportItem
from crumbs.importing.stamp import fields_digest
from crumbs.model import codec
from tests.fuzz.inputs import altered, damaged, made_of
from tests.fuzz.test_configs import configs
from tests.fuzz.test_frontmatter import BY_HAND
from tests.sandbox import CHECKOUT

NOTES = [path.read_text() for path in sorted((CHECKOUT / "tests/importing/fixtures/foldcrumbs").glob("*.md"))]
markdown = made_of(
    "\n# ", "\n## ", "\n```\n", "\n===\n", "\n---\n", "\n- ", "<!--", "-->", "[a](a.md)", "[[a]]", most=25
)
notes = (damaged(st.sampled_from([*NOTES, BY_HAND])) | markdown).map(unix_lines)


@given(notes, st.sampled_from([any_note, listing, readers.record, readers.rule, readers.instructions]))
def test_what_is_read_from_any_note_can_be_saved(box, text, read):
    file = File(str(box.root / "note.md"), str(box.root), read)
    for draft in (said.draft for said in read(file, text) if isinstance(said, ImportItem)):
        saved = draft.replace(id="k3f9a2x7mq", file="memory/a.md")
        assert draft.body.strip() and fields_digest(codec.parse(codec.render(saved), saved.file)[0]) == fields_digest(
            saved
        )


@given(markdown, markdown)
def test_no_word_falls_between_sections(before, after):
    found = sections(unix_lines(f"{before.replace('<!--', '')} Needle {after}"))
    assert any("Needle" in section.title + section.text for section in found)


CONTENTS = {"global/memory/a.md": "é\n".encode(), "projects/a-1/store.json": b"\xff"}
EXPORT = exported.document(CONTENTS, {"created": "2026-03-02T09:14:00Z"})


@given(damaged(altered(EXPORT).map(json.dumps) | st.just(json.dumps(EXPORT))))
def test_an_export_is_whole_or_refused(box, text):
    (box.root / "export.json").write_bytes(text.encode())
    with suppress(CrumbsError):
        assert exported.read(str(box.root / "export.json"))[0] == CONTENTS


@given(configs("jsonc").map(unix_lines))
def test_the_lines_of_a_json_value_hold_it(text):
    with suppress(json.JSONDecodeError):
        if isinstance(data := json.loads(text), dict) and "model" in data:
            assert '"model"' in text.split("\n")[lines.json_lines(text, ["model"])[0] - 1]


@given(configs("toml").map(unix_lines))
def test_the_lines_of_a_toml_value_hold_it(text):
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return
    for key in data:
        first, last = lines.toml_lines(text, [key])
        assert repr(tomllib.loads("\n".join(text.split("\n")[first - 1 : last]))[key]) == repr(data[key])
