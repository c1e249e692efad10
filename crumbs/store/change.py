"""The one way to change a store, and so the one place where secrets are kept out of it."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.context import SESSION_VARIABLES
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.locks import Lock
from crumbs.base.text import decode, encode, one_line
from crumbs.model import codec, index, names, times
from crumbs.model.fields import FIELDS, FOLDERS
from crumbs.model.memory import title_from
from crumbs.model.sharing import why_private
from crumbs.store import journal
from crumbs.store.catalog import Catalog
from crumbs.store.layout import FORMAT, IDENTITY_FILE, INDEX_FILE, read_identity
from crumbs.store.scan import Listing
from crumbs.store.triggers import publish_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Unpack

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.model.shapes import MemoryFields
    from crumbs.store.layout import Store


def as_one_change(ctx: Context) -> Context:
    """For an operation that writes in several steps or to several stores, so that `undo` reverts all of it."""
    joined = ctx.at(ctx.cwd)
    joined.change_id = ctx.change_id or _new_id()
    return joined


def is_memory_file(file: str) -> bool:
    folder, name = file.partition("/")[0], file.rpartition("/")[2]
    is_markdown = name.lower().endswith((".md", ".markdown", ".mdc")) and not name.startswith(".")
    return folder in FOLDERS.values() and is_markdown and file != INDEX_FILE


class Change:
    """Holds the store's lock. Collects edits, and commits them together when its block ends.

    Committing also moves each memory to the folder of its status, and rewrites the index.
    `redacted` names the kind of each secret that was removed. Without `keep_record`, which suits what is
    rewritten at every turn, the journal drops its record once the change is complete. `notes` go into that
    record, and `id` is what `log` and `undo` call it.
    """

    def __init__(
        self,
        ctx: Context,
        store: Store,
        action: str,
        *,
        wait: float | None = None,
        listing: Listing | None = None,
        keep_record: bool = True,
    ) -> None:
        self._keep_record = keep_record
        self.store, self.now = store, times.stamp(ctx.clock())
        self.id = ctx.change_id or _new_id()
        self.notes: dict[str, str] = {}
        self.redacted: list[str] = []
        self.moved: list[Memory] = []
        self.wrote_index = self.has_foreign_index = False
        self._ctx, self._action, self._listing = ctx, action, listing
        self._edits: journal.Edits = {}
        self._touched: dict[str, list[str]] = {}
        self._catalog: Catalog | None = None
        patience = ctx.settings["store.lock_wait"] if wait is None else wait
        self._lock = Lock(store.lock_path, min(patience, ctx.seconds_left()))

    def __enter__(self) -> Change:
        if self.store.scope == "peer":
            raise CrumbsError(
                f"{self.store.root} belongs to {self.store.origin} and is only read here; to disagree with a memory "
                "in it, save your own that supersedes it."
            )
        self.store.check_format()
        self._lock.__enter__()
        try:
            journal.finish_interrupted(self.store, self._after_recovery)
        except BaseException:
            self._release()
            raise
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None:
                self._commit()
        finally:
            self._release()

    @property
    def catalog(self) -> Catalog:
        """The memories as they were before this change."""
        return self.look_at_memories()

    def recover(self) -> None:
        """Only finishes an interrupted change, for a reader that holds the store's lock by itself."""
        try:
            journal.finish_interrupted(self.store, self._after_recovery)
        finally:
            if self._catalog:
                self._catalog.close()

    def look_at_memories(self) -> Catalog:
        """A change that never does this, such as a handoff's, leaves the folders and the index alone."""
        if self._catalog is None:
            listing = self._listing or Listing(self.store)
            for leftover in listing.leftovers:
                files.discard(self.store.path(leftover))
            self._catalog = Catalog(self._ctx, self.store, listing)
        return self._catalog

    def clean(self, text: str) -> str:
        from crumbs.base.redact import redact

        text, found = redact(text)
        self.redacted += found
        return text

    def cleaned(self, fields: MemoryFields) -> MemoryFields:
        """A memory's fields without secrets."""
        cleaned: Any = dict(fields)
        for name, value in cleaned.items():
            field = FIELDS.get(name)
            if not (field and field.redact):
                continue
            if field.kind == "list":
                cleaned[name] = tuple(dict.fromkeys(map(self.clean, value)))
            elif field.kind == "records":
                cleaned[name] = tuple({key: self.clean(text) for key, text in row.items()} for row in value)
            else:
                cleaned[name] = self.clean(value)
        result: MemoryFields = cleaned
        return result

    def add(self, draft: Memory) -> Memory:
        """The title and the file name are derived after redaction, so neither can hold part of a secret."""
        memory = draft.replace(**self.cleaned(draft.fields()))
        if self.store.scope == "team":
            from crumbs.base import git

            name = git.run(self._ctx.env, os.path.dirname(self.store.root), "config", "user.name", timeout=5)
            memory = memory.replace(author=memory.author or one_line(name or ""), authority="import", pinned=False)
        memory = memory.replace(
            id=memory.id or names.new_id(),
            created=memory.created or self.now,
            title=memory.title or title_from(memory.body),
        )
        return self._place(memory, names.file_name(memory), None)

    def update(self, memory: Memory, *, text: str | None = None, **fields: Unpack[MemoryFields]) -> Memory:
        """Changes fields in the file as it is now, or in `text`, the whole file as someone rewrote it."""
        if memory.root != self.store.root:
            raise CrumbsError(f"{memory.path} is not in the store {self.store.root}, so it cannot be changed here.")
        content = self.read(memory.file)
        if content is None:
            raise NotFound(f"{memory.path} has just been moved or deleted; try again.")
        old = codec.parse(decode(content), memory.file)[0]
        text = decode(content) if text is None else self.clean(text)
        new = codec.parse(text, memory.file)[0].replace(**self.cleaned(fields), id=old.id)
        if new.body != old.body and "imported" not in fields:
            new = new.replace(loaded_by=())  # No host loads these new words by itself.
        if new.body != old.body and "title" not in fields and new.title == old.title and not old.has_own_title:
            new = new.replace(title="")
        new = new.replace(title=new.title or title_from(new.body) or old.title)
        # A name that crumbs chose follows the title, since grep shows names. Any other name is kept.
        inside = memory.file.partition("/")[2]
        if old.name == names.file_name(old):
            inside = inside.removesuffix(old.name) + names.file_name(new)
        self._set(memory.file, None, memory.id)
        return self._place(new, inside, text)

    def erase(self, memory: Memory) -> None:
        self._set(memory.file, None, memory.id)

    def read(self, file: str) -> bytes | None:
        """A file inside the store, with this change's edits."""
        return self._edits[file][1] if file in self._edits else files.read(self.store.path(file))

    def write(self, file: str, text: str | None) -> None:
        """Writes a file of the store that is not a memory, or removes it."""
        self._set(file, None if text is None else encode(self.clean(text)))

    def put(self, file: str, content: bytes | None) -> None:
        """Copies in, byte for byte, a file that was in a store before, or removes one."""
        id = codec.parse(decode(content or self.read(file) or b""), file)[0].id if is_memory_file(file) else ""
        self._set(file, content, id)

    def record_identity(self, identity: dict[str, Any]) -> None:
        self._set(IDENTITY_FILE, fastjson.to_file({"format": FORMAT} | identity))

    def _place(self, memory: Memory, inside: str, original: str | None) -> Memory:
        if self.store.scope == "team" and memory.status in ("active", "pending") and (reason := why_private(memory)):
            raise CrumbsError(f"This cannot go in the team store, because {reason}; use the project scope.")
        wanted = f"{FOLDERS[memory.status_at(self.now)]}/{inside}"
        stem, _, suffix = wanted.rpartition(".")
        file, attempt = wanted, 1
        while file == INDEX_FILE or self.read(file) is not None:
            file = f"{stem}-{(attempt := attempt + 1)}.{suffix}"
        memory = memory.replace(file=file)
        self._set(file, encode(codec.render(memory, original)), memory.id)
        return self.store.placed(memory)

    def _set(self, file: str, content: bytes | None, id: str = "") -> None:
        before = self._edits[file][0] if file in self._edits else files.read(self.store.path(file))
        self._edits[file] = (before, content)
        if id and file not in self._touched.setdefault(id, []):
            self._touched[id].append(file)

    def _commit(self) -> None:
        intended = set(self._edits)
        if self._catalog or self._touched:
            astray = [memory for memory in self.catalog.astray(self.now) if memory.file not in self._edits]
            self.moved = [self.update(memory) for memory in astray]
        if not self._edits and not self.store.exists():
            return None
        if self.store.scope == "team" and self.read(".gitignore") is None:
            self._set(".gitignore", encode(f"/{INDEX_FILE}\n*{files.STAGED_SUFFIX}\n"))
        if IDENTITY_FILE not in self._edits:
            written = read_identity(self.store.root)
            identity = self.store.project.recorded_in(written) if self.store.project else written
            if identity != written or "format" not in written:
                self.record_identity(identity)
        edits = {file: edit for file, edit in self._edits.items() if edit[0] != edit[1]}
        if not edits:
            return self._reindex([])
        tidied = [file for file in edits if file not in intended]
        about: dict[str, Any] = journal.next_place(self._ctx, self.id, self.now)
        about |= {"time": self.now, "action": self._action, **_who(self._ctx)}
        about |= self.notes | {"memories": self._touched} | ({"tidied": tidied} if tidied else {})
        about |= {} if self._keep_record else {"is_transient": True}
        changed = [file for its_files in self._touched.values() for file in its_files]
        journal.commit(self.store, edits, about, lambda: self._reindex(changed))
        return self._ctx.written.add(self.store.root)

    def _after_recovery(self) -> None:
        self._listing = None
        self.look_at_memories()
        self._reindex([])

    def _reindex(self, changed: list[str]) -> None:
        """An index that crumbs did not write is never replaced, nor is ours by an incomplete one."""
        catalog = self._catalog
        if catalog is None:
            return
        catalog.reread(dict.fromkeys(changed))
        publish_triggers(catalog)
        path = self.store.path(INDEX_FILE)
        old = files.read(path)
        self.has_foreign_index = index.is_foreign(old)
        if catalog.unread or self.has_foreign_index:
            return
        new = index.render_index(catalog.index_lines(self.now))
        if new != old and (os.path.isdir(self.store.memory_folder) or changed):
            files.write(path, new, mode=self.store.file_mode)
            self.wrote_index = True

    def _release(self) -> None:
        if self._catalog:
            self._catalog.close()
        self._lock.__exit__()


def _new_id() -> str:
    return names.new_id()[:8]


def _who(ctx: Context) -> dict[str, Any]:
    """A command belongs to the conversation that its host's shell names."""
    agent, session = ctx.agent, ctx.session
    if ctx.door == "cli" and not session:
        named = ((host, ctx.env[variable]) for host, variable in SESSION_VARIABLES if ctx.env.get(variable))
        agent, session = next(named, (agent, ""))
    return {"door": ctx.door, "agent": agent, "session": session, "user_present": ctx.user_present}
