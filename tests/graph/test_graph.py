"""Reading the graph: what is in it, paths through it, its faults and its drawings."""

import json
import random

import pytest

from crumbs.graph import diagram
from crumbs.graph import wording as relations
from crumbs.graph.edges import Edge
from crumbs.graph.hints import hints_among
from crumbs.graph.links import links_in
from crumbs.graph.queries import around, doctor, graph, path
from crumbs.graph.relate import relate, unrelate
from crumbs.graph.spellings import alike
from crumbs.graph.walk import cycles
from crumbs.memories import revise
from crumbs.model.memory import Memory
from crumbs.sharing.share import share


def note(box, id, *records, body="", more=""):
    listed = "relations:\n" * bool(records) + "".join(f"  - {{{record}}}\n" for record in records)
    box.drop(f"{id}.md", f"---\nid: {id}\n{more}{listed}---\n{body or id.upper()}\n")


def test_an_empty_graph_creates_nothing(box):
    assert box.run("graph").stdout.startswith("No relations")
    assert not (box.crumbs_home / "projects").exists()


def test_a_path_gives_each_edges_direction_and_one_of_three_answers(box, user, save):
    a, b, c, d, alone = map(save, ("Alpha", "Beta", "Gamma", "Delta", "Alone"))
    relate(user, a, "depends_on", b)
    relate(user, c, "supports", b, evidence="the log")
    relate(user, c, "precedes", d)
    data = path(user, a, d, depth=3)
    assert [node["id"] for node in data["nodes"]] == [a, b, c, d]
    assert [edge["direction"] for edge in data["edges"]] == ["forward", "backward", "forward"]
    assert box.run("graph", "path", a, c).stdout.splitlines() == [
        "Found, in 2 steps:",
        f"{a}  Alpha  (fact)",
        f"  -depends_on-> {b}  Beta  (fact)",
        f"  <-supports- {c}  Gamma  (fact)",
        "      evidence: the log",
    ]
    assert box.run("graph", "path", a, d, "--depth", 2, code=1).stdout.startswith("Truncated")
    assert path(user, a, alone, depth=3)["outcome"] == "not_found"


def test_paths_follow_links_and_entities_but_no_hint_and_no_agent_unless_asked(user, agent, save):
    a, b = save("Alpha", tags=["x", "y"]), save("Beta", tags=["X", "y"])
    assert [(edge["kind"], edge["evidence"]) for edge in graph(user)["edges"]] == [("hint", "x, y")]
    assert path(user, a, b, include_inferred=True)["outcome"] == "not_found"
    guess = save("Guess", agent)
    relate(agent, guess, "supports", a)
    assert (path(user, guess, a)["outcome"], path(user, guess, a)["needs_inferred"]) == ("not_found", True)
    assert path(user, guess, a, include_inferred=True)["outcome"] == "found"
    linking = save("See [[alpha|that]].")
    relate(user, a, "depends_on", entity="Redis")
    assert [edge["kind"] for edge in path(user, linking, "redis")["edges"]] == ["link", "relation"]


def test_of_two_equally_short_paths_the_surer_one_wins(box, user):
    note(box, "a", "predicate: supports, to: b, confidence: 0.4", "predicate: supports, to: c")
    note(box, "b", "predicate: supports, to: d"), note(box, "c", "predicate: supports, to: d"), note(box, "d")
    assert [node["id"] for node in path(user, "a", "d")["nodes"]] == ["a", "c", "d"]


def test_around_goes_by_distance_and_a_hint_leads_no_further(box, user):
    note(box, "a", "predicate: blocks, to: b", more="tags: [x, y]\n")
    note(box, "b", "predicate: coexists_with, to: c"), note(box, "c"), note(box, "far")
    note(box, "hinted", "predicate: blocks, to: far", more="tags: [x, y]\n")
    data = around(user, "a", depth=2)
    assert {node["id"]: node["distance"] for node in data["nodes"]} == {"a": 0, "b": 1, "c": 2, "hinted": 1}
    assert "  -coexists_with- c  C  (fact)" in relations.around(data, 0)
    assert around(user, "a", depth=2, limit=2)["truncated"]


def test_retired_memories_appear_as_ends_and_in_history(user, save):
    first = save("Cron")
    second = save("Celery", supersedes=[first])
    third = save("Dramatiq", supersedes=[second])
    assert [(edge["from"], edge["to"]) for edge in graph(user)["edges"]] == [(third, second)]
    assert len(graph(user, history=True)["edges"]) == len(path(user, third, first)["edges"]) == 2


def test_an_edge_follows_a_memory_into_the_team_store(user, save):
    a, b = save("Alpha"), save("Beta")
    relate(user, a, "depends_on", b)
    shared = share(user, b)["memory"]["id"]
    assert ([edge["to"] for edge in graph(user)["edges"]], doctor(user)["findings"]) == ([shared], [])
    assert unrelate(user, a, "depends_on", shared)["outcome"] == "removed"


