"""Keeps a disposable bare copy of a remote under state/, and drives it with git's plumbing commands alone.

With no working tree and no index, the user's hooks, filters, line endings, signing and identity have nothing to act
on, while their credential helpers, proxies and SSH settings still apply.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from crumbs.base import files, git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.base.text import decode, encode, one_line, shorten
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.sync import address
from crumbs.sync.connections import Connection
from crumbs.sync.layout import BRANCH

# The new content of each path. None deletes the file.
Edits = dict[str, bytes | None]

_REMOTE = "crumbs"
_FETCHED_REF = "refs/crumbs/fetched"
_NEXT_REF = "refs/crumbs/next"
_OVERRIDES = (f"core.hooksPath={os.devnull}", "gc.autoDetach=false", "maintenance.auto=false", "push.gpgSign=false")
_REGULAR_FILE_MODE = "100"  # How the mode of a file starts when it is no link and no submodule.
_SHA1_LENGTH = 40
_LONGEST_CALL_SECONDS = 600.0
_MOST_BYTES_READ = 512 * 1024 * 1024
_ERROR_LINES = 2
_LONGEST_ERROR = 300


class Damaged(Unreachable):
    """Git failed in a way that a new copy of the remote may cure."""


class TreeEntry(NamedTuple):
    """A file in a commit. `is_plain` is false for a link, a submodule or a file that is too large."""

    blob: str
    is_plain: bool


class _GitResult(NamedTuple):
    """`error` is what git complained of, in one line and without credentials."""

    succeeded: bool
    output: bytes
    error: str


def blob_of(content: bytes) -> str:
    """Returns the id that git gives this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


