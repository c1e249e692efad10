"""An MCP server's resources, or the search and fetch tools that the user named. No other tool is ever called."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from functools import cached_property

from crumbs.base import fastjson
from crumbs.base.text import count
from crumbs.sources.matching import best
from crumbs.sources.mcp import results
from crumbs.sources.mcp.client import Client
from crumbs.sources.protocol import Data, Listing, SourceDown, SourceError, SourceItem, part, rows, text_of
from crumbs.sources.service import Service

_MOST_READ = 100
_SUBJECTS = {"search_tool": ("query", "q", "search", "text"), "fetch_tool": ("id", "uri", "url", "path")}
_LIMITS = ("limit", "max_results", "top_k", "count")


class Mcp(Service):
    takes = (*Service.takes, "command", "env", "search_tool", "fetch_tool", "arguments")
    needs = (("url", "command"),)
    can_list = True
    _opened: Client | None = None
    _is_listing = False  # What is listed are resources, which the fetch tool does not know.

    @property
    def gives_extracts(self) -> bool:
        return "search_tool" in self.definition and "fetch_tool" not in self.definition

    def check(self) -> str:
        if "search_tool" not in self.definition:
            return f"it offers {count(len(self._resources), 'resource')}"
        named = [role for role in _SUBJECTS if role in self.definition]
        offered = " and ".join(f"{self.definition[role]}({self._subject(role)})" for role in named)
        for key in self.definition.get("arguments", {}):
            if not any(key in part(self._schema(role), "properties") for role in named):
                raise SourceError(f"No named tool takes the argument {key}; correct that --argument.")
        return f"it offers {offered}"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        """Without a search tool, resources are read and matched here, those with a matching name first."""
        if "search_tool" in self.definition:
            return self._tool_search(query, limit)
        readable = [item for item in self._resources if not item.skip]
        read = []
        for item in list(dict.fromkeys([*best(query, readable, _MOST_READ), *readable]))[:_MOST_READ]:
            try:
                read.append(self.fetch(item))
            except SourceDown:
                if not read:
                    raise
                break
            except SourceError:
                read.append(item)
        if len(read) < len(readable):
            self.note = f"Only {len(read):,} of its {len(readable):,} resources were read; a mirror covers them all."
        return best(query, read, limit)

    def listing(self, cursor: str) -> Listing:
        self._is_listing = True
        return Listing(self._resources)

    def fetch(self, item: SourceItem) -> SourceItem:
        if "fetch_tool" in self.definition and not self._is_listing and not item.id.startswith(results.MADE_UP):
            found = results.tool_items(result := self._call("fetch_tool", item.id))
            text = "\n\n".join(piece.text for piece in found if piece.text) or results.said(result) or item.text
            url = item.url or next((piece.url for piece in found), "")
            return replace(item, text=text, url=url, is_html=any(piece.is_html for piece in found))
        if item.text is None and item.id == item.url:
            return results.with_contents(item, rows(self._client.ask("resources/read", {"uri": item.id}), "contents"))
        return item

    def wants_fetch(self, item: SourceItem) -> bool:
        """A search tool's text may be only a snippet."""
        return item.text is None or "fetch_tool" in self.definition

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @cached_property
    def _client(self) -> Client:
        self.close()
        self._opened = Client(self)
        self._opened.open()
        return self._opened

    @cached_property
    def _resources(self) -> list[SourceItem]:
        if "resources" not in self._client.capabilities:
            raise SourceError("Its server has no resources; name its --search-tool, and a --query to mirror.")
        return [results.resource(row) for row in self._client.every("resources")]

    @cached_property
    def _tools(self) -> dict[str, Data]:
        tools = self._client.every("tools") if "tools" in self._client.capabilities else ()
        return {text_of(tool, "name"): tool for tool in tools}

    def _tool_search(self, query: str, limit: int) -> list[SourceItem]:
        """A result's id is first of all the member that is named like the fetch tool's argument."""
        id_key, can_fetch = "id", "fetch_tool" in self.definition
        with contextlib.suppress(SourceError):  # The fetch will say what is wrong with its tool.
            id_key = self._subject("fetch_tool") if can_fetch else id_key
        found = results.tool_items(self._call("search_tool", query, limit), id_key)[:limit]
        if can_fetch and any(item.id.startswith(results.MADE_UP) for item in found):
            self.note = f"Some results have no `{id_key}`, so they were not fetched."
        return found

    def _schema(self, role: str) -> Data:
        name = self.definition[role]
        if name not in self._tools:
            offered = self._client.quoted(", ".join(self._tools) or "none")
            raise SourceError(f"Its server has no tool {name!r}; name one that it has ({offered}).")
        hints = part(self._tools[name], "annotations")
        if hints.get("readOnlyHint") is False or (hints.get("destructiveHint") and not hints.get("readOnlyHint")):
            raise SourceError(f"Its server says that {name} changes things; name a tool that only reads.")
        return part(self._tools[name], "inputSchema")

    def _subject(self, role: str) -> str:
        """The argument that takes the query or the id: the one that is required, or one with a usual name."""
        schema, fixed = self._schema(role), self.definition.get("arguments", {})
        needed = [str(name) for name in schema.get("required") or () if name not in (*fixed, *_LIMITS)]
        free = needed or [name for name in part(schema, "properties") if name not in (*fixed, *_LIMITS)]
        subject = next((name for name in _SUBJECTS[role] if name in free), free[0] if free else None)
        if subject is None:
            raise SourceError(f"{self.definition[role]} takes no text to look for; name another tool.")
        if other := next((name for name in needed if name != subject), None):
            raise SourceError(f"{self.definition[role]} also needs {other}; add --argument {other}=VALUE.")
        return subject

    def _call(self, role: str, subject: str, limit: int | None = None) -> Data:
        properties, name = part(self._schema(role), "properties"), self.definition[role]
        arguments: Data = {key: limit for key in _LIMITS if limit and key in properties}
        given = self.definition.get("arguments", {}) | {self._subject(role): subject}
        arguments |= {key: _typed(value, part(properties, key)) for key, value in given.items() if key in properties}
        result = self._client.ask("tools/call", {"name": name, "arguments": arguments})
        if result.get("isError"):
            said = self._client.quoted(results.said(result))
            raise SourceError(f"Its tool {name} failed ({said}); check the server and the source's settings.")
        return result


def _typed(text: str, schema: Data) -> object:
    """A value as the tool's schema wants it."""
    if schema.get("type") in ("integer", "number", "boolean", "array", "object"):
        with contextlib.suppress(ValueError):
            return fastjson.loads(text)
    return text
