import pytest

from tests.llm.server import Raw

FACT, QUESTION = "We dropped Celery because it lost tasks.", "why did we drop Celery?"


@pytest.fixture
def id(box):
    box.remember("The logo is blue.")
    return box.remember(FACT)["id"]


def test_with_no_backend_the_memories_are_printed(box, id):
    shown = box.run("answer", QUESTION).stdout
    assert shown.startswith(f"{id}  {FACT}") and "crumbs backend" in shown


def test_the_answer_names_the_memories_it_rests_on(box, model, id):
    model.default = {"answer": "It lost tasks.", "ids": [id, "invented00"]}
    assert box.run("answer", QUESTION).stdout.startswith(f"It lost tasks.\n\n{id}  {FACT}")
    data = box.json("answer", QUESTION + " ghp_" + "a1" * 18)
    assert (data["answer"], data["cited"], data["backend"]) == ("It lost tasks.", [id], "openai")
    assert FACT in model.sent[1] and "logo" not in model.sent[1] and "ghp_" not in model.sent[1]


@pytest.mark.parametrize(
    ("reply", "opening"),
    [({"answer": "It was slow.", "ids": ["invented00"]}, "The model found no answer"), (Raw(401), "No model answered")],
)
def test_the_memories_stand_in_for_an_unfounded_or_missing_answer(box, model, id, reply, opening):
    model.default = reply
    shown = box.run("answer", QUESTION).stdout
    assert shown.startswith(opening) and FACT in shown and "slow" not in shown


def test_no_model_is_asked_about_nothing(box, model, id):
    assert box.run("answer", "where is kubernetes?").stdout.startswith("No memory matches.")
    assert model.requests == []
