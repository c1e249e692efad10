"""Any endpoint that speaks OpenAI's chat completions, local or remote."""

from __future__ import annotations

import time
from typing import Any

from crumbs.base.context import Context
from crumbs.base.http import proxy_in
from crumbs.llm.errors import BackendError
from crumbs.llm.http import api_url, key_in, post_json
from crumbs.llm.question import Question

# Room for the longest reply that a schema allows. Many servers would let a model repeat itself without end.
MOST_TOKENS = 8192
_REFUSED = (400, 422, 501)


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
        extras: dict[str, Any] = {"response_format": form, "max_tokens": MOST_TOKENS}
        while True:
            try:
                reply = post_json(url, plain | extras, key=key, timeout=deadline - time.monotonic(), proxy=proxy)
            except BackendError as error:
                if not extras or error.details.get("status") not in _REFUSED:
                    raise
                extras = _without_refused(extras, str(error))
            else:
                return _content(reply)

    def _address(self, ctx: Context) -> tuple[str, str]:
        if not ctx.settings["openai.url"]:
            raise BackendError("No endpoint is set; run `crumbs backend openai --url URL`.")
        url = api_url(ctx.settings["openai.url"], "chat/completions")
        return url, key_in(ctx.env, ctx.settings["openai.key_variable"])


def _without_refused(extras: dict[str, Any], refusal: str) -> dict[str, Any]:
    """Gives up the field that the server names, or else the first. Reasoning models know the cap by another name."""
    refused = next((name for name in extras if name in refusal), next(iter(extras)))
    rest = {name: value for name, value in extras.items() if name != refused}
    is_renamed = refused == "max_tokens" and "max_completion_tokens" in refusal
    return rest | {"max_completion_tokens": MOST_TOKENS} if is_renamed else rest


def _content(reply: dict[str, Any]) -> str:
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
