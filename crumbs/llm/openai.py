"""The backend for any endpoint that speaks OpenAI's chat completions, local or remote."""

from __future__ import annotations

import time
from typing import Any, TypeVar

from crumbs.base.context import Context
from crumbs.base.http import proxy_in
from crumbs.llm.errors import BackendError
from crumbs.llm.http import api_key, api_url, post_json
from crumbs.llm.question import Question

T = TypeVar("T")

# This fits the longest reply that a schema allows. With no limit, many servers let a model repeat itself without end.
MOST_TOKENS = 8192
_STATUSES_OF_A_REFUSED_FIELD = (400, 422, 501)
# The fields that a request can do without, in the order in which they are given up.
_OPTIONAL_FIELDS = ("response_format", "max_tokens", "max_completion_tokens")


class Endpoint:
    def check(self, ctx: Context) -> None:
        _url(ctx)
        _key(ctx)

    def ask(self, ctx: Context, question: Question[T], timeout: float) -> str:
        url = _url(ctx)
        key = _key(ctx)
        proxy = proxy_in(ctx.env, url)
        deadline = time.monotonic() + timeout
        body = _request_body(ctx, question)
        while True:
            try:
                reply = post_json(url, body, key=key, timeout=deadline - time.monotonic(), proxy=proxy)
            except BackendError as error:
                refused = _refused_field(error, [name for name in _OPTIONAL_FIELDS if name in body])
                if not refused:
                    raise
                del body[refused]
                # Reasoning models know the limit by another name.
                if refused == "max_tokens" and "max_completion_tokens" in str(error):
                    body["max_completion_tokens"] = MOST_TOKENS
            else:
                return _text_of(reply)


def _url(ctx: Context) -> str:
    if not ctx.settings["openai.url"]:
        raise BackendError("No endpoint is set; run `crumbs backend openai --url URL`.")
    return api_url(ctx.settings["openai.url"], "chat/completions")


def _key(ctx: Context) -> str:
    return api_key(ctx.env, ctx.settings["openai.key_variable"])


def _request_body(ctx: Context, question: Question[T]) -> dict[str, Any]:
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": question.material},
    ]
    body: dict[str, Any] = {"messages": messages, "stream": False}
    if model := ctx.settings["openai.model"]:
        body["model"] = model
    # A small model keeps to the format only when the server enforces it, though not every server can.
    body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": question.schema}}
    body["max_tokens"] = MOST_TOKENS
    return body


def _refused_field(error: BackendError, sent: list[str]) -> str | None:
    """Returns the optional field to give up: the one that the server names, or else the first that was sent."""
    if not sent or error.details.get("status") not in _STATUSES_OF_A_REFUSED_FIELD:
        return None
    for name in sent:
        if name in str(error):
            return name
    return sent[0]


def _text_of(reply: dict[str, Any]) -> str:
    try:
        choice = reply["choices"][0]
        content = choice["message"]["content"] or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (LookupError, TypeError, AttributeError):
        raise BackendError("The endpoint's reply is not a chat completion; check openai.url.") from None
    if choice.get("finish_reason") == "length":
        raise BackendError(
            f"The model ran out of room mid-reply, at its context's end or {MOST_TOKENS:,} tokens; "
            "lower capture.chunk_size, or try another model if this one repeats itself."
        )
    return text
