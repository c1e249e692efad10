"""Writes SKILL.md as the Agent Skills specification has it, with the marks by which crumbs knows its own files."""

from __future__ import annotations

import json
import re
import unicodedata
from typing import NamedTuple

from crumbs.base.digest import digest
from crumbs.base.text import one_line, shorten, unix_lines
from crumbs.model.frontmatter import Document
from crumbs.model.names import derived_id, slug

FILE = "SKILL.md"
_LONGEST_NAME = 64
_LONGEST_BEFORE_SUFFIX = 56
_LONGEST_DESCRIPTION = 1024
_CHECKSUM = re.compile(r'(?m)^  crumbs-checksum: "(\w*)"\n')


class SkillText(NamedTuple):
    name: str
    description: str
    instructions: str


def is_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and bool(re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name))


def name_for(title: str) -> str:
    """Returns an ASCII name, as hosts take no other. If that loses part of the title, a digest keeps it unique."""
    decomposed = unicodedata.normalize("NFKD", title.casefold())
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    name = slug(re.sub(r"[^\x00-\x7f]", " ", unaccented.replace("’", "")), "skill")
    letters = "".join(character for character in unaccented if character.isalnum() or character in "+#")
    if name.replace("-", "") == letters:
        return name
    return with_suffix(name, derived_id(title.casefold().rstrip(".")))


def with_suffix(name: str, id: str) -> str:
    return f"{name[:_LONGEST_BEFORE_SUFFIX].rstrip('-')}-{id[:6]}"


def without_front_matter(body: str) -> SkillText:
    """Takes apart a memory's text that is itself a SKILL.md. Any other text is all instructions."""
    document = Document(body)
    entries = document.entries
    if document.problems or "name" not in entries or "description" not in entries:
        return SkillText("", "", body)
    return SkillText(entries["name"].text(), entries["description"].text(), document.body)


def render(name: str, description: str, body: str, source: str, marker: str) -> str:
    """Returns the file's text. `source` names the store that the skill comes from."""
    if not re.match("[a-z].*-", name):  # YAML does not read `no` or `404` as text.
        name = json.dumps(name)
    head = (
        "---\n"
        f"name: {name}\n"
        f"description: {_quoted(shorten(one_line(description), _LONGEST_DESCRIPTION))}\n"
        f"# {marker}\n"
        "metadata:\n"
        f"  crumbs-source: {_quoted(source)}\n"
    )
    rest = f"---\n\n{unix_lines(body).strip()}\n"
    return f'{head}  crumbs-checksum: "{_checksum(head + rest)}"\n{rest}'


def is_exported(text: str) -> bool:
    return bool(_CHECKSUM.search(unix_lines(text)))


def is_untouched(text: str) -> bool:
    """True if the file is as crumbs wrote it, whatever git made of its line ends."""
    text = unix_lines(text)
    found = _CHECKSUM.search(text)
    if not found:
        return False
    return found[1] == _checksum(text[: found.start()] + text[found.end() :])


def source_of(text: str) -> str:
    metadata = Document(text).entries.get("metadata")
    if not metadata:
        return ""
    source = metadata.children().get("crumbs-source")
    return source.text() if source else ""


def _quoted(text: str) -> str:
    printable = "".join(character if _may_be_written(character) else " " for character in text)
    # Some hosts end the front matter at any `---`.
    return json.dumps(printable, ensure_ascii=False).replace("---", "--\\u002d")


def _may_be_written(character: str) -> bool:
    """Format characters do not print, but emoji and several scripts need them."""
    return character.isprintable() or unicodedata.category(character) == "Cf"


def _checksum(text: str) -> str:
    return digest(text, 6).hex()
