"""The export file's format."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
from typing import Any

from crumbs.base import files
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode
from crumbs.importing import guard

FORMAT, VERSION = "crumbs-export", 1

# Where a file may lie under the home: in a store, or as a profile's description.
_PLACE = re.compile(r"((?:profiles/[^/]+/)?(?:global|projects/[^/]+))/(.+)|profiles/[^/]+/[^/]+\.json")
_MARK = re.compile(rf'"format"\s*:\s*"{FORMAT}"')
_PEEK = 4096


def document(contents: dict[str, bytes], about: dict[str, str]) -> dict[str, Any]:
    """`contents` has each file by its path under the home."""
    body = about | {"files": {path: _spell(data) for path, data in sorted(contents.items())}}
    head = {"format": FORMAT, "version": VERSION}
    return head | {"sha256": _checksum(head | body)} | body


def is_export(path: str) -> bool:
    """A tool that sorts keys moves the mark from the start to the end."""
    if not os.path.isfile(path) or guard.forbidden(path, os.path.dirname(path)):
        return False
    try:
        with open(path, "rb") as file:
            head = decode(file.read(_PEEK))
            file.seek(max(0, os.path.getsize(path) - _PEEK))
            return head.lstrip().startswith("{") and bool(_MARK.search(head + decode(file.read())))
    except OSError:
        return False


def read(path: str) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Its files and the whole document. Nothing is returned from one that fails any check."""
    try:
        whole = json.loads(decode(files.read(path) or b""))
        if not isinstance(whole["version"], int) or whole["version"] > VERSION:
            raise CrumbsError(f"{path} has export version {whole['version']}, newer than this crumbs reads; upgrade.")
        if whole.pop("sha256") != _checksum(whole):
            raise CrumbsError(f"{path} does not match its checksum, so it was changed or damaged; export it again.")
        contents = {name: _unspell(spelled) for name, spelled in whole["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CrumbsError(f"{path} is cut short or damaged ({error}); export it again.") from None
    folders = {name.rsplit("/", up)[0] for name in contents for up in range(1, name.count("/") + 1)}
    for name in contents:
        if not is_allowed(name) or name in folders:
            raise CrumbsError(f"{path} holds {name!r}, which is no file of a store; export it again.")
    return contents, whole


def is_allowed(name: str) -> bool:
    """Git's own folder could run programs, so it never travels."""
    odd = "\0\\:" if os.name == "nt" else "\0\\"
    has_odd = any(character in odd or "\ud800" <= character <= "\udfff" for character in name)
    leaves = any(part.rstrip(". ").lower() in ("", ".git") for part in name.split("/"))
    return bool(_PLACE.fullmatch(name)) and not has_odd and not leaves


def store_and_file(name: str) -> tuple[str, str]:
    """The store is empty for a profile's description."""
    match = _PLACE.fullmatch(name)
    return (match[1], match[2]) if match and match[1] else ("", name)


def _checksum(whole: dict[str, Any]) -> str:
    """Of the meaning and not the bytes, so that line ends and indents may change on the way."""
    return hashlib.sha256(json.dumps(whole, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _spell(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def _unspell(spelled: Any) -> bytes:
    return spelled.encode() if isinstance(spelled, str) else base64.b64decode(spelled["base64"], validate=True)