class Repository:
    """The local copy of one remote. The empty string stands for no commit, as in a remote that is still empty."""

    def __init__(self, ctx: Context, connection: Connection) -> None:
        self.name = address.public_url(connection.url)
        self._ctx = ctx
        self._url = connection.url
        self._folder = connection.state_path(ctx, "repository")
        self._trees: dict[str, dict[str, TreeEntry]] = {"": {}}
        self._create()

    def discard(self) -> None:
        files.remove_tree(self._folder)

    def fetch(self) -> str:
        """Fetches the remote's history, and returns its newest commit."""
        refs = self._remote_refs()
        if not refs:
            return ""
        if BRANCH not in refs:
            raise CrumbsError(f"{self.name} holds something other than crumbs memory; give sync an empty repository.")
        tip = refs[BRANCH]
        if len(tip) != _SHA1_LENGTH:
            raise CrumbsError(f"{self.name} is a SHA-256 repository; give sync one in git's default format.")
        if tip in (self._commit_at(_FETCHED_REF), self._commit_at(_NEXT_REF)):
            return tip
        self._git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", _REMOTE, f"+{BRANCH}:{_FETCHED_REF}")
        return self._commit_at(_FETCHED_REF)

    def push(self, commit: str) -> str:
        """Pushes, never by force. Returns why the remote did not take the commit, or nothing if it did."""
        result = self._try_git("push", "--quiet", "--no-verify", _REMOTE, f"{commit}:{BRANCH}")
        return "" if result.succeeded else result.error

    def collect_garbage(self) -> None:
        self._try_git("gc", "--auto", "--quiet")

    def has(self, commit: str) -> bool:
        return bool(commit and self._commit_at(commit))

    def is_ancestor(self, commit: str, tip: str) -> bool:
        """True if `commit` is `tip`, or is in its history."""
        if not commit or not tip:
            return False
        return commit == tip or self._try_git("merge-base", "--is-ancestor", commit, tip).succeeded

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        """Returns all the files of a commit, by path."""
        if commit not in self._trees:
            self._trees[commit] = _parse_tree(self._git("ls-tree", "-r", "-l", "-z", commit))
        return self._trees[commit]

    def content(self, commit: str, path: str) -> bytes | None:
        """Returns the content of a plain file, or None if the commit has none at that path."""
        entry = self.tree(commit).get(path)
        if entry is None or not entry.is_plain:
            return None
        return self.read([entry.blob])[entry.blob]

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Returns the content of each blob. Those over the size limit are left out."""
        wanted = set(blobs)
        if not wanted:
            return {}
        sizes = {blob: size for blob, size in self._sizes(wanted).items() if size <= MAX_FILE_BYTES}
        if sum(sizes.values()) > _MOST_BYTES_READ:
            raise CrumbsError(f"A store in {self.name} holds more than 512 MB; remove what is not memory from it.")
        # For each blob, git prints a header line, the content and a line end.
        output = self._git("cat-file", "--batch", given=_one_a_line(sizes))
        contents = {}
        start = 0
        for blob, size in sizes.items():
            start = output.index(b"\n", start) + 1
            contents[blob] = output[start : start + size]
            start += size + 1
        return contents

    def written(self, since: str, tip: str, folder: str) -> set[tuple[str, str]]:
        """Returns the path and the blob of each file that the commits after `since` put into a folder."""
        if tip in ("", since):
            return set()
        commits = self._git("rev-list", f"{since}..{tip}" if since else tip)
        options = ("--stdin", "-r", "-z", "-m", "--root", "--no-commit-id", "--no-renames", "--diff-filter=AM")
        output = self._git("diff-tree", *options, "--", folder, given=commits)
        # The fields alternate between the description of a change and its path.
        fields = output.decode("utf-8", "replace").split("\0")
        written = set()
        for description, path in zip(fields[0::2], fields[1::2], strict=False):
            _old_mode, mode, _old_blob, blob, _status = description.split()
            if mode.startswith(_REGULAR_FILE_MODE):
                written.add((path, blob))
        return written

    def commit(self, parent: str, edits: Edits, author: str) -> str:
        """Makes a local commit of these edits, and returns it."""
        name = author.replace("<", "").replace(">", "")
        header = [
            f"reset {_NEXT_REF}",
            f"commit {_NEXT_REF}",
            f"committer {name} <crumbs@localhost> {int(self._ctx.clock())} +0000",
            "data 5",
            "Sync",
        ]
        if parent:
            header.append(f"from {parent}")
        stream = [_one_a_line(header)]
        for path, content in edits.items():
            quoted = encode('"' + path.replace('"', '\\"') + '"')
            if content is None:
                stream.append(b"D %s\n" % quoted)
            else:
                stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (quoted, len(content), content))
        self._git("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--force", given=b"".join(stream))
        return self._commit_at(_NEXT_REF)

    def _create(self) -> None:
        """Makes the bare repository, or mends its settings."""
        for name in ("objects", "refs"):
            files.make_folder(os.path.join(self._folder, name))
        # The URL goes in a private file, since every user of the machine can read a command line.
        quoted = self._url.replace("\\", "\\\\").replace('"', '\\"')
        config = f'[core]\nrepositoryformatversion = 0\nbare = true\n[remote "{_REMOTE}"]\nurl = "{quoted}"\n'
        for name, text in (("HEAD", f"ref: {BRANCH}\n"), ("config", config)):
            path = os.path.join(self._folder, name)
            if files.read(path) != encode(text):
                files.write(path, encode(text), sync=False)

    def _remote_refs(self) -> dict[str, str]:
        """Asks the remote for the commit of each of its refs."""
        result = self._try_git("ls-remote", _REMOTE)
        if not result.succeeded:
            raise Unreachable(
                f"Cannot reach {self.name} ({result.error}); check the address, the network and your access."
            )
        refs = {}
        for line in decode(result.output).splitlines():
            commit, _, name = line.partition("\t")
            refs[name] = commit
        return refs

    def _sizes(self, blobs: set[str]) -> dict[str, int]:
        sizes = {}
        for row in self._git("cat-file", "--batch-check", given=_one_a_line(blobs)).splitlines():
            try:
                blob, _type, size = row.split()
            except ValueError:
                raise Damaged(
                    f"Files are missing from the copy of {self.name}; delete {self._folder} and try again."
                ) from None
            sizes[blob.decode()] = int(size)
        return sizes

    def _commit_at(self, name: str) -> str:
        result = self._try_git("rev-parse", "--quiet", "--verify", name + "^{commit}")
        return decode(result.output).strip()

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        """Runs git with `given` as its input, and returns its output. It raises if git fails."""
        result = self._try_git(*arguments, given=given)
        if not result.succeeded:
            raise Damaged(f"Git failed while syncing with {self.name} ({result.error}); put that right and try again.")
        return result.output

    def _try_git(self, *arguments: str, given: bytes = b"") -> _GitResult:
        options = [f"--git-dir={self._folder}"]
        for setting in _OVERRIDES:
            options += ["-c", setting]
        try:
            code, output, errors = git.call(
                self._ctx.env,
                self._folder,
                [*options, *arguments],
                given,
                timeout=min(_LONGEST_CALL_SECONDS, self._ctx.seconds_left()),
                may_prompt=self._ctx.user_present,
            )
        except TimeoutError:
            raise Unreachable(f"Syncing with {self.name} took too long; check the network and try again.") from None
        error = _summarise_errors(address.without_credentials(decode(errors), self._url))
        return _GitResult(code == 0, output, error or f"exit code {code}")


def _parse_tree(listing: bytes) -> dict[str, TreeEntry]:
    tree = {}
    for row in listing.split(b"\0"):
        if not row:
            continue
        description, _, path = row.decode("utf-8", "surrogateescape").partition("\t")
        mode, _type, blob, size = description.split()
        is_plain = mode.startswith(_REGULAR_FILE_MODE) and size.isdigit() and int(size) <= MAX_FILE_BYTES
        tree[path] = TreeEntry(blob, is_plain)
    return tree


def _summarise_errors(errors: str) -> str:
    """Returns the first lines of git's errors that say what went wrong, as one short line."""
    reasons = []
    for line in errors.splitlines():
        reason = line.removeprefix("fatal: ").strip(" .!")
        if reason and not line.startswith(("hint:", "To ")):
            reasons.append(reason)
    return shorten(one_line("; ".join(reasons[:_ERROR_LINES])), _LONGEST_ERROR)


def _one_a_line(lines: Iterable[str]) -> bytes:
    return encode("".join(f"{line}\n" for line in lines))
