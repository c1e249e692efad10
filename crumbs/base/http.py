"""The one HTTP client: a request bounded in time, size and attempts.

urllib is not used: it follows redirects, and takes its proxy from the process and the system.
"""

from __future__ import annotations

import base64
import contextlib
import http.client
import ipaddress
import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from crumbs import __version__
from crumbs.base import fastjson
from crumbs.base.errors import CrumbsError
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode, one_line, shorten

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
_FIRST_PAUSE = 0.5


class HttpError(CrumbsError):
    """No reply came, or none that can be read."""


@dataclass(frozen=True)
class HttpResponse:
    """`place` is the URL that was asked, without its query."""

    place: str
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    def json(self) -> dict[str, Any]:
        try:
            value = fastjson.loads_message(self.content)
        except ValueError as error:
            raise HttpError(f"The reply from {self.place} cannot be read as JSON ({error}); check the URL.") from None
        if not isinstance(value, dict):
            raise HttpError(f"The reply from {self.place} is not a JSON object; check the URL.")
        return value

    def refusal(self, remedy: str, *keys: str) -> str:
        """One sentence with the server's own reason, and none of `keys`."""
        said: Any = decode(self.content[:4000])
        with contextlib.suppress(ValueError, AttributeError):
            body = fastjson.loads(said)
            body = body["error"] if isinstance(body.get("error"), dict) else body
            said = next(filter(None, map(body.get, ("message", "msg", "error_msg", "detail", "error"))), said)
        if 300 <= self.status < 400:
            said, remedy = f"moved to {self.headers.get('Location')}", "no redirect is followed, so set the new URL"
        said = shorten(one_line(without_keys(str(said), *keys)), 200)
        return f"{self.place} answered {self.status} ({said or 'no reason'}); {remedy}."


def without_keys(text: str, *keys: str) -> str:
    for key in filter(None, keys):
        text = text.replace(key, "[redacted key]")
    return redact(text)[0]


def split(url: str) -> SplitResult:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and parts.username is None:
            return parts
    raise HttpError(f"{redact(url)[0]!r} is not an endpoint's URL; give one such as http://localhost:8080/v1.")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def proxy_in(env: Mapping[str, str], url: str) -> str:
    """The proxy that the usual variables choose for a URL. This machine is never reached through one."""
    parts = split(url)
    host = parts.hostname or ""
    exempt = (env.get("no_proxy") or env.get("NO_PROXY", "")).lower().replace(",", " ").split()
    if is_loopback(host) or "*" in exempt or any(f".{host}".endswith("." + name.lstrip("*.")) for name in exempt):
        return ""
    proxy = env.get(f"{parts.scheme}_proxy") or env.get(f"{parts.scheme.upper()}_PROXY", "")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def pause_asked(reply: HttpResponse) -> float | None:
    """The seconds to wait before another try, or None when another would not help."""
    if reply.status not in _PASSING_STATUSES:
        return None
    retry_after = reply.headers.get("Retry-After", "")
    with contextlib.suppress(ValueError):
        return float(retry_after)
    with contextlib.suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0


def request(
    method: str,
    url: str,
    body: Mapping[str, Any] | None = None,
    *,
    headers: Mapping[str, str],
    timeout: float,
    patience: float = 0,
    attempts: int = 3,
    proxy: str = "",
    pause_for: Callable[[HttpResponse], float | None] = pause_asked,
    is_enough: Callable[[bytearray], bool] | None = None,
) -> HttpResponse:
    """The last reply, whatever its status. A redirect is never followed.

    One attempt takes at most `timeout`, and all of them with their pauses `patience` more.
    `is_enough` ends the reading of a stream that the server leaves open.
    """
    target = split(url)
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise HttpError("The API key holds a line break or a character that is not ASCII; copy it again.")
    usual = {"Accept": "application/json", "User-Agent": f"crumbs/{__version__}"}
    usual |= {} if body is None else {"Content-Type": "application/json"}
    content = None if body is None else encode(fastjson.dumps(body))
    exchange = _Exchange(method, target, proxy, usual | dict(headers), content, is_enough)
    deadline, attempt = time.monotonic() + timeout + patience, 0
    while True:
        outcome: HttpResponse | HttpError
        try:
            outcome = exchange.run(max(0.001, min(timeout, deadline - time.monotonic())))
        except TimeoutError:
            raise HttpError(f"{exchange.place} did not answer within {timeout:.0f} s; allow it more time.") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = shorten(one_line(getattr(error, "strerror", "") or str(error)), 200) or type(error).__name__
            outcome = HttpError(f"Cannot reach {exchange.place} ({cause}); check the URL and that the server runs.")
            asked: float | None = None if isinstance(error, ssl.SSLError | ValueError) else 0
        else:
            asked = pause_for(outcome)
        pause = max(_FIRST_PAUSE * 2**attempt, asked or 0)
        attempt += 1
        if asked is None or attempt >= attempts or time.monotonic() + pause >= deadline:
            if isinstance(outcome, HttpError):
                raise outcome
            return outcome
        time.sleep(pause)


@dataclass(frozen=True)
class _Exchange:
    method: str
    target: SplitResult
    proxy: str
    headers: dict[str, str]
    content: bytes | None
    is_enough: Callable[[bytearray], bool] | None

    @property
    def place(self) -> str:
        return f"{self.target.scheme}://{self.target.netloc}{self.target.path}"

    def run(self, seconds: float) -> HttpResponse:
        """In a thread, because a socket's timeout bounds neither a name look-up nor a reply that trickles."""
        connection, path, extra = _route(self.target, self.proxy, seconds)
        deadline = time.monotonic() + seconds
        outcome: list[HttpResponse | Exception] = []
        opened: list[socket.socket] = []

        def talk() -> None:
            try:
                with contextlib.closing(connection):
                    connection.connect()
                    if time.monotonic() < deadline:
                        opened.append(connection.sock)
                        connection.request(self.method, path, self.content, self.headers | extra)
                        with connection.getresponse() as response:
                            outcome.append(
                                HttpResponse(self.place, response.status, response.headers, self._read(response))
                            )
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

    def _read(self, response: http.client.HTTPResponse) -> bytes:
        data = bytearray()
        while len(data) <= fastjson.MAX_MESSAGE_BYTES and not (self.is_enough and self.is_enough(data)):
            if not (piece := response.read1(1 << 16)):
                if response.length:
                    raise ConnectionError("the reply broke off")
                break
            data += piece
        return bytes(data)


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
