"""The methods that every kind of source offers. None of them can change the source."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from crumbs.base.errors import CrumbsError
from crumbs.sources.definition import DEFAULT_TIMEOUT, Definition, Settings

SkipReason = Literal["", "not text", "empty", "credentials"]

# A shorter value is not looked for in a text, since it could be an ordinary word there.
SHORTEST_SECRET = 8


class SourceError(CrumbsError):
    """The source refused, or its answer makes no sense."""

    kind = "source"


class SourceDown(SourceError):
    """The source did not answer, so the next request is likely to fail as well."""


def http_status(error: CrumbsError) -> int | None:
    """Returns the status of the HTTP reply that caused an error, if one did."""
    status = error.details.get("status")
    return status if isinstance(status, int) else None


@dataclass(frozen=True)
class SourceItem:
    """A document or a passage. The web cache stores its fields in this order."""

    id: str
    title: str
    url: str = ""
    version: str = ""  # It changes when the text does. An item without one is fetched at every sync.
    text: str | None = None  # None until it is fetched.
    is_html: bool = False
    skip: SkipReason = ""  # Why its text cannot be used.


@dataclass(frozen=True)
class Listing:
    """The items that a source holds, or those that changed since a cursor."""

    items: list[SourceItem]
    is_whole: bool = True  # Only a whole listing shows, by leaving an item out, that it is gone.
    cursor: str = ""  # It is given back to the source at the next sync.
    removed: list[str] = field(default_factory=list)


class Source:
    """One use of a source, from its first request to `close`. Nothing outlasts `deadline`, on the monotonic clock."""

    # The keys that a definition may have, besides those that every kind has.
    allowed_keys: ClassVar[tuple[str, ...]] = ()
    # A definition must have exactly one key of each of these groups.
    required_keys: ClassVar[tuple[tuple[str, ...], ...]] = ()
    defaults: ClassVar[Settings] = {}
    can_list: ClassVar[bool] = False
    is_web: ClassVar[bool] = False

    def __init__(self, definition: Definition, env: Mapping[str, str], deadline: float = math.inf) -> None:
        self.definition: Definition = {**self.defaults, **definition}
        self.env = env
        self.deadline = deadline
        self.secrets: list[str] = []  # The tokens that were used, which no message may repeat.
        self.note: str | None = None  # A search sets this when it covered only a part of the source.

    @property
    def gives_extracts(self) -> bool:
        """True if a result's text depends on the query, so that a later result does not replace an earlier one."""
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
        """Returns the item with all the text that the source has for it."""
        return item

    def needs_fetch(self, item: SourceItem) -> bool:
        return item.text is None

    def with_text(self, item: SourceItem) -> SourceItem:
        """Fetches the item, unless it has its text already or is to be skipped."""
        if self.needs_fetch(item) and not item.skip:
            return self.fetch(item)
        return item

    def is_gone(self, id: str) -> bool:
        """Confirms that an item which a whole listing left out no longer exists."""
        return True

    def close(self) -> None:
        pass

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def timeout(self) -> float:
        """Returns the seconds that the next request may take."""
        seconds_left = self.seconds_left()
        if seconds_left <= 0:
            raise SourceDown("It did not finish in time; try again, or mirror it.")
        return float(min(self.definition.get("timeout", DEFAULT_TIMEOUT), seconds_left))

    def token(self) -> str:
        """Returns the value of the variable that the definition names, or an empty string if it names none."""
        variable = self.definition.get("key_variable", "")
        token = self.env.get(variable, "").strip()
        if variable and not token:
            raise SourceError(f"The variable {variable}, which should hold the token, is not set; export it.")
        if token and token not in self.secrets:
            self.secrets.append(token)
        return token


def join_passages(items: Iterable[SourceItem]) -> list[SourceItem]:
    """Returns one item for each id, with the text of all the passages that have that id."""
    by_id: dict[str, SourceItem] = {}
    for item in items:
        first = by_id.setdefault(item.id, item)
        if not item.text:
            continue
        if not first.text:
            by_id[item.id] = replace(first, text=item.text)
        elif item.text not in first.text:
            by_id[item.id] = replace(first, text=f"{first.text}\n\n{item.text}")
    return list(by_id.values())
