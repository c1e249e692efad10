"""A backup's file: a zip of paths under the home, with a manifest of their checksums. This is a lasting format."""

from __future__ import annotations

import hashlib
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterable
from typing import Any

from crumbs import __version__
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, cannot
from crumbs.base.state import STATE
from crumbs.importing import exported
from crumbs.model import times

FORMAT = 1
MANIFEST = "crumbs-backup.json"
SETTINGS_FILES = ("config.toml", "roots.json")
LEDGERS = tuple(entry.name for entry in STATE.values() if entry.is_backed_up)
MANUAL, AUTO, WAY_BACK = "manual", "auto", "before-restore"

_LEDGER = re.compile(rf"state/(?:{'|'.join(LEDGERS)})/[^./\\:\0][^/\\:\0]*\.json")
_NAME = re.compile(rf"(\d{{8}}T\d{{6}}Z)(?:-(\d+))?-({MANUAL}|{AUTO}|{WAY_BACK})\.zip")
_LARGEST = 1024**3
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, RuntimeError, OSError)


class Archive:
    """Opening checks the manifest and every name. Reading a file checks its content."""

    def __init__(self, path: str) -> None:
        self.path = path
        if not os.path.isfile(path):
            raise NotFound(f"There is no backup {path}; `crumbs backup list` shows them.")
        try:
            self._zip = zipfile.ZipFile(path)
        except PermissionError as error:
            raise cannot("read", path, error) from error
        except _FAULTS:
            raise self._refusal("it is cut short, or is no zip file") from None
        try:
            self.about = self._manifest()
        except BaseException:
            self._zip.close()
            raise
        self.sums: dict[str, str] = self.about["files"]

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *exception: object) -> None:
        self._zip.close()

    def read(self, name: str) -> bytes:
        content = self._member(name)
        if checksum(content) != self.sums[name]:
            raise self._refusal(f"{name} does not match its checksum")
        return content

    def verify(self) -> None:
        for name in self.sums:
            self.read(name)

    def data(self) -> dict[str, Any]:
        about = {key: self.about[key] for key in ("created", "kind")}
        size = {"files": len(self.sums), "bytes": os.path.getsize(self.path)}
        return {"name": os.path.basename(self.path), "path": self.path, **about, **size}

    def _manifest(self) -> dict[str, Any]:
        names = [entry.filename for entry in self._zip.infolist() if not entry.is_dir()]
        if MANIFEST not in names:
            raise self._refusal(f"it has no {MANIFEST}, so crumbs did not make it")
        try:
            about: dict[str, Any] = json.loads(self._member(MANIFEST))
            if about["format"] > FORMAT:
                raise CrumbsError(f"{self.path} has backup format {about['format']}, which is newer; upgrade crumbs.")
            times.seconds(about["created"])
            odd = [name for name, _ in about["files"].items() if not is_allowed(name)]
            odd += [store for store in about["stores"] if not _is_store(store)]
            about["kind"] = str(about["kind"])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise self._refusal(f"its {MANIFEST} is damaged") from None
        if odd:
            raise self._refusal(f"it holds {odd[0]!r}, which no backup may write")
        if sorted(names) != sorted([MANIFEST, *about["files"]]):
            raise self._refusal("its files are not those that its manifest lists")
        return about

    def _member(self, name: str) -> bytes:
        try:
            if self._zip.getinfo(name).file_size > _LARGEST:
                raise self._refusal(f"{name} is larger than 1 GB")
            return self._zip.read(name)
        except _FAULTS:
            raise self._refusal(f"{name} is damaged") from None

    def _refusal(self, reason: str) -> CrumbsError:
        return CrumbsError(f"The backup {self.path} cannot be used: {reason}; `crumbs backup list` shows others.")


def write_archive(path: str, contents: Iterable[tuple[str, bytes]], about: dict[str, Any]) -> None:
    """It takes its name only when it has been read back whole."""
    staged, sums = f"{path}.{os.urandom(4).hex()}{files.STAGED_SUFFIX}", {}
    files.make_folder(os.path.dirname(path))
    try:
        with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, files.PRIVATE_FILE)) as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in contents:
                    archive.writestr(name, content)
                    sums[name] = checksum(content)
                manifest = {"format": FORMAT, "crumbs": __version__, **about, "files": sums}
                archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
            file.flush()
            os.fsync(file.fileno())
        with Archive(staged) as written:
            written.verify()
        files.rename(staged, path)
    except OSError as error:
        raise cannot("write", path, error) from error
    finally:
        files.discard(staged)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_allowed(name: str) -> bool:
    return name in SETTINGS_FILES or bool(_LEDGER.fullmatch(name)) or exported.is_allowed(name)


def _is_store(name: str) -> bool:
    return exported.is_allowed(f"{name}/file") and exported.store_and_file(f"{name}/file")[0] == name


def saved_backups(ctx: Context, *kinds: str) -> list[str]:
    """The paths, newest first. A file that has been renamed is of no kind, and comes last."""
    names = [name for name in files.names_in(ctx.state("backups")) if name.endswith(".zip")]
    parts = {name: found.groups("1") if (found := _NAME.fullmatch(name)) else ("", "0", "") for name in names}
    names.sort(key=lambda name: (parts[name][0], int(parts[name][1])), reverse=True)
    return [ctx.state("backups", name) for name in names if not kinds or parts[name][2] in kinds]


def free_name(folder: str, now: str, kind: str) -> str:
    """It sorts after all that are there, even if the clock has gone back."""
    taken = [(found[1], int(found[2] or 1)) for found in map(_NAME.fullmatch, files.names_in(folder)) if found]
    moment, number = max([(now.replace("-", "").replace(":", ""), 0), *taken])
    number += 1
    return os.path.join(folder, f"{moment}{f'-{number}' * (number > 1)}-{kind}.zip")
