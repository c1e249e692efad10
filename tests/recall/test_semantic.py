import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crumbs.memories.remember import remember

TOPICS = (("car", "automobile", "vehicle"), ("soup", "broth"), ("tax",))


@pytest.fixture
def endpoint(box):
    """A model that knows three topics. `batches` is what it was sent, and `reply` replaces its answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            server.batches.append(texts)
            vectors = [[0.1, *(sum(word in text.lower() for word in topic) for topic in TOPICS)] for text in texts]
            rows = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)][::-1]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(server.reply or {"data": rows}).encode())

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.batches, server.reply = [], None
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
def test_a_dead_or_babbling_endpoint_falls_back_quietly(box, endpoint, reply):
    endpoint.reply = reply
    if reply is None:
        endpoint.shutdown()
        endpoint.server_close()
    done = box.run("recall", "tax")
    assert ("Tax is due" in done.stdout, done.stderr, "embeddings" in box.log) == (True, "", True)


def test_no_hook_calls_the_endpoint(box, endpoint):
    assert "automobile" in box.injected("UserPromptSubmit", {"prompt": "where is the automobile parked?"})
    box.injected()
    assert endpoint.batches == []
