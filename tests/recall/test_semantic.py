import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crumbs.mcp import wording
from crumbs.memories.remember import remember
from crumbs.recall import semantic
from crumbs.recall.endpoint_health import check_embeddings
from crumbs.recall.recall import recall

TOPICS = (("car", "automobile", "vehicle"), ("soup", "broth"), ("tax",))


@pytest.fixture
def endpoint(box):
    """A model that knows three topics. `batches` is what it was sent, and `reply` replaces its answer.

    `refuse` sees each batch first, and may give a status and a message.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            server.batches.append(texts)
            vectors = [[0.1, *(sum(word in text.lower() for word in topic) for topic in TOPICS)] for text in texts]
            rows = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)][::-1]
            status, message = server.refuse(texts) or (200, "")
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"error": message} if message else server.reply or {"data": rows}).encode())

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.batches, server.reply = [], None
    server.refuse = lambda texts: None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for text in ("The automobile is parked outside", "Broth is served at noon", "Tax is due in April"):
        remember(box.ctx(), text)
    box.env |= {"CRUMBS_EMBEDDINGS_URL": f"http://127.0.0.1:{server.server_port}", "CRUMBS_EMBEDDINGS_MODEL": "one"}
    yield server
    server.shutdown()
    server.server_close()


def found(box, query, **options):
    return [memory["body"] for memory in box.json("recall", query, **options)["memories"]]


def test_meaning_finds_what_words_do_not_and_is_off_by_default(box, endpoint):
    assert found(box, "vehicle", env={"CRUMBS_EMBEDDINGS_URL": ""}) == []
    assert found(box, "vehicle") == ["The automobile is parked outside"]


def test_the_nearest_memory_is_no_answer_unless_it_is_close(box, endpoint):
    # Like some real models, this one gives any two texts a high cosine.
    vectors = {"vehicle": [3, 1, 0, 0, 0], "weather": [3, 1.5, 0, 0, 3.6]}
    vectors |= {CAR: [3, 1.5, 0, 0, 0], "Broth is served at noon": [3, -1, 1, 0, 0]}
    vectors["Tax is due in April"] = [3, -1, 0, 1, 0]

    def answer(texts):
        endpoint.reply = {"data": [{"index": n, "embedding": vectors[text]} for n, text in enumerate(texts)]}

    endpoint.refuse = answer
    assert found(box, "vehicle") == [CAR]
    assert found(box, "weather") == []


def test_vectors_are_batched_and_cached_by_model_and_content(box, endpoint):
    found(box, "vehicle")
    box.drop("new.md", "Soup needs DB_PASSWORD=" + "hunter2")
    found(box, "vehicle")
    found(box, "vehicle", env={"CRUMBS_EMBEDDINGS_MODEL": "two"})
    assert [len(batch) for batch in endpoint.batches] == [1, 3, 1, 1, 1, 4]
    assert "hunter2" not in str(endpoint.batches)


def test_meaning_never_outranks_an_exact_match(box, endpoint):
    exact = box.remember("Tax forms and soup recipes and broth stock are kept in the vehicle")["body"]
    assert found(box, "vehicle") == [exact, "The automobile is parked outside"]


@pytest.mark.parametrize("reply", [None, {"data": []}, {"data": [{"embedding": "x"}]}, {"data": [{"embedding": [0]}]}])
def test_a_dead_or_babbling_endpoint_falls_back_and_says_so(box, endpoint, reply):
    endpoint.reply = reply
    if reply is None:
        endpoint.shutdown()
        endpoint.server_close()
    done = box.run("recall", "tax")
    assert ("Tax is due" in done.stdout, "embeddings" in box.log) == (True, True)
    assert done.stderr.startswith("Semantic recall is not working")
    assert box.json("recall", "tax")["warnings"] == [done.stderr.strip()]
    assert done.stderr.strip() in wording.recalled(recall(box.ctx(), "tax"), time.time())
    assert box.run("answer", "tax").stderr == done.stderr
    findings = box.json("doctor", code=None)["findings"]
    assert [finding["level"] for finding in findings if finding["area"] == "embeddings"] == ["warning"]


def test_no_hook_calls_the_endpoint(box, endpoint):
    assert "automobile" in box.injected("UserPromptSubmit", {"prompt": "where is the automobile parked?"})
    box.injected()
    assert endpoint.batches == []


CAR = "The automobile is parked outside"


def recalled(box, query="vehicle", later=0):
    """The bodies that were found, and the warnings as one text."""
    result = recall(box.ctx(clock=lambda: time.time() + later), query)
    return [memory["body"] for memory in result["memories"]], " ".join(result.get("warnings", []))


def levels(box):
    return [finding.level for finding in check_embeddings(box.ctx())]


def add_notes(box, count):
    for number in range(count):
        box.drop(f"note-{number}.md", f"Note number {number}")


def sizes(endpoint):
    return [len(batch) for batch in endpoint.batches]


@pytest.mark.parametrize("status", [200, 400, 413, 422, 500])
def test_a_refused_batch_is_halved_and_the_size_is_kept(box, endpoint, status):
    add_notes(box, 29)
    endpoint.refuse = lambda texts: len(texts) > 10 and (status, "batch size is invalid")
    assert recalled(box) == ([CAR], "")
    assert (sizes(endpoint), levels(box)) == ([1, 32, 16, 8, 8, 8, 8], ["ok"])


def test_a_refused_text_is_left_out_for_a_day(box, endpoint):
    add_notes(box, 40)
    endpoint.refuse = lambda texts: "Note number 7" in texts and (500, "input is too large to process")
    bodies, warning = recalled(box)
    assert (bodies, "leaves out 1 memory" in warning, levels(box)) == ([CAR], True, ["warning"])
    accepted = [text for batch in endpoint.batches if "Note number 7" not in batch for text in batch]
    assert (len(accepted), len(endpoint.batches) < 16) == (43, True)

    endpoint.batches.clear()
    assert (recalled(box), endpoint.batches) == (([CAR], ""), [["vehicle"]])
    endpoint.refuse = lambda texts: None
    recalled(box, later=86_500)
    assert (endpoint.batches[-1], levels(box)) == (["Note number 7"], ["ok"])


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        ((401, "bad key"), "check the API key"),
        ((429, "insufficient_quota"), "quota is spent"),
        ((400, "insufficient_quota"), "quota is spent"),
        ((429, "slow down"), "try again later"),
        ((503, "loading"), "loading"),
    ],
)
def test_other_failures_are_not_halved_and_pass(box, endpoint, refusal, remedy):
    endpoint.refuse = lambda texts: len(texts) > 1 and refusal
    assert remedy in recalled(box)[1]
    assert remedy in recalled(box)[1]
    assert (sizes(endpoint), levels(box)) == ([1, 3], ["warning"])
    endpoint.refuse = lambda texts: None
    assert (recalled(box, later=61), levels(box)) == (([CAR], ""), ["ok"])


def test_an_endpoint_that_breaks_midway_puts_no_blame_on_a_text(box, endpoint):
    endpoint.refuse = lambda texts: len(endpoint.batches) > 1 and (500, "crashed")
    assert "crashed" in recalled(box)[1]
    endpoint.refuse = lambda texts: None
    assert (recalled(box, later=61), sizes(endpoint)[-1]) == (([CAR], ""), 3)


def test_a_batch_that_takes_too_long_is_smaller_next_time(box, endpoint, monkeypatch):
    released = threading.Event()
    endpoint.refuse = lambda texts: len(texts) > 1 and released.wait(30) and None
    with monkeypatch.context() as patch:
        patch.setattr(semantic, "_FILLING_SECONDS", 1)
        assert "did not answer" in recalled(box)[1]
    released.set()
    assert (recalled(box, later=61), sizes(endpoint)) == (([CAR], ""), [1, 3, 1, 1, 1, 1])


def test_a_question_that_is_too_long_does_not_rest_the_endpoint(box, endpoint):
    endpoint.refuse = lambda texts: "a long one" in texts and (400, "the input length exceeds the context length")
    assert "larger context" in recalled(box, "a long one")[1]
    assert recalled(box) == ([CAR], "")
