"""An OpenAI-compatible endpoint on loopback that says what a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Raw:
    """A reply that is not a chat completion."""

    def __init__(self, status, body="{}", **headers):
        self.status, self.body, self.headers = status, body, headers


class Endpoint(ThreadingHTTPServer):
    """Each request takes the next of `replies`, then `default`.

    A reply is the model's text, a dict that it says as JSON, a Raw, or a function from the handler to one of those.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.env = {"CRUMBS_BACKEND_ORDER": "openai", "CRUMBS_OPENAI_URL": self.url}
        self.replies, self.default, self.requests = [], {"memories": [], "summary": ""}, []

    @property
    def sent(self):
        """What each request gave the model to read."""
        return [request.body["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(self)
        reply = self.server.replies.pop(0) if self.server.replies else self.server.default
        with suppress(ConnectionError):
            if (reply := reply(self) if callable(reply) else reply) is not None:
                self._send(reply)

    def _send(self, reply):
        if not isinstance(reply, Raw):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            reply = Raw(200, json.dumps({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}))
        self.send_response(reply.status)
        for name, value in ({"content_length": len(reply.body.encode())} | reply.headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.shutdown()
