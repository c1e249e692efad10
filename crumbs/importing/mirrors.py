"""Generated copies of rules, which a script writes for another host and often gives that host's file names."""

from __future__ import annotations

import re

from crumbs.importing.source import ImportItem

_NOTICE = re.compile(r"(?i)<!--[^>\n]{0,100}\b(?:generated|synced|built|copied|source)\b([^>\n]{0,300})-->")
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.mdc?\b")
_HEAD_CHARACTERS = 5000


def original_of(text: str) -> str:
    """The file that a comment near the top says this one was generated from, if any."""
    notice = _NOTICE.search(text[:_HEAD_CHARACTERS])
    name = _FILE_NAME.search(notice[1]) if notice else None
    return name[0].removeprefix("./") if name else ""


def in_the_words_of(originals: list[ImportItem], copies: list[ImportItem]) -> list[ImportItem]:
    """A copy that differs only in the names of Markdown files takes its original's text, and so counts once."""
    texts = {_without_file_names(item): item.draft.body for item in originals}
    return [copy.replace(body=texts.get(_without_file_names(copy), copy.draft.body)) for copy in copies]


def _without_file_names(item: ImportItem) -> tuple[str, str]:
    return item.draft.title, _FILE_NAME.sub("", item.draft.body)
