"""Which files import may open, and the text of one without secrets or crumbs' own words."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from crumbs.base.redact import redact
from crumbs.base.text import decode, is_misread, unix_lines
from crumbs.importing.source import File, is_inside
from crumbs.model import block, index
from crumbs.model.fences import outside_fences

MARKDOWN = (".md", ".markdown", ".mdc", ".mdx", ".cursorrules", ".windsurfrules", ".clinerules")
NOTHING_THERE = _EMPTY, _ONLY_OURS = "it is empty", "it holds only crumbs' own block"
_LARGEST_MB = 16
_CREDENTIAL_FILE = re.compile(
    r"\.env(\..*)?|\.(netrc|npmrc|pypirc|pgpass|git-credentials)|id_(rsa|dsa|ecdsa|ed25519).*|.*\.(env|pem|key|p12|pfx)"
    r"|\.?(credentials?|secrets?|passwords?|api[-_ ]?keys?|oauth_creds)(\.\w+)*|(auth|tokens?)(\.(json|txt))?"
)
_CREDENTIAL_FOLDERS = {".ssh", ".aws", ".gnupg", "credentials", "secrets", ".secrets"}
_TRANSCRIPT_FILE = re.compile(r".*\.jsonl|\.aider\.chat\.history\.md|raw_memories\.md")
_TRANSCRIPT_FOLDERS = {".specstory", "rollout_summaries", "transcripts"}

# The markers that `crumbs install` writes.
_MANAGED_FILE = re.compile(r"(?:#|//|<!--) Managed by crumbs\. Delete this line")
_BEGIN, _END = "<!-- Managed by crumbs, down to", "<!-- End of the part that crumbs manages"


class Skip(Exception):
    """The message is the reason."""


class Opened(NamedTuple):
    """`redacted` has the kind of each secret that was removed."""

    text: str
    redacted: list[str]
    is_misread: bool


def forbidden(path: str, within: str) -> str:
    """Why a file or folder is never opened, judging by its name and the folders that it is in."""
    *folders, name = (path[len(within) :] if is_inside(path, within) else path).lower().split(os.sep)
    folders += [name] * os.path.isdir(path)
    if _CREDENTIAL_FILE.fullmatch(name) or _CREDENTIAL_FOLDERS.intersection(folders):
        return "its name says that it holds credentials"
    if _TRANSCRIPT_FILE.fullmatch(name) or _TRANSCRIPT_FOLDERS.intersection(folders):
        return "it records conversations, which `crumbs distill` reads"
    return ""


def check(file: File) -> None:
    """Raises Skip for a file that must not or cannot be opened."""
    within = os.path.realpath(file.within)
    if not is_inside(file.real, within):
        raise Skip(f"it leads out of {file.within}; name it with --from to import it")
    if reason := forbidden(file.path, file.within) or (file.real != file.path and forbidden(file.real, within)):
        raise Skip(reason)
    if os.path.basename(file.real) != os.path.basename(file.path) and not _is_prose(file.real):
        raise Skip("it is a link to something that is not Markdown")
    if not os.path.isfile(file.real):
        raise Skip("it is not a regular file" if os.path.exists(file.real) else "it is a link to nothing")
    if any("\ud800" <= character <= "\udfff" for character in file.real):
        raise Skip("its name is not valid text; rename it")


def opened(file: File) -> Opened:
    """Secrets are removed first, so that no split can cut one in two."""
    check(file)
    try:
        with open(file.real, "rb") as source:
            data = source.read((_LARGEST_MB << 20) + 1)
    except OSError as error:
        raise Skip(f"it cannot be read ({error.strerror})") from error
    if len(data) > _LARGEST_MB << 20:
        raise Skip(f"it is larger than {_LARGEST_MB} MB")
    text = unix_lines(decode(data)).rstrip("\0\x1a")
    if text.count("\0") > 1 + len(text) // 1000:
        raise Skip("it is not text")
    text = text.replace("\0", "")
    if index.is_ours(data):
        raise Skip("it is crumbs' own index")
    text = _without_our_words(text) if "crumbs" in text else text
    if not text.strip():
        raise Skip(_EMPTY)
    text, redacted = redact(text) if _is_prose(file.real) or file.real.lower().endswith(".txt") else (text, [])
    return Opened(text, redacted, is_misread(data))


def _is_prose(path: str) -> bool:
    """Zed keeps its instructions in `.rules`, and projects link CLAUDE.md to that."""
    return path.lower().endswith(MARKDOWN) or os.path.basename(path) == ".rules"


def _without_our_words(text: str) -> str:
    """A marker that is quoted in a code fence or in a sentence is the user's own text."""
    kept: list[str] = []
    ours: list[str] = []
    for line, is_prose in outside_fences(text):
        mark = line.strip() if is_prose else ""
        if _MANAGED_FILE.match(mark):
            raise Skip("crumbs itself wrote it")
        if ours and mark.startswith((_END, block.CLOSE)):
            ours = []
        elif ours or mark.startswith(_BEGIN) or mark == block.OPEN:
            ours.append(line)
        else:
            kept.append(line)
    rest = "\n".join(kept + ours[1:])  # A block that never closes may hold anyone's words.
    if not rest.strip():
        raise Skip(_ONLY_OURS)
    return rest
