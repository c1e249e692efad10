"""What is read from a note's text alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.anchors.errortext import error_lines, errors_quoted_in, likeness
from crumbs.anchors.table import PathTable
from crumbs.model.mentions import commands_in, defined_symbols, mentions_in, names_of_kind


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("See `src/db.py:10-24`, (util.ts) and **a/b.rs**.", "file", ["src/db.py", "util.ts", "a/b.rs"]),
        ("In ../../lib/a.go, @/hooks/b.ts and .../c/d.tsx", "file", ["lib/a.go", "hooks/b.ts", "c/d.tsx"]),
        ("`app/(auth)/[id]/page.tsx`", "file", ["app/(auth)/[id]/page.tsx"]),
        ("src/{a,b}.ts and src\\win\\c.cs", "file", ["src/a.ts", "src/b.ts", "src/win/c.cs"]),
        ("The Dockerfile, .env.local and [docs](docs/a.md#top)", "file", ["Dockerfile", ".env.local", "docs/a.md"]),
        ("配置在（src/配置.py）里", "file", ["src/配置.py"]),
        ("e.g. view.render, Node.js, src/*.py, https://example.com/a/b.html, ~/x/y.sh, v1.2", "file", []),
        ("All of `src/sync/` is generated", "folder", ["src/sync"]),
        ("Call cart.addItem(), then MAX_ITEMS; PDFs and HTML", "symbol", ["addItem", "MAX_ITEMS"]),
        ("#5251/#12, PR#77, issue 840, SHOP-142", "number", ["5251", "12", "77", "840", "SHOP-142"]),
        ("https://github.com/o/r/pull/913#top", "number", ["913"]),
        ("step #1, color #123abc, #000, lib#71, port 5433, UTF-16", "number", []),
        ("Merged as `4171f45bd`, not 1234567 or eafe11ed-faac-4406", "commit", ["4171f45"]),
        ("See [[Job_Queue|jobs]] and [more](sync-fixes.md)", "link", ["job-queue", "sync-fixes"]),
    ],
)
def test_what_a_text_names(text, kind, expected):
    assert sorted(names_of_kind(mentions_in(text), kind)) == sorted(expected)


def test_commands_and_errors_are_told_from_other_quotations():
    text = (
        '`pnpm install --frozen-lockfile` stops with "lockfile is missing a specifier", not `a => fail(a)`.\n\n'
        "It raised KeyError: no tenant in scope, again.\n\n```sh\n$ make clean\n```\n```\nfatal: bad tree object\n```"
    )
    assert commands_in(text) == ["pnpm install --frozen-lockfile", "make clean"]
    assert errors_quoted_in(text) == [
        "lockfile is missing a specifier",
        "fatal: bad tree object",
        "KeyError: no tenant in scope",
    ]


def test_a_message_inside_a_quoted_call_explains_the_error_that_prints_it_alone():
    note = '`PoolError::Misuse("concurrent checkout forbidden")` comes from the guard in `open("ledger tables")`.'
    errors = error_lines("Unhandled rejection: concurrent checkout forbidden", has_failed=True)
    assert likeness(errors, note) == ({"concurrent", "checkout", "forbidden"}, note)
    assert "ledger tables" not in errors_quoted_in(note)


def test_a_file_defines_its_functions_classes_and_constants_but_not_what_it_calls():
    code = "MAX_ITEMS = 5\nclass CartStore:\n    def add_item(self):\n        other_thing()\n"
    assert defined_symbols(code) == {"MAX_ITEMS", "CartStore", "add_item"}


@given(st.text(st.sampled_from('ab/._-#[](){},`"\n <>:1…é') | st.characters(), max_size=200))
def test_any_text_can_be_read(text):
    assert all(name == name.strip() and name for _, name in mentions_in(text) if _ != "link")
    assert likeness(error_lines(text, has_failed=True), text)[1] in text


@given(st.dictionaries(st.lists(st.text("ab.é ", min_size=1, max_size=3), min_size=1).map("/".join), st.text("xy ")))
def test_a_table_finds_exactly_the_paths_that_end_with_a_name(rows):
    table = PathTable.of(rows)
    assert table.rows() == rows
    for path, value in rows.items():
        name = "/".join(path.split("/")[-2:])
        assert table.get(path) == value
        assert table.ending_with(name) == {one: text for one, text in rows.items() if f"/{one}".endswith(f"/{name}")}
