"""The scripted model.

A step is a reply's text, or a dict with "text" or with "tool" and "input", or a function from the request's text
to either. A step's "tokens" is the size of the context to report, which drives a host's compaction.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.hostlab.wire import FORMATS, JSON


class Request:
    """`body` is the JSON, and `text` every string in it, a line each."""

    def __init__(self, path, body):
        self.path, self.body, self.text = path, body, "\n".join(_strings(body))
        # Hosts also ask for titles and summaries, with no tools. Codex may list its tools among the input.
        self.is_turn = bool(body.get("tools")) or path.endswith("/v1/responses")


class Model:
    """Each request of an agent's turn takes the next step of `script`. Any other, and any after it, gets `reply`."""

    def __init__(self, listener):
        self.script, self.reply, self.requests = [], "ok", []
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket, self._server.model = listener, self
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, body):
        if path.endswith(("count_tokens", "countTokens")):
            return 200, JSON, '{"input_tokens": 100, "totalTokens": 100}'
        render = next((render for ending, render in FORMATS.items() if path.endswith(ending)), None)
        if render is None or not body:
            return 404, JSON, "{}"
        request = Request(path, body)
        self.requests.append(request)
        step = self.script.pop(0) if self.script and request.is_turn else self.reply
        step = step(request.text) if callable(step) else step
        return 200, *render(body, {"tokens": 1200} | ({"text": step} if isinstance(step, str) else step))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        status, kind, text = self.server.model.answer(self.path.partition("?")[0], body)
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_HEAD = do_POST

    def log_message(self, *arguments):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
