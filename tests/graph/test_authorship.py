"""An edge stays its author's, whatever becomes of the memory that holds it."""

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.graph import queries as graph
from crumbs.graph.relate import relate
from crumbs.history.undo import undo
from crumbs.memories.remember import remember
from crumbs.memories.revise import edit
from crumbs.records.session import record_session
from crumbs.review import inbox
from crumbs.sharing.share import share


def confidences(ctx):
    return [edge["confidence"] for edge in graph.graph(ctx)["edges"] if edge["kind"] == "relation"]


def test_an_agents_edge_is_not_raised_with_its_memory(box, user, agent, save):
    queue = save("The queue is Celery")
    edit(user, save("It has four workers", agent, refines=[queue]), confirmed=True)
    save("The broker is Redis")
    save("The broker is Redis", box.ctx(), coexists=[queue])
    edit(user, record_session(agent, "Tuned it", decisions=["Retry twice"])["memory"]["id"], confirmed=True)
    assert confidences(user) == [0.5] * 3
    save("It has four workers", refines=[queue])
    assert sorted(confidences(user)) == [0.5, 0.5, 1]


def test_a_repeated_text_does_not_refine_itself(user, save):
    assert remember(user, "The queue is Celery", refines=[save("The queue is Celery")])["memory"]["relations"] == []


@pytest.mark.parametrize("order", [1, -1])
def test_colleagues_get_both_ends_of_a_shared_edge(box, user, agent, save, order):
    queue = save("The queue is Celery")
    with pytest.raises(CrumbsError, match="The team cannot see"):
        save("It has four workers", scope="team", refines=[queue])
    for id in (queue, save("It has four workers", agent, refines=[queue]))[::order]:
        share(user, id)
    colleague = box.ctx(env={"CRUMBS_HOME": str(box.root / "colleague")})
    assert (confidences(colleague), graph.doctor(colleague)["findings"]) == ([0.5], [])


def test_edges_follow_an_accepted_edit_but_not_a_replacement(user, agent, save):
    problem, fix = save("Deploys lose tasks", type="problem"), save("Acknowledge late")
    relate(user, fix, "solves", problem)
    edit(agent, problem, text="Deploys lose queued tasks"), edit(agent, fix, tags=["jobs"])
    relate(user, fix, "depends_on", entity="Celery")
    relate(agent, fix, "depends_on", entity="Redis")
    assert {result["outcome"] for result in inbox.accept(user, all=True)["results"]} == {"accepted"}
    assert len(graph.path(user, "Deploys lose queued tasks", "Redis")["edges"]) == 2
    assert len(graph.path(user, "Acknowledge late", "Celery")["edges"]) == 1
    assert (graph.doctor(user)["findings"], graph.doctor(user)["open_problems"]) == ([], [])
    undo(user)
    assert len(inbox.inbox(user)["memories"]) == 3 and graph.path(user, problem, "Celery")["outcome"] == "found"

    inbox.reject(user, all=True)
    save("Deploys still lose tasks", agent, supersedes=[problem])
    inbox.accept(user, all=True)
    assert [node["title"] for node in graph.doctor(user)["open_problems"]] == ["Deploys still lose tasks"]
