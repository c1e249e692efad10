"""Facts about a git repository, read from its files. Only `run`, `stream` and `call` start a process."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

# Set when crumbs runs inside a git hook or alias, they would point git at the user's repository.
_LOCATING = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
)
# With no protocol allowed, a partial clone cannot fetch what it lacks.
_ONLY_READING = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "none"}
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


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
        return self.ref(head[4:].strip().removeprefix("refs/"))

    def ref(self, name: str) -> str:
        """The commit that a name under refs/ stands for, such as `heads/main`; empty if there is none."""
        value = _read(self.common_dir, f"refs/{name}")
        if value.startswith("ref: refs/"):
            name = value.removeprefix("ref: refs/")
            value = _read(self.common_dir, f"refs/{name}")
        if value:
            return value
        packed = _read(self.common_dir, "packed-refs") + "\n"
        end = packed.find(f" refs/{name}\n")
        return packed[packed.rfind("\n", 0, end) + 1 : end] if end > 0 else ""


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


def run(env: Mapping[str, str], folder: str, *arguments: str, timeout: float, fine: Sequence[int] = (0,)) -> str | None:
    """Git's output, or None when git is missing, takes too long, or ends with a code that is not `fine`."""
    import subprocess

    try:
        done = subprocess.run(
            _command(folder, arguments),
            env=_environment(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode in fine else None


def stream(env: Mapping[str, str], folder: str, *arguments: str, timeout: float) -> Iterator[str]:
    """The lines of an output that may not fit in memory. They end early if git fails or takes too long."""
    import subprocess
    import threading

    nothing = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            _command(folder, arguments), env=_environment(env), stdin=nothing, stdout=subprocess.PIPE, stderr=nothing
        )
    except OSError:
        return
    timer = threading.Timer(timeout, process.kill)
    timer.start()
    with process:
        try:
            for line in process.stdout or ():
                yield line.decode("utf-8", "replace")
        finally:
            timer.cancel()
            process.kill()


def _command(folder: str, arguments: Sequence[str]) -> list[str]:
    return ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]


def _environment(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _LOCATING} | _ONLY_READING


def call(
    env: Mapping[str, str], folder: str, arguments: Sequence[str], given: bytes, *, timeout: float, may_prompt: bool
) -> tuple[int, bytes, bytes]:
    """The exit code, output and error output of a command that may use the network. Raises TimeoutError.

    Unless it `may_prompt`, git has no terminal and no dialog, so neither it nor SSH can ask for anything.
    The streams are nameless files in `folder`, since an SSH master that stays behind would hold a pipe open.
    """
    import subprocess
    import threading
    from tempfile import TemporaryFile

    from crumbs.base.errors import CrumbsError, cannot

    env = {name: value for name, value in env.items() if name not in _LOCATING} | {"GIT_LITERAL_PATHSPECS": "1"}
    env |= {} if may_prompt else _NO_PROMPTS
    late = threading.Event()

    def stop() -> None:
        late.set()
        try:
            if sys.platform != "win32" and not may_prompt:
                os.killpg(process.pid, 9)
            process.kill()
        except OSError:
            pass  # It has just ended.

    try:
        with TemporaryFile(dir=folder) as stdin, TemporaryFile(dir=folder) as out, TemporaryFile(dir=folder) as errors:
            stdin.write(given)
            stdin.seek(0)
            errors.write(bytes(4096))  # Room for git to say that the disk is full.
            errors.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", *arguments],
                    env=env,
                    cwd=folder,
                    stdin=stdin,
                    stdout=out,
                    stderr=errors,
                    start_new_session=not may_prompt,
                    creationflags=0 if may_prompt else getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except FileNotFoundError:
                raise CrumbsError("There is no git on the PATH; install it and try again.") from None
            timer = threading.Timer(timeout, stop)  # A wait with a timeout would poll, and oversleep.
            timer.start()
            try:
                process.wait()
            finally:
                timer.cancel()
                if process.poll() is None:
                    stop()
            out.seek(0)
            errors.seek(0)
            result = process.returncode, out.read(), errors.read().rstrip(b"\0")
    except OSError as error:
        raise cannot("run git in", folder, error) from error
    if late.is_set():
        raise TimeoutError
    return result


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb", buffering=0) as file:
            return file.read().decode("utf-8", "surrogateescape").strip()
    except (OSError, ValueError):
        return ""
