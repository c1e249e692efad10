"""Architecture decision records, wherever the repository keeps them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from crumbs.importing import guard, readers
from crumbs.importing.layout import why_not_ours
from crumbs.importing.places import walk
from crumbs.importing.source import File, Found, ImportSite, Remark

NO_RECORD = "it is a template or an index, not a decision record"

_USUAL = ("adr", "doc/adr", "docs/adr", "docs/adrs", "docs/decisions", "architecture/decisions")
_FOLDER = re.compile(r"\.?adrs?|(architectur(e|al)[-_])?decisions?([-_](records|log))?")
_NUMBERED = re.compile(r"adr[-_ ]?\d")
_NO_RECORD = re.compile(r"(adr|[\dx]+|[-_ .])*(readme|index|toc|template|agents|claude|gemini)([-_](full|short))?")
# A folder called "decisions" inside one of these belongs to other notes, or to a skill.
_OTHER_OWNERS = {".serena", ".claude", ".cursor", "memory-bank", "skills"}


def find(site: ImportSite) -> Iterator[Found]:
    if not site.checkout:
        return
    places = {folder for folder in _USUAL if os.path.isdir(site.in_checkout(folder))}
    for file in site.layout.files:
        if place := _place_of(file):
            places.add(place)
    for place in sorted(places):
        path = site.in_checkout(place)
        if reason := why_not_ours(place.rpartition("/")[0]):
            yield Remark(path, reason)
            continue
        start = File(path, site.checkout, readers.record, type="decision")
        if os.path.isfile(path):
            yield _unless_template(site, start)
        else:
            for found in walk(start):
                yield _unless_template(site, found)


def _unless_template(site: ImportSite, found: Found) -> Found:
    """Returns a remark in place of a file that is a template or an index."""
    if isinstance(found, Remark):
        return found
    stem = os.path.splitext(os.path.basename(found.path))[0].lower()
    folder = site.portable(os.path.dirname(found.path), "project")
    if _NO_RECORD.fullmatch(stem) or why_not_ours(folder):
        return Remark(found.path, NO_RECORD)
    return found


def _place_of(path: str) -> str:
    """Returns the folder of records that a file is in, or the file itself if it stands alone, as docs/ADR-7.md may."""
    *folders, name = path.split("/")
    if _OTHER_OWNERS.intersection(folders) or not name.lower().endswith(guard.MARKDOWN):
        return ""
    for depth, folder in enumerate(folders, 1):
        if _FOLDER.fullmatch(folder.lower()):
            return "/".join(folders[:depth])
    is_on_architecture = bool(folders) and folders[-1].lower() in ("architecture", "docs", "doc")
    if is_on_architecture and _NUMBERED.match(name.lower()):
        return path
    return ""
