"""A remote's URL, which may hold credentials that must never be shown."""

from __future__ import annotations

import re

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.redact import redact

_USER = re.compile(r"(?i)^([a-z][a-z0-9+.-]*://)(.*)@")
_SCP_PASSWORD = re.compile(r"^([^/:@]*):([^/]*)@")


def checked(ctx: Context, url: str) -> str:
    """The URL to keep. A folder becomes absolute, since sync also runs from other folders."""
    url = url.strip()
    if not url or url.startswith("-") or not url.isprintable():
        raise UsageError("--remote takes a git URL or the folder of a bare repository, such as git@host:me/memory.git.")
    is_address = url.find(":") > 1 and "/" not in url.partition(":")[0]
    return url if is_address else ctx.absolute(url)


def shown(url: str) -> str:
    """Over HTTP the user name is often the token itself, so only SSH keeps one."""
    if "://" not in url:
        return _SCP_PASSWORD.sub(r"\1@", url)
    if found := _USER.match(url):
        user = found[2].partition(":")[0] + "@" if "ssh" in found[1].lower() else ""
        url = found[1] + user + url[found.end() :]
    return url.partition("?")[0]


def without_credentials(message: str, url: str) -> str:
    """Git and SSH repeat a URL in their messages, whole or in parts."""
    message = message.replace(url, shown(url))
    found = _USER.match(url) if "://" in url else _SCP_PASSWORD.match(url)
    parts = [url.partition("?")[2], *(found[2].split(":", 1) if found else ())]
    for part in parts:
        if part and part not in shown(url):
            message = message.replace(part, "…")
    return redact(message)[0]
