"""Writes the launcher: the script at a fixed path that hosts call. It alone knows where Python and crumbs are."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path
from typing import TypedDict

from crumbs import assets
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.install.descriptor import asset_text
from crumbs.install.editors.editor import LAUNCHER_NAME

SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")

# crumbs needs nothing from a virtual environment, and the interpreter behind one outlives it.
PYTHON: str = getattr(sys, "_base_executable", "") or sys.executable

# macOS lets a program read these only if the user has allowed that very program.
_PROTECTED = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage", "/Volumes")
_COPY = "package"
NAMES = (LAUNCHER_NAME, f"{LAUNCHER_NAME}.cmd", _COPY)  # All that crumbs puts in bin/.


def script_path(home: str) -> str:
    return os.path.join(home, "bin", LAUNCHER_NAME)


class LaunchedPaths(TypedDict, total=False):
    python: str
    program: str


class Launcher:
    """The script, and the copy of the package that it runs when macOS protects the installed one."""

    def __init__(self, ctx: Context) -> None:
        self.path = script_path(ctx.home)
        self.copy = os.path.join(os.path.dirname(self.path), _COPY, "crumbs")
        runs_from_copy = os.path.realpath(self.copy) == assets.PACKAGE
        self._needs_copy = _is_package_protected(ctx) and not runs_from_copy
        self._package = self.copy if self._needs_copy or runs_from_copy else assets.PACKAGE

    def launched_paths(self) -> LaunchedPaths:
        """Returns the `python` and the `program` that the installed script starts, as far as it can be read."""
        script = os.fsdecode(files.read(self.path) or b"")
        try:
            words = shlex.split(script, comments=True)
        except ValueError:
            return {}
        found: LaunchedPaths = {}
        for word in words:
            if word.startswith("python="):
                found["python"] = word.removeprefix("python=")
            elif word.startswith("program="):
                found["program"] = word.removeprefix("program=")
        return found

    def starts_this_crumbs(self) -> bool:
        """True if the installed script names this Python and this package, whichever release wrote it."""
        return self.launched_paths() == {"python": PYTHON, "program": os.path.join(self._package, "__main__.py")}

    def is_missing(self) -> bool:
        """True if a script is gone. Windows has two."""
        return not all(os.path.exists(path) for path in self._scripts())

    def is_current(self) -> bool:
        scripts_match = all(files.read(path) == data for path, data in self._scripts().items())
        return scripts_match and os.access(self.path, os.X_OK) and not self.has_outdated_copy()

    def has_outdated_copy(self) -> bool:
        return self._needs_copy and _read_tree(self.copy) != _package_files()

    def write(self) -> None:
        if self.has_outdated_copy():
            files.remove_tree(self.copy)
            for name, data in _package_files().items():
                files.write(os.path.join(self.copy, name), data, sync=False)
        for path, data in self._scripts().items():
            if not os.access(path, os.X_OK):
                files.remove(path)  # A rewritten file would keep its mode.
            files.write(path, data, mode=0o700)
        if self._package != self.copy:
            files.remove_tree(os.path.dirname(self.copy))

    def remove(self) -> None:
        files.remove(self.path)
        files.remove(f"{self.path}.cmd")
        files.remove_tree(os.path.dirname(self.copy))
        files.discard(os.path.dirname(self.path))

    def _scripts(self) -> dict[str, bytes]:
        """Returns each script's content, by its path. Windows gets both, as some hosts there run hooks in Git Bash."""
        program = os.path.join(self._package, "__main__.py")
        sh = asset_text("hooks", "launcher.sh")
        cmd = asset_text("hooks", "launcher.cmd")
        for placeholder, value in {"@python@": PYTHON, "@program@": program}.items():
            sh = sh.replace(placeholder, shlex.quote(value))
            cmd = cmd.replace(placeholder, _for_batch_file(value, os.path.dirname(self.path)))
        if SYSTEM != "windows":
            return {self.path: os.fsencode(sh)}
        if not cmd.isascii():
            cmd = f"@chcp 65001 >nul\n{cmd}"  # This makes cmd read the rest as UTF-8.
        return {self.path: sh.encode(), f"{self.path}.cmd": cmd.replace("\n", "\r\n").encode()}


def _for_batch_file(path: str, folder: str) -> str:
    """Returns a path as a batch file in that folder should spell it, in ASCII if it can.

    cmd reads the file in its console's code page. `chcp` changes that for the host's terminal too, and does nothing
    if there is no console. A path that starts from the file's own folder leaves out an accent in the user's name.
    """
    is_on_same_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(folder)[0].lower()
    if not path.isascii() and is_on_same_drive:
        relative = os.path.relpath(path, folder)
        if relative.isascii():
            return "%~dp0" + relative.replace("%", "%%")
    return path.replace("%", "%%")


def _is_package_protected(ctx: Context) -> bool:
    if SYSTEM != "macos":
        return False
    protected = [os.path.realpath(os.path.join(ctx.user_home, folder)) for folder in _PROTECTED]
    return any(Path(assets.PACKAGE).is_relative_to(folder) for folder in protected)


def _package_files() -> dict[str, bytes]:
    """Returns the package's files as a wheel has them, with the data folders inside."""
    found = _read_tree(assets.PACKAGE)
    for folder in ("hooks", "commands", "installers"):
        for name, data in _read_tree(assets.asset_path(folder)).items():
            found[os.path.join("_assets", folder, name)] = data
    return found


def _read_tree(folder: str) -> dict[str, bytes]:
    found = {}
    for path in Path(folder).rglob("*"):
        is_generated = path.parent.name == "__pycache__" or path.name == ".DS_Store"
        if path.is_file() and not is_generated:
            found[str(path.relative_to(folder))] = path.read_bytes()
    return found
