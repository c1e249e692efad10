"""Certificates and proxies, all on loopback. A failure is blamed on the one that is at fault."""

import gzip
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

from crumbs.base import http
from crumbs.base.http import HttpError, proxy_in

OPENSSL = shutil.which("openssl")
needs_openssl = pytest.mark.skipif(not OPENSSL, reason="makes certificates with openssl")


@contextmanager
def answering(reply, tls=None):
    """Yields a port that answers every request with these bytes, and the requests that it got."""
    requests = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), tls.wrap_socket(self.request, server_side=True) if tls else self.request as stream:
                requests.append(stream.recv(65536))
                stream.sendall(reply)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1], requests
        finally:
            server.shutdown()


def get(url, proxy="", attempts=3, timeout=10):
    return http.request("GET", url, headers={}, timeout=timeout, proxy=proxy, attempts=attempts)


def failure(url, proxy="", **options):
    with pytest.raises(HttpError) as error:
        get(url, proxy, **options)
    return str(error.value)


@contextmanager
def secure_site(folder, name="localhost", start="20200101000000Z", end="20990101000000Z"):
    """Yields the URL of a site whose certificate, which it signed itself, is `cert.pem` in the folder."""
    (folder / "index").touch()
    (folder / "ca.cnf").write_text(
        "[ca]\ndefault_ca=a\n[a]\ndatabase=index\nserial=serial\nnew_certs_dir=.\ndefault_md=sha256\npolicy=p\n"
        f"x509_extensions=x\n[p]\ncommonName=supplied\n[x]\nsubjectAltName=DNS:{name}\n"
    )
    for command in (
        "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out asked.pem -subj /CN=test",
        "ca -batch -config ca.cnf -selfsign -create_serial -keyfile key.pem -in asked.pem -out cert.pem"
        f" -startdate {start} -enddate {end}",
    ):
        subprocess.run([OPENSSL, *command.split()], cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    with answering(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}", tls) as (port, _):
        yield f"https://localhost:{port}"


@needs_openssl
def test_an_unknown_authority_has_a_remedy_that_works(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", "/usr")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with secure_site(tmp_path) as url:
        assert "; set SSL_CERT_FILE" in failure(url)
        monkeypatch.setattr(sys, "base_prefix", "/Library/Frameworks/Python.framework/Versions/3.11")
        installer = f"/Applications/Python 3.{sys.version_info.minor}/Install Certificates.command"
        assert f'run "{installer}", or set SSL_CERT_FILE' in failure(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert get(url).json() == {}


@needs_openssl
@pytest.mark.parametrize(("name", "fault"), [("typo.pem", "does not exist"), ("key.pem", "key.pem, which does not")])
def test_a_file_of_authorities_that_is_of_no_use_is_named(tmp_path, monkeypatch, name, fault):
    with secure_site(tmp_path) as url:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
        assert failure(url).endswith(f"{fault}).")


@needs_openssl
@pytest.mark.parametrize(
    ("flaw", "remedy"),
    [
        ({"name": "other.example"}, "it is for another host"),
        ({"end": "20210101000000Z"}, "has expired); check this machine's clock"),
        ({"start": "20980101000000Z"}, "not yet valid); check this machine's clock"),
    ],
)
def test_a_flawed_certificate_is_named(tmp_path, monkeypatch, flaw, remedy):
    with secure_site(tmp_path, **flaw) as url:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        message = failure(url)
    assert (remedy in message, "SSL_CERT_FILE" in message) == (True, False)


def test_a_server_without_tls_is_named():
    with answering(b"HTTP/1.0 400 Bad Request\r\n\r\n") as (port, _):
        assert "speaks HTTPS" in failure(f"https://127.0.0.1:{port}")


@pytest.mark.parametrize(
    ("scheme", "status", "words"),
    [("https", 407, "asks for a login (407)"), ("http", 407, "asks for a login (407)"), ("https", 403, "answered 403")],
)
def test_a_proxy_that_refuses_is_named_and_asked_once(scheme, status, words):
    with answering(b"HTTP/1.0 %d No\r\n\r\n" % status) as (port, requests):
        message = failure(f"{scheme}://127.0.0.1:{port}/x", f"http://me:sesame@127.0.0.1:{port}")
    assert message.startswith(f"The proxy http://127.0.0.1:{port} {words}")
    assert (len(requests), "sesame" in message) == (1, False)


@pytest.mark.parametrize("is_listening", [False, True], ids=["closed", "silent"])
def test_a_dead_proxy_is_named_without_its_login(is_listening):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if is_listening:
            dead.listen()
        place = f"127.0.0.1:{dead.getsockname()[1]}"
        message = failure(f"https://{place}/x", f"http://me:sesame@{place}", attempts=1, timeout=0.3)
    assert message.startswith(f"The proxy http://{place} gave no connection")
    assert "sesame" not in message


@pytest.mark.parametrize("login", ["socks5://me:sesame", "http://me:sesame/1", "http://127.0.0.1:{port}#sesame"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_login(login):
    with answering(b"") as (port, requests):
        message = failure(f"https://127.0.0.1:{port}", f"{login.format(port=port)}@127.0.0.1:{port}")
    assert (f"://127.0.0.1:{port} cannot be used" in message, "sesame" in message, requests) == (True, False, [])


def test_all_proxy_serves_where_no_other_is_set():
    env = {"ALL_PROXY": "all:1", "https_proxy": "secure:1"}
    urls = ["https://a.example", "http://a.example", "http://localhost"]
    assert [proxy_in(env, url) for url in urls] == ["http://secure:1", "http://all:1", ""]


@pytest.mark.parametrize(
    ("entry", "exempt", "other"),
    [
        ("a.example:8443", "x.a.example:8443", "a.example"),
        ("*.a.example:443", "x.a.example", "x.a.example:8443"),
        ("192.0.2.0/25", "192.0.2.7:8080", "192.0.2.200"),
        ("192.0.2.7:8080", "192.0.2.7:8080", "192.0.2.7"),
        ("2001:db8::/64", "[2001:db8::7]", "192.0.2.7"),
        ("2001:db8::7", "[2001:db8::7]:8080", "[2001:db8::8]"),
        ("[2001:db8::7]:8080", "[2001:db8::7]:8080", "[2001:db8::7]"),
    ],
)
def test_no_proxy_takes_ports_and_ranges(entry, exempt, other):
    env = {"HTTPS_PROXY": "p:1", "NO_PROXY": f"b.example, {entry}"}
    assert [proxy_in(env, f"https://{host}") for host in (exempt, other)] == ["", "http://p:1"]


def test_gzip_that_was_not_asked_for_is_read_within_the_size_limit():
    head = b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n"
    with answering(head + gzip.compress(b'{"a": 1}')) as (port, _):
        assert get(f"http://127.0.0.1:{port}").json() == {"a": 1}
    with answering(head + gzip.compress(b" " * 40_000_000)) as (port, _):
        assert len(get(f"http://127.0.0.1:{port}").content) == 16 * 1024 * 1024 + 1
    with answering(head + b"plain") as (port, _):
        assert "damaged gzip" in failure(f"http://127.0.0.1:{port}")
