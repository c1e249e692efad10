"""Memory files, with PyYAML as the judge of what is YAML."""

import yaml
from hypothesis import given
from hypothesis import strategies as st

from crumbs.base.text import one_line, unix_lines
from crumbs.model import codec, times
from crumbs.model.fields import AUTHORITIES, FOLDERS, POLICIES, TYPES
from crumbs.model.frontmatter import Document, trim
from crumbs.model.memory import Memory
from tests.fuzz.inputs import damaged, made_of, texts

FILE = "memory/note.md"

lines = texts.map(one_line)
phrases = lines.filter(bool)
instants = st.integers(0, 4 * 10**9).map(times.stamp)
VALUES = {
    "id": st.text("abefnoxy0189", min_size=1, max_size=10),
    "title": phrases,
    "type": st.sampled_from(list(TYPES)),
    "status": st.sampled_from(list(FOLDERS)),
    "pinned": st.booleans(),
    "confidence": st.integers(0, 100).map(lambda n: n / 100),
    "authority": st.sampled_from(AUTHORITIES),
    "policy": st.sampled_from(POLICIES),
    "verify_with": st.lists(lines, max_size=3).map("\n".join).map(str.strip),
    **dict.fromkeys(("created", "updated", "expires", "verified"), instants),
    **dict.fromkeys(("description", "subject", "evidence", "source", "author"), lines),
    **dict.fromkeys(("tags", "paths", "commands", "options"), st.lists(phrases, max_size=3, unique=True).map(tuple)),
    **dict.fromkeys(
        ("cites", "outcomes", "relations"),
        st.lists(st.dictionaries(st.sampled_from(["to", "text"]), lines, min_size=1), max_size=2).map(tuple),
    ),
}
pairs = st.sampled_from(list(VALUES)).flatmap(lambda key: st.tuples(st.just(key), VALUES[key]))
fields = st.lists(pairs, max_size=5).map(lambda found: {"id": "k3f9a2x7mq", "title": "Queue"} | dict(found))
bodies = made_of().map(lambda text: trim(unix_lines(text)))

BY_HAND = """---
# About the queue.
name: Jobs run on Dramatiq
description: >
  Folded over
  two lines.
type: decision  # For now.
tags:
  - queue
  # Not celery.
  - "a, b"
paths: [src/**, "*.{ts,tsx}"]
mine:
  nested: {a: 1}

metadata:
  keywords: worker, broker
relations:
- predicate: solves
  to: p81c0dhw2e
created: 2 March 2026
---

Background jobs run on Dramatiq.

---
Below a rule.
"""
files = damaged(st.just(BY_HAND), "title: ", "tags:", "status: ", "\n  ", "\n- ", "<<<<<<< a\n", "\n---\n")


def read(text):
    return codec.parse(text, FILE)[0]


@given(fields, bodies)
def test_every_kind_of_value_comes_back_and_is_the_same_to_pyyaml(given, body):
    written = Memory(**given, body=body, file=FILE)
    text = codec.render(written)
    assert codec.parse(text, FILE)[1] == []
    assert read(text).data("") == written.data("")
    for key, value in yaml.safe_load(text[4:].partition("\n---\n")[0]).items():
        value = times.stamp(value.timestamp()) if hasattr(value, "timestamp") else value
        assert (tuple(value) if isinstance(value, list) else value) == getattr(written, key)


def lengthened(value, padding):
    if isinstance(value, dict):
        return {key: lengthened(item, padding) for key, item in value.items()}
    return tuple(lengthened(item, padding) for item in value) if isinstance(value, tuple) else one_line(padding + value)


@given(fields, st.integers(0, 45), st.sampled_from([None, False]), st.sampled_from([2, 4]), st.booleans())
def test_what_pyyaml_writes_is_read(given, length, flow, indent, unicode):
    """It folds long values. In flow style, a `#` on a folded line is taken for a comment."""
    given |= {key: lengthened(given[key], "a " * length) for key in given.keys() & {"title", "options", "outcomes"}}
    flow = False if "#" in repr(given) else flow
    head = yaml.safe_dump(given | {"mine": [[]]}, default_flow_style=flow, indent=indent, allow_unicode=unicode)
    found, problems = codec.parse(f"---\n{head}---\nBody\n", FILE)
    assert ({key: getattr(found, key) for key in given}, found.body, problems) == (given, "Body", [])


@given(files, pairs)
def test_an_edit_of_any_file_changes_one_value(text, pair):
    edited = read(text).replace(**dict([pair]))
    assert read(codec.render(edited, text)).data("") == edited.data("")


def comments(document):
    return [line for line in map(str.lstrip, document.lines) if line[:1] == "#"]


@given(files, pairs)
def test_an_edit_keeps_other_keys_and_comment_lines(text, pair):
    before, after = Document(text), Document(codec.render(read(text).replace(**dict([pair])), text))
    for key in before.entries.keys() - {"id", "title", pair[0]}:
        assert after.entries[key].text() == before.entries[key].text()
    assert comments(after) == comments(before)
