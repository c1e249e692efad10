"""Reasons for a look that lie in a memory's own fields. Weights run from 0 to 10."""

from __future__ import annotations

from crumbs.model import times
from crumbs.model.memory import Memory

_LOW_CONFIDENCE = 0.5
_VOUCHED_DAYS, _UNSEEN_DAYS, _OPEN_DAYS, _NOTICE_DAYS = 180, 90, 90, 7


def neglect(memory: Memory, now: str, last_used: str, *, is_solved: bool) -> list[tuple[int, str]]:
    """The wording holds dates rather than ages, so that it is the same tomorrow."""

    def days_since(instant: str) -> float:
        return (times.seconds(now) - times.seconds(instant)) / times.DAY

    if memory.type == "session" or (memory.verified and days_since(memory.verified) < _VOUCHED_DAYS):
        return []
    found = []
    touched = max(memory.created, memory.updated, memory.verified, last_used)
    idle = days_since(touched) if touched else 0
    if memory.confidence is not None and memory.confidence < _LOW_CONFIDENCE:
        found.append((3, f"low confidence ({memory.confidence:g})"))
    if memory.authority != "user" and memory.scope != "team" and idle >= _UNSEEN_DAYS:
        whose = "an agent's" if memory.authority == "agent" else "imported"
        found.append((2, f"{whose}, and neither changed nor reported used since {touched[:10]}"))
    if memory.type in ("problem", "goal") and not is_solved and idle >= _OPEN_DAYS:
        found.append((2, f"an open {memory.type}, untouched since {touched[:10]}"))
    is_lapsing = memory.expires and -days_since(memory.expires) < _NOTICE_DAYS
    if is_lapsing and memory.created and days_since(memory.created) > _NOTICE_DAYS:
        found.append((1, f"expires on {memory.expires[:10]}"))
    return found
