"""The backend for any endpoint that speaks OpenAI's chat completions, local or remote."""

from __future__ import annotations

import re
import time
from typing import Any, TypeVar

from crumbs.base.context import Context
from crumbs.base.http import proxy_in
from crumbs.llm import completion
from crumbs.llm.errors import BackendError, Cause, Declined, Refusal
from crumbs.llm.http import api_key, api_url, post_json
from crumbs.llm.question import Question

T = TypeVar("T")

_STATUSES_OF_A_REFUSED_FIELD = (400, 422, 501)
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
# The fields that a request can do without, in the order in which they are given up.
_OPTIONAL_FIELDS = ("response_format", *_LIMIT_FIELDS)
# A server that counts the room for the reply against the context says so in such words.
_ROOM_FOR_THE_REPLY = re.compile(r"max_(?:completion_)?tokens|(?:in|for) the (?:completion|output)|output tokens")
_REMEDIES: dict[Cause, str] = {"length": completion.MORE_CONTEXT, "filter": completion.ANOTHER_MODEL}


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
            seconds = deadline - time.monotonic()
            try:
                reply = post_json(url, body, key=key, timeout=seconds, proxy=proxy, remedies=_REMEDIES)
            except Refusal as refusal:
                if refusal.cause == "filter":
                    raise Declined(str(refusal), status=refusal.status) from None
                if not _ask_for_less(body, refusal):
                    raise
            else:
                return completion.text_of(reply, question, key)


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
    # OpenAI does so only with `strict`, whose rules every schema from `schema_of` meets.
    schema = {"name": "reply", "schema": question.schema, "strict": True}
    body["response_format"] = {"type": "json_schema", "json_schema": schema}
    # With no limit, many servers let a model repeat itself without end.
    body["max_tokens"] = ctx.settings["openai.max_tokens"]
    return body


def _ask_for_less(body: dict[str, Any], refusal: Refusal) -> bool:
    """Takes out of the request what the server may have refused. Returns False if nothing would help."""
    field = _refused_field(body, refusal)
    if not field:
        return False
    if field == "response_format" and "strict" in body[field]["json_schema"]:
        del body[field]["json_schema"]["strict"]
        return True
    value = body.pop(field)
    # Reasoning models know the limit by another name.
    if field == "max_tokens" and refusal.cause == "other" and "max_completion_tokens" in refusal.said:
        body["max_completion_tokens"] = value
    return True


def _refused_field(body: dict[str, Any], refusal: Refusal) -> str | None:
    """Returns the optional field to give up: the one that the server names, or else the first that was sent."""
    candidates: tuple[str, ...] = ()
    if refusal.cause == "other":
        candidates = _OPTIONAL_FIELDS
    elif refusal.cause == "length" and _ROOM_FOR_THE_REPLY.search(refusal.said):
        candidates = _LIMIT_FIELDS
    sent = [name for name in candidates if name in body]
    if not sent or refusal.status not in _STATUSES_OF_A_REFUSED_FIELD:
        return None
    for name in sent:
        if name in str(refusal):
            return name
    return sent[0]
