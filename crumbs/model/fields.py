"""The one table of a memory's fields.

The file format, the JSON form, redaction, validation, inheritance, merging and the argument names of each interface all
follow from it. To add a field, add a row and run `python -m tests.reference`, which writes its types and its docs.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from crumbs.model.types import (
        Aspect,
        Authority,
        Basis,
        Enforce,
        MemoryType,
        Policy,
        Risk,
        Status,
        Unattended,
        Volatility,
    )

    # `text` is one line, a `word` has no spaces, and the spaces in a `command` may matter.
    # `records` is a list of tables.
    Kind = Literal[
        "body", "text", "word", "command", "choice", "flag", "list", "records", "instant", "expiry", "fraction"
    ]
    # When memories are merged: they must all have the `same` value, or all that have one, or their lists are `united`.
    Merge = Literal["", "same", "same or unset", "united"]

# Each type, in the index's order, with the other words that are read as it.
TYPES: dict[MemoryType, tuple[str, ...]] = {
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
# Each status, with the folder of a store that holds it.
FOLDERS: dict[Status, str] = {
    "active": "memory",
    "pending": "inbox",
    "superseded": "archive",
    "archived": "archive",
    "deleted": "archive",
}
AUTHORITIES: tuple[Authority, ...] = ("user", "agent", "import")
ASPECTS: tuple[Aspect, ...] = ("taste", "personality", "judgment")
BASES: tuple[Basis, ...] = ("measured", "inferred", "reported", "unverified")
VOLATILITIES: tuple[Volatility, ...] = ("immutable", "slow", "volatile")
RISKS: tuple[Risk, ...] = ("harmless", "normal", "sensitive")
POLICIES: tuple[Policy, ...] = ("ladder", "always_ask", "always_auto")
UNATTENDED: tuple[Unattended, ...] = ("apply", "skip", "by_trust")
ENFORCEMENTS: tuple[Enforce, ...] = ("first", "ask", "deny")

_EMPTY: dict[Kind, object] = {"flag": False, "list": (), "records": (), "fraction": None}
_FREE_TEXT = ("body", "text", "word", "command", "list", "records")


class Field:
    """One key of a memory's front matter, or its body.

    `meaning`     What it holds, for the docs.
    `choices`     The values of a choice.
    `also`        Other keys in a file that are read as this one.
    `noun`        What messages call one value. Only a field that has one can be set by a command or a tool.
    `flag`        Its name as a command's flag, where that is not its own. A repeated flag is in the singular.
    `has_commas`  Whether one value given for a list may hold several, with commas between them.
    `example`     One item of a list of records, for the message when a file has something else there.
    `redact`      Whether secrets are removed from it. Only what crumbs itself computes may opt out.
    `inherited`   Whether a memory that supersedes another takes it from that one.
    `copied`      Whether a proposed edit of a memory carries it over. An inherited field always is.
    `in_json`     Whether the JSON form has it.
    """

    def __init__(
        self,
        name: str,
        kind: Kind,
        meaning: str,
        *,
        default: object = None,
        choices: tuple[str, ...] = (),
        also: tuple[str, ...] = (),
        noun: str = "",
        flag: str = "",
        has_commas: bool = False,
        example: str = "",
        redact: bool = True,
        inherited: bool = False,
        copied: bool = False,
        merge: Merge = "",
        in_json: bool = True,
    ) -> None:
        self.name = name
        self.kind = kind
        self.meaning = meaning
        self.default = _EMPTY.get(kind, "") if default is None else default
        self.choices = choices
        self.also = also
        self.noun = noun
        self.flag = flag or name
        self.has_commas = has_commas
        self.example = example
        self.redact = redact and kind in _FREE_TEXT
        self.inherited = inherited
        self.copied = copied or inherited
        self.merge = merge
        self.in_json = in_json

    @property
    def argument(self) -> str:
        """Its name as an argument of an operation and of an HTTP route."""
        return "text" if self.kind == "body" else self.name

    @property
    def argument_type(self) -> type:
        """What an interface passes for it: a text, a list of texts, or true or false."""
        if self.kind in ("list", "records"):
            return list
        return bool if self.kind == "flag" else str


# In the order in which a file has them. Each row stays on its own lines, so that the table can be read down.
# fmt: off
_TABLE = (
    Field("id", "word", "Its name for good. When missing it is derived from the path, and written at the first change",
          redact=False),
    Field("title", "text", "When missing, the first heading or line, or else the file name",
          also=("name",), noun="title"),
    Field("description", "text", "Stands in for a long text",
          also=("metadata.description",), noun="description", copied=True),
    Field("type", "choice", "See [concepts](concepts.md). An unknown one is read as `fact`",
          choices=tuple(TYPES), default="fact", also=("metadata.type",), noun="type", inherited=True),
    Field("status", "choice", "When missing, that of its folder. `deleted` is forgotten or rejected, but in `archive/`",
          choices=tuple(FOLDERS), default="active"),
    Field("created", "instant", "UTC unless an offset is given. A memory without it sorts last",
          also=("created_at", "date")),
    Field("updated", "instant", "When it was last changed",
          also=("updated_at",)),
    Field("expires", "expiry", "A date alone means the end of that local day",
          also=("expires_at",), noun="expiry", copied=True, merge="same"),
    Field("pinned", "flag", "First in every context",
          noun="pin", flag="pin", inherited=True),
    Field("tags", "list", "Labels to filter by",
          also=("metadata.tags",), noun="tag", flag="tag", has_commas=True, inherited=True, merge="united"),
    Field("keywords", "list", "Other words to find it by",
          also=("metadata.keywords",), noun="keyword", flag="keyword", has_commas=True, inherited=True, merge="united"),
    Field("paths", "list", "[Triggers](recall.md#triggers) on files",
          also=("globs",), noun="path pattern", flag="on_path", inherited=True, merge="united"),
    Field("commands", "list", "Triggers on commands",
          noun="command pattern", flag="on_command", inherited=True, merge="united"),
    Field("enforce", "choice", "What becomes of [a call that meets its triggers](rules.md#enforcing-a-rule)",
          choices=ENFORCEMENTS, noun="enforcement", copied=True, merge="same"),
    Field("derive", "flag", "`false` turns off its [derived anchors](recall.md#what-is-derived) and outdated marks",
          default=True, noun="deriving", inherited=True, merge="same"),
    Field("manual", "flag", "Given only on request, or by its own triggers",
          noun="manual", inherited=True, merge="same"),
    Field("cites", "records", "Each has a `file`, a `fingerprint`, and perhaps `lines`, `copies` and `project`",
          noun="citation", flag="cite", example="file: src/db.py", redact=False, copied=True, merge="united"),
    Field("subject", "text", "What it settles. A store has one memory on a subject",
          noun="subject", inherited=True, merge="same or unset"),
    Field("aspect", "choice", "What a preference is about",
          choices=ASPECTS, noun="aspect", inherited=True, merge="same or unset"),
    Field("options", "list", "For a decision: what else was considered",
          noun="decision option", flag="option", copied=True, merge="united"),
    Field("outcomes", "records", "For a decision: how it turned out. Each has a `time` and a `text`",
          example="text: It held", copied=True, merge="united"),
    Field("basis", "choice", "[How it is known](trust.md#how-it-is-known)",
          choices=BASES, default="unverified", noun="basis", copied=True),
    Field("evidence", "text", "The command or the quote that shows it",
          noun="piece of evidence", copied=True),
    Field("volatility", "choice", "How soon it is to be rechecked",
          choices=VOLATILITIES, default="immutable", noun="volatility", inherited=True),
    Field("verify_with", "command", "A command that passes while it holds",
          noun="check", copied=True, merge="same or unset"),
    Field("verified", "instant", "When it was last found to hold",
          copied=True),
    Field("risk", "choice", "For [consent](trust.md#consent). When missing, it follows from the type",
          choices=RISKS, noun="risk", copied=True, merge="same"),
    Field("policy", "choice", "When the user is asked about it again. When missing, it follows from risk and authority",
          choices=POLICIES, noun="policy", copied=True, merge="same"),
    Field("unattended", "choice", "What happens when it is due and nobody is there",
          choices=UNATTENDED, noun="unattended", copied=True, merge="same"),
    Field("applies_to", "text", "The kind of task that it is limited to",
          noun="kind of task", inherited=True, merge="same"),
    Field("authority", "choice", "Whose word it is",
          choices=AUTHORITIES, default="user", copied=True),
    Field("confidence", "fraction", "From 0 to 1. When missing, 1 for the user and otherwise 0.8"),
    Field("source", "text", "Where it came from"),
    Field("saved_on", "text", "The [branch](trust.md#branches) that it was saved on, a space, and the commit then",
          redact=False, copied=True),
    Field("author", "text", "Who shared it"),
    Field("shared_as", "word", "The id of the team's copy, which [takes its place](sharing.md#teams) where it is",
          redact=False),
    Field("origin", "text", "Whose text it is, when that is not this user's or their agents'",
          merge="same"),
    Field("not_secret", "list", "Digests of values in it that [only look like secrets](security.md#secrets)",
          redact=False, inherited=True, merge="united", in_json=False),
    Field("imported", "word", "Digests of what its source said at the last import",
          redact=False, in_json=False),
    Field("loaded_by", "list", "The agents that load its source by themselves",
          redact=False),
    Field("written_for", "list", "The agents that it addresses. Others get it only when they search",
          merge="same"),
    Field("role", "text", "The [role](sharing.md#roles) that it is for. Others get it only when they search",
          noun="role", inherited=True, merge="same"),
    Field("passes_to", "list", "For a preference: the descendant projects that get it, or `all`",
          noun="project name", flag="pass_to", has_commas=True, inherited=True, merge="united"),
    Field("relations", "records", "Each has a `predicate`, and `to` an id or an `entity`; [more](trust.md#relations)",
          example="predicate: solves, to: ID", copied=True),
    Field("supersedes", "list", "The ids that it replaces",
          redact=False),
    Field("forgets", "list", "The ids that a proposal would forget",
          redact=False),
    Field("body", "body", "The text below the front matter",
          noun="text", copied=True),
)
# fmt: on
FIELDS = {field.name: field for field in _TABLE}


def names_merged(way: Merge) -> list[str]:
    return [field.name for field in FIELDS.values() if field.merge == way]
