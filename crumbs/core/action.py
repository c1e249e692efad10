"""What a tool is about to do, and which memories' triggers that matches."""

from __future__ import annotations

import os

from crumbs.core.stores import project_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog
    from crumbs.store.triggers import Trigger

_MOST_PATHS = 200


def attached_to(action: Action, catalogs: Sequence[Catalog]) -> list[Memory]:
    """The memories whose paths or citations match a file of the action."""
    from crumbs.model.globs import path_patterns

    triggered = [memory for catalog in catalogs for memory in catalog.triggered()]
    return [memory for memory in triggered if action.touches(path_patterns(memory.attached_paths))]


class Action:
    """What a tool is about to do. A file that a command names counts as touched."""

    def __init__(self, ctx: Context, paths: Sequence[str], command: str = "") -> None:
        self._ctx, self._commands = ctx, []
        if command:
            from crumbs.model.shell import simple_commands

            self._commands = simple_commands(command)
        named, folder = [], ctx.cwd
        for words in self._commands:
            named += [path for word in words[:_MOST_PATHS] if (path := self._as_path(folder, word))]
            if words[0] == "cd" and len(words) == 2:
                folder = self._from(folder, words[1])
        self._root = project_root(ctx)
        self._opened = [_real(ctx.absolute(path)) for path in paths if "\0" not in path]
        self._paths = list(dict.fromkeys(self._opened + [_real(path) for path in named[:_MOST_PATHS]]))

    def files(self) -> list[str]:
        """The project's files among them, from its top. A command's word counts only if there is such a file."""
        real = [path for path in self._paths if path in self._opened or os.path.isfile(path)]
        return [path.removeprefix(self._root + "/") for path in real if path.startswith(self._root + "/")]

    def fires(self, trigger: Trigger) -> bool:
        if self.touches([pattern for pattern, _ in trigger[1]]):
            return True
        return any(self._runs(pattern) for pattern, _ in trigger[2])

    def touches(self, patterns: Sequence[str]) -> bool:
        """Whether one of the files matches a pattern, and none of those that start with `!`."""
        wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
        excluded = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
        for path in self._paths:
            is_wanted = any(self._matches(pattern, path) for pattern in wanted)
            if is_wanted and not any(self._matches(pattern, path) for pattern in excluded):
                return True
        return False

    def _matches(self, pattern: str, path: str) -> bool:
        """A pattern starts at the checkout's top, unless it starts at `~` or is absolute."""
        from crumbs.model.globs import matches_path

        if path.startswith(self._root + "/") and matches_path(pattern, path.removeprefix(self._root + "/")):
            return True
        if pattern.startswith("~/"):
            pattern = _real(self._ctx.user_home) + pattern[1:]
        return os.path.isabs(pattern) and matches_path(pattern, path)

    def _runs(self, pattern: str) -> bool:
        if not self._commands:
            return False
        from crumbs.model.shell import runs

        return any(runs(pattern, words) for words in self._commands)

    def _as_path(self, folder: str, word: str) -> str:
        if word.startswith("-") or "://" in word or "\0" in word or len(word) > 500:
            return ""
        path = self._from(folder, word)
        return path if ("/" in word and " " not in word) or os.path.isfile(path) else ""

    def _from(self, folder: str, path: str) -> str:
        return self._ctx.absolute(path if path.startswith("~") else os.path.join(folder, path))


def _real(path: str) -> str:
    """The folder is resolved and the name is not, so a symlinked file is known by the name it was opened by."""
    folder, name = os.path.split(path)
    return (os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)).replace(
        os.sep, "/"
    )
