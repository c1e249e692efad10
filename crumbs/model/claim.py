"""The part of a memory that decides whether to doubt it.

A cache that holds a memory's finished text keeps its claim too, so a hook can judge it without loading the memory.
"""

from __future__ import annotations

from crumbs.base.digest import digest
from crumbs.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal, TypedDict

    from crumbs.model.memory import Memory
    from crumbs.model.types import Policy, Risk, Unattended, Volatility

    # One record of a memory's `cites`, with `file`, `fingerprint`, and perhaps `lines`, `copies` and `project`.
    # It is a plain dict because people write these by hand, with any keys, and all of them are kept.
    Citation = dict[str, str]

    class CitedPlace(TypedDict):
        """The part of a citation's JSON that says where it points."""

        file: str
        lines: str | None

    class ClaimFields(TypedDict, total=False):
        """A claim as a cache stores it. `Claim` explains each key."""

        id: str
        root: str
        wording: str
        cites: tuple[Citation, ...]
        named_files: tuple[str, ...]
        said_gone: tuple[str, ...]
        verified: str
        saved_on: str
        days: int
        checked: str
        policy: Policy | Literal[""]
        risk: Risk | Literal[""]
        unattended: Unattended | Literal[""]


DAYS_TO_RECHECK: dict[Volatility, int] = {"immutable": 0, "slow": 30, "volatile": 1}
# What these types say may hold on one branch only.
ABOUT_THE_CODE = ("fact", "decision", "lesson", "problem")


class Claim:
    """The class holds the defaults, so an instance holds only what differs from them."""

    id = ""
    root = ""  # The folder of the memory's store.
    wording = ""  # A digest of the text. A report or a confirmation holds only for the words that it was about.
    cites: tuple[Citation, ...] = ()
    named_files: tuple[str, ...] = ()  # The files that the text names. Git may show that one of them is gone.
    said_gone: tuple[str, ...] = ()  # Those that the text itself says are gone. See `read_text_for`.
    verified = ""  # When it was last found to hold. Files that were already gone by then raise no doubt.
    saved_on = ""  # The branch and the commit. This checkout may not have that work.
    days = 0  # After how many days it is to be rechecked, or 0 for never.
    checked = ""  # When those days began.
    # These are set only for a standing instruction that the user is asked about. See `risk_and_policy`.
    policy: Policy | Literal[""] = ""
    risk: Risk | Literal[""] = ""
    unattended: Unattended | Literal[""] = ""

    def __init__(self, fields: ClaimFields, text: str = "") -> None:
        vars(self).update(fields)
        self._fields = fields
        self._text = text

    def fields(self) -> ClaimFields:
        """Returns what a cache must keep to make this claim again."""
        self.read_text_for(self.named_files)
        fields = self._fields.copy()
        if self.said_gone:
            fields["said_gone"] = self.said_gone
        return fields

    def read_text_for(self, names: Sequence[str]) -> None:
        """Sets `said_gone` to those of these files that the text calls gone. Only the first call counts.

        Whoever judges the claim asks only about the files that are gone, which saves time. If another goes later,
        the cached claim's marks change, and that has the memory judged anew.
        """
        if self._text and names:
            from crumbs.model.departed import says_is_gone

            self.said_gone = tuple(name for name in names if says_is_gone(self._text, name))
        self._text = ""

    @property
    def only_names_files(self) -> bool:
        """True if nothing but a file that leaves the checkout can put it in doubt."""
        return bool(self.named_files) and not (self.cites or self.saved_on or self.days or self.policy)

    @property
    def can_lapse(self) -> bool:
        """True if time or a change to the code can put it in doubt, even when nobody has reported it."""
        return bool(self.cites or self.named_files or self.saved_on or self.days or self.policy)


def claim_of(memory: Memory, *, with_wording: bool = True) -> Claim:
    fields: ClaimFields = {"id": memory.id, "root": memory.root}
    if with_wording:  # It takes a while for a long note.
        fields["wording"] = digest(one_line(memory.body)).hex()
    if memory.cites:
        fields["cites"] = memory.cites
    # A session tells how things were, so a file that has gone since does not make it wrong.
    if memory.named_files and memory.type != "session":
        fields["named_files"] = memory.named_files
        fields["verified"] = memory.verified
    if memory.saved_on and memory.scope == "project" and memory.type in ABOUT_THE_CODE:
        fields["saved_on"] = memory.saved_on
    days = DAYS_TO_RECHECK[memory.volatility]
    if days:
        fields["days"] = days
        fields["checked"] = max(memory.created, memory.verified)
    risk, policy = risk_and_policy(memory)
    if policy in ("ladder", "always_ask"):
        fields["policy"] = policy
        fields["risk"] = risk
        fields["unattended"] = memory.unattended
    return Claim(fields, memory.body)


def citation_text(cite: Citation | CitedPlace) -> str:
    """Returns a citation as people write it, such as `src/db.py:10-24`."""
    lines = cite.get("lines") or ""
    first, _, last = lines.partition("-")
    if first == last:
        lines = first
    return f"{cite.get('file', '')}:{lines}".removesuffix(":")


def is_standing(memory: Memory) -> bool:
    """True for a standing instruction, which is a rule or a preference that applies in every project."""
    return memory.scope == "global" and memory.type in ("rule", "preference")


def risk_and_policy(memory: Memory) -> tuple[Risk | Literal[""], Policy | Literal[""]]:
    """Returns the risk and the policy that apply to a standing instruction. Any other memory has neither."""
    if not is_standing(memory):
        return "", ""
    default_risk: Risk = "harmless" if memory.type == "preference" else "normal"
    risk = memory.risk or default_risk
    if risk == "sensitive" or memory.policy == "always_ask":
        return risk, "always_ask"
    if memory.risk == "harmless":
        return risk, "always_auto"
    if memory.policy == "ladder":
        return risk, "ladder"
    if risk == "harmless" or memory.authority == "user":
        return risk, "always_auto"
    return risk, "ladder"
