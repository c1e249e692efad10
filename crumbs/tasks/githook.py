"""Adds crumbs' line to git's post-commit hook, beside whatever is there, and takes it out again."""

from __future__ import annotations

import os
import re

from crumbs.base import files
from crumbs.base.errors import CrumbsError

_MARK = b" # crumbs: logs the commit to the active task"
_MOVED_SUFFIX = ".before-crumbs"
_OWN_HEADER = b"#!/bin/sh\n# Written by `crumbs task hook install`.\n"
_RUN_MOVED_HOOK = f'[ ! -x "$0{_MOVED_SUFFIX}" ] || exec "$0{_MOVED_SUFFIX}" "$@"\n'.encode()
_SHELL_SHEBANG = rb"#![^\n]*[/ ](?:ba|da|z|k)?sh(?: [^\n]*)?\n"


def is_installed(path: str) -> bool:
    return _MARK in (files.read(path) or b"")


def install(path: str, command: str) -> bool:
    """Adds the line that runs `command`, and returns whether that changed anything.

    The line goes first, since a hook may end with `exec` or `exit`. Some hooks cannot take it: one in another language,
    a link, or one that is switched off. Such a hook is moved aside, and a new one runs it after the line.
    """
    quiet_command = f"{command} </dev/null >/dev/null 2>&1 || true"
    our_line = os.fsencode(quiet_command) + _MARK + b"\n"
    old = files.read(path) or b""
    shebang = re.match(_SHELL_SHEBANG, old)
    if _MARK in old:
        new = _replace_our_line(old, our_line)
    elif shebang and os.access(path, os.X_OK) and not os.path.islink(path):
        new = shebang[0] + our_line + old[shebang.end() :]
    else:
        _move_aside(path, quiet_command)
        new = _OWN_HEADER + our_line + _RUN_MOVED_HOOK
    if new == old:
        return False
    files.write(path, new, mode=0o755)
    return True


def remove(path: str) -> bool:
    """Removes the line, and returns whether it was there. The earlier hook comes back byte for byte."""
    old = files.read(path) or b""
    if _MARK not in old:
        return False
    rest = _replace_our_line(old, b"")
    if rest != _OWN_HEADER + _RUN_MOVED_HOOK:
        files.write(path, rest)
    elif os.path.lexists(path + _MOVED_SUFFIX):
        files.rename(path + _MOVED_SUFFIX, path)
    else:
        files.remove(path)
    return True


def _replace_our_line(script: bytes, replacement: bytes) -> bytes:
    lines = script.splitlines(keepends=True)
    return b"".join(replacement if _MARK in line else line for line in lines)


def _move_aside(path: str, command: str) -> None:
    if not os.path.lexists(path):
        return
    moved_path = path + _MOVED_SUFFIX
    if os.path.lexists(moved_path):
        raise CrumbsError(f"Both {path} and {moved_path} exist; keep one of them and try again.")
    if os.path.islink(path) and "post-commit" not in os.path.basename(os.path.realpath(path)):
        # A program that serves several hooks tells them apart by the name that it was called by.
        raise CrumbsError(
            f"{path} is a link to a program that may depend on that name; have it run this after a commit: {command}"
        )
    files.rename(path, moved_path)
