"""Making and removing edges, and who may."""

import os

import pytest

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.graph.entities import entities, rename_entity
from crumbs.graph.queries import doctor, graph, path
from crumbs.graph.relate import relate, unrelate
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.recall.recall import list_memories, show
from crumbs.review import inbox
from tests.sandbox import snapshot


def edges(ctx, *keys):
    return [tuple(edge[key] for key in ("from", "predicate", "to", *keys)) for edge in graph(ctx)["edges"]]


def test_an_edge_is_a_record_in_its_sources_file(user, save):
    a, b = save("Jobs run on Dramatiq"), save("Redis is the broker")
    data = relate(user, a, "Depends-On", "Redis is the broker", evidence='see "a: {b}", # c\nand d')
    record = {"predicate": "depends_on", "to": b, "evidence": 'see "a: {b}", # c and d', "authority": "user"}
    assert (data["outcome"], show(user, a)["memory"]["relations"]) == ("related", [record])
    assert relate(user, a, "depends_on", b)["outcome"] == "unchanged"
    assert unrelate(user, a, "depends_on", b)["outcome"] == "removed"
    assert show(user, a)["memory"]["relations"] == []
    with pytest.raises(NotFound, match="has no relation"):
        unrelate(user, a, "depends_on", b)


def test_an_agents_edge_is_capped_until_the_user_says_it_too(user, agent, save):
    a, b = save("One", agent), save("Two", agent)
    assert relate(agent, a, "supports", b, confidence=0.9, evidence="seen")["edge"]["confidence"] == 0.5
    assert relate(user, a, "supports", b)["outcome"] == "updated"
    assert relate(agent, a, "supports", b, evidence="planted")["outcome"] == "unchanged"
    assert edges(user, "confidence", "inferred", "evidence") == [(a, "supports", b, 1.0, False, "seen")]
    with pytest.raises(CrumbsError, match="Only the user"):
        unrelate(agent, a, "supports", b)


def test_a_contradiction_is_one_edge_from_either_end(user, save):
    a, b = save("Port 5432"), save("Port 5433")
    relate(user, a, "contradicts", b)
    assert relate(user, b, "contradicts", a)["outcome"] == "unchanged"
    assert relate(user, b, "contradicts", a, evidence="psql")["outcome"] == "updated"
    assert edges(user, "evidence") == [(a, "contradicts", b, "psql")]
    unrelate(user, b, "contradicts", a)
    assert edges(user) == []


def test_supersedes_retires_and_restore_takes_it_back(user, save):
    old, new = save("Jobs run on Celery"), save("Jobs run on Dramatiq")
    data = relate(user, new, "supersedes", old, evidence="lost tasks")
    assert (data["memory"]["supersedes"], data["superseded"][0]["status"]) == ([old], "superseded")
    assert edges(user, "evidence") == [(new, "supersedes", old, "lost tasks")]
    assert relate(user, new, "supersedes", old)["outcome"] == "unchanged"
    with pytest.raises(CrumbsError, match="crumbs restore"):
        unrelate(user, new, "supersedes", old)
    revise.restore(user, old)
    assert edges(user) == []


def test_superseding_the_teams_memory_contests_it(user, save):
    theirs, ours = save("Deploy on Fridays", scope="team"), save("Never deploy on Fridays")
    assert [m["id"] for m in relate(user, ours, "supersedes", theirs)["contested"]] == [theirs]
    assert edges(user) == [(ours, "contradicts", theirs)]
    with pytest.raises(CrumbsError, match="The team cannot see"):
        relate(user, theirs, "supports", ours)


def test_a_problem_is_open_until_an_active_memory_solves_it(user, save):
    problem, fix = save("Tasks get lost", type="problem"), save("Acknowledge late")
    assert [node["id"] for node in doctor(user)["open_problems"]] == [problem]
    relate(user, fix, "solves", problem)
    assert doctor(user)["open_problems"] == []
    revise.forget(user, fix)
    assert [node["id"] for node in doctor(user)["open_problems"]] == [problem]


@pytest.mark.parametrize(
    ("predicate", "from_the_users"), [("supports", True), ("supersedes", False), ("contradicts", False)]
)
def test_over_mcp_an_edge_that_touches_the_users_memory_waits(box, user, agent, save, predicate, from_the_users):
    ours, theirs = save("Never push to main"), save("Pushing is fine", agent)
    a, b = (ours, theirs) if from_the_users else (theirs, ours)
    before = snapshot(box.memory_folder)
    first, second = (relate(agent, a, predicate, b, confirmed=True) for _ in range(2))
    assert (first["outcome"], first["memory"]["id"]) == ("pending", second["memory"]["id"])
    assert snapshot(box.memory_folder) == before
    assert [path(user, a, b, include_inferred=flag)["outcome"] for flag in (False, True)] == ["not_found", "found"]
    (waiting,) = inbox.inbox(user)["memories"]
    assert [m["id"] for m in waiting["awaiting"]] == [ours] * (predicate == "supersedes")
    assert inbox.accept(user, [waiting["id"]])["results"][0]["outcome"] == "accepted"
    assert edges(user, "authority", "confidence") == [(a, predicate, b, "user", 1.0)]
    statuses = {m["id"]: m["status"] for m in list_memories(user, all=True)["memories"]}
    assert statuses == {theirs: "active", ours: "superseded" if predicate == "supersedes" else "active"}


