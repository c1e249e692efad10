"""Lets the user keep a text that redaction takes for a secret."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.redact import fingerprints
from crumbs.memories.authority import require_user
from crumbs.model import codec, names
from crumbs.model.fields import FIELDS
from crumbs.model.memory import Memory, title_from


def vouched_values(ctx: Context, memory: Memory, confirmed: bool, file_text: str = "") -> tuple[str, ...]:
    """Returns the memory's `not_secret`, with every value added that redaction would now take from it.

    A save checks each field alone, and sync checks the whole file with its name, so both are looked at.
    """
    require_user(ctx, confirmed, "say that a value is no secret")
    memory = memory.replace(title=memory.title or title_from(memory.body))
    texts = [memory.file or names.file_name(memory), file_text, codec.render(memory)]
    for field in FIELDS.values():
        value = getattr(memory, field.name)
        if field.redact and field.kind == "list":
            texts += value
        elif field.redact and field.kind != "records":
            texts.append(value)
    vouched = list(memory.not_secret)
    for text in texts:
        vouched += fingerprints(text)
    return tuple(dict.fromkeys(vouched))
