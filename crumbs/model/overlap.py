"""How far two texts share their words. Each caller has its own thresholds, since each risks something else."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Set


class Overlap:
    """Compares two sets of words or terms. Each share is from 0 to 1, and is 0 when a set is empty."""

    def __init__(self, ours: Set[str], theirs: Set[str]) -> None:
        self.shared = len(ours & theirs)
        self.smaller = min(len(ours), len(theirs))
        self.larger = max(len(ours), len(theirs))

    @property
    def of_both(self) -> float:
        """The shared words among all that either has."""
        return self.shared / max(1, self.smaller + self.larger - self.shared)

    @property
    def of_smaller(self) -> float:
        return self.shared / max(1, self.smaller)

    @property
    def of_larger(self) -> float:
        return self.shared / max(1, self.larger)