def test_a_rejected_edge_is_not_proposed_again_and_never_becomes_a_memory(user, agent, save):
    a, b = save("One"), save("Two")
    id = relate(agent, a, "blocks", b)["memory"]["id"]
    with pytest.raises(UsageError, match="proposes a relation"):
        inbox.accept(user, [id], type="rule")
    inbox.reject(user, [id])
    with pytest.raises(CrumbsError, match="rejected"):
        relate(agent, a, "blocks", b)
    assert graph(user, history=True)["edges"] == []
    assert revise.restore(user, id)["memory"]["status"] == "pending"


def test_accepting_all_keeps_every_edge_of_one_source_and_drops_one_that_lost_an_end(user, agent, save):
    a, b, c, gone = map(save, ("One", "Two", "Three", "Four"))
    for other in (b, c, gone):
        relate(agent, a, "precedes", other)
    os.remove(show(user, gone)["memory"]["path"])
    assert sorted(r["outcome"] for r in inbox.accept(user, all=True)["results"]) == ["accepted"] * 2 + ["unchanged"]
    assert (sorted(to for *_, to in edges(user)), inbox.inbox(user)["memories"]) == (sorted([b, c]), [])


def test_secrets_stay_out_of_evidence_and_entities(box, user, save):
    token = "ghp_" + "a1B2" * 9
    assert relate(user, save("One"), "depends_on", entity=f"key {token}", evidence=token)["redacted"]
    assert not any(token.encode() in content for content in snapshot(box.crumbs_home).values())


def test_entities_are_one_whatever_their_case_and_can_be_joined(user, save):
    a, b = save("One"), save("Two")
    for id, name in ((a, "Postgres"), (b, "postgres"), (b, "PostgreSQL"), (b, "Redis")):
        relate(user, id, "depends_on", entity=name)
    assert entities(user, similar=True)["groups"] == [["entity:postgres", "entity:postgresql"]]
    assert len(rename_entity(user, "postgres", "PostgreSQL")["memories"]) == 2
    assert [(row["name"], len(row["mentioned_by"])) for row in entities(user)["entities"]] == [
        ("PostgreSQL", 2),
        ("Redis", 1),
    ]
    assert len(show(user, b)["memory"]["relations"]) == 2
    with pytest.raises(NotFound, match="did you mean 'Redis'"):
        rename_entity(user, "Reddis", "x")


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("relate One dependson Two", 2, "did you mean depends_on?"),
        ("relate One likes Two", 2, "use one of caused_by"),
        ("relate One blocks", 2, "one target"),
        ("relate One blocks Two --to-entity X", 2, "one target"),
        ("relate One blocks --to-entity=", 2, "name is empty"),
        ("relate One supersedes --to-entity X", 2, "Only a memory"),
        ("relate One blocks Two --confidence nan", 2, "from 0 to 1"),
        ("relate One blocks Two --confidence high", 2, "from 0 to 1"),
        ("relate One blocks One", 1, "itself"),
        ("relate One blocks Gone", 1, "crumbs restore"),
        ("relate Gone blocks One", 1, "crumbs restore"),
        ("relate One blocks Nine", 1, "No memory"),
        ("graph around entity:Nine", 1, "No relation names the entity"),
        ("graph path One Two --depth 0", 2, "1 or more"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(box, user, save, words, code, said):
    save("One"), save("Two"), revise.forget(user, save("Gone"))
    before = snapshot(box.crumbs_home / "projects")
    assert said in box.run(*words.split(), code=code).stderr
    assert snapshot(box.crumbs_home / "projects") == before


def test_a_memory_whose_relation_has_a_from_is_still_a_memory(box, user, save):
    other = save("Other")
    box.drop(
        "a.md", f"---\nid: a\nstatus: pending\nrelations:\n  - {{from: x, predicate: blocks, to: {other}}}\n---\nText\n"
    )
    assert inbox.accept(user, ["a"])["results"][0]["memory"]["body"] == "Text"
    assert edges(user, "proposal") == [("a", "blocks", other, None)]


def test_one_undo_reverts_a_rename_in_every_store(user, save):
    for id in (save("The cache"), save("Any cache", scope="global")):
        relate(user, id, "depends_on", entity="Reddis")
    rename_entity(user, "Reddis", "Redis")
    undo(user)
    assert [row["name"] for row in entities(user)["entities"]] == ["Reddis"]


def test_a_bare_name_is_told_how_to_be_an_entity(box):
    box.remember("Jobs")
    assert "write entity:NAME" in box.run("relate", "Jobs", "depends_on", "Redis", code=1).stderr
