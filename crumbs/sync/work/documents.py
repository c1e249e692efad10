"""Syncs a store's documents. A document is taken whole from one side, since its pages come from one conversion."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode
from crumbs.documents import pages
from crumbs.documents.indexing import update_index
from crumbs.documents.swap import Swap
from crumbs.sources.items import is_mirror_key
from crumbs.store.change import Change
from crumbs.sync.folder import Blobs
from crumbs.sync.repository import Edits
from crumbs.sync.round import Outgoing
from crumbs.sync.version import Version
from crumbs.sync.work.part import Part, why_held, why_unreadable

# Each document's files, by its folder. A file that is no page is a document by itself, and goes by its own path.
Documents = dict[str, Blobs]


class DocumentSync(Part):
    name = pages.FOLDER

    def exchange(self) -> Outgoing:
        self.refuse_strays()
        if not self.remote.blobs and not self.base and not any(self.local_files()):
            return Outgoing({}, 0)
        theirs = self._grouped(self.remote.blobs)
        with Swap(self.round.ctx, self.store) as swap:
            ours = self._read_documents(theirs)
            arriving = self._arriving(ours, self._grouped(self.base), theirs)
            refused = self._take_in(swap, arriving, ours, theirs)
        self.note_agreement()
        if arriving:
            update_index(self.round.ctx, self.store)
            ours = self._read_documents(theirs)
        return self._to_send(ours, {name: blobs for name, blobs in theirs.items() if name not in refused})

    def _grouped(self, blobs: Blobs) -> Documents:
        documents: Documents = {}
        for file, blob in sorted(blobs.items()):
            name = file.partition("/")[0] if pages.is_page(self.in_store(file)) else file
            documents.setdefault(name, {})[file] = blob
        return documents

    def _read_documents(self, theirs: Documents) -> Documents:
        """Leaves out the mirrors of connected sources, which each machine keeps for itself."""
        on_disk = self._grouped({file: self.read_local(file).blob for file in self.local_files()})
        ours = {}
        for name, blobs in on_disk.items():
            labels, _ = pages.parse(self.read_local(min(blobs)).text)
            is_incomplete = name not in blobs and labels.get("pages") != str(len(blobs))
            if is_mirror_key(labels.get("key", "")):
                continue
            if not is_incomplete:
                ours[name] = blobs
            elif name not in theirs:
                self.hold(name, "some of its pages are missing; ingest it again")
            elif self.round.missing != "restore":
                raise CrumbsError(
                    f"its documents wait for {self.path(name)}, which has lost a page; ingest it again, or run "
                    "`crumbs sync --missing restore`"
                )
        return ours

    def _arriving(self, ours: Documents, base: Documents, theirs: Documents) -> list[str]:
        """Returns the documents whose remote version, or deletion, replaces ours."""
        arriving = []
        for name in sorted({*ours, *theirs}):
            if theirs.get(name) in (ours.get(name), base.get(name)):
                continue
            is_unchanged_here = ours.get(name) == base.get(name)
            if is_unchanged_here or (name in theirs and self._does_theirs_win(name, ours, theirs)):
                arriving.append(name)
        return arriving

    def _does_theirs_win(self, name: str, ours: Documents, theirs: Documents) -> bool:
        """Of two conversions the later one wins. A file that someone wrote gives way, and is kept under a new name."""
        if name not in ours or name in ours[name]:
            return True
        their_first = theirs[name][min(theirs[name])]
        their_text = decode(self.round.repository.read([their_first])[their_first])
        return _converted_at(their_text) >= _converted_at(self.read_local(min(ours[name])).text)

    def _take_in(self, swap: Swap, arriving: list[str], ours: Documents, theirs: Documents) -> set[str]:
        """Returns the documents that were refused."""
        wanted = {file: blob for name in arriving for file, blob in theirs.get(name, {}).items()}
        versions = self.remote.versions(wanted, {})
        refused = set()
        for name in arriving:
            its_files = [versions[file] for file in theirs.get(name, {})]
            if self._refuses_any(its_files):
                refused.add(name)
                continue
            contents = [(self.in_store(version.file), self._as_received(version)) for version in its_files]
            if name.lower().endswith(".md"):
                self._replace_single_file(name, contents[0][1] if contents else None, ours)
            else:
                swap.put(self.in_store(name), contents)
            self.round.tally.received += 1
        return refused

    def _refuses_any(self, versions: list[Version]) -> bool:
        for version in versions:
            if reason := why_unreadable(version) or self.why_not_written(version.file):
                self.refuse(version.file, reason.partition(";")[0])
                return True
        return False

    def _as_received(self, version: Version) -> bytes:
        if self.round.kind == "personal":
            return version.content
        text, secrets = redact(version.text)
        return encode(text) if secrets else version.content

    def _replace_single_file(self, file: str, content: bytes | None, ours: Documents) -> None:
        with Change(self.round.ctx, self.store, "sync") as change:
            present = change.read(self.in_store(file))
            if present and Version(file, present).blob != self.base.get(file):
                taken = {name.casefold() for name in (*ours, *self.remote.blobs)}
                change.put(self.in_store(Version(file, present).free_name(taken)), present)
            change.put(self.in_store(file), content)

    def _to_send(self, ours: Documents, theirs: Documents) -> Outgoing:
        base = self._grouped(self.base)
        deleted = [name for name in theirs if name not in ours and theirs[name] == base.get(name)]
        edits: Edits = {}
        changed = 0
        if self.may_delete(len(deleted), len(ours), "document"):
            for name in deleted:
                edits.update(dict.fromkeys(theirs[name]))
                changed += 1
        for name, blobs in ours.items():
            if blobs == theirs.get(name):
                continue
            versions = [self.read_local(file) for file in blobs]
            if self._holds_any(versions):
                continue
            edits.update(dict.fromkeys(self._grouped(self.remote.blobs).get(name, ())))
            edits.update({version.file: version.content for version in versions})
            changed += 1
        return self.outgoing(edits, changed)

    def _holds_any(self, versions: list[Version]) -> bool:
        for version in versions:
            if reason := why_held(version):
                self.hold(version.file, reason)
                return True
        return False


def _converted_at(first_page: str) -> str:
    labels, _ = pages.parse(first_page)
    return labels.get("updated") or labels.get("created", "")
