"""A memory, its types and its statuses."""

from __future__ import annotations

import os

from crumbs.base.digest import digest
from crumbs.base.errors import UsageError
from crumbs.base.text import one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each type, in the index's order, with the other words that are read as it.
TYPES: dict[str, tuple[str, ...]] = {
    "rule": ("instruction", "feedback", "convention"),
    "preference": ("user",),
    "decision": (),
    "lesson": ("learning", "error", "incident", "solution"),
    "problem": (),
    "goal": ("commitment",),
    "fact": ("project", "context", "observation"),
    "reference": ("artifact",),
    "skill": ("runbook",),
    "session": ("event",),
}
TYPE_BY_WORD = {word: name for name, others in TYPES.items() for word in (name, *others)}

# Each status, with the folder of a store that holds it.
FOLDERS = {
    "active": "memory",
    "pending": "inbox",
    "superseded": "archive",
    "archived": "archive",
    "deleted": "archive",
}
AUTHORITIES = ("user", "agent", "import")
SCOPES = ("project", "global", "team")
SCOPES_IN_VIEW = (*SCOPES, "parent", "peer")
ASPECTS = ("taste", "personality", "judgment")
BASES = ("measured", "inferred", "reported", "unverified")
VOLATILITIES = ("immutable", "slow", "volatile")
RISKS = ("harmless", "normal", "sensitive")
POLICIES = ("ladder", "always_ask", "always_auto")
UNATTENDED = ("apply", "skip", "by_trust")

MAX_TEXT_BYTES = 64 * 1024
TITLE_LENGTH = 100


class Memory:
    """Treated as immutable. The class holds the defaults, so an instance holds only what differs."""

    id = ""
    title = ""
    description = ""
    type = "fact"
    status = "active"
    created = ""
    updated = ""
    expires = ""
    pinned = False
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    derive = True  # Whether the files, errors and numbers that its text names bring it up.
    manual = False  # Whether it is given only when someone asks for it, or one of its triggers matches.
    cites: tuple[dict[str, str], ...] = ()  # Each has a `file`, a `fingerprint`, and perhaps `lines`.
    subject = ""
    aspect = ""
    options: tuple[str, ...] = ()  # For a decision: what else was considered.
    outcomes: tuple[dict[str, str], ...] = ()  # How it turned out. Each has a `time` and a `text`.
    basis = "unverified"
    evidence = ""
    volatility = "immutable"
    verify_with = ""
    verified = ""  # When it was last found to hold.
    # These four are about consent; see `claim.terms_of`. An empty one follows from the other fields.
    risk = ""
    policy = ""
    unattended = ""
    applies_to = ""  # The kind of task that it is limited to.
    authority = "user"
    confidence: float | None = None
    source = ""
    author = ""
    origin = ""  # Whose text it is, when that is not this user's or their agents'.
    imported = ""  # A digest of what its source said at the last import.
    loaded_by: tuple[str, ...] = ()  # The agents that load its source by themselves.
    written_for: tuple[str, ...] = ()  # The agents that it addresses. Others do not get it at their start.
    passes_to: tuple[str, ...] = ()  # For a preference: the descendant projects that get it, or "all".
    relations: tuple[dict[str, str], ...] = ()  # Each has a `predicate`, and `to` an id or an `entity`.
    supersedes: tuple[str, ...] = ()
    forgets: tuple[str, ...] = ()
    body = ""

    # Where it was found: the path inside its store (with forward slashes), the store and its scope.
    file = ""
    root = ""
    scope = ""
    marks: tuple[str, ...] = ()  # What a reader should know besides, such as that it is contested.

    # What the cache derives from its file. None of it is ever written there.
    named_files: tuple[str, ...] = ()  # The files that its text names, as it spells them.
    unloaded = ""  # Of a host's MEMORY.md: the facts beyond the point where that host stops reading.

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"Memory({vars(self)})"

    def but(self, **changes: Any) -> Memory:
        return Memory(**(vars(self) | changes))

    @property
    def path(self) -> str:
        return os.path.join(self.root, *self.file.split("/"))

    @property
    def name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def has_own_title(self) -> bool:
        """False when the title only repeats the start of the text."""
        return self.title.rstrip(".") != title_from(self.body).rstrip(".")

    @property
    def attached_paths(self) -> tuple[str, ...]:
        """The patterns of the files that bring it up. A cited file is one."""
        return (*self.paths, *("/" + cite["file"] for cite in self.cites if cite.get("file")))

    @property
    def is_reworded(self) -> bool:
        """Whether it was imported, and its text has been edited since. See `importing.stamp` for the digests."""
        digests = self.imported.split("-")
        return len(digests) > 1 and digests[1] != text_digest(self.body)

    def is_loaded_by(self, agent: str) -> bool:
        """Whether that host has these words from their source. Words edited by hand since the import it has not."""
        return agent in self.loaded_by and not self.is_reworded

    def is_expired(self, now: str) -> bool:
        return bool(self.expires) and self.expires < now

    def status_at(self, now: str) -> str:
        return "archived" if self.status in ("active", "pending") and self.is_expired(now) else self.status

    def data(self, now: str) -> dict[str, Any]:
        """The JSON form. Every key is always present, and `status` takes expiry into account."""
        return {
            "id": self.id,
            "title": self.title,
            "type": self.type,
            "scope": self.scope,
            "status": self.status_at(now),
            "path": self.path,
            "body": self.body,
            "description": self.description or None,
            "created": self.created or None,
            "updated": self.updated or None,
            "expires": self.expires or None,
            "pinned": self.pinned,
            "tags": list(self.tags),
            "keywords": list(self.keywords),
            "paths": list(self.paths),
            "commands": list(self.commands),
            "derive": self.derive,
            "manual": self.manual,
            "cites": list(self.cites),
            "subject": self.subject or None,
            "aspect": self.aspect or None,
            "options": list(self.options),
            "outcomes": list(self.outcomes),
            "basis": self.basis,
            "evidence": self.evidence or None,
            "volatility": self.volatility,
            "verify_with": self.verify_with or None,
            "verified": self.verified or None,
            "risk": self.risk or None,
            "policy": self.policy or None,
            "unattended": self.unattended or None,
            "applies_to": self.applies_to or None,
            "authority": self.authority,
            "confidence": (1.0 if self.authority == "user" else 0.8) if self.confidence is None else self.confidence,
            "source": self.source or None,
            "author": self.author or None,
            "origin": self.origin or None,
            "marks": list(self.marks),
            "loaded_by": list(self.loaded_by),
            "written_for": list(self.written_for),
            "passes_to": list(self.passes_to),
            "relations": list(self.relations),
            "supersedes": list(self.supersedes),
            "forgets": list(self.forgets),
        }


