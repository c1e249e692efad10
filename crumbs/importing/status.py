"""Reads the status that a note or a decision record gives itself, such as superseded, rejected or proposed."""

from __future__ import annotations

import re

from crumbs.importing.source import ImportItem
from crumbs.model.fences import outside_fences

_HEAD_CHARACTERS = 3000
_HEAD_LINES = 15
_LONGEST_LINE = 300
_HEADING = re.compile(r"#{1,6} +(.*)")
_STATUS = re.compile(
    r"(?P<limit>(?:partially|partly|provisionally) )?"
    r"(?P<word>super[sc]eded|replaced|deprecated|obsolete|rejected|withdrawn|proposed|draft)\b(?P<rest>.*)"
)
_REPLACED = ("superseded", "superceded", "replaced")


def with_status(item: ImportItem, *, is_record: bool = False) -> ImportItem:
    """Retires a note that no longer holds. One that does not hold yet, or in full, gets a word after its title."""
    if item.draft.status != "active":
        return item
    stated = item.extra.get("status") or item.extra.get("metadata.status") or stated_in(item.draft.body, "status")
    found = _STATUS.match(re.sub(r"^\W+|[*`]", "", stated.lower()))
    if not found or "|" in stated:  # A template lists all the choices.
        return item
    word = found["word"]
    rest = found["rest"].strip()
    if found["limit"]:
        return _with_title_suffix(item, found["limit"] + word)
    if rest.startswith(("in part", "partially", "(partially")):
        return _with_title_suffix(item, f"partly {word}")
    # In an ordinary note, "Rejected by App Review" or "Draft PR is open" tells of its subject, and not of the note.
    names_successor = word in ("superseded", "superceded") and rest.startswith("by")
    if rest[:1].isalnum() and not (is_record or names_successor):
        return item
    if word == "draft" and not is_record:
        return item
    if word in ("proposed", "draft"):
        return _with_title_suffix(item, word)
    return item.replace(status="superseded" if word in _REPLACED else "archived")


def stated_in(body: str, label: str) -> str:
    """Returns the value of a line such as `**Status**: Accepted` near the top, or the line under `## Status`."""
    head = body[:_HEAD_CHARACTERS]
    if label not in head.lower():
        return ""
    labelled = re.compile(rf"(?i)[#>|*_ -]*{label}[*_ ]*[:|][*_ ]*(.*)")
    is_past_subheading = False
    is_under_label = False
    for number, (whole_line, is_prose) in enumerate(outside_fences(head)):
        line = whole_line.strip()[:_LONGEST_LINE]
        if not (is_prose and line):
            continue
        heading = _HEADING.fullmatch(line)
        if is_under_label:
            return "" if heading else line
        # Further down, a status is that of one option or one task.
        if number < _HEAD_LINES and not is_past_subheading:
            found = labelled.fullmatch(line)
            if found and found[1]:
                return found[1].strip(" |")
        if heading:
            is_under_label = heading[1].strip(" *:").lower() == label and not line.startswith("###")
            if line.startswith("##") and number > 0:
                is_past_subheading = True
    return ""


def _with_title_suffix(item: ImportItem, words: str) -> ImportItem:
    if words in item.draft.title.lower():
        return item
    return item.replace(title=f"{item.draft.title} ({words})")
