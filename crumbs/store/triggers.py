"""A small file of the memories that are attached to paths and commands, so that tool hooks need no database."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.store.layout import edition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.claim import ClaimFields
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store

    # Each pattern, with the plain text that any match must contain. See `globs.literal`.
    Patterns = list[tuple[str, str]]
    _Names = tuple[str, ...]
    _Row = tuple[str, Patterns, Patterns, str, str, _Names, ClaimFields, _Names, str, list[str], str, str]
else:
    _Row = tuple

_LONGEST_TEXT = 2000
_MOST_EXPANDED = 32


class Trigger(_Row):
    """One such memory. It is a named tuple, written out because hooks cannot afford to import `collections`."""

    @property
    def id(self) -> str:
        return self[0]

    @property
    def paths(self) -> Patterns:
        return self[1]

    @property
    def commands(self) -> Patterns:
        return self[2]

    @property
    def expires(self) -> str:
        return self[3]

    @property
    def line(self) -> str:
        """The memory as it is given to the model."""
        return self[4]

    @property
    def loaded_by(self) -> tuple[str, ...]:
        """The agents that load this text by themselves."""
        return self[5]

    @property
    def claim(self) -> ClaimFields:
        """The memory's claim, with an empty `root`."""
        return self[6]

    @property
    def written_for(self) -> tuple[str, ...]:
        return self[7]

    @property
    def enforce(self) -> str:
        return self[8]

    @property
    def guarded_paths(self) -> list[str]:
        """The patterns of the files whose edits it is enforced on. A file that it only cites is not among them."""
        return self[9]

    @property
    def terms_to_approve(self) -> str:
        """What the user must have approved for it to be enforced. It is empty if the memory is their own."""
        return self[10]

    @property
    def role(self) -> str:
        return self[11]

    def has_expired(self, now: str) -> bool:
        return bool(self.expires) and self.expires < now

    def is_for(self, ctx: Context) -> bool:
        """False if the agent has the text already, or if it is meant for other agents or another role."""
        is_for_others = bool(self.written_for) and ctx.agent not in self.written_for
        return ctx.agent not in self.loaded_by and not is_for_others and ctx.is_in_role(self.role)


def triggers_in(ctx: Context, stores: list[Store]) -> list[tuple[Store, Trigger]]:
    """A peer's memories have none that count here."""
    return [(store, trigger) for store in stores if store.scope != "peer" for trigger in read_triggers(ctx, store)]


def read_triggers(ctx: Context, store: Store) -> list[Trigger]:
    """Returns the store's triggers as they were at the last start of a conversation, or the last write."""
    saved_edition, _, rows = _load(store)
    if saved_edition == edition():
        return list(map(Trigger, rows))
    from crumbs.store.catalog import Catalog

    return publish_triggers(ctx, Catalog(ctx, store, None))


def publish_triggers(ctx: Context, catalog: Catalog) -> list[Trigger]:
    """Brings the file up to date with the catalog, and returns its triggers."""
    version = catalog.triggers_version()
    saved_edition, saved_version, rows = _load(catalog.store)
    if saved_edition != edition() or saved_version != version:
        rows = []
        if version:
            rows = [_row(memory) for memory in catalog.triggered() if not _depends_on_the_child(memory)]
        files.save_state(_path(catalog.store), (edition(), version, rows))
    if rows and not os.path.exists(ctx.state("triggers")):
        files.touch(ctx.state("triggers"))
    if rows:
        files.discard(_no_triggers_mark(ctx))
    return list(map(Trigger, rows))


def note_if_none(ctx: Context) -> None:
    """Lets the launcher skip the hook before a shell command, if no store of this home has ever had a trigger."""
    if not os.path.exists(ctx.state("triggers")) and not os.path.exists(_no_triggers_mark(ctx)):
        files.touch(_no_triggers_mark(ctx))
    if os.path.exists(ctx.state("triggers")):  # It is asked again, since one may have been saved just now.
        files.discard(_no_triggers_mark(ctx))


def _depends_on_the_child(memory: Memory) -> bool:
    """True for a parent's memory that only some child projects get. Only the start context can give those."""
    return memory.scope == "parent" and (bool(memory.subject) or memory.type == "preference")


def _row(memory: Memory) -> _Row:
    from crumbs.model.claim import claim_of
    from crumbs.model.entry import entry
    from crumbs.model.globs import path_patterns
    from crumbs.store.enforced import needs_approval, terms_of

    paths = _with_plain_parts(path_patterns(memory.attached_paths))
    commands = _with_plain_parts(list(memory.commands))
    line = entry(memory, _LONGEST_TEXT, standalone=True)
    loaded_by: tuple[str, ...] = ()
    if memory.scope != "parent":
        loaded_by = tuple(filter(memory.is_loaded_by, memory.loaded_by))
    claim = claim_of(memory.replace(root=""))
    given = (memory.id, paths, commands, memory.expires, line, loaded_by, claim.fields(), memory.written_for)
    terms = terms_of(memory)
    if not terms:
        return (*given, "", [], "", memory.role)
    return (*given, memory.enforce, path_patterns(memory.paths), terms if needs_approval(memory) else "", memory.role)


def _with_plain_parts(patterns: list[str]) -> Patterns:
    """Expands the usual few braces, whose alternatives have longer plain parts. Many would make this file large."""
    from crumbs.model.globs import alternatives, literal

    expanded: list[str] = []
    for pattern in patterns:
        expanded += alternatives(pattern, _MOST_EXPANDED - len(expanded)) or [pattern]
    return [(pattern, literal(pattern)) for pattern in expanded]


def _load(store: Store) -> tuple[str, bytes, list[_Row]]:
    """Returns the file's edition, the catalog's `triggers_version` when it was written, and its rows."""
    return files.load_state(_path(store)) or ("", b"", [])


def _path(store: Store) -> str:
    return os.path.join(store.cache_folder, f"triggers-{store.scope}")


def _no_triggers_mark(ctx: Context) -> str:
    """hooks/launcher.sh has this path too."""
    return ctx.state("cache", "launcher", "no-triggers")
