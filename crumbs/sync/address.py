"""Checks a remote's URL, and keeps the credentials that it may hold out of everything that is shown."""

from __future__ import annotations

import re

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.redact import redact

_URL_LOGIN = re.compile(r"(?i)^(?P<scheme>[a-z][a-z0-9+.-]*://)(?P<login>.*)@")
_SCP_LOGIN = re.compile(r"^(?P<user>[^/:@]*):(?P<password>[^/]*)@")


def validate(ctx: Context, url: str) -> str:
    """Returns the URL to save. A folder becomes absolute, since sync also runs from other folders."""
    url = url.strip()
    if not url or url.startswith("-") or not url.isprintable():
        raise UsageError("--remote takes a git URL or the folder of a bare repository, such as git@host:me/memory.git.")
    start, colon, _ = url.partition(":")
    # A single letter before the colon is a Windows drive.
    if colon and len(start) > 1 and "/" not in start:
        return url
    return ctx.absolute(url)


def public_url(url: str) -> str:
    """Returns the URL without credentials. Over HTTP the user name is often the token, so only SSH keeps the name."""
    if "://" not in url:
        return _SCP_LOGIN.sub(r"\g<user>@", url)
    if found := _URL_LOGIN.match(url):
        user = ""
        if "ssh" in found["scheme"].lower():
            user = found["login"].partition(":")[0] + "@"
        url = found["scheme"] + user + url[found.end() :]
    return url.partition("?")[0]


def without_credentials(message: str, url: str) -> str:
    """Removes the URL's credentials from a message. Git and SSH repeat a URL in theirs, whole or in parts."""
    shown = public_url(url)
    message = message.replace(url, shown)
    for part in _private_parts(url):
        if part and part not in shown:
            message = message.replace(part, "…")
    return redact(message)[0]


def _private_parts(url: str) -> list[str]:
    """Returns the parts that may be credentials: the query, the user name and the password."""
    parts = [url.partition("?")[2]]
    if "://" in url:
        if found := _URL_LOGIN.match(url):
            parts += found["login"].split(":", 1)
    elif found := _SCP_LOGIN.match(url):
        parts += found["password"].split(":", 1)
    return parts
