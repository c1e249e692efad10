"""The user's own program: one JSON request on its standard input, and one JSON reply on its output."""

from __future__ import annotations

from dataclasses import replace
from tempfile import TemporaryDirectory

from crumbs.base import fastjson, processes
from crumbs.base.digest import digest
from crumbs.base.text import encode, one_line, shorten
from crumbs.sources import programs
from crumbs.sources.protocol import (
    Data,
    Listing,
    Source,
    SourceDown,
    SourceError,
    SourceItem,
    pages,
    required,
    rows,
    text_of,
)


class Command(Source):
    takes = ("command", "env", "key_variable")
    needs = (("command",),)
    can_list = True

    def check(self) -> str:
        self._ask("check")
        return "its program answers"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        return [_item(row) for row in rows(self._ask("search", query=query, limit=limit), "items")][:limit]

    def listing(self, cursor: str) -> Listing:
        """Given a cursor, the program lists only what has changed since it gave that out."""
        items: list[SourceItem] = []
        removed: list[str] = []
        for page in pages(
            lambda page: self._ask("list", cursor=cursor or None, page=page), lambda page: text_of(page, "next") or None
        ):
            items += [replace(_item(row), id=required(row, "id")) for row in rows(page, "items")]
            if not isinstance(gone := page.get("removed") or [], list):
                raise SourceError("Its reply's `removed` is not a list of ids; correct the program.")
            removed += map(str, gone)
        return Listing(items, not cursor, text_of(page, "cursor"), removed)

    def fetch(self, item: SourceItem) -> SourceItem:
        reply = self._ask("fetch", id=item.id)
        return replace(item, text=required(reply, "text"), is_html=reply.get("format") == "html")

    def _ask(self, action: str, **arguments: object) -> Data:
        command, env, timeout = programs.command_line(self), programs.environment(self), self.timeout()
        request = encode(fastjson.dumps({"protocol": 1, "action": action, **arguments}) + "\n")
        try:
            with TemporaryDirectory(prefix="crumbs-source-", ignore_cleanup_errors=True) as folder:
                code, output, errors = processes.run(command, request, env=env, cwd=folder, timeout=timeout)
        except processes.Stopped as why:
            raise SourceDown(f"Its program {why} and was stopped; check it, or raise --timeout.") from None
        except OSError as error:
            raise SourceDown(f"Cannot run {command[0]} ({error.strerror}); check that file.") from None
        try:
            reply = fastjson.loads_message(output)
        except ValueError:
            reply = None
        if isinstance(reply, dict) and reply.get("error"):
            said = programs.last_words(self, encode(shorten(one_line(str(reply["error"])), 2000)))
            raise SourceError(f"Its program refused to {action} ({said}); check it.")
        if code:
            raise SourceError(f"Its program ended with code {code} ({programs.last_words(self, errors)}); check it.")
        if not isinstance(reply, dict):
            raise SourceError("Its program did not print one JSON object; send any other output to standard error.")
        return reply


def _item(row: Data) -> SourceItem:
    text = row["text"] if isinstance(row.get("text"), str) else None
    id = text_of(row, "id", "url") or (digest(text).hex() if text else required(row, "id"))
    title, is_html = text_of(row, "title") or id, row.get("format") == "html"
    return SourceItem(id, title, text_of(row, "url"), text_of(row, "version"), text, is_html)
