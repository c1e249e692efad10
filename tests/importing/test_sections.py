import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.importing.sections import pieces, sections


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Intro\n# A\none\n## B\ntwo\n# C\nthree", [("", "Intro"), ("A", "one"), ("A › B", "two"), ("C", "three")]),
        ("# A\n```sh\n# comment\n```", [("A", "```sh\n# comment\n```")]),
        ("# A\n````\n```\n# no\n```\n````\n# B\nx", [("A", "````\n```\n# no\n```\n````"), ("B", "x")]),
        ("# A\n- ~~~\n# no\n  ~~~\n# B\nx", [("A", "- ~~~\n# no\n  ~~~"), ("B", "x")]),
        ("# A\n```x``` is inline\n# B\ny", [("A", "```x``` is inline"), ("B", "y")]),
        ("# CLAUDE.md\n## Tests\nRun them.", [("Tests", "Run them.")]),
        ("# Rules\n## Never push to main", [("Rules › Never push to main", "Never push to main")]),
        ("## C# ##\n#123 is fixed", [("C#", "#123 is fixed")]),
        ("Tests\n=====\none\n\nUnit\n----\ntwo", [("Tests", "one"), ("Tests › Unit", "two")]),
        ("Use pnpm.\n---\nNot npm.", [("", "Use pnpm.\n---\nNot npm.")]),
        ("# A\nx\n<!--\n# old\n-->", [("A", "x\n<!--\n# old\n-->")]),
        ("<!-- toc -->\n\n---\n# A\nx", [("A", "x")]),
    ],
)
def test_sections(text, expected):
    assert [(section.title, section.text) for section in sections(text)] == expected


@given(st.sampled_from(["word ", "缓存", "a line\n", "one\n\n", "x"]), st.integers(1, 200_000))
def test_pieces_fit_and_lose_nothing(unit, size):
    text = unit * (size // len(unit.encode()) + 1)
    parts = list(pieces(text))
    assert all(0 < len(part.encode()) <= 64 * 1024 for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
