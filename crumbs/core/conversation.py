"""What this machine remembers about one conversation between hooks. All of it is disposable."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context


class Conversation:
    """Each feature keeps its own named part, so that hooks which run at once do not undo each other."""

    def __init__(self, ctx: Context) -> None:
        self.key = digest(f"{ctx.agent} {ctx.session or ctx.cwd}").hex()
        self._folder = ctx.state("conversations", self.key)

    def path(self, part: str) -> str:
        return os.path.join(self._folder, part)

    def load(self, part: str) -> dict[str, Any]:
        return files.load_state(self.path(part)) or {}

    def save(self, part: str, value: dict[str, Any]) -> None:
        files.save_state(self.path(part), value)
