"""Decides which files import may open, and reads them without secrets or the text that crumbs wrote."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from crumbs.base.redact import redact
from crumbs.base.text import decode, is_misread, unix_lines, without_surrogates
from crumbs.importing.source import File, is_inside
from crumbs.model import block, index
from crumbs.model.fences import outside_fences

MARKDOWN = (".md", ".markdown", ".mdc", ".mdx", ".cursorrules", ".windsurfrules", ".clinerules")
_LARGEST_MB = 16
_LARGEST_BYTES = _LARGEST_MB * 1024 * 1024
_CHARACTERS_PER_STRAY_NUL = 1000
_CREDENTIAL_FILE = re.compile(
    r"\.env(\..*)?|\.(netrc|npmrc|pypirc|pgpass|git-credentials)|id_(rsa|dsa|ecdsa|ed25519).*|.*\.(env|pem|key|p12|pfx)"
    r"|\.?(credentials?|secrets?|passwords?|api[-_ ]?keys?|oauth_creds)(\.\w+)*|(auth|tokens?)(\.(json|txt))?"
)
_CREDENTIAL_FOLDERS = {".ssh", ".aws", ".gnupg", "credentials", "secrets", ".secrets"}
_TRANSCRIPT_FILE = re.compile(r".*\.jsonl|\.aider\.chat\.history\.md|raw_memories\.md")
_TRANSCRIPT_FOLDERS = {".specstory", "rollout_summaries", "transcripts"}

# The markers that `crumbs install` writes.
_MANAGED_FILE = re.compile(r"(?:#|//|<!--) Managed by crumbs\. Delete this line")
_BLOCK_START = "<!-- Managed by crumbs, down to"
_BLOCK_END = "<!-- End of the part that crumbs manages"


class Skip(Exception):
    """A file is not imported. The message is the reason."""


class NoText(Skip):
    """The file could be read, but has no text of the user's."""


class SafeText(NamedTuple):
    """A file's text. `redacted` has the kind of each secret that was removed."""

    text: str
    redacted: list[str]
    is_misread: bool
    is_redacted: bool


def why_forbidden(path: str, within: str) -> str:
    """Returns why a file or folder is never opened, or nothing. It goes by the names in the path below `within`."""
    relative = path[len(within) :] if is_inside(path, within) else path
    *folders, name = relative.lower().split(os.sep)
    if os.path.isdir(path):
        folders.append(name)
    if _CREDENTIAL_FILE.fullmatch(name) or _CREDENTIAL_FOLDERS.intersection(folders):
        return "its name says that it holds credentials"
    if _TRANSCRIPT_FILE.fullmatch(name) or _TRANSCRIPT_FOLDERS.intersection(folders):
        is_empty = os.path.isfile(path) and not os.path.getsize(path)
        return "it is empty" if is_empty else "it records conversations, which `crumbs distill` reads"
    return ""


def check(file: File) -> None:
    """Raises Skip for a file that must not or cannot be opened."""
    within = os.path.realpath(file.within)
    if not is_inside(file.real, within):
        raise Skip(f"it leads out of {file.within}; name it with --from to import it")
    if reason := why_forbidden(file.path, file.within):
        raise Skip(reason)
    if file.real != file.path and (reason := why_forbidden(file.real, within)):
        raise Skip(reason)
    if os.path.basename(file.real) != os.path.basename(file.path) and not _is_markdown(file.real):
        raise Skip("it is a link to something that is not Markdown")
    if not os.path.isfile(file.real):
        raise Skip("it is not a regular file" if os.path.exists(file.real) else "it is a link to nothing")
    if without_surrogates(file.real) != file.real:
        raise Skip("its name is not valid text; rename it")


def read_safely(file: File) -> SafeText:
    """Returns a file's text, or raises Skip. Secrets are removed here, so that no later split can cut one in two."""
    check(file)
    data = _read_bytes(file.real)
    text = unix_lines(decode(data)).rstrip("\0\x1a")
    if text.count("\0") > 1 + len(text) // _CHARACTERS_PER_STRAY_NUL:
        raise Skip("it is not text")
    text = text.replace("\0", "")
    if index.is_ours(data):
        raise Skip("it is crumbs' own index")
    if "crumbs" in text:
        text = _without_our_blocks(text)
    if not text.strip():
        raise NoText("it is empty")
    redacted: list[str] = []
    # A manifest must still parse, so its reader redacts each fact instead.
    is_prose = _is_markdown(file.real) or file.real.lower().endswith(".txt")
    if is_prose:
        text, redacted = redact(text)
    return SafeText(text, redacted, is_misread(data), is_prose)


def _read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as source:
            data = source.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise Skip(f"it cannot be read ({error.strerror})") from error
    if len(data) > _LARGEST_BYTES:
        raise Skip(f"it is larger than {_LARGEST_MB} MB")
    return data


def _is_markdown(path: str) -> bool:
    # Zed keeps its instructions in `.rules`, and projects link CLAUDE.md to that.
    return path.lower().endswith(MARKDOWN) or os.path.basename(path) == ".rules"


def _without_our_blocks(text: str) -> str:
    """Removes the blocks that crumbs wrote. A marker that is quoted in code or in a sentence is the user's own text."""
    kept: list[str] = []
    open_block: list[str] = []
    for line, is_prose in outside_fences(text):
        marker = line.strip() if is_prose else ""
        if _MANAGED_FILE.match(marker):
            raise Skip("crumbs itself wrote it")
        if open_block and marker.startswith((_BLOCK_END, block.CLOSE)):
            open_block = []
        elif open_block or marker.startswith(_BLOCK_START) or marker == block.OPEN:
            open_block.append(line)
        else:
            kept.append(line)
    kept += open_block[1:]  # A block that never closes may hold anyone's words, so only its marker goes.
    rest = "\n".join(kept)
    if not rest.strip():
        raise NoText("it holds only crumbs' own block")
    return rest
