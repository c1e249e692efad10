"""Ways to talk to the server: in this process, through its standard streams, and over HTTP."""

import http.client
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from crumbs.mcp.protocol import MODERN, Connection
from crumbs.mcp.service import MemoryService
from tests.sandbox import CRUMBS

META = "io.modelcontextprotocol/"


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method} | ({"params": params} if params else {})


def notice(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def modern(method, id=1, version=MODERN, **params):
    meta = {META + "protocolVersion": version, META + "clientCapabilities": {}}
    return request(method, id, _meta=meta | params.pop("_meta", {}), **params)


def opening(version="2025-11-25", client="test", **capabilities):
    return request("initialize", 0, protocolVersion=version, capabilities=capabilities, clientInfo={"name": client})


def calling(tool, id=1, /, **arguments):
    return request("tools/call", id, name=tool, arguments=arguments)


class Peer:
    """A client that has shaken hands. `exchange` takes a message and returns the reply."""

    def __init__(self, exchange, **options):
        self.exchange = exchange
        self.greeting = exchange(opening(**options))["result"]

    def ask(self, method, **params):
        return self.exchange(request(method, **params))["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["tools"]}

    def call(self, tool, /, **arguments):
        result = self.exchange(calling(tool, **arguments))["result"]
        assert not result["isError"], result
        return result

    def data(self, tool, /, **arguments):
        return self.call(tool, **arguments)["structuredContent"]

    def text(self, tool, /, **arguments):
        return self.call(tool, **arguments)["content"][0]["text"]

    def refusal(self, tool, /, **arguments):
        result = self.exchange(calling(tool, **arguments))["result"]
        assert result["isError"], result
        return result["content"][0]["text"]

    def remember(self, text, **arguments):
        return self.data("remember", text=text, **arguments)["memory"]

    def read(self, uri):
        return self.ask("resources/read", uri=uri)["contents"][0]["text"]


def connect(box, cwd=None, env=None, read_only=False, **options):
    """A server in this process."""
    service = MemoryService(box.ctx(cwd, env, door="mcp"), is_fixed=False, read_only=read_only)
    return Peer(Connection(service).receive, **options)


def replies(box, *messages, flags=(), **options):
    """All that one run of the server writes, given these messages or raw lines."""
    lines = [message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n" for message in messages]
    done = box.run("mcp", *flags, stdin=b"".join(lines), **options)
    assert done.stderr == ""
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


@contextmanager
def running(box, *flags, cwd=None, program=CRUMBS):
    command = [*program, "mcp", *map(str, flags)]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=cwd or box.project, env=box.env, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def through(process):
    def exchange(message):
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline())

    return exchange


class HttpServer:
    def __init__(self, announced):
        self.url, self.token_file = announced["url"], Path(announced["token_file"])
        self.port, self.token = urlsplit(self.url).port, self.token_file.read_text().strip()

    def send(self, body, headers=None, method="POST", path="/mcp"):
        """The response, with its `body` and `json`. A header set to None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"} | (headers or {})
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            body = json.dumps(body) if isinstance(body, dict | list) else body
            connection.request(method, path, body, {name: v for name, v in headers.items() if v is not None})
            response = connection.getresponse()
            response.body = response.read()
            response.json = json.loads(response.body or "null")
            return response
        finally:
            connection.close()

    def peer(self):
        return Peer(lambda message: self.send(message).json)


@contextmanager
def site(box, *flags, **options):
    with running(box, "--http", "--port", "0", "--json", *flags, **options) as process:
        yield HttpServer(json.loads(process.stdout.readline()))
