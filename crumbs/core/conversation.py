"""Keeps the state of one conversation from one hook to the next. All of it is disposable."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

UNCHECKED = "unchecked"  # The part which says that its start did not look at each file.


class Conversation:
    """Each feature has its own file, called a part, so that hooks which run at once do not undo each other."""

    def __init__(self, ctx: Context) -> None:
        self.key = digest(f"{ctx.agent} {ctx.session or ctx.cwd}").hex()
        self._folder = ctx.state("conversations", self.key)

    def path(self, part: str) -> str:
        return os.path.join(self._folder, part)

    def load(self, part: str) -> dict[str, Any]:
        """Returns what was last saved, or an empty dict. Only the feature that saved it knows its type."""
        return files.load_state(self.path(part)) or {}

    def save(self, part: str, value: Mapping[str, object]) -> None:
        files.save_state(self.path(part), value)
