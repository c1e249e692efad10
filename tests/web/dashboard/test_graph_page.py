import os
import subprocess
from itertools import combinations, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.web.dashboard.layout import lay_out
from tests.sandbox import CRUMBS
from tests.web.dashboard.pages import Page

pytestmark = pytest.mark.slow


def page_of(box, *words, code=0):
    return Page(box.run("graph", *words, "--format", "html", code=code).stdout)


def boxes(page):
    return [its["title"] for _, its in page.tags if its.get("class", "").startswith("node")]


def test_the_page_has_the_nodes_and_edges_of_the_json(box):
    assert "Nothing is related yet" in page_of(box).text
    jobs, lost, other = (box.remember(text)["id"] for text in ("Jobs run on Dramatiq", "Jobs were lost", "Tabs"))
    box.run("relate", jobs, "solves", lost, "--confirmed")
    box.run("relate", jobs, "depends_on", "--to-entity", "Redis", "--confirmed")
    for words in ([], ["--isolated"], ["around", "Redis"], ["path", lost, "Redis"]):
        data, page = box.json("graph", *words), page_of(box, *words)
        assert sorted(boxes(page)) == sorted(node["title"] for node in data["nodes"])
        assert page.panels["edges"].startswith(f"Edges {len(data['edges'])} ")
        assert {Path(node["path"]).as_uri() for node in data["nodes"] if node["path"]} == set(page.links)
        assert "Jobs run on Dramatiq depends on Redis" in page.panels["edges"]
    assert "No chain of edges" in page_of(box, "path", jobs, other, code=1).text


def test_two_edges_between_the_same_memories_both_have_a_label(box):
    ids = [box.remember(f"Step {n}")["id"] for n in range(7)]
    for source, target in pairwise(ids):
        box.run("relate", source, "precedes", target, "--confirmed")
    box.run("relate", ids[1], "depends_on", ids[0], "--confirmed")
    page = page_of(box)
    assert sum(tag == "text" for tag, _ in page.tags) == 7
    assert "stated" in page.text and "shared tags" not in page.text


def test_a_large_graph_is_cut_and_says_so(box):
    folder = box.drop("hub.md", "Hub").parent
    for n in range(319):
        (folder / f"{n}.md").write_text(f"---\ntitle: Spoke {n}\n---\n\nSee [[Hub]].")
    page = page_of(box)
    assert len(boxes(page)) == 300 and "This is 300 of 320 nodes" in page.text
    assert len(boxes(page_of(box, "--limit", "400"))) == 320


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_it_prints_a_path(box):
    ours, theirs = os.openpty()
    subprocess.run([*CRUMBS, "graph", "--format", "html"], stdout=theirs, env=box.env, cwd=box.project, check=True)
    path = Path(os.read(ours, 4096).decode().strip())
    for descriptor in (ours, theirs):
        os.close(descriptor)
    assert path.is_relative_to(box.crumbs_home / "state") and "How memories relate" in path.read_text(encoding="utf-8")


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 25), st.sampled_from(["relation", "hint"])), max_size=60))
def test_no_nodes_overlap_and_no_edge_skips_a_level(triples):
    edges = [{"from": str(a), "to": str(b), "kind": kind} for a, b, kind in triples if a != b]
    pieces = lay_out([str(n) for n in range(26)], edges)
    assert sorted(id for piece in pieces for id in piece.places) == sorted(
        {e[k] for e in edges for k in ("from", "to")}
    )
    assert all(any(edge in piece.edges for piece in pieces) for edge in edges if edge["kind"] != "hint")
    for piece in pieces:
        assert all(a.level != b.level or abs(a.slot - b.slot) >= 1 for a, b in combinations(piece.places.values(), 2))
        assert all(abs(piece.places[edge["from"]].level - piece.places[edge["to"]].level) <= 1 for edge in piece.edges)