def type_named(word: str) -> str:
    if word.strip().lower() not in TYPE_BY_WORD:
        raise UsageError(f"There is no type {word!r}; use one of {', '.join(TYPES)}.")
    return TYPE_BY_WORD[word.strip().lower()]


def title_from(body: str) -> str:
    """The first heading or line; of a long line, its first sentence or its start."""
    lines = body.lstrip().split("\n", 8)[:8]
    prose = (one_line(line[:2000]) for line in lines if not _is_markup(line))
    line = next((line for line in prose if line.strip(" -=*_#+")), "") or one_line(lines[0][:2000])
    if line.startswith("#") and line.lstrip("#").startswith(" "):
        line = line.lstrip("#").strip()
    if len(line) > TITLE_LENGTH:
        ends = [line.find(mark, 20, TITLE_LENGTH) for mark in (". ", "! ", "? ", "。")]
        line = line[: min((end for end in ends if end > 0), default=len(line)) + 1]
    return shorten(line, TITLE_LENGTH)


def _is_markup(line: str) -> bool:
    return line.startswith(("```", "<<<<<<< ")) or (line.startswith("<!--") and line.rstrip().endswith("-->"))


def newest_first(memories: list[Memory]) -> list[Memory]:
    """The order within a type everywhere: newest, then by title. An undated memory comes last."""
    by_title = sorted(memories, key=lambda memory: (memory.title, memory.body, memory.id, memory.file))
    return sorted(by_title, key=lambda memory: memory.created, reverse=True)


def text_digest(text: str) -> str:
    """Stored files hold it, so it may not change."""
    return digest(one_line(text), 6).hex()
