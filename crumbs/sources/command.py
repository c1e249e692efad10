"""A source that is the user's own program. It reads one JSON request and prints one JSON reply."""

from __future__ import annotations

from dataclasses import replace

from crumbs.base import fastjson, processes
from crumbs.base.digest import digest
from crumbs.base.text import encode, one_line, shorten
from crumbs.sources import programs
from crumbs.sources.protocol import Listing, Source, SourceDown, SourceError, SourceItem
from crumbs.sources.replies import RemoteJson, each_page, required_objects, required_text, text_at

_PROTOCOL = 1
_LONGEST_ERROR = 2000


class Command(Source):
    allowed_keys = ("command", "env", "key_variable")
    required_keys = (("command",),)
    can_list = True

    def check(self) -> str:
        self._ask("check")
        return "its program answers"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        reply = self._ask("search", query=query, limit=limit)
        items = [_item(row) for row in required_objects(reply, "items")]
        return items[:limit]

    def listing(self, cursor: str) -> Listing:
        """If it is given a cursor, the program lists only what has changed since it gave that cursor out."""

        def ask(page: str | None) -> RemoteJson:
            return self._ask("list", cursor=cursor or None, page=page)

        items: list[SourceItem] = []
        removed: list[str] = []
        next_cursor = ""
        for page in each_page(ask, lambda page: text_at(page, "next") or None):
            for row in required_objects(page, "items"):
                items.append(replace(_item(row), id=required_text(row, "id")))
            removed += _removed_ids(page)
            next_cursor = text_at(page, "cursor")
        return Listing(items, is_whole=not cursor, cursor=next_cursor, removed=removed)

    def fetch(self, item: SourceItem) -> SourceItem:
        reply = self._ask("fetch", id=item.id)
        return replace(item, text=required_text(reply, "text"), is_html=reply.get("format") == "html")

    def _ask(self, action: str, **arguments: str | int | None) -> RemoteJson:
        code, output, errors = self._run({"protocol": _PROTOCOL, "action": action, **arguments})
        try:
            reply = fastjson.loads_message(output)
        except ValueError:
            reply = None
        if isinstance(reply, dict) and reply.get("error"):
            error = shorten(one_line(str(reply["error"])), _LONGEST_ERROR)
            reason = programs.last_error_line(self, encode(error))
            raise SourceError(f"Its program refused to {action} ({reason}); check it.")
        if code:
            reason = programs.last_error_line(self, errors)
            raise SourceError(f"Its program ended with code {code} ({reason}); check it.")
        if not isinstance(reply, dict):
            raise SourceError("Its program did not print one JSON object; send any other output to standard error.")
        return reply

    def _run(self, request: RemoteJson) -> tuple[int, bytes, bytes]:
        """Runs the program once, and returns its exit code, its output and its error output."""
        command = programs.command_line(self)
        env = programs.environment(self)
        timeout = self.timeout()
        line = encode(fastjson.dumps(request) + "\n")
        try:
            with programs.empty_folder() as folder:
                return processes.run(command, line, env=env, cwd=folder, timeout=timeout)
        except processes.Stopped as why:
            raise SourceDown(f"Its program {why} and was stopped; check it, or raise --timeout.") from None
        except OSError as error:
            raise programs.cannot_run(command, error) from None


def _item(row: RemoteJson) -> SourceItem:
    text = row.get("text")
    if not isinstance(text, str):
        text = None
    id = text_at(row, "id", "url")
    if not id:
        id = digest(text).hex() if text else required_text(row, "id")
    return SourceItem(
        id=id,
        title=text_at(row, "title") or id,
        url=text_at(row, "url"),
        version=text_at(row, "version"),
        text=text,
        is_html=row.get("format") == "html",
    )


def _removed_ids(page: RemoteJson) -> list[str]:
    ids = page.get("removed") or []
    if not isinstance(ids, list):
        raise SourceError("Its reply's `removed` is not a list of ids; correct the program.")
    return [str(id) for id in ids]
