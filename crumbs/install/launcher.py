"""The script at a fixed path that hosts call. It alone knows where Python and crumbs are."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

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
NAMES = (LAUNCHER_NAME, f"{LAUNCHER_NAME}.cmd", _COPY)


def script_path(home: str) -> str:
    return os.path.join(home, "bin", LAUNCHER_NAME)


class Launcher:
    def __init__(self, ctx: Context) -> None:
        self.path = script_path(ctx.home)
        self.copy = os.path.join(os.path.dirname(self.path), _COPY, "crumbs")
        protected = (os.path.realpath(os.path.join(ctx.user_home, folder)) for folder in _PROTECTED)
        self._runs_from_copy = os.path.realpath(self.copy) == assets.PACKAGE
        is_protected = SYSTEM == "macos" and any(map(Path(assets.PACKAGE).is_relative_to, protected))
        self._needs_copy = is_protected and not self._runs_from_copy
        self._package = self.copy if self._needs_copy or self._runs_from_copy else assets.PACKAGE

    def named(self) -> dict[str, str]:
        """The `python` and the `program` that the installed script starts."""
        try:
            words = shlex.split(os.fsdecode(files.read(self.path) or b""), comments=True)
        except ValueError:
            return {}
        return dict(word.split("=", 1) for word in words if word.startswith(("python=", "program=")))

    def is_current(self) -> bool:
        scripts_match = all(files.read(path) == data for path, data in self._scripts().items())
        return scripts_match and os.access(self.path, os.X_OK) and not self.has_outdated_copy()

    def has_outdated_copy(self) -> bool:
        return self._needs_copy and _tree(self.copy) != _package_files()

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
        for path in (self.path, f"{self.path}.cmd"):
            files.remove(path)
        files.remove_tree(os.path.dirname(self.copy))
        files.discard(os.path.dirname(self.path))

    def _scripts(self) -> dict[str, bytes]:
        """Windows gets both: some hosts there run their hooks in Git Bash."""
        sh, cmd = asset_text("hooks", "launcher.sh"), asset_text("hooks", "launcher.cmd")
        for name, value in (("@python@", PYTHON), ("@program@", os.path.join(self._package, "__main__.py"))):
            sh, cmd = sh.replace(name, shlex.quote(value)), cmd.replace(name, value.replace("%", "%%"))
        if SYSTEM != "windows":
            return {self.path: os.fsencode(sh)}
        cmd = cmd if cmd.isascii() else f"@chcp 65001 >nul\n{cmd}"
        return {self.path: sh.encode(), f"{self.path}.cmd": cmd.replace("\n", "\r\n").encode()}


def _package_files() -> dict[str, bytes]:
    """The package as a wheel has it, with the data folders inside."""
    found = _tree(assets.PACKAGE)
    for folder in ("hooks", "commands", "installers"):
        found |= {os.path.join("_assets", folder, n): data for n, data in _tree(assets.asset_path(folder)).items()}
    return found


def _tree(folder: str) -> dict[str, bytes]:
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.parent.name != "__pycache__")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.name != ".DS_Store"}
