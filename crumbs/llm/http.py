"""Sends one JSON request to an OpenAI-compatible endpoint."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from crumbs.base import http
from crumbs.llm.errors import BackendError

_ROUTES = ("/chat/completions", "/embeddings")
_VERSION = re.compile(r"v\d")
_REMEDIES = {
    401: "check the API key",
    403: "check the API key",
    404: "check the URL and the model's name",
    429: "try again later",
}


def api_url(base: str, route: str) -> str:
    """Returns the URL of a route such as "embeddings". `/v1` is added unless the base names a version or a route."""
    try:
        parts = http.split(base)
    except http.HttpError as error:
        raise BackendError(str(error)) from None
    path = f"{_api_root(parts.path)}/{route.strip('/')}"
    return parts._replace(path=path, fragment="").geturl()


def _api_root(path: str) -> str:
    path = path.rstrip("/")
    for route in _ROUTES:
        if path.endswith(route):
            return path.removesuffix(route)
    if any(_VERSION.match(part) for part in path.split("/")):
        return path
    return f"{path}/v1"


def api_key(env: Mapping[str, str], variable: str) -> str:
    """Returns the key in the variable that a setting names, or an empty text if the setting names none."""
    if not variable:
        return ""
    key = env.get(variable, "").strip()
    if not key:
        raise BackendError(f"The variable {variable}, which should hold the API key, is not set; export it.")
    return key


def post_json(
    url: str, body: dict[str, Any], *, key: str = "", timeout: float = 60, attempts: int = 3, proxy: str = ""
) -> dict[str, Any]:
    """Returns the endpoint's reply. A redirect is reported, and never followed.

    `timeout` covers every attempt and the pauses between them.
    """
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        reply = http.request("POST", url, body, headers=headers, timeout=timeout, attempts=attempts, proxy=proxy)
        if reply.status == 200:
            return reply.json()
    except http.HttpError as error:
        raise BackendError(str(error)) from None
    remedy = _REMEDIES.get(reply.status, "see the server's log")
    raise BackendError(reply.refusal(remedy, key), status=reply.status)
