"""What search and sync both do with a source's items and failures."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.http import without_keys
from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten
from crumbs.documents import shelf
from crumbs.documents.cleaning import CleanText, cleaned, is_key_file
from crumbs.documents.convert.html import to_markdown
from crumbs.documents.swap import Swap
from crumbs.model.times import stamp
from crumbs.sources.protocol import Source, SourceItem
from crumbs.sources.registry import Binding
from crumbs.sources.state import State

CREDENTIALS = "credentials"


def mirror_prefix(name: str) -> str:
    return f"source/{name}/"


def saved_prefix(name: str) -> str:
    """Saved results are apart from the mirror, so that a sync does not take them for gone."""
    return f"saved/{name}/"


def screened(source: Source, item: SourceItem) -> SourceItem:
    """The item as Markdown, or with nothing but its title and `skip` if it looks like credentials.

    One known credential is enough: where there is one, there are often others that no pattern finds.
    """
    if item.is_html and item.text:
        item = replace(item, text=to_markdown(item.text), is_html=False)
    whole = f"{item.title}\n{item.text or ''}"
    has_keys = any(is_key_file(name, item.text or "") for name in (item.title, item.id))
    if has_keys or cleaned(whole)[1] or any(len(secret) >= 8 and secret in whole for secret in source.secrets):
        return SourceItem(item.id, label(source, item), version=item.version, text="", skip=CREDENTIALS)
    return replace(item, url=redact(item.url)[0])


def label(source: Source, item: SourceItem) -> str:
    """Its title, fit for a report."""
    return shorten(without_keys(one_line(item.title), *(key for key in source.secrets if len(key) >= 8)), 200)


def shelve(swap: Swap, binding: Binding, key: str, item: SourceItem) -> dict[str, Any]:
    source = item.url or f"{binding.name}: {item.id}"
    return shelf.keep(
        swap,
        key=key,
        title=item.title,
        text=CleanText(item.text or ""),
        source=source,
        origin=binding.name,
        version=item.version,
    )


def explained(ctx: Context, binding: Binding, error: Exception) -> str:
    """A reply of a shape that nobody foresaw is that source's failure, and no other's."""
    token = ctx.env.get(str(binding.definition.get("key_variable")), "").strip()
    said = without_keys(log.describe(error), token * (len(token) >= 8))
    if isinstance(error, CrumbsError):
        return said
    log.log(ctx, f"source {binding.name}", said)
    return f"Its reply could not be understood; please report this: {said}"


def note_outcome(ctx: Context, binding: Binding, activity: str, error: str | None) -> None:
    """Any success shows what a check would."""
    state = State(ctx, binding)
    state.note(activity, error=error and {"time": stamp(ctx.clock()), "message": error})
    if not error:
        state.note("check", error=None)
