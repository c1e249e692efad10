"""Builds, recognises and reads the export file."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re

from crumbs.base import files
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode, without_surrogates
from crumbs.importing import guard
from crumbs.importing.results import BinaryContent, ExportDocument, ExportOrigin

FORMAT = "crumbs-export"
VERSION = 1

# A file may lie in a store, or be one that describes a profile.
_IN_A_STORE = re.compile(r"(?P<store>(?:profiles/[^/]+/)?(?:global|projects/[^/]+))/(?P<file>.+)")
_OF_A_PROFILE = re.compile(r"profiles/[^/]+/[^/]+\.json")
_FORMAT_KEY = re.compile(rf'"format"\s*:\s*"{FORMAT}"')
_PEEK_BYTES = 4096


def document(contents: dict[str, bytes], origin: ExportOrigin) -> ExportDocument:
    """Returns the export of these files, which are given by their paths under the home."""
    encoded = {path: _to_json(content) for path, content in sorted(contents.items())}
    whole: ExportDocument = {"format": FORMAT, "version": VERSION, "sha256": "", **origin, "files": encoded}
    whole["sha256"] = _checksum(whole)
    return whole


def is_export(path: str) -> bool:
    """True if the file names the format at its start, or at its end, where a tool that sorts keys puts it."""
    if not os.path.isfile(path) or guard.why_forbidden(path, os.path.dirname(path)):
        return False
    try:
        with open(path, "rb") as file:
            head = decode(file.read(_PEEK_BYTES))
            file.seek(max(0, os.path.getsize(path) - _PEEK_BYTES))
            tail = decode(file.read())
    except OSError:
        return False
    return head.lstrip().startswith("{") and bool(_FORMAT_KEY.search(head + tail))


def read(path: str) -> tuple[dict[str, bytes], ExportDocument]:
    """Returns an export's files and the whole document. It raises if any check fails."""
    try:
        whole: ExportDocument = json.loads(decode(files.read(path) or b""))
        if not isinstance(whole["version"], int) or whole["version"] > VERSION:
            raise CrumbsError(f"{path} has export version {whole['version']}, newer than this crumbs reads; upgrade.")
        if whole["sha256"] != _checksum(whole):
            raise CrumbsError(f"{path} does not match its checksum, so it was changed or damaged; export it again.")
        contents = {name: _from_json(content) for name, content in whole["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CrumbsError(f"{path} is cut short or damaged ({error}); export it again.") from None
    folders = set()
    for name in contents:
        while "/" in name:
            name = name.rpartition("/")[0]
            folders.add(name)
    for name in contents:
        if not is_allowed(name) or name in folders:
            raise CrumbsError(f"{path} holds {name!r}, which is no file of a store; export it again.")
    return contents, whole


def is_allowed(name: str) -> bool:
    """True if an export may hold a file with this path under the home."""
    if not _IN_A_STORE.fullmatch(name) and not _OF_A_PROFILE.fullmatch(name):
        return False
    unsafe = "\0\\:" if os.name == "nt" else "\0\\"
    if any(character in name for character in unsafe) or without_surrogates(name) != name:
        return False
    # A part such as ".." leads out of the store, and git's own folder could run programs.
    return all(part.rstrip(". ").lower() not in ("", ".git") for part in name.split("/"))


def store_and_file(name: str) -> tuple[str, str]:
    """Splits a path under the home. The store is empty for a file that describes a profile."""
    if match := _IN_A_STORE.fullmatch(name):
        return match["store"], match["file"]
    return "", name


def _checksum(whole: ExportDocument) -> str:
    """Digests the values and not the file's bytes, so that line ends and indents may change on the way."""
    covered = {key: value for key, value in whole.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(covered, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _to_json(content: bytes) -> str | BinaryContent:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}


def _from_json(content: str | BinaryContent) -> bytes:
    if isinstance(content, str):
        return content.encode()
    return base64.b64decode(content["base64"], validate=True)
