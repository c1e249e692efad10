"""One JSON request to an OpenAI-compatible endpoint, bounded in time, size and attempts.

urllib is not used: it follows redirects, and takes its proxy from the process and the system.
"""

from __future__ import annotations

import base64
import contextlib
import http.client
import socket
import ssl
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from crumbs import __version__
from crumbs.base import fastjson
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode, one_line, shorten
from crumbs.llm.errors import BackendError

_ROUTES = ("/chat/completions", "/embeddings")
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_FIRST_PAUSE = 0.5
_REMEDIES = {
    401: "check the API key",
    403: "check the API key",
    404: "check the URL and the model's name",
    429: "try again later",
}


@dataclass(frozen=True)
class _Reply:
    status: int
    headers: http.client.HTTPMessage
    content: bytes


def api_url(base: str, route: str) -> str:
    """The URL of a route such as "embeddings". `/v1` is added unless the base names a version of its own."""
    parts = _split(base)
    path = parts.path.rstrip("/")
    if known := next((known for known in _ROUTES if path.endswith(known)), ""):
        path = path.removesuffix(known)
    elif not any(part[:1] == "v" and part[1:2].isdigit() for part in path.split("/")):
        path += "/v1"
    return parts._replace(path=f"{path}/{route.strip('/')}", fragment="").geturl()


def key_in(env: Mapping[str, str], variable: str) -> str:
    """The API key in the variable that a setting names; none if it names none."""
    if variable and not env.get(variable, "").strip():
        raise BackendError(f"The variable {variable}, which should hold the API key, is not set; export it.")
    return env[variable].strip() if variable else ""


def proxy_in(env: Mapping[str, str], url: str) -> str:
    """The proxy that the usual variables choose for a URL. This machine is never reached through one."""
    parts = _split(url)
    host = parts.hostname or ""
    exempt = (env.get("no_proxy") or env.get("NO_PROXY", "")).lower().replace(",", " ").split()
    if host in ("localhost", "::1") or host.startswith("127.") or "*" in exempt:
        return ""
    if any(f".{host}".endswith("." + name.lstrip("*.")) for name in exempt):
        return ""
    proxy = env.get(f"{parts.scheme}_proxy") or env.get(f"{parts.scheme.upper()}_PROXY", "")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def post_json(
    url: str, body: Mapping[str, Any], *, key: str = "", timeout: float = 60, attempts: int = 3, proxy: str = ""
) -> dict[str, Any]:
    """`timeout` covers every attempt and the pauses between them. A redirect is reported, never followed."""
    target = _split(url)
    place = f"{target.scheme}://{target.netloc}{target.path}"
    if not (key.isascii() and key.isprintable()):
        raise BackendError("The API key holds a line break or a character that is not ASCII; copy it again.")
    headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": f"crumbs/{__version__}"}
    headers |= {"Authorization": f"Bearer {key}"} if key else {}
    content, deadline, attempt = encode(fastjson.dumps(body)), time.monotonic() + timeout, 0
    while True:
        pause = _FIRST_PAUSE * 2**attempt
        try:
            reply = _exchange(target, proxy, headers, content, deadline)
        except TimeoutError:
            raise BackendError(f"{place} did not answer within {timeout:.0f} s; allow it more time.") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = shorten(one_line(getattr(error, "strerror", "") or str(error)), 200) or type(error).__name__
            failure = BackendError(f"Cannot reach {place} ({cause}); check the URL and that the server runs.")
            may_pass = not isinstance(error, ssl.SSLError | ValueError)
        else:
            if reply.status == 200:
                return _parsed(place, reply.content)
            failure, may_pass = _refusal(place, reply, key), reply.status in _PASSING_STATUSES
            pause = max(pause, _seconds_asked(reply.headers.get("Retry-After", "")))
        attempt += 1
        if not may_pass or attempt >= attempts or time.monotonic() + pause >= deadline:
            raise failure
        time.sleep(pause)


def _split(url: str) -> SplitResult:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and parts.username is None:
            return parts
    raise BackendError(f"{redact(url)[0]!r} is not an endpoint's URL; give one such as http://localhost:8080/v1.")


def _exchange(target: SplitResult, proxy: str, headers: dict[str, str], content: bytes, deadline: float) -> _Reply:
    """Runs in a thread, because a socket's timeout bounds neither a name look-up nor a reply that trickles."""
    seconds = max(0.001, deadline - time.monotonic())
    connection, path, extra = _route(target, proxy, seconds)
    outcome: list[_Reply | Exception] = []
    opened: list[socket.socket] = []

    def talk() -> None:
        try:
            with contextlib.closing(connection):
                connection.connect()
                if time.monotonic() < deadline:
                    opened.append(connection.sock)
                    connection.request("POST", path, content, headers | extra)
                    with connection.getresponse() as response:
                        data = response.read(fastjson.MAX_MESSAGE_BYTES + 1)
                        if response.length and len(data) <= fastjson.MAX_MESSAGE_BYTES:
                            raise ConnectionError("the reply broke off")
                        outcome.append(_Reply(response.status, response.headers, data))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=talk, daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome:
        with contextlib.suppress(OSError, IndexError):
            opened[0].shutdown(socket.SHUT_RDWR)
        raise TimeoutError
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def _route(target: SplitResult, proxy: str, seconds: float) -> tuple[http.client.HTTPConnection, str, dict[str, str]]:
    """The connection, what to ask it for, and the headers that a proxy needs."""
    is_secure = target.scheme == "https"
    connect = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
    host, port = target.hostname or "", target.port or connect.default_port
    path = (target.path or "/") + f"?{target.query}" * bool(target.query)
    if not proxy:
        return connect(host, port, timeout=seconds), path, {}
    via = urlsplit(proxy)
    if via.scheme != "http" or not via.hostname:
        raise ValueError("only an http:// proxy can be used")
    login = base64.b64encode(encode(unquote(f"{via.username}:{via.password or ''}"))).decode()
    extra = {"Proxy-Authorization": f"Basic {login}"} if via.username else {}
    connection = connect(via.hostname, via.port or 80, timeout=seconds)
    if not is_secure:
        return connection, target.geturl(), extra
    connection.set_tunnel(host, port, extra)
    return connection, path, {}


def _parsed(place: str, content: bytes) -> dict[str, Any]:
    try:
        value = fastjson.loads_message(content)
    except ValueError as error:
        raise BackendError(f"The reply from {place} cannot be read as JSON ({error}); check the URL.") from None
    if not isinstance(value, dict):
        raise BackendError(f"The reply from {place} is not a JSON object; check the URL.")
    return value


def _refusal(place: str, reply: _Reply, key: str) -> BackendError:
    said: Any = decode(reply.content[:4000])
    with contextlib.suppress(ValueError, LookupError, TypeError):
        said = fastjson.loads(said)["error"]
        said = said["message"]
    remedy = _REMEDIES.get(reply.status, "see the server's log")
    if 300 <= reply.status < 400:
        said, remedy = f"moved to {reply.headers.get('Location')}", "no redirect is followed, so set the new URL"
    said = shorten(one_line(redact(str(said).replace(key, "[redacted key]") if key else str(said))[0]), 200)
    return BackendError(f"{place} answered {reply.status} ({said or 'no reason'}); {remedy}.", status=reply.status)


def _seconds_asked(retry_after: str) -> float:
    with contextlib.suppress(ValueError):
        return float(retry_after)
    with contextlib.suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