def test_filters_and_a_limit_leave_no_edge_without_its_ends(user, save):
    hub, spokes, _ = save("Hub", type="decision"), [save(f"Spoke {n}") for n in range(3)], save("Alone")
    for spoke in spokes:
        relate(user, spoke, "supports", hub)
    relate(user, spokes[0], "depends_on", entity="Redis")
    data = graph(user, limit=2)
    assert ({node["id"] for node in data["nodes"]}, len(data["edges"]), data["total"]) == ({hub, spokes[0]}, 1, 5)
    assert (len(graph(user, type="decision")["edges"]), graph(user, isolated=True)["total"]) == (3, 6)


def test_doctor_names_each_fault_and_its_remedy_works(box, user):
    note(box, "a", "predicate: blocks, to: gone", "predicate: blocks, to: a", "to: b", "predicate: precedes, to: b")
    note(box, "b", "predicate: precedes, to: a", "predicate: likes, to: a", body="See [[nothing]].")
    note(box, "c", "predicate: depends_on, to: old", "predicate: supersedes, to: a")
    note(box, "d", "predicate: supports, to: c", "predicate: contradicts, to: c"), note(box, "old")
    revise.forget(user, "old")
    findings = box.json("graph", "doctor", code=1)["findings"]
    assert [finding["kind"] for finding in findings[:3]] == ["dangling", "loop", "malformed"]
    warnings = {"cycle", "unknown_predicate", "broken_link", "retired_target", "not_retired", "tension"}
    assert {finding["kind"] for finding in findings[3:]} == warnings
    for finding in (finding for finding in findings if "--remove" in finding["message"]):
        box.run(*finding["message"].split("`")[-2].split()[1:])
    left = {finding["kind"] for finding in doctor(user)["findings"]}
    assert left == {"malformed", "cycle", "unknown_predicate", "broken_link", "tension"}


def test_links_are_not_looked_for_in_code():
    text = "[[A#part]] `[[b]]` if [[ -f x ]] m[[1]] [[C# tips|c]]\n```toml\n[[tool.x]]\n```\n[[A]] [[é]]"
    assert links_in(text) == ["A", "C# tips", "é"]


def test_a_code_block_ends_only_at_its_own_fence():
    assert links_in("````md\n```\n[[quoted]]\n```\n````\n[[A]]") == ["A"]
    assert links_in("- ```sh\n  [[quoted]]\n  ```\n[[A]]") == ["A"]


def test_hints_grow_with_the_memories_and_not_with_their_pairs():
    same = [Memory(id=str(n), tags=("a", "b")) for n in range(2000)]
    assert (len(hints_among(same, [])), len(hints_among(same[:3], []))) == (1999, 3)
    pick = random.Random(1)
    many = [Memory(id=str(n), tags=tuple(pick.sample("abcdefghijkl", 9))) for n in range(500)]
    assert 0 < len(hints_among(many, [])) <= 3 * len(many)


def test_a_long_circle_is_found_and_a_diamond_is_none():
    assert [len(c) for c in cycles(Edge(str(n), "blocks", str((n + 1) % 5000)) for n in range(5000))] == [5000]
    assert list(cycles(Edge(a, "blocks", b) for a, b in ("ab", "ac", "bd", "cd"))) == []


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        *(("auth-service", "Auth Service", True), ("the billing API", "API billing", True)),
        *(("Kubernetes", "Kuberentes", True), ("Café", "cafe", True), ("Node", "Node.js", True)),
        *(("Python 2", "Python 3", False), ("shard-1", "shard-12", False), ("C", "C++", False)),
        *(("Redis", "Redux", False), ("数据库", "服务器", False), ("!", "?", False)),
    ],
)
def test_similar_names(one, other, expected):
    assert bool(alike({"1": one, "2": other})) == expected


def test_drawings_escape_any_title(box, user, save):
    relate(user, save("Text", title='end"] --> <b>&lt; `x` \\N #1; %% _a_ 日本'), "depends_on", entity="a|b\\")
    data = json.loads(box.run("graph", "--format", "json").stdout)
    assert diagram.mermaid(data).splitlines()[1:] == [
        '  n1["end#34;#93; #45;#45;#62; #60;b#62;#38;lt#59; #96;x#96; #92;N #35;1#59; #37;#37; #95;a#95; 日本"]',
        '  n2(["a#124;b#92;"])',
        '  n1 -->|"depends_on"| n2',
    ]
    drawn = box.run("graph", "--format", "dot").stdout
    assert r'label="end\"] --> <b>&amp;lt; `x` \\N #1; %% _a_ 日本"' in drawn
    assert r'n2 [label="a|b\\"' in drawn
