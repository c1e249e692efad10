"""Puts a command of several lines on one, so that it still says what was run."""

from __future__ import annotations

import shlex

from crumbs.base.text import one_line

_LINE_BREAK = " ⏎ "
# After one of these the shell reads on, and a semicolon would be an error.
_OPEN_SIGNS = ("&", "|", ";", "(", "{")
_OPEN_WORDS = ("do", "then", "else", "in")


def on_one_line(script: str, longest: int) -> str:
    """Joins the commands with semicolons, and leaves out lines of comment. It stops once it has `longest` characters.

    Where a semicolon would mean something else, as in a quotation or a here-document, a sign shows the break.
    """
    joined = ""
    for line in map(one_line, script.split("\n")):
        if len(joined) > longest:
            break
        if not line:
            continue
        if not _ends_between_words(joined):
            joined += _LINE_BREAK + line
        elif not line.startswith("#"):
            joined += _separator_after(joined) + line
    return joined or one_line(script)


def _ends_between_words(script: str) -> bool:
    if "<<" in script:
        return False
    try:
        return shlex.split(script) == shlex.split(script, comments=True)
    except ValueError:  # A quote is open.
        return False


def _separator_after(script: str) -> str:
    if not script:
        return ""
    is_open = script.endswith(_OPEN_SIGNS) or script.rpartition(" ")[2] in _OPEN_WORDS
    return " " if is_open else "; "
