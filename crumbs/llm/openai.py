"""Any endpoint that speaks OpenAI's chat completions, local or remote."""

from __future__ import annotations

import time
from typing import Any

from crumbs.base.context import Context
from crumbs.llm.errors import BackendError
from crumbs.llm.http import api_url, key_in, post_json, proxy_in
from crumbs.model.question import Question


class Endpoint:
    def check(self, ctx: Context) -> None:
        self._address(ctx)

    def ask(self, ctx: Context, question: Question[Any], timeout: float) -> str:
        (url, key), deadline = self._address(ctx), time.monotonic() + timeout
        proxy, model = proxy_in(ctx.env, url), ctx.settings["openai.model"]
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ]
        plain = {"messages": messages, "stream": False} | ({"model": model} if model else {})
        # A small model keeps to the format only when the server enforces it, and not every server can.
        form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": question.schema}}
        try:
            reply = post_json(url, plain | {"response_format": form}, key=key, timeout=timeout, proxy=proxy)
        except BackendError as error:
            if error.details.get("status") not in (400, 422, 501):
                raise
            reply = post_json(url, plain, key=key, timeout=deadline - time.monotonic(), proxy=proxy)
        return _content(reply)

    def _address(self, ctx: Context) -> tuple[str, str]:
        if not ctx.settings["openai.url"]:
            raise BackendError("No endpoint is set; run `crumbs backend openai --url URL`.")
        url = api_url(ctx.settings["openai.url"], "chat/completions")
        return url, key_in(ctx.env, ctx.settings["openai.key_variable"])


def _content(reply: dict[str, Any]) -> str:
    try:
        choice = reply["choices"][0]
        content = choice["message"]["content"] or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (LookupError, TypeError, AttributeError):
        raise BackendError("The endpoint's reply is not a chat completion; check openai.url.") from None
    if choice.get("finish_reason") == "length":
        raise BackendError(
            "The model ran out of room mid-reply; give it a larger context, or lower capture.chunk_size."
        )
    return text
