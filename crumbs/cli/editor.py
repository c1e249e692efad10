"""Lets the user edit a memory in their own editor."""

from __future__ import annotations

import os
import shlex
import subprocess

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import decode, encode
from crumbs.cli.terminal import can_ask
from crumbs.memories import revise
from crumbs.memories.results import WriteResult


def edit_in_editor(ctx: Context, ref: str) -> WriteResult:
    """Opens a copy of the memory, so that what the editor saves is checked and redacted before it reaches the store."""
    original = revise.file_to_edit(ctx, ref)
    editor = _chosen_editor(ctx)
    unedited = encode(original["text"])
    draft = ctx.state("drafts", f"{os.urandom(3).hex()}-{os.path.basename(original['path'])}")
    files.write(draft, unedited)
    try:
        _run_editor(editor, draft)
        edited = decode(files.read(draft) or b"")
        result = revise.rewrite(ctx, original["path"], original["text"], edited)
    except CrumbsError as error:
        has_users_work = files.read(draft) not in (None, unedited)
        if has_users_work:
            raise type(error)(f"{error} What you wrote is in {draft}.", **error.details) from error
        files.discard(draft)
        raise
    files.discard(draft)
    return result


def _chosen_editor(ctx: Context) -> str:
    editor = ctx.env.get("VISUAL") or ctx.env.get("EDITOR")
    if editor:
        return editor
    if not can_ask():
        raise UsageError("There is no editor to open; set EDITOR, or give a flag such as --text.")
    return "notepad" if os.name == "nt" else "vi"


def _run_editor(editor: str, path: str) -> None:
    """Waits for the editor to end. `editor` is a program's path, which may have spaces, or a command line."""
    try:
        words = [editor] if os.path.isfile(editor) else shlex.split(editor, posix=os.name != "nt")
        command = [word.strip('"') for word in words]
        code = subprocess.call([*command, path])
    except (OSError, ValueError) as error:
        raise CrumbsError(f"Cannot start the editor {editor!r} ({error}); check VISUAL and EDITOR.") from error
    if code:
        raise CrumbsError(f"The editor ended with code {code}, so nothing was changed.")
