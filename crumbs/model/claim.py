"""The part of a memory that decides whether to doubt it. Caches keep it beside text that is already worded."""

from __future__ import annotations

from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crumbs.model.memory import Memory

DAYS_TO_RECHECK = {"immutable": 0, "slow": 30, "volatile": 1}


class Claim:
    """As with a memory, the class holds the defaults, and `vars` of an instance is all that a cache needs."""

    id = ""
    root = ""
    wording = ""  # A digest of the text. What was reported or confirmed holds for those words alone.
    cites: tuple[dict[str, str], ...] = ()
    named_files: tuple[str, ...] = ()  # The files that its text names, any of which git may show as gone.
    verified = ""  # When it was last found to hold, which answers for the files that had gone by then.
    days = 0  # After how many it is to be rechecked.
    checked = ""
    # For a standing instruction that the user is asked about; see `terms_of`.
    policy = ""
    risk = ""
    unattended = ""

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)

    @property
    def can_lapse(self) -> bool:
        """Whether time or the code can put it in doubt, with no report against it."""
        return bool(self.cites or self.named_files or self.days or self.policy)


def claim_of(memory: Memory) -> Claim:
    risk, policy = terms_of(memory)
    fields = {"id": memory.id, "root": memory.root, "wording": digest(" ".join(memory.body.split())).hex()}
    more: dict[str, Any] = {"cites": memory.cites} if memory.cites else {}
    if memory.named_files and memory.type != "session":  # A session tells how things were.
        more |= {"named_files": memory.named_files, "verified": memory.verified}
    if days := DAYS_TO_RECHECK[memory.volatility]:
        more |= {"days": days, "checked": max(memory.created, memory.verified)}
    if policy in ("ladder", "always_ask"):
        more |= {"policy": policy, "risk": risk, "unattended": memory.unattended}
    return Claim(fields | more)


def place(cite: Mapping[str, Any]) -> str:
    """A citation as people write it."""
    first, _, last = (lines := cite.get("lines") or "").partition("-")
    return f"{cite.get('file', '')}:{first if first == last else lines}".removesuffix(":")


def is_standing(memory: Memory) -> bool:
    return memory.scope == "global" and memory.type in ("rule", "preference")


def terms_of(memory: Memory) -> tuple[str, str]:
    """A standing instruction's risk and policy as they take effect. Any other memory has neither."""
    if not is_standing(memory):
        return "", ""
    risk = memory.risk or ("harmless" if memory.type == "preference" else "normal")
    if risk == "sensitive" or memory.policy == "always_ask":
        return risk, "always_ask"
    if risk == "harmless" and (memory.risk or memory.policy != "ladder"):
        return risk, "always_auto"
    return risk, "always_auto" if memory.authority == "user" and memory.policy != "ladder" else "ladder"
