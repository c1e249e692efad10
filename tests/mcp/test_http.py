"""Streamable HTTP: the decisions as tables, and then the real server."""

import base64
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from crumbs.base.fastjson import MAX_MESSAGE_BYTES
from crumbs.mcp.endpoint import AccessControl, answer
from tests.mcp.talk import calling, modern, notice, request, running, site
from tests.mcp.test_protocol import Echo

GOOD = {"host": "127.0.0.1:8765", "authorization": "Bearer open-sesame", "content-type": "application/json"}


def without_nones(headers):
    return {name: value for name, value in headers.items() if value is not None}


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, None),
        ({"host": "LOCALHOST", "origin": "http://localhost:3000"}, None),
        ({"host": "[::1]:9", "authorization": "bearer open-sesame"}, None),
        ({"host": "proxy.example:8443", "origin": "https://app.example"}, None),
        ({"content-type": "Application/JSON; charset=utf-8"}, None),
        *(({"host": host}, 403) for host in (None, "other.example", "localhost.other.example", "localhost:1@x")),
        *(({"origin": origin}, 403) for origin in ("", "null", "http://app.example", "http://127.0.0.1.example")),
        ({"origin": "https://proxy.example"}, 403),
        *(({"authorization": a}, 401) for a in (None, "Bearer", "Bearer open", "Basic open-sesame", "Bearer é")),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_who_is_let_in(changes, status):
    access = AccessControl("open-sesame", ["Proxy.example"], ["https://app.example/"])
    refusal = access.refusal("POST", "/mcp", without_nones(GOOD | changes))
    assert (refusal and refusal[0]) == status


def mirror(method=None, name=None, version="2026-07-28"):
    return without_nones({"mcp-protocol-version": version, "mcp-method": method, "mcp-name": name})


_WRAPPED = f"=?base64?{base64.b64encode('é'.encode()).decode()}?="


@pytest.mark.parametrize(
    ("headers", "message", "status", "code"),
    [
        ({}, request("ping"), 200, None),
        ({}, request("nope"), 200, -32601),
        ({}, {"id": 1}, 400, -32600),
        (mirror(version="2025-11-25"), request("ping"), 200, None),
        (mirror(version="2025-11-25"), [request("ping")], 400, -32600),
        (mirror(version="1999-01-01"), request("ping"), 400, -32022),
        (mirror("tools/list"), modern("tools/list"), 200, None),
        (mirror("tools/call", "t"), modern("tools/call", name="t"), 200, None),
        (mirror("resources/read", _WRAPPED), modern("resources/read", uri="é"), 200, None),
        (mirror("tools/list", version=None), modern("tools/list"), 400, -32020),
        (mirror("tools/list", version="2025-11-25"), modern("tools/list"), 400, -32020),
        (mirror(), modern("tools/list"), 400, -32020),
        (mirror("prompts/list"), modern("tools/list"), 400, -32020),
        (mirror("tools/call"), modern("tools/call", name="t"), 400, -32020),
        (mirror("tools/call", "u"), modern("tools/call", name="t"), 400, -32020),
        (mirror("tools/call", "=?base64?!?="), modern("tools/call", name="t"), 400, -32020),
        (mirror("tools/list"), request("tools/list"), 400, -32602),
        (mirror("tools/list", version="2099-01-01"), modern("tools/list", version="2099-01-01"), 400, -32022),
        (mirror("ping"), modern("ping"), 404, -32601),
    ],
)
def test_statuses(headers, message, status, code):
    got, reply = answer(Echo(), headers, json.dumps(message).encode())
    assert (got, reply.get("error", {}).get("code")) == (status, code)


def test_a_batch_needs_no_version_header():
    status, batch = answer(Echo(), {}, json.dumps([request("ping", 1), request("ping", 2)]).encode())
    assert (status, [reply["id"] for reply in batch]) == (200, [1, 2])


