"""The memories that apply to a file which is being touched, or a command which is being run."""

from __future__ import annotations

import os

from crumbs.ops.stores import project_root, stores_in_view
from crumbs.store.triggers import read_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store
    from crumbs.store.triggers import Trigger

_HEADING = "Saved memories that apply to this file or command:"
_NOTES_IN_A_CALL = 2
_ROOM = 4000
_MOST = 20
_MOST_PATHS = 200


def on_action(ctx: Context, event: Event) -> str:
    """The memories whose triggers match, and then those that are about the files, as far as the call has room."""
    stores = stores_in_view(ctx, peers="as last seen")
    triggered = _triggered(ctx, event, stores)
    most = _NOTES_IN_A_CALL - triggered.count("\n- ")
    may_name_a_file = event.paths or "." in event.command or "/" in event.command
    if most <= 0 or not may_name_a_file or not any(os.path.exists(store.anchors_flag) for store in stores):
        return triggered
    paths = Action(ctx, event.paths, event.command).files()
    if not paths or not ctx.settings["recall.on_action"]:
        return triggered
    from crumbs.ops.events.atfile import at_files

    return "\n".join(filter(None, [triggered, at_files(ctx, event, paths, most)]))


def attached_to(action: Action, catalogs: Sequence[Catalog]) -> list[Memory]:
    """The memories whose paths or citations match a file of the action."""
    from crumbs.model.globs import path_patterns

    triggered = [memory for catalog in catalogs for memory in catalog.triggered()]
    return [memory for memory in triggered if action.touches(path_patterns(memory.attached_paths))]


def _triggered(ctx: Context, event: Event, stores: list[Store]) -> str:
    """The matching memories that this conversation has not yet been given at such a moment."""
    # Nearly every call ends here: no pattern's plain part occurs in what the tool was given.
    touched = " ".join([ctx.cwd, event.command, *event.paths])
    likely = [
        (store, trigger)
        for store in stores
        if store.scope != "peer"
        for trigger in read_triggers(ctx, store)
        if any(plain in touched for _, plain in (*trigger[1], *trigger[2])) and ctx.agent not in trigger[5]
    ]
    if not likely or not ctx.settings["recall.on_action"]:
        return ""
    from crumbs.model.times import stamp
    from crumbs.ops.events.shown import Shown

    now, given = stamp(ctx.clock()), Shown(ctx, event).load().get("triggered", ())
    likely = [(store, trigger) for store, trigger in likely if trigger[0] not in given and (trigger[3] or now) >= now]
    action = Action(ctx, event.paths, event.command) if likely else None
    fired = [(store, trigger) for store, trigger in likely if action and action.fires(trigger)]
    if any(store.is_flat for store in stores) or not all(store.is_own for store, _ in fired):
        fired = _in_view(ctx, fired)
    return _give(ctx, event, fired, now) if fired else ""


def _in_view(ctx: Context, fired: list[tuple[Store, Trigger]]) -> list[tuple[Store, Trigger]]:
    """Without the memories that give way here, to a nearer store's or to the live note that they are a copy of."""
    if not fired:
        return []
    from crumbs.ops.view import View

    with View(ctx, trust_cache=True) as view:
        catalogs = {catalog.store.root: catalog for catalog in view.catalogs}
        return [
            (store, trigger)
            for store, trigger in fired
            if all(map(view.overlay.admits, catalogs[store.root].with_id(trigger[0])))
        ]


def _give(ctx: Context, event: Event, fired: list[tuple[Store, Trigger]], now: str) -> str:
    from crumbs.model.block import with_marks
    from crumbs.model.claim import Claim
    from crumbs.ops.events.shown import give_once
    from crumbs.ops.trust.doubts import Doubts

    doubts, claims = Doubts(ctx, (store for store, _ in fired), now), []
    entries: dict[str, str] = {}
    for store, trigger in fired:
        claims.append(claim := Claim(trigger[6] | {"root": store.root}))
        # The nearest store's, should a repository repeat an id.
        if claim.id not in entries and len(entries) < 2 * _MOST and not doubts.is_withheld(claim):
            entries[claim.id] = with_marks(trigger[4], doubts.marks(claim))
    doubts.given(claims)
    return give_once(ctx, event, "triggered", _HEADING, entries, _ROOM, _MOST)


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
