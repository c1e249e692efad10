import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crumbs.base.text import decode, one_line
from crumbs.model import codec, times
from crumbs.model.fields import AUTHORITIES, FOLDERS, TYPES
from crumbs.model.frontmatter import trim
from crumbs.model.memory import Memory

FILE = "memory/note.md"


def read(text, file=FILE):
    return codec.parse(text, file)[0]


def front(lines, body="Body"):
    return f"---\n{lines}\n---\n\n{body}\n"


awkward = st.sampled_from(
    [": ", " #", "# ", "- ", "---", "[", "]", "{", "}", ",", "'", '"', "\\", "|", ">", "~", "null"]
)
pieces = st.lists(awkward | st.text(max_size=6) | st.sampled_from(["yes", "1e3", "2026-01-01", " "]), max_size=6)
lines = pieces.map("".join).map(one_line)
lists = st.lists(lines.filter(bool), max_size=4, unique=True).map(tuple)
instants = st.integers(0, 4 * 10**9).map(times.stamp)
memories = st.builds(
    Memory,
    file=st.sampled_from([FILE, "inbox/note.md", "archive/a/note.md"]),
    id=st.from_regex("[a-z0-9]{10}", fullmatch=True),
    title=lines.filter(bool),
    description=lines,
    type=st.sampled_from(list(TYPES)),
    status=st.sampled_from(list(FOLDERS)),
    created=instants,
    expires=st.just("") | instants,
    pinned=st.booleans(),
    tags=lists,
    keywords=lists,
    paths=lists,
    relations=st.lists(st.fixed_dictionaries({"to": lines, "evidence": lines}), max_size=2).map(tuple),
    authority=st.sampled_from(AUTHORITIES),
    confidence=st.none() | st.integers(0, 100).map(lambda n: n / 100),
    body=pieces.map("\n".join).map(lambda text: trim(text.replace("\r", ""))),
)


@settings(max_examples=400)
@pytest.mark.slow
@given(memories)
def test_write_then_read_is_the_identity(memory):
    assert read(codec.render(memory), memory.file).data("") == memory.data("")


@settings(max_examples=300)
@pytest.mark.slow
@given(memories)
def test_what_is_written_is_valid_yaml_with_the_same_values(memory):
    written = yaml.safe_load(codec.render(memory)[4:].split("\n---\n")[0])
    assert (written["id"], written.get("title", memory.title)) == (memory.id, memory.title)
    assert written.get("description", "") == memory.description
    assert tuple(written.get("tags", ())) == memory.tags
    assert tuple(written.get("relations", ())) == memory.relations
    assert list(written) == [key for key in codec.KEYS if key in written]


@given(memories, memories)
def test_any_memory_can_be_edited_into_any_other(before, after):
    assert read(codec.render(after, codec.render(before)), after.file).data("") == after.data("")


keys = st.sampled_from([*codec.KEYS, "metadata", "name", "  type", "- x", "<<<<<<< a"])
near_yaml = st.lists(st.tuples(keys, pieces.map("".join)).map(": ".join) | awkward, max_size=8).map("\n".join)


@settings(max_examples=600)
@given(st.binary(max_size=300) | near_yaml.map(front).map(str.encode) | near_yaml.map("---\n{}".format).map(str.encode))
def test_any_bytes_parse_and_survive_a_change_of_status(data):
    text = decode(data)
    memory = read(text)
    assert memory.id and memory.title and memory.type in TYPES
    forgotten = memory.replace(status="deleted", file="archive/note.md")
    again = read(codec.render(forgotten, text), forgotten.file)
    assert (again.id, again.status, again.body, again.title) == (memory.id, "deleted", memory.body, memory.title)


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ("description: a: b", "description", "a: b"),
        ("description: fixed in #12", "description", "fixed in #12"),
        ("globs: **/*", "paths", ("**/*",)),
        ("globs: *.{ts,tsx}, docs/**", "paths", ("*.{ts,tsx}", "docs/**")),
        ('globs: "*.ts,*.tsx"', "paths", ("*.ts", "*.tsx")),
        ("globs: [Mm]akefile", "paths", ("[Mm]akefile",)),
        ("name: Queue", "title", "Queue"),
        ('name: ""', "title", "Body"),
        ("title: [WIP] draft", "title", "[WIP] draft"),
        ('title: "Quoted" and more', "title", '"Quoted" and more'),
        ("title: 'It''s here'  # a comment", "title", "It's here"),
        ('title: "C:\\Users\\me \\u2026"', "title", "C:\\Users\\me …"),
        ("description: >-\n  one\n  two", "description", "one two"),
        ("description: |\n  one\n\n  two", "description", "one two"),
        ("description: one\n  two", "description", "one two"),
        ("created_at: 2026-12-25T04:04:52.953038+02:00", "created", "2026-12-25T02:04:52Z"),
        ("created: 2 March 2026", "created", "2026-03-02T00:00:00Z"),
        ("expires: 2026-09-01", "expires", "2026-09-01T23:59:59Z"),
        ("metadata:\n  node_type: memory\n  type: feedback", "type", "rule"),
        ("metadata: {type: user}", "type", "preference"),
        ("metadata:\n  tags:\n    - a\n    - b", "tags", ("a", "b")),
        ("type: whatever", "type", "fact"),
        ("Type: Decision  # settled", "type", "decision"),
        ("tags: a, b", "tags", ("a", "b")),
        ("tags: [a, b]  # two", "tags", ("a", "b")),
        ("tags: ['a', \"b, c\"]", "tags", ("a", "b, c")),
        ("tags:\n- a\n- b", "tags", ("a", "b")),
        ("tags:\n  - a\n  # not this\n  - 'b'", "tags", ("a", "b")),
        ("tags: [\n  a,\n  b\n]", "tags", ("a", "b")),
        ("Status: Archived", "status", "archived"),
        ("issue:\n  status: deleted", "status", "active"),
        ("relations: [{to: a, why: 'b, c'},\n  {to: d}] # Two", "relations", ({"to": "a", "why": "b, c"}, {"to": "d"})),
        ("cites: {file: a.py}", "cites", ({"file": "a.py"},)),
        ("relations:\n- to: a\n  predicate: solves", "relations", ({"to": "a", "predicate": "solves"},)),
        ("pinned: Yes", "pinned", True),
        ("confidence: 0,85", "confidence", 0.85),
    ],
)
def test_reads_what_others_wrote(lines, field, value):
    memory, problems = codec.parse(front(lines), FILE)
    assert (getattr(memory, field), problems) == (value, [])


