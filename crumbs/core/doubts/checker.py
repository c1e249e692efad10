"""Checks citations against a checkout. A verdict is kept for as long as the file that it rests on is unchanged."""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.store.scan import may_change_unseen, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.core.doubts.renames import Renames

    # "holding", "moved", "changed" or "gone", and the file and lines where the text is, or would be.
    Verdict = tuple[str, str, str]

STALE = ("changed", "gone")
_MOST_KEPT = 400
_SECONDS_TO_FOLLOW = 0.5


class Checker:
    """A `thorough` one trusts no earlier verdict, and takes as long as it needs to follow a file that is gone."""

    def __init__(self, ctx: Context, top: str, *, thorough: bool = False) -> None:
        self._ctx, self.top, self._thorough = ctx, top, thorough
        self._path = ctx.state("cache", "citations", digest(top).hex())
        self._kept: dict[tuple[str, ...], tuple[tuple[int, ...], Verdict]] = files.load_state(self._path) or {}
        self._renames: Renames | None = None
        self._has_news, self._index = False, ""

    @property
    def renames(self) -> Renames:
        if not self._renames:
            from crumbs.core.doubts.renames import Renames

            seconds = float("inf") if self._thorough else min(_SECONDS_TO_FOLLOW, self._ctx.seconds_left() / 2)
            self._renames = Renames(self._ctx.env, self.top, time.monotonic() + seconds)
        return self._renames

    def check(self, cite: dict[str, str]) -> Verdict:
        key = (cite.get("file", ""), cite.get("lines", ""), cite.get("fingerprint", ""))
        witness, verdict = self._kept.get(key, ((), ("", key[0], "")))
        if witness and not self._thorough and witness == self._witness(key[0], verdict):
            return verdict
        before = self._stamp(key[0])
        # A file that there was no time left to look for is looked for the next time.
        is_unsought = not before and self._renames is not None and self._renames.is_late()
        verdict = self._look(cite)
        witness = self._witness(key[0], verdict)
        # A thorough check of thousands must not push out the few verdicts that the hooks keep needing.
        is_worth_keeping = not self._thorough or key in self._kept or not before
        if (
            is_worth_keeping
            and not (is_unsought and verdict[0] == "gone")
            and witness[0] == before
            and -1 not in witness
        ):
            self._kept.pop(key, None)
            self._kept[key], self._has_news = (witness, verdict), True
        return verdict

    def save(self) -> None:
        if self._has_news:
            files.save_state(self._path, dict(list(self._kept.items())[-_MOST_KEPT:]))
            self._has_news = False

    def _look(self, cite: dict[str, str]) -> Verdict:
        from crumbs.core.doubts.fingerprints import locate, read_lines

        file, cited_lines = cite.get("file", ""), cite.get("lines", "")
        lines = read_lines(self.top, file)
        if lines is None and file and (successor := self.renames.successor(cite)):
            file, lines = successor, read_lines(self.top, successor)
        if lines is None:
            return "gone", cite.get("file", ""), cited_lines
        found = locate(cite, lines)
        if found is None:
            return "changed", file, cited_lines
        return "holding" if (file, found) == (cite["file"], cited_lines) else "moved", file, found

    def _witness(self, file: str, verdict: Verdict) -> tuple[int, ...]:
        """What must change before the verdict can. A file that is gone may turn up with git's next step."""
        if verdict[0] != "gone":
            return (self._stamp(file),) if verdict[1] == file else (self._stamp(file), self._stamp(verdict[1]))
        if not self._index:
            from crumbs.base.git import find_repository

            repository = find_repository(self.top)
            self._index = os.path.join(repository.git_dir, "index") if repository else "."
        return self._stamp(file), self._stamp(os.path.dirname(file)), self._stamp(self._index)

    def _stamp(self, file: str) -> int:
        """0 for no file, and -1 for one that is too new to tell."""
        try:
            status = os.stat(os.path.join(self.top, file))
        except (OSError, ValueError):
            return 0
        return -1 if may_change_unseen(status) else stamp_of(status)