def test_the_server_answers_each_kind_of_request_and_goes_on(box):
    with site(box, "--allow-host", "proxy.example", "--allow-origin", "https://app.example") as server:
        assert server.url == f"http://127.0.0.1:{server.port}/mcp"
        saving = calling("remember", text="Never saved")
        denied = server.send(saving, {"Authorization": None})
        assert (denied.status, denied.getheader("WWW-Authenticate")) == (401, 'Bearer realm="crumbs"')
        assert server.send(saving, {"Host": "other.example"}).status == 403
        assert server.send(saving, {"Origin": "https://other.example"}).status == 403
        assert server.send(saving, path="/").status == 404
        for method in ("GET", "DELETE"):
            response = server.send(None, method=method)
            assert (response.status, response.getheader("Allow")) == (405, "POST")
        accepted = server.send(notice("notifications/initialized"))
        assert (accepted.status, accepted.json) == (202, None)
        for body, status, code in (
            (b"{nope", 400, -32700),
            (b"[" * 101 + b"]" * 101, 400, -32600),
            (b" " * (MAX_MESSAGE_BYTES + 1), 413, -32600),
            (iter([b" " * MAX_MESSAGE_BYTES, b"{}"]), 413, -32600),
        ):
            response = server.send(body)
            assert (response.status, response.json["error"]["code"]) == (status, code)
        assert server.send(b"", {"Content-Length": "-1"}).status == 400
        ping = json.dumps(request("ping")).encode()
        proxied = server.send(iter([ping[:9], ping[9:]]), {"Host": "proxy.example", "Origin": "https://app.example"})
        assert (proxied.getheader("Content-Type"), proxied.json["result"]) == ("application/json", {})
        assert server.peer().text("list") == "No memories."
    assert box.log == ""


def test_a_stalled_client_holds_up_no_writer(box):
    with site(box) as server, socket.create_connection(("127.0.0.1", server.port)) as stalled:
        stalled.sendall(b"POST /mcp HTTP/1.1\r\nContent-Length: 10\r\n\r\n{")
        with ThreadPoolExecutor(8) as pool:
            ids = set(pool.map(lambda n: server.peer().remember(f"Fact number {n}")["id"], range(8)))
    assert {memory["id"] for memory in box.json("list")["memories"]} == ids
    assert len(ids) == 8


def test_it_is_bound_to_one_project(box):
    other = box.repository("other")
    with site(box, "--project", other, cwd=box.home) as server:
        peer = server.peer()
        peer.remember("Of the other")
        assert "no argument `project`" in peer.refusal("list", project=str(box.project))
    assert box.json("list", cwd=other)["total"] == 1
    assert "name it with --project" in box.run("mcp", "--http", "--port", "0", cwd=box.home, code=1).stderr


def test_a_token_lasts_and_opens_only_its_project_and_mode(box):
    with site(box) as first, site(box) as again, site(box, "--read-only") as reader:
        assert first.token == again.token
        assert first.send(request("ping"), {"Authorization": f"Bearer {reader.token}"}).status == 401
        assert "read-only" in reader.send(calling("remember", text="No")).json["error"]["message"]
        with site(box, cwd=box.repository("other")) as other:
            assert other.send(request("ping"), {"Authorization": f"Bearer {first.token}"}).status == 401


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_the_token_file_is_the_owners_alone(box):
    with running(box, "--http", "--port", "0") as process, site(box) as server:
        assert process.stdout.readline().startswith(b"http://127.0.0.1:")
        assert process.stdout.readline().decode() == f"Bearer token: {server.token_file}\n"
    assert server.token_file.stat().st_mode & 0o777 == 0o600
    server.token_file.write_text("\n")
    assert "holds no token" in box.run("mcp", "--http", "--port", "0", code=1).stderr
    server.token_file.chmod(0o644)
    assert "Other users have access" in box.run("mcp", "--http", "--port", "0", code=1).stderr


def test_bad_flags_name_their_cause(box):
    with site(box) as server:
        assert "choose another with --port" in box.run("mcp", "--http", "--port", server.port, code=1).stderr
    assert "no port 70000" in box.run("mcp", "--http", "--port", "70000", code=2).stderr
    assert "not an origin" in box.run("mcp", "--http", "--port", "0", "--allow-origin", "app.example", code=2).stderr
    assert "not a host" in box.run("mcp", "--http", "--port", "0", "--allow-host", "*", code=2).stderr
