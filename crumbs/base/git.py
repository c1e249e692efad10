"""Facts about a git repository, read from its files. Only `run` starts a process."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Repository:
    """`worktree` is the checkout that was found; `root` is the main one, which linked worktrees share."""

    def __init__(self, worktree: str, git_dir: str) -> None:
        self.worktree, self.git_dir = worktree, git_dir
        common = _read(git_dir, "commondir")
        self.common_dir = os.path.realpath(os.path.join(git_dir, common)) if common else git_dir
        if not common:
            self.root = worktree
        elif os.path.basename(self.common_dir) in (".git", ".bare"):
            self.root = os.path.dirname(self.common_dir)
        else:
            self.root = self.common_dir

    def origin(self) -> str:
        """The normalised address of `origin`, or of the only remote; empty when there is none."""
        urls: dict[str, str] = {}
        remote = ""
        for raw in _read(self.common_dir, "config").split("\n"):
            line = raw.strip()
            if line.startswith("["):
                kind, _, name = line[1:].partition("]")[0].partition(" ")
                remote = name.strip().strip('"') if kind.lower() == "remote" else ""
            elif remote and line.partition("=")[0].strip().lower() == "url":
                urls.setdefault(remote, line.partition("=")[2].strip().strip('"').replace("\\\\", "\\"))
        url = urls.get("origin") or (next(iter(urls.values())) if len(urls) == 1 else "")
        return normalise_remote(url, self.root) if url else ""

    def branch(self) -> str:
        """The branch that is checked out or being rebased; empty on a detached head."""
        head = _read(self.git_dir, "HEAD")
        if not head.startswith("ref:"):
            head = _read(self.git_dir, "rebase-merge/head-name") or _read(self.git_dir, "rebase-apply/head-name")
        name = head.partition("refs/heads/")[2]
        return "" if name == ".invalid" else name

    def commit(self) -> str:
        """The commit that is checked out; empty before the first."""
        head = _read(self.git_dir, "HEAD")
        if not head.startswith("ref:"):
            return head
        ref = head[4:].strip()
        packed = (line.partition(" ") for line in _read(self.common_dir, "packed-refs").split("\n"))
        return _read(self.common_dir, ref) or next((commit for commit, _, name in packed if name == ref), "")


def find_repository(folder: str) -> Repository | None:
    while True:
        marker = os.path.join(folder, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return Repository(folder, marker)
        if (pointer := _read(folder, ".git")).startswith("gitdir:"):
            return Repository(folder, os.path.realpath(os.path.join(folder, pointer[7:].strip())))
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent


def normalise_remote(url: str, base: str) -> str:
    """One spelling for a remote's HTTPS and SSH addresses: host and path, with no credentials or port."""
    scheme, found, rest = url.partition("://")
    if found and scheme.lower() != "file":
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
        host = host.partition(":")[0]
    elif not found and url.find(":") > 1 and "/" not in url.partition(":")[0]:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    else:
        local = os.path.realpath(os.path.join(base, rest if found else url))
        return local.removesuffix(".git").rstrip("/\\")
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()


def run(env: Mapping[str, str], folder: str, *arguments: str, timeout: float) -> str | None:
    """Git's output, or None when git is missing, fails or takes too long."""
    import subprocess

    kept = {name: value for name, value in env.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            env=kept | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb", buffering=0) as file:
            return file.read().decode("utf-8", "surrogateescape").strip()
    except (OSError, ValueError):
        return ""