CLEAN = front("id: abc\ntitle: Café rule\ntype: rule\ntags: [a, b]", "Naïve “quotes”.\n\nSecond line.")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        ("\n \n" + CLEAN).encode(),
        CLEAN.replace("---\n", "---  \n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert vars(read(decode(data))) == vars(read(CLEAN))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("<!-- markdownlint-disable -->\n# Deploys", "Deploys"),
        ("# Deploys\n\nUse Argo.", "Deploys"),
        ("\nUse Argo.\nAlways.", "Use Argo."),
        ("---\ntype: rule\n---\n", "note"),
    ],
)
def test_the_title_falls_back_to_the_heading_the_first_line_then_the_file_name(text, title):
    assert read(text).title == title


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("---\ntype: rule\n\nKeep this.", "no closing"),
        ("---\ntype: rule\nKeep this.", "no closing"),
        ("---\ntype: rule\n\nKeep this.\n\n---\n\nAnd this.", "no closing"),
        (front("type: rule\n<<<<<<< ours\ntitle: A\n=======\ntitle: B\n>>>>>>> theirs", "Keep this."), "conflict"),
        (front("type: rule\nstatus: closed", "Keep this."), "status: closed"),
        (front("type: rule\nexpires: 01/02/2026", "Keep this."), "expires: 01/02/2026"),
    ],
)
def test_a_damaged_file_is_read_and_reported(text, complaint):
    memory, problems = codec.parse(text, FILE)
    assert (memory.type, memory.status, memory.expires) == ("rule", "active", "")
    assert memory.body.startswith("Keep this.")
    assert complaint in problems[0]


def test_text_between_two_rules_is_not_front_matter():
    assert "Just prose" in read("---\nJust prose\n---\nMore").body


def test_an_edit_keeps_unknown_keys_comments_the_body_and_line_ends():
    original = "---\n# Mine\nname: Queue\ntype: fact  # for now\nowner:\n  team: core\n---\nBody  \n\n\n".replace(
        "\n", "\r\n"
    )
    memory = read(original)
    edited = codec.render(memory.replace(type="decision", tags=("jobs",)), original)
    expected = (
        f"---\nid: {memory.id}\n# Mine\nname: Queue\ntype: decision  # for now\ntags: [jobs]\nowner:\n  team: core\n"
    )
    assert edited == (expected + "---\nBody  \n\n\n").replace("\n", "\r\n")


def test_clearing_a_field_wins_over_its_other_spelling():
    original = front("globs: '*.py'")
    assert read(codec.render(read(original).replace(paths=()), original)).paths == ()


def test_a_file_with_no_status_takes_that_of_its_folder():
    assert [read("Text", f"{folder}/a.md").status for folder in ("memory", "inbox", "archive")] == [
        "active",
        "pending",
        "archived",
    ]
    assert read(front("status: active"), "archive/a.md").status == "active"


@pytest.mark.parametrize("written", ["cites: src/db.py", "cites: [src/db.py]", "cites:\n  - src/db.py:10-24"])
def test_a_citation_that_is_no_table_is_reported(written):
    memory, (problem,) = codec.parse(f"---\n{written}\n---\nText", FILE)
    assert (memory.cites, "- {file: src/db.py}" in problem) == ((), True)
