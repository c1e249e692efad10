"""Editing a memory in the user's own editor."""

from __future__ import annotations

import os
import shlex
import subprocess
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import decode, encode
from crumbs.cli.terminal import can_ask
from crumbs.memories import revise


def edit_in_editor(ctx: Context, ref: str) -> dict[str, Any]:
    """The editor gets a copy, so that what it saves is checked and redacted before it reaches the store."""
    original = revise.file_to_edit(ctx, ref)
    fallback = ("notepad" if os.name == "nt" else "vi") if can_ask() else ""
    editor = ctx.env.get("VISUAL") or ctx.env.get("EDITOR") or fallback
    if not editor:
        raise UsageError("There is no editor to open; set EDITOR, or give a flag such as --text.")
    draft = ctx.state("drafts", f"{os.urandom(3).hex()}-{os.path.basename(original['path'])}")
    files.write(draft, encode(original["text"]))
    try:
        _open(editor, draft)
        result = revise.rewrite(ctx, original["path"], original["text"], decode(files.read(draft) or b""))
    except CrumbsError as error:
        if files.read(draft) not in (None, encode(original["text"])):
            raise type(error)(f"{error} What you wrote is in {draft}.", **error.details) from error
        files.discard(draft)
        raise
    files.discard(draft)
    return result


def _open(editor: str, path: str) -> None:
    try:
        words = [editor] if os.path.isfile(editor) else shlex.split(editor, posix=os.name != "nt")
        code = subprocess.call([*(word.strip('"') for word in words), path])
    except (OSError, ValueError) as error:
        raise CrumbsError(f"Cannot start the editor {editor!r} ({error}); check VISUAL and EDITOR.") from error
    if code:
        raise CrumbsError(f"The editor ended with code {code}, so nothing was changed.")
