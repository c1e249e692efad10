"""What every editor offers, and the two marks that identify our entries in a file without any record of the install."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from crumbs.base.text import line_end

LAUNCHER_NAME = "crumbs-launcher"
MANAGED = "Managed by crumbs"
ODD_LINE_ENDS = "it has line ends that are neither LF nor CRLF"
TOO_MUCH = "it holds more than crumbs can read"


class Refused(Exception):
    """The file cannot be edited safely. The message is a clause that says why, and quotes nothing from the file."""


class Obstructed(Refused):
    """A refusal that names the part of the file which is in the way."""


@dataclass(frozen=True)
class Edited:
    """The result of an edit.

    `diff` shows only our own entries, because the lines around them may hold secrets.
    `kept` has a reason for each entry that was left alone because it is someone else's.
    """

    text: str
    diff: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


class Editor(Protocol):
    """Adds our entries to a text, or removes them. An empty text stands for a file that is absent."""

    def add(self, text: str) -> Edited: ...

    def remove(self, text: str, original: str = "") -> Edited:
        """`original` is the text before the install, if that is known. Nothing that it had is removed."""


def count_marks(text: str) -> int:
    return text.count(LAUNCHER_NAME) + text.count(MANAGED)


def split_lines(text: str) -> list[str]:
    """Returns every line with its line end. A last line that has none is given one."""
    if _lacks_final_line_end(text):
        text += line_end(text)
    return [line + "\n" for line in text.split("\n")[:-1]]


def join_lines(lines: list[str], original: str) -> str:
    """Reverses `split_lines(original)`: the result lacks its last line end if the original did."""
    text = "".join(lines)
    if _lacks_final_line_end(original):
        return text.removesuffix(line_end(original))
    return text


def _lacks_final_line_end(text: str) -> bool:
    return bool(text) and not text.endswith("\n")
