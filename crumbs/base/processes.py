"""Other processes: one that outlives us, and one that may not outlast its time."""

from __future__ import annotations

import os
import sys
import time

from crumbs.assets import PACKAGE
from crumbs.base import files
from crumbs.base.locks import Busy, Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from subprocess import Popen

    from crumbs.base.context import Context
    from crumbs.base.statenames import StateName

MOST_OUTPUT = 4 * 1024 * 1024
_STARTING_SECONDS = 30


class Stopped(Exception):
    """The process was killed, with its children. The message says why."""


class Background:
    """A detached crumbs command of which one runs at a time.

    Leave the request before `start`, and let the runner look for requests again after it lets `lock` go.
    Then either a runner is started, or the one that is running sees the request.
    """

    def __init__(self, ctx: Context, name: StateName) -> None:
        self._ctx, self._name = ctx, name
        self._mark = ctx.state(name, "starting")  # Stands for a runner that has yet to take the lock.

    def start(self, *arguments: str) -> None:
        """Does nothing while one is running or about to."""
        main = os.path.join(PACKAGE, "__main__.py")
        command = [sys.executable, "-I", "-S", main, "--home", self._ctx.home, *arguments]
        try:
            with self.lock(0):
                if not self._is_starting():
                    start_detached(command, self._ctx.env)
                    files.touch(self._mark)
        except Busy:
            pass

    def lock(self, wait: float) -> Lock:
        return Lock(self._ctx.state("locks", self._name), wait)

    def note_running(self) -> None:
        """For the runner to call once it has the lock."""
        files.discard(self._mark)

    def _is_starting(self) -> bool:
        try:
            return abs(time.time() - os.path.getmtime(self._mark)) < _STARTING_SECONDS
        except OSError:
            return False


def start_detached(command: Sequence[str], env: Mapping[str, str]) -> None:
    """In a session of its own and with none of our streams, since a host waits for whoever holds its pipes."""
    if sys.platform != "win32":
        try:
            return _spawn(command, env)
        except NotImplementedError:
            pass  # An old C library cannot start a session.
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    nothing = subprocess.DEVNULL
    subprocess.Popen(
        command,
        env=env,
        cwd=os.path.abspath(os.sep),
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
        creationflags=flags,
    )
    return None


def exit_after(seconds: float) -> None:
    """Ends this process then, whatever it is stuck in."""
    import threading

    timer = threading.Timer(seconds, os._exit, [1])
    timer.daemon = True
    timer.start()


def run(
    command: Sequence[str], given: bytes, *, env: Mapping[str, str], cwd: str, timeout: float
) -> tuple[int, bytes, bytes]:
    """The exit code, output and error output. However it ends, none of its process group is left running.

    The streams are nameless files, so no child that keeps one open can make us wait.
    """
    import subprocess
    from tempfile import TemporaryFile

    deadline = time.monotonic() + timeout
    with TemporaryFile(dir=cwd) as stdin, TemporaryFile(dir=cwd) as stdout, TemporaryFile(dir=cwd) as stderr:
        stdin.write(given)
        stdin.seek(0)
        process = subprocess.Popen(
            command, env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
        try:
            while True:
                code = process.poll()
                if max(os.fstat(stream.fileno()).st_size for stream in (stdout, stderr)) > MOST_OUTPUT:
                    raise Stopped("printed more than 4 MB")
                if code is not None:
                    break
                if time.monotonic() >= deadline:
                    raise Stopped(f"did not finish within {timeout:.0f} s")
                time.sleep(0.02)
        finally:
            kill_family(process)
        stdout.seek(0)
        stderr.seek(0)
        return code, stdout.read(MOST_OUTPUT), stderr.read(MOST_OUTPUT)


def _spawn(command: Sequence[str], env: Mapping[str, str]) -> None:
    """Importing subprocess would take longer than all the rest of a hook."""
    if sys.platform != "win32":
        actions: list[tuple[int | str, ...]] = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in range(3)]
        for descriptor in map(int, os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else ()):
            try:
                if descriptor > 2 and os.get_inheritable(descriptor):
                    actions.append((os.POSIX_SPAWN_CLOSE, descriptor))
            except OSError:
                pass  # It was the listing's own.
        os.posix_spawn(command[0], list(command), env, file_actions=actions, setsid=True)


def kill_family(process: Popen[bytes]) -> None:
    try:
        if sys.platform != "win32":
            import signal

            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            import subprocess

            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    except OSError:
        pass  # They have all ended.
    process.kill()
    process.wait()
