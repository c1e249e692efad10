"""What every kind of source offers. Nothing in it can change the source."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from crumbs.base.errors import CrumbsError

Data = dict[str, Any]

TIMEOUT = 30
NOT_TEXT = "not text"
_MOST_PAGES = 10_000


class SourceError(CrumbsError):
    """The source refused, or its answer makes no sense. Over HTTP, `details` has the `status`."""

    kind = "source"


class SourceDown(SourceError):
    """It did not answer, so the next request is likely to fail as well."""


@dataclass(frozen=True)
class SourceItem:
    """A document or a passage. `text` is None until it is fetched, and `skip` says why it never can be.

    `version` changes when the text does. An item without one is fetched at every sync.
    """

    id: str
    title: str
    url: str = ""
    version: str = ""
    text: str | None = None
    is_html: bool = False
    skip: str = ""


@dataclass(frozen=True)
class Listing:
    """Only a whole listing shows, by leaving an item out, that it is gone. `cursor` is given back at the next sync."""

    items: list[SourceItem]
    is_whole: bool = True
    cursor: str = ""
    removed: list[str] = field(default_factory=list)


class Source:
    """One use of a source, from its definition. Nothing outlasts `deadline`, on the monotonic clock.

    `takes` and `needs` are the keys that a definition may and must have. Of each group in `needs`, one will do.
    """

    takes: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[tuple[tuple[str, ...], ...]] = ()
    defaults: ClassVar[Mapping[str, str]] = {}
    can_list: ClassVar[bool] = False
    is_web: ClassVar[bool] = False

    def __init__(self, definition: Data, env: Mapping[str, str], deadline: float = float("inf")) -> None:
        self.definition, self.env, self.deadline = {**self.defaults, **definition}, env, deadline
        self.secrets: list[str] = []
        self.note: str | None = None  # Says so when a search covered only a part.

    @property
    def gives_extracts(self) -> bool:
        """Whether a result's text depends on the query, so that a later one does not outdate it."""
        return self.is_web

    def check(self) -> str:
        """Makes a real request, and says what it found."""
        self.search("test", 1)
        return "it answers searches"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        raise NotImplementedError

    def listing(self, cursor: str) -> Listing:
        raise SourceError("This kind of source cannot list what it holds; give it a --query to mirror.")

    def fetch(self, item: SourceItem) -> SourceItem:
        """The item with all the text that can be had."""
        return item

    def wants_fetch(self, item: SourceItem) -> bool:
        return item.text is None

    def is_gone(self, id: str) -> bool:
        """A second opinion on an item that a whole listing left out."""
        return True

    def close(self) -> None:
        pass

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def timeout(self) -> float:
        """The time that the next request may take."""
        if self.seconds_left() <= 0:
            raise SourceDown("It did not finish in time; try again, or mirror it.")
        return float(min(self.definition.get("timeout", TIMEOUT), self.seconds_left()))

    def token(self) -> str:
        """The value of the variable that the definition names; none if it names none."""
        variable = self.definition.get("key_variable", "")
        token = self.env.get(variable, "").strip()
        if variable and not token:
            raise SourceError(f"The variable {variable}, which should hold the token, is not set; export it.")
        if token and token not in self.secrets:
            self.secrets.append(token)
        return token


def joined(items: Iterable[SourceItem]) -> list[SourceItem]:
    """Each id once, with all the passages that were found of it."""
    found: dict[str, SourceItem] = {}
    for item in items:
        first = found.setdefault(item.id, item)
        if item.text and item.text not in (first.text or ""):
            found[item.id] = replace(first, text="\n\n".join(filter(None, (first.text, item.text))))
    return list(found.values())


def pages(ask: Callable[[str | None], Data], following: Callable[[Data], object]) -> Iterator[Data]:
    """Each page of a listing. `following` gives a page's cursor for the next, or None after the last."""
    cursor: str | None = None
    seen: set[str] = set()
    while True:
        page = ask(cursor)
        yield page
        if (given := following(page)) is None:
            return
        if not isinstance(given, str) or given in seen or len(seen) >= _MOST_PAGES:
            raise SourceError("Its pages do not come to an end; try again later.")
        seen.add(cursor := given)


def rows(reply: Data, key: str) -> list[Data]:
    """The objects in a list that a reply must have. A reply without it is not an empty one."""
    found = reply.get(key)
    if not isinstance(found, list) or not all(isinstance(row, dict) for row in found):
        raise SourceError(f"Its reply has no list of {key}; check the source's address and kind.")
    return found


def part(parent: Data, key: str) -> Data:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def text_of(parent: Data, *keys: str) -> str:
    """The first of these members that is a text or a number."""
    return next((str(v) for key in keys if type(v := parent.get(key)) in (str, int, float) and v != ""), "")


def required(parent: Data, key: str) -> str:
    """A text that a reply must have, though it may be empty."""
    if type(parent.get(key)) not in (str, int):
        raise SourceError(f"Its reply has no {key}; check the source's address and kind.")
    return str(parent[key])
