"""The official conformance suite: the scenarios that need no fixture tools, prompts or resources."""

import functools
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.hostlab import machine, packages
from tests.hostlab.lab import or_skip
from tests.mcp.talk import site

pytestmark = pytest.mark.host

LEGACY, MODERN = "0.1.16", "0.2.0-alpha.12"
_COMMON = ("tools-list", "resources-list", "prompts-list", "dns-rebinding-protection")
_MODERN = ("caching", "sep-2164-resource-not-found", "http-header-validation", "server-sse-multiple-streams")
SCENARIOS = [
    *((LEGACY, name) for name in ("server-initialize", "ping", *_COMMON)),
    *((MODERN, name) for name in (*_COMMON, *_MODERN, "server-stateless")),
]
_FIXTURES = ("test_missing_capability", "test_streaming_elicitation", "test_logging_tool")


@functools.cache
def suite(version):
    prefix, package = machine.CACHE / f"conformance-{version}", "@modelcontextprotocol/conformance"
    node, npm = packages.node((22, 0)), machine.need("npm")
    flags = ["--no-audit", "--no-fund", "--ignore-scripts", "--prefix", prefix]
    packages.install_once(prefix, [npm, "install", *flags, f"{package}@{version}"])
    return [node, (prefix / "node_modules" / ".bin" / "conformance").resolve()]


class AddsToken(BaseHTTPRequestHandler):
    """The suite takes only a URL. This passes on each request as it is, Host included, with the token."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.title(): value for name, value in self.headers.items()}
        response = self.server.site.send(body, headers, self.command, self.path)
        self.send_response_only(response.status)
        for header in response.getheaders():
            self.send_header(*header)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_DELETE = do_POST


@pytest.mark.parametrize(("version", "scenario"), SCENARIOS)
def test_scenario(box, version, scenario):
    with or_skip("The suite"):
        command = [*suite(version), "server", "--scenario", scenario, "--output-dir", box.root / "results"]
    command += ["--spec-version", "2026-07-28"] if version == MODERN else []
    box.remember("Jobs run on Dramatiq")
    with site(box) as server, ThreadingHTTPServer(("127.0.0.1", 0), AddsToken) as proxy:
        proxy.site = server
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        command += ["--url", f"http://127.0.0.1:{proxy.server_port}/mcp"]
        done = subprocess.run(command, cwd=box.root, env=box.env, capture_output=True, text=True, timeout=120)
        proxy.shutdown()
    checks = [check for path in box.root.glob("results/**/checks.json") for check in json.loads(path.read_text())]
    assert "SUCCESS" in [check["status"] for check in checks], done.stdout + done.stderr
    failed = [check for check in checks if check["status"] in ("FAILURE", "WARNING")]
    assert [check for check in failed if not any(name in check.get("errorMessage", "") for name in _FIXTURES)] == []
