"""The one way to change a store, and so the one place where secrets are kept out of it."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.context import SESSION_VARIABLES
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.locks import Lock
from crumbs.base.text import MISREAD, decode, encode, is_misread, one_line
from crumbs.model import codec, index, names, times
from crumbs.model.fields import FIELDS, FOLDERS
from crumbs.model.memory import Memory, title_from
from crumbs.model.sharing import why_private
from crumbs.store import journal
from crumbs.store.catalog import Catalog
from crumbs.store.guard import guard
from crumbs.store.layout import FORMAT, IDENTITY_FILE, INDEX_FILE, read_identity
from crumbs.store.scan import MARKDOWN_SUFFIXES, Listing
from crumbs.store.triggers import publish_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Unpack

    from crumbs.base.context import Context
    from crumbs.model.shapes import MemoryFields
    from crumbs.store.layout import Store, StoreIdentity

_CHANGE_ID_LENGTH = 8


def as_one_change(ctx: Context) -> Context:
    """Returns a context whose writes, in any number of steps and stores, `undo` reverts together."""
    joined = ctx.at(ctx.cwd)
    joined.change_id = ctx.change_id or _new_change_id()
    return joined


def is_memory_file(file: str) -> bool:
    """True if a file at this path inside a store is read as a memory."""
    folder = file.partition("/")[0]
    name = file.rpartition("/")[2]
    is_markdown = name.lower().endswith(MARKDOWN_SUFFIXES) and not name.startswith(".")
    return folder in FOLDERS.values() and is_markdown and file != INDEX_FILE


class Change:
    """A `with` block that holds the store's lock, collects edits, and commits them together when it ends.

    Committing also moves each memory to the folder of its status, and rewrites the index.
    Without `keep_record` the journal drops its record once the change is complete, which suits a file that is
    rewritten at every turn.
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
        self.store = store
        self.now = times.stamp(ctx.clock())
        self.id = ctx.change_id or _new_change_id()  # What `log` and `undo` call it.
        self.notes: journal.Notes = {}  # These go into the journal's record.
        self.redacted: list[str] = []  # The kind of each secret that was removed.
        self.not_secret: set[str] = set()  # The fingerprints of values that redaction is to keep.
        self.already_clean: set[str] = set()  # Texts that have just been redacted, and need not be again.
        self.moved: list[Memory] = []  # The memories that committing moved to their proper folders.
        self.wrote_index = False
        self.has_foreign_index = False
        self._ctx = ctx
        self._action = action
        self._listing = listing
        self._keep_record = keep_record
        self._edits: journal.Edits = {}
        self._as_found: dict[str, bytes | None] = {}  # Each file as it was first read, which is what edits start from.
        self._files_by_id: dict[str, list[str]] = {}
        self._catalog: Catalog | None = None
        if wait is None:
            wait = ctx.settings["store.lock_wait"]
        self._lock = Lock(store.lock_path, min(wait, ctx.seconds_left()))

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
            if self._ctx.seen:
                self._ctx.seen.check_store(self.catalog, self.now)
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

    def look_at_memories(self) -> Catalog:
        """Opens the catalog. A change that never does, such as a handoff's, leaves the folders and the index alone."""
        if self._catalog is None:
            listing = self._listing or Listing(self.store)
            for leftover in listing.leftovers:
                files.discard(self.store.path(leftover))
            self._catalog = Catalog(self._ctx, self.store, listing)
        return self._catalog

    def recover(self) -> None:
        """Finishes an interrupted change and does nothing else. It is for a reader that already holds the lock."""
        try:
            journal.finish_interrupted(self.store, self._after_recovery)
        finally:
            if self._catalog:
                self._catalog.close()

    def clean(self, text: str) -> str:
        """Returns the text without secrets."""
        if text in self.already_clean:
            return text
        from crumbs.base.redact import redact

        text, found = redact(text, self.not_secret)
        self.redacted += found
        return text

    def clean_fields(self, fields: MemoryFields) -> MemoryFields:
        """Returns a memory's fields without secrets."""
        memory = Memory(**fields)
        self.not_secret.update(memory.not_secret)
        for name in fields:
            field = FIELDS.get(name)
            if not (field and field.redact):
                continue
            value = getattr(memory, name)
            if field.kind == "list":
                value = tuple(dict.fromkeys(map(self.clean, value)))
            elif field.kind == "records":
                value = tuple(map(self._clean_record, value))
            else:
                value = self.clean(value)
            setattr(memory, name, value)
        return memory.fields()

    def add(self, draft: Memory) -> Memory:
        """Adds a new memory. Its title and file name are derived after redaction, so neither can hold a secret."""
        memory = draft.replace(**self.clean_fields(draft.fields()))
        if self.store.scope == "team":
            memory = memory.replace(author=memory.author or self._git_user(), authority="import", pinned=False)
        memory = memory.replace(
            id=memory.id or names.new_id(),
            created=memory.created or self.now,
            title=memory.title or title_from(memory.body),
        )
        return self._write_memory(memory, names.file_name(memory), None)

    def update(self, memory: Memory, *, text: str | None = None, **fields: Unpack[MemoryFields]) -> Memory:
        """Changes fields in the file as it is now, or in `text`, which is the whole file as someone rewrote it."""
        if memory.root != self.store.root:
            raise CrumbsError(f"{memory.path} is not in the store {self.store.root}, so it cannot be changed here.")
        content = self.read(memory.file)
        if content is None:
            raise NotFound(f"{memory.path} has just been moved or deleted; try again.")
        if is_misread(content):
            return self._update_misread(memory, content, text, fields)
        old, _ = codec.parse(decode(content), memory.file)
        self.not_secret.update(old.not_secret)
        text = decode(content) if text is None else self.clean(text)
        new, _ = codec.parse(text, memory.file)
        new = new.replace(**self.clean_fields(fields)).replace(id=old.id)

        if new.body != old.body:
            new = new.replace(shared_as="")  # The team's copy does not have these words.
            if "imported" not in fields:
                new = new.replace(loaded_by=())  # No host loads these new words by itself.
            has_derived_title = "title" not in fields and new.title == old.title and not old.has_own_title
            if has_derived_title:
                new = new.replace(title="")
        new = new.replace(title=new.title or title_from(new.body) or old.title)

        # A file name that crumbs chose follows the title, since grep shows names. Any other name is kept.
        name = memory.file.partition("/")[2]
        if old.name == names.file_name(old):
            name = name.removesuffix(old.name) + names.file_name(new)
        self._set(memory.file, None, memory.id)
        return self._write_memory(new, name, text)

    def erase(self, memory: Memory) -> None:
        self._set(memory.file, None, memory.id)

    def read(self, file: str) -> bytes | None:
        """Returns a file inside the store as this change has left it so far, or None if there is none."""
        if file in self._edits:
            _, after = self._edits[file]
            return after
        if file not in self._as_found:
            self._as_found[file] = files.read(self.store.path(file))
        return self._as_found[file]

    def write(self, file: str, text: str | None) -> None:
        """Writes a file of the store that is not a memory, without its secrets. None removes it."""
        if text is not None:
            self._check_was_read_cleanly(file)
        self._set(file, None if text is None else encode(self.clean(text)))

    def put(self, file: str, content: bytes | None) -> None:
        """Copies in, byte for byte and so with no redaction, a file that was in a store before. None removes it."""
        id = ""
        if is_memory_file(file):
            memory, _ = codec.parse(decode(content or self.read(file) or b""), file)
            id = memory.id
        self._set(file, content, id)

    def move_state(self, path: str, new_path: str | None) -> None:
        """Renames a file under state/ once the change is complete, even after a kill. None removes it."""
        folder = self.store.journal_folder
        move = [os.path.relpath(path, folder), os.path.relpath(new_path, folder) if new_path else ""]
        self.notes.setdefault("state_moves", []).append(move)

    def identity(self) -> StoreIdentity:
        """Returns store.json as this change has left it so far."""
        return fastjson.from_file(self.read(IDENTITY_FILE))  # type: ignore[return-value]

    def record_identity(self, identity: StoreIdentity) -> None:
        self._set(IDENTITY_FILE, fastjson.to_file({"format": FORMAT, **identity}))

    def _check_was_read_cleanly(self, file: str) -> None:
        if is_misread(self.read(file) or b""):
            raise CrumbsError(f"{self.store.path(file)} is left as it is: {MISREAD}.")

    def _update_misread(self, memory: Memory, content: bytes, text: str | None, fields: MemoryFields) -> Memory:
        """Changes a file in an unknown encoding. Each byte beyond ASCII stays as it is, so new values must be ASCII."""
        fields = self.clean_fields(fields)
        if text is not None or not repr(fields).isascii():
            self._check_was_read_cleanly(memory.file)
        original = content.decode("ascii", "surrogateescape")
        old, _ = codec.parse(original, memory.file)
        new = old.replace(**fields)
        self._set(memory.file, None, memory.id)
        file = self._free_file(f"{FOLDERS[new.status_at(self.now)]}/{memory.file.partition('/')[2]}")
        rendered = codec.render(new.replace(file=file), original)
        self._set(file, rendered.encode("ascii", "surrogateescape"), memory.id)
        return self.store.placed(memory.replace(**fields).replace(file=file))

    def _clean_record(self, record: dict[str, str]) -> dict[str, str]:
        return {key: self.clean(text) for key, text in record.items()}

    def _git_user(self) -> str:
        from crumbs.base import git

        name = git.run(self._ctx.env, os.path.dirname(self.store.root), "config", "user.name", timeout=5)
        return one_line(name or "")

    def _write_memory(self, memory: Memory, name: str, original: str | None) -> Memory:
        """Writes the memory under this name in the folder of its status. `original` is its file's text so far."""
        if self.store.scope == "team" and memory.status in ("active", "pending"):
            reason = why_private(memory)
            if reason:
                raise CrumbsError(f"This cannot go in the team store, because {reason}; use the project scope.")
        file = self._free_file(f"{FOLDERS[memory.status_at(self.now)]}/{name}")
        memory = memory.replace(file=file)
        self._set(file, encode(codec.render(memory, original)), memory.id)
        return self.store.placed(memory)

    def _free_file(self, wanted: str) -> str:
        """Returns the wanted path, with a number added if it is taken."""
        stem, _, suffix = wanted.rpartition(".")
        file = wanted
        number = 1
        while file == INDEX_FILE or self.read(file) is not None:
            number += 1
            file = f"{stem}-{number}.{suffix}"
        return file

    def _set(self, file: str, content: bytes | None, id: str = "") -> None:
        """Notes a file's new content, and the id of the memory that it holds."""
        if file in self._edits:
            before, _ = self._edits[file]
        else:
            before = self.read(file)
        self._edits[file] = (before, content)
        if id:
            its_files = self._files_by_id.setdefault(id, [])
            if file not in its_files:
                its_files.append(file)

    def _commit(self) -> None:
        intended = set(self._edits)
        if self._files_by_id:
            memory_edits = {file: edit for file, edit in self._edits.items() if is_memory_file(file)}
            guard(self._ctx, self.store, self._action, memory_edits, self.now)
        if self._catalog or self._files_by_id:
            misplaced = [memory for memory in self.catalog.misplaced(self.now) if memory.file not in self._edits]
            self.moved = [self._move_to_its_folder(memory) for memory in misplaced]
        if not self._edits and not self.store.exists():
            return
        self._update_own_files()

        edits = {file: (old, new) for file, (old, new) in self._edits.items() if old != new}
        if not edits:
            self._reindex([])
            return
        changed: list[str] = []
        for its_files in self._files_by_id.values():
            changed += its_files
        journal.commit(self.store, edits, self._record(edits, intended), lambda: self._reindex(changed))
        self._ctx.written.add(self.store.root)
        if self._ctx.seen:
            self._ctx.seen.release(self.store.root, self._files_by_id)

    def _move_to_its_folder(self, memory: Memory) -> Memory:
        """A memory that was retired by hand gets today's date, since `prune` counts from when it was retired."""
        is_newly_retired = FOLDERS[memory.status] == "archive" and not memory.file.startswith("archive/")
        if is_newly_retired:
            return self.update(memory, updated=self.now)
        return self.update(memory)

    def _update_own_files(self) -> None:
        """Brings store.json up to date, and gives a team store its .gitignore."""
        if self.store.scope == "team" and self.read(".gitignore") is None:
            self._set(".gitignore", encode(f"/{INDEX_FILE}\n*{files.STAGED_SUFFIX}\n"))
        if IDENTITY_FILE in self._edits:
            return
        written = read_identity(self.store.root)
        identity = self.store.project.recorded_in(written) if self.store.project else written
        if identity != written or "format" not in written:
            self.record_identity(identity)

    def _record(self, edits: journal.Edits, intended: set[str]) -> journal.JournalRecord:
        """Returns the journal's record. An edit that is not `intended` is housekeeping."""
        record_id, month = journal.next_id_and_month(self._ctx, self.id, self.now)
        agent, session = _agent_and_session(self._ctx)
        record: journal.JournalRecord = {
            "id": record_id,
            "time": self.now,
            "action": self._action,
            "door": self._ctx.door,
            "agent": agent,
            "session": session,
            "user_present": self._ctx.user_present,
            "memories": self._files_by_id,
            "files": journal.stored_edits(edits),
        }
        if month != self.now[:7]:
            record["month"] = month
        tidied = [file for file in edits if file not in intended]
        if tidied:
            record["tidied"] = tidied
        removed = [file for file, (_, new) in edits.items() if new is None]
        links = {file: os.readlink(self.store.path(file)) for file in removed if os.path.islink(self.store.path(file))}
        if links:
            record["links"] = links
        if not self._keep_record:
            record["is_transient"] = True
        return {**record, **self.notes}

    def _after_recovery(self) -> None:
        self._listing = None
        self.look_at_memories()
        self._reindex([])

    def _reindex(self, changed: list[str]) -> None:
        """Updates the cache, the triggers and the index after these files have changed."""
        catalog = self._catalog
        if catalog is None:
            return
        catalog.reread(dict.fromkeys(changed))
        publish_triggers(self._ctx, catalog)
        path = self.store.path(INDEX_FILE)
        old = files.read(path)
        self.has_foreign_index = index.is_foreign(old)
        # An index that crumbs did not write is never replaced, and ours is never replaced by an incomplete one.
        if self.has_foreign_index or catalog.unread:
            return
        new = index.render_index(catalog.index_lines(self.now))
        if new != old and (os.path.isdir(self.store.memory_folder) or changed):
            files.write(path, new, mode=self.store.file_mode)
            self.wrote_index = True

    def _release(self) -> None:
        if self._catalog:
            self._catalog.close()
        self._lock.__exit__()


def _new_change_id() -> str:
    return names.new_id()[:_CHANGE_ID_LENGTH]


def _agent_and_session(ctx: Context) -> tuple[str, str]:
    """Returns who makes a change. A command that runs in an agent's shell belongs to that agent's conversation."""
    if ctx.door == "cli" and not ctx.session:
        for host, variable in SESSION_VARIABLES:
            if ctx.env.get(variable):
                return host, ctx.env[variable]
    return ctx.agent, ctx.session
