"""Facts about a repository, read from its files. Only `run`, `Running`, `stream` and `call` start a process."""

from __future__ import annotations

import os
import sys

from crumbs.base.files import open_to_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from subprocess import Popen

# These are set when crumbs runs inside a git hook or alias. They would point git at the wrong repository.
_LOCATION_VARIABLES = (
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
        self.worktree = worktree
        self.git_dir = git_dir
        common = read_file(git_dir, "commondir")
        self.common_dir = os.path.realpath(os.path.join(git_dir, common)) if common else git_dir
        if not common:
            self.root = worktree
        elif os.path.basename(self.common_dir) in (".git", ".bare"):
            self.root = os.path.dirname(self.common_dir)
        else:
            self.root = self.common_dir

    def origin(self) -> str:
        """Returns the normalised address of `origin`, or of the only remote. It is empty when there is neither."""
        urls = self._remote_urls()
        url = urls.get("origin", "")
        if not url and len(urls) == 1:
            (url,) = urls.values()
        return normalise_remote(url, self.root) if url else ""

    def _remote_urls(self) -> dict[str, str]:
        """Reads the first URL of each remote from the repository's config file."""
        urls: dict[str, str] = {}
        remote = ""
        for line in map(str.strip, read_file(self.common_dir, "config").split("\n")):
            if line.startswith("["):
                header = line[1:].partition("]")[0]
                kind, _, name = header.partition(" ")
                remote = name.strip().strip('"') if kind.lower() == "remote" else ""
                continue
            key, _, value = line.partition("=")
            if remote and key.strip().lower() == "url":
                urls.setdefault(remote, value.strip().strip('"').replace("\\\\", "\\"))
        return urls

    def branch(self) -> str:
        """Returns the branch that is checked out or being rebased. It is empty on a detached head."""
        head = read_file(self.git_dir, "HEAD")
        if not head.startswith("ref:"):
            head = read_file(self.git_dir, "rebase-merge/head-name")
            head = head or read_file(self.git_dir, "rebase-apply/head-name")
        name = head.partition("refs/heads/")[2]
        return "" if name == ".invalid" else name

    def commit(self) -> str:
        """Returns the commit that is checked out. It is empty before the first commit."""
        head = read_file(self.git_dir, "HEAD")
        if not head.startswith("ref:"):
            return head
        return self.ref(head.removeprefix("ref:").strip().removeprefix("refs/"))

    def ref(self, name: str) -> str:
        """Returns the commit that a name under refs/ stands for, such as `heads/main`, or the empty text."""
        value = read_file(self.common_dir, f"refs/{name}")
        if value.startswith("ref: refs/"):
            name = value.removeprefix("ref: refs/")
            value = read_file(self.common_dir, f"refs/{name}")
        if value:
            return value
        packed = read_file(self.common_dir, "packed-refs") + "\n"
        end = packed.find(f" refs/{name}\n")
        if end <= 0:
            return ""
        line_start = packed.rfind("\n", 0, end) + 1
        return packed[line_start:end]


def find_repository(folder: str) -> Repository | None:
    while True:
        marker = os.path.join(folder, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return Repository(folder, marker)
        pointer = read_file(folder, ".git")  # In a linked worktree or a submodule, .git is a file.
        if pointer.startswith("gitdir:"):
            git_dir = os.path.join(folder, pointer.removeprefix("gitdir:").strip())
            return Repository(folder, os.path.realpath(git_dir))
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def normalise_remote(url: str, base: str) -> str:
    """Returns the same text for a remote's HTTPS and SSH addresses: host and path, with no credentials or port."""
    scheme, has_scheme, rest = url.partition("://")
    # As in git@host:path. A single letter before the colon is a Windows drive.
    is_scp_style = not has_scheme and url.find(":") > 1 and "/" not in url.partition(":")[0]
    if has_scheme and scheme.lower() != "file":
        without_query = rest.partition("?")[0]
        without_login = without_query.rpartition("@")[2]
        host, _, path = without_login.partition("/")
        host = host.partition(":")[0]
    elif is_scp_style:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    else:
        local = os.path.realpath(os.path.join(base, rest if has_scheme else url))
        return local.removesuffix(".git").rstrip("/\\")
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()


def run(env: Mapping[str, str], folder: str, *arguments: str, timeout: float, fine: Sequence[int] = (0,)) -> str | None:
    """Returns git's output, or None when git is missing, takes too long, or ends with a code that is not `fine`."""
    return Running(env, folder, *arguments).output(timeout, fine)


class Running:
    """A git command that only reads, and runs while its caller does something else."""

    def __init__(self, env: Mapping[str, str], folder: str, *arguments: str) -> None:
        from crumbs.base.child import Child

        self._child: Child | None
        try:
            self._child = Child(_command(env, folder, arguments), _environment(env, _ONLY_READING))
        except OSError:
            self._child = None

    def output(self, timeout: float, fine: Sequence[int] = (0,)) -> str | None:
        """Waits for the end, and returns what `run` does."""
        if self._child is None:
            return None
        code, output = self._child.finish(timeout)
        return output.decode("utf-8", "replace") if code in fine else None


def stream(env: Mapping[str, str], folder: str, *arguments: str, timeout: float) -> Iterator[str]:
    """Yields the lines of an output that may not fit in memory. They end early if git fails or takes too long."""
    import subprocess
    import threading

    try:
        process = subprocess.Popen(
            _command(env, folder, arguments),
            env=_environment(env, _ONLY_READING),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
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


def _command(env: Mapping[str, str], folder: str, arguments: Sequence[str]) -> list[str]:
    return [_program(env), "-C", folder, "-c", "core.fsmonitor=false", *arguments]


def _program(env: Mapping[str, str]) -> str:
    """Given the bare name, a system may run a git in the current folder, which is the project's."""
    from crumbs.base.processes import find_program

    path = find_program("git.exe" if sys.platform == "win32" else "git", env)
    if not path:
        raise FileNotFoundError("git")
    return path


def _environment(env: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in env.items() if name not in _LOCATION_VARIABLES}
    return {**kept, **added}


def call(
    env: Mapping[str, str], folder: str, arguments: Sequence[str], given: bytes, *, timeout: float, may_prompt: bool
) -> tuple[int, bytes, bytes]:
    """Runs a command that may use the network, and returns its exit code, output and error output.

    It raises TimeoutError when git takes too long. Unless it `may_prompt`, git has no terminal and no dialog, so
    neither it nor SSH can ask for anything. The streams are nameless files in `folder`, since an SSH master that stays
    behind would hold a pipe open.
    """
    import subprocess
    from tempfile import TemporaryFile

    from crumbs.base.errors import CrumbsError, cannot

    env = _environment(env, {"GIT_LITERAL_PATHSPECS": "1"})
    if not may_prompt:
        env |= _NO_PROMPTS
    try:
        with TemporaryFile(dir=folder) as stdin, TemporaryFile(dir=folder) as out, TemporaryFile(dir=folder) as errors:
            stdin.write(given)
            stdin.seek(0)
            errors.write(bytes(4096))  # This reserves room for git to say that the disk is full.
            errors.seek(0)
            try:
                process = subprocess.Popen(
                    [_program(env), *arguments],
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
            is_in_time = _wait(process, timeout, has_own_session=not may_prompt)
            out.seek(0)
            errors.seek(0)
            result = (process.returncode, out.read(), errors.read().rstrip(b"\0"))
    except OSError as error:
        raise cannot("run git in", folder, error) from error
    if not is_in_time:
        raise TimeoutError
    return result


def _wait(process: Popen[bytes], timeout: float, *, has_own_session: bool) -> bool:
    """Waits for the process to end. If it takes too long, kills it and returns False."""
    import signal
    import threading

    was_killed = threading.Event()

    def kill() -> None:
        was_killed.set()
        try:
            if sys.platform != "win32" and has_own_session:
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
        except OSError:
            pass  # It has just ended.

    timer = threading.Timer(timeout, kill)  # `process.wait(timeout)` would poll, and so notice the end late.
    timer.start()
    try:
        process.wait()
    finally:
        timer.cancel()
        if process.poll() is None:
            kill()
    return not was_killed.is_set()


def read_file(folder: str, name: str) -> str:
    """Returns the text of one of git's own files, or the empty text."""
    try:
        with open_to_read(os.path.join(folder, name)) as file:
            return file.read().decode("utf-8", "surrogateescape").strip()
    except (OSError, ValueError):
        return ""
