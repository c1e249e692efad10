"""Reads a chat completion, and says why it holds no answer if it does not."""

from __future__ import annotations

import re
from typing import Any, TypeVar

from crumbs.base.http import without_keys
from crumbs.base.text import one_line, shorten
from crumbs.llm.errors import BackendError, Declined
from crumbs.llm.question import Question, ReplyObject

T = TypeVar("T")

MORE_CONTEXT = "lower capture.chunk_size, or give the model a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH)"
ANOTHER_MODEL = "choose another model, or name a second backend to take what this one refuses"

_LONGEST_QUOTE = 200
# No context is this small, so a lower count is a placeholder, or leaves out what the server had cached.
_FEWEST_TOKENS_BELIEVED = 1000
# Tokenizers do not join these pieces of a word: runs of letters and digits, and the punctuation at its end.
_ASCII_PIECE = re.compile(r"[A-Za-z0-9']+|[.,:;!?]$")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_MOST_CJK_PER_TOKEN = 3
_MARGIN = 0.9


def text_of(reply: ReplyObject, question: Question[T], key: str) -> str:
    """Returns what the model said. `key` is kept out of any error."""
    try:
        choice = reply["choices"][0]
        message = choice["message"]
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (LookupError, TypeError, AttributeError):
        raise BackendError("The endpoint's reply is not a chat completion; check openai.url.") from None

    _check_prompt_was_read(reply, question)
    ending = choice.get("finish_reason")
    if message.get("refusal"):
        raise Declined(f"The model refused to answer ({_quote(message['refusal'], key)}); {ANOTHER_MODEL}.")
    if ending == "content_filter":
        raise Declined(f"The service's content filter withheld the reply; {ANOTHER_MODEL}.")
    if ending == "error":
        reason = _quote(_part(choice, "error").get("message") or "no reason", key)
        raise BackendError(f"The service failed mid-reply ({reason}); try again later.")
    if _is_only_reasoning(reply, message, text):
        raise BackendError(
            "The model spent its whole reply on reasoning, and gave no answer; raise openai.max_tokens and "
            "the model's context, or choose a model that reasons less."
        )
    if ending == "length":
        raise BackendError(
            "The model ran out of room mid-reply, at its context's end or at openai.max_tokens, which includes any "
            "reasoning; lower capture.chunk_size, raise that limit, or try another model if this one repeats itself."
        )
    return text


def _is_only_reasoning(reply: ReplyObject, message: ReplyObject, text: str) -> bool:
    if text.lstrip().startswith("<think>"):
        is_closed = "</think>" in text
        return not is_closed or not text.rpartition("</think>")[2].strip()
    if text.strip():
        return False
    tokens = _number(_part(_part(reply, "usage"), "completion_tokens_details"), "reasoning_tokens")
    return bool(tokens or message.get("reasoning_content") or message.get("reasoning"))


def _check_prompt_was_read(reply: ReplyObject, question: Question[T]) -> None:
    """Ollama cuts a prompt that is longer than its context, and answers as if it had not. Only its count tells."""
    usage = _part(reply, "usage")
    read = _number(usage, "prompt_tokens")
    sent = fewest_tokens(question.material)
    if reply.get("system_fingerprint") == "fp_ollama":
        sent += fewest_tokens(question.instructions)
    else:
        # Another server may count its cache apart, or not at all. The instructions are what it would have cached.
        read += _number(_part(usage, "prompt_tokens_details"), "cached_tokens")
        read += _number(usage, "cache_read_input_tokens") + _number(usage, "cache_creation_input_tokens")
    if _FEWEST_TOKENS_BELIEVED <= read < sent:
        raise BackendError(
            f"The server cut the prompt, reading only {read:,} tokens of at least {sent:,}, "
            f"so its answer was not used; {MORE_CONTEXT}."
        )


def fewest_tokens(text: str) -> int:
    """Returns a number of tokens that the text has at least, whichever common tokenizer counts them."""
    tokens = sum(max(1, _pieces_in(word)) for word in text.split())
    return int(tokens * _MARGIN)


def _pieces_in(word: str) -> int:
    if word.isascii():
        return len(_ASCII_PIECE.findall(word))
    return len(_CJK.findall(word)) // _MOST_CJK_PER_TOKEN


def _part(parent: ReplyObject, name: str) -> ReplyObject:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


def _number(parent: ReplyObject, name: str) -> int:
    value = parent.get(name)
    return value if isinstance(value, int) else 0


def _quote(said: Any, key: str) -> str:
    return shorten(one_line(without_keys(str(said), key)), _LONGEST_QUOTE)
