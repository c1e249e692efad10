"""Describes what a remote holds. This is a lasting format: docs/sharing.md has it.

A change raises `FORMAT`, unless earlier releases pass it over unharmed.
"""

from __future__ import annotations

import os
import re

from crumbs.base import fastjson
from crumbs.base.errors import CrumbsError
from crumbs.store.layout import is_profile_name
from crumbs.sync.results import RemoteKind

FORMAT = 1
BRANCH = "refs/heads/main"
MARKER_FILE = "crumbs-sync.json"
PROJECT_FILE = "project.json"
SHARED_FOLDER = "project"
IMPORTED_FILE = "imported.txt"
ERASED = "erased"
HANDOFFS = "handoffs"
WORK = "work"  # It holds the tasks, documents and links of each store.
SYNCED_FOLDERS = ("memory", "inbox", "archive", HANDOFFS)
NOT_ALLOWED = "only plain Markdown files of up to 1 MB, in a store's folders, sync"
UNSAFE_NAME = "its name would not be safe on every system; rename it"

_STORE = re.compile(r"(?:profiles/(?P<profile>[^/]+)/)?(?:global|projects/[^/]+)(?=/)")
_UNSAFE = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
_UNSAFE_ON_WINDOWS = re.compile(r'(?i)[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)')
_MARKDOWN = (".md", ".markdown", ".mdc")
_LONGEST_NAME_BYTES = 240
_DEEPEST = 8


def marker(kind: RemoteKind) -> bytes:
    """Returns the content of the file that marks a repository as a crumbs remote."""
    return fastjson.to_file({"format": FORMAT, "kind": kind})


def check_marker(content: bytes | None, kind: RemoteKind, remote: str) -> None:
    """Raises unless the remote is of this kind, and in a format that this release reads."""
    written = fastjson.from_file(content)
    if type(written.get("format")) is not int:
        raise CrumbsError(f"{remote} holds something other than crumbs memory; give sync an empty repository.")
    if written["format"] > FORMAT:
        raise CrumbsError(
            f"{remote} has sync format {written['format']}, newer than this crumbs reads ({FORMAT}); upgrade crumbs."
        )
    if written.get("kind") == kind:
        return
    if kind == "personal":
        raise CrumbsError(f"{remote} holds one project's shared memory; connect it in that project with --shared.")
    raise CrumbsError(f"{remote} holds someone's personal stores; give --shared a repository of its own.")


def store_folder(path: str) -> str:
    """Returns the folder of the store that a path of a personal remote lies in. It is empty if there is none."""
    found = _STORE.match(path)
    if not found:
        return ""
    if found["profile"] and not is_profile_name(found["profile"]):
        return ""
    if not all(is_plain_name(name) for name in found[0].split("/")):
        return ""
    return found[0]


def is_allowed(file: str) -> bool:
    """True if a file may sync, going by its path inside a store."""
    folder, _, below = file.partition("/")
    if folder not in SYNCED_FOLDERS or (folder == HANDOFFS and "/" in below):
        return False
    is_index = below.rpartition("/")[2].lower() == "memory.md"  # It would be, where case is ignored.
    return not is_index and is_markdown_path(below)


def is_markdown_path(file: str) -> bool:
    """True if this is a path to a Markdown file that is safe on every system."""
    names = file.split("/")
    *subfolders, file_name = names
    if len(names) > _DEEPEST or not _is_markdown(file_name) or any(_is_markdown(name) for name in subfolders):
        return False
    return all(is_plain_name(name) for name in names)


def is_plain_name(name: str) -> bool:
    """True if the name is not hidden, and is safe for a file or a folder."""
    if not name or name.startswith(".") or _UNSAFE.search(name):
        return False
    if os.name == "nt" and _UNSAFE_ON_WINDOWS.search(name):
        return False
    return len(name.encode()) <= _LONGEST_NAME_BYTES


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(_MARKDOWN)
