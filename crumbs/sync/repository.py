"""A disposable bare repository under state/, driven by plumbing alone.

With no working tree and no index, the user's hooks, filters, line endings, signing and identity have nothing to act
on, while their credential helpers, proxies and SSH settings still apply.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from crumbs.base import files, git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.base.text import decode, encode, one_line, shorten
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.sync import address
from crumbs.sync.connections import Connection
from crumbs.sync.layout import BRANCH

_REMOTE, _FETCHED, _NEXT = "crumbs", "refs/crumbs/fetched", "refs/crumbs/next"
_OVERRIDES = (f"core.hooksPath={os.devnull}", "gc.autoDetach=false", "maintenance.auto=false", "push.gpgSign=false")
_LONGEST_CALL = 600.0
_MOST_READ = 512 * 1024 * 1024


class Damaged(Unreachable):
    """Git failed in a way that a new scratch repository may cure."""


class TreeEntry(NamedTuple):
    """`is_plain` is false for a link, a submodule or a file that is too large."""

    blob: str
    is_plain: bool


def blob_of(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


class Repository:
    def __init__(self, ctx: Context, connection: Connection) -> None:
        self._ctx, self._url, self.name = ctx, connection.url, address.shown(connection.url)
        self._folder = connection.scratch(ctx, "repository")
        self._trees: dict[str, dict[str, TreeEntry]] = {"": {}}
        # The URL goes in a private file, since every user of the machine can read a command line.
        quoted = self._url.replace("\\", "\\\\").replace('"', '\\"')
        config = f'[core]\nrepositoryformatversion = 0\nbare = true\n[remote "{_REMOTE}"]\nurl = "{quoted}"\n'
        for name in ("objects", "refs"):
            files.make_folder(os.path.join(self._folder, name))
        for name, text in (("HEAD", f"ref: {BRANCH}\n"), ("config", config)):
            if files.read(path := os.path.join(self._folder, name)) != encode(text):
                files.write(path, encode(text), sync=False)

    def discard(self) -> None:
        files.remove_tree(self._folder)

    def fetch(self) -> str:
        """The remote's newest commit, now with its history here; empty when the remote is."""
        code, listed, complaint = self._call("ls-remote", _REMOTE)
        if code:
            raise Unreachable(
                f"Cannot reach {self.name} ({complaint}); check the address, the network and your access."
            )
        refs = {name: id for id, _, name in (line.partition("\t") for line in decode(listed).splitlines())}
        if not refs:
            return ""
        if BRANCH not in refs:
            raise CrumbsError(f"{self.name} holds something other than crumbs memory; give sync an empty repository.")
        if len(refs[BRANCH]) != len(blob_of(b"")):
            raise CrumbsError(f"{self.name} is a SHA-256 repository; give sync one in git's default format.")
        if refs[BRANCH] in (self._commit_at(_FETCHED), self._commit_at(_NEXT)):
            return refs[BRANCH]
        self._git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", _REMOTE, f"+{BRANCH}:{_FETCHED}")
        return self._commit_at(_FETCHED)

    def push(self, commit: str) -> str:
        """Why the remote did not take it; empty when it did. It is never forced."""
        code, _, complaint = self._call("push", "--quiet", "--no-verify", _REMOTE, f"{commit}:{BRANCH}")
        return complaint if code else ""

    def tidy(self) -> None:
        self._call("gc", "--auto", "--quiet")

    def has(self, commit: str) -> bool:
        return bool(commit and self._commit_at(commit))

    def leads_to(self, commit: str, tip: str) -> bool:
        return bool(commit and tip) and (commit == tip or not self._call("merge-base", "--is-ancestor", commit, tip)[0])

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        if commit not in self._trees:
            tree = {}
            for row in filter(None, self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
                about, _, path = row.decode("utf-8", "surrogateescape").partition("\t")
                mode, _, blob, size = about.split()
                tree[path] = TreeEntry(blob, mode.startswith("100") and size.isdigit() and int(size) <= MAX_FILE_BYTES)
            self._trees[commit] = tree
        return self._trees[commit]

    def content(self, commit: str, path: str) -> bytes | None:
        entry = self.tree(commit).get(path)
        return self.read([entry.blob])[entry.blob] if entry and entry.is_plain else None

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Those over the size limit are left out."""
        if not (wanted := "".join(f"{blob}\n" for blob in set(blobs))):
            return {}
        rows = [row.split() for row in self._git("cat-file", "--batch-check", given=encode(wanted)).splitlines()]
        if any(len(row) != 3 for row in rows):
            raise Damaged(f"Files are missing from the copy of {self.name}; delete {self._folder} and try again.")
        sizes = {blob: int(size) for blob, _, size in rows if int(size) <= MAX_FILE_BYTES}
        if sum(sizes.values()) > _MOST_READ:
            raise CrumbsError(f"A store in {self.name} holds more than 512 MB; remove what is not memory from it.")
        output = self._git("cat-file", "--batch", given=b"".join(blob + b"\n" for blob in sizes))
        contents, start = {}, 0
        for blob, size in sizes.items():
            start = output.index(b"\n", start) + 1
            contents[blob.decode()] = output[start : start + size]
            start += size + 1
        return contents

    def written(self, since: str, tip: str, folder: str) -> set[tuple[str, str]]:
        """Each path and blob that the commits after `since` put into a folder."""
        if tip in ("", since):
            return set()
        commits = self._git("rev-list", f"{since}..{tip}" if since else tip)
        options = ("--stdin", "-r", "-z", "-m", "--root", "--no-commit-id", "--no-renames", "--diff-filter=AM")
        fields = self._git("diff-tree", *options, "--", folder, given=commits).decode("utf-8", "replace").split("\0")
        rows = zip(fields[1::2], map(str.split, fields[::2]), strict=False)
        return {(path, about[3]) for path, about in rows if about[1].startswith("100")}

    def commit(self, parent: str, edits: Mapping[str, bytes | None], author: str) -> str:
        name = "".join(c for c in author if c not in "<>")
        head = f"commit {_NEXT}\ncommitter {name} <crumbs@localhost> {int(self._ctx.clock())} +0000\ndata 5\nSync\n"
        stream = [encode(f"reset {_NEXT}\n{head}" + f"from {parent}\n" * bool(parent))]
        for path, content in edits.items():
            quoted = encode('"' + path.replace('"', '\\"') + '"')
            if content is None:
                stream.append(b"D %s\n" % quoted)
            else:
                stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (quoted, len(content), content))
        self._git("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--force", given=b"".join(stream))
        return self._commit_at(_NEXT)

    def _commit_at(self, name: str) -> str:
        return decode(self._call("rev-parse", "--quiet", "--verify", name + "^{commit}")[1]).strip()

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        code, output, complaint = self._call(*arguments, given=given)
        if code:
            raise Damaged(f"Git failed while syncing with {self.name} ({complaint}); put that right and try again.")
        return output

    def _call(self, *arguments: str, given: bytes = b"") -> tuple[int, bytes, str]:
        ctx = self._ctx
        options = [f"--git-dir={self._folder}", *(word for setting in _OVERRIDES for word in ("-c", setting))]
        try:
            code, output, errors = git.call(
                ctx.env,
                self._folder,
                [*options, *arguments],
                given,
                timeout=min(_LONGEST_CALL, ctx.seconds_left()),
                may_prompt=ctx.user_present,
            )
        except TimeoutError:
            raise Unreachable(f"Syncing with {self.name} took too long; check the network and try again.") from None
        lines = address.without_credentials(decode(errors), self._url).splitlines()
        telling = (line.removeprefix("fatal: ").strip(" .!") for line in lines if not line.startswith(("hint:", "To ")))
        return code, output, shorten(one_line("; ".join(list(filter(None, telling))[:2])), 300) or f"exit code {code}"
