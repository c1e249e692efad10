"""SKILL.md as the Agent Skills specification has it, with the marks by which crumbs knows its own."""

from __future__ import annotations

import json
import re
import unicodedata
from typing import Any

from crumbs.base.digest import digest
from crumbs.base.text import one_line, shorten, unix_lines
from crumbs.model.frontmatter import Document
from crumbs.model.names import derived_id, slug

FILE = "SKILL.md"
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024
_CHECKSUM = re.compile(r'(?m)^  crumbs-checksum: "(\w*)"\n')


def is_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and bool(re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name))


def name_for(title: str) -> str:
    """Hosts take only ASCII. Where that loses part of the title, a digest keeps two titles apart."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", title.casefold()) if not unicodedata.combining(c))
    name = slug(re.sub(r"[^\x00-\x7f]", " ", plain.replace("’", "")), "skill")
    is_whole = name.replace("-", "") == "".join(c for c in plain if c.isalnum() or c in "+#")
    return name if is_whole else f"{name[:56].rstrip('-')}-{derived_id(title.casefold().rstrip('.'))[:6]}"


def without_front_matter(body: str) -> tuple[str, str, str]:
    """The name, description and instructions of a text that may itself be a SKILL.md."""
    document = Document(body)
    if document.problems or not {"name", "description"} <= document.entries.keys():
        return "", "", body
    return document.entries["name"].text(), document.entries["description"].text(), document.body


def render(name: str, description: str, body: str, source: str, marker: str) -> str:
    """`source` names the store that it comes from."""
    head = [
        "---",
        f"name: {name if re.match('[a-z].*-', name) else json.dumps(name)}",  # `no` and `404` are not text in YAML.
        f"description: {_quoted(shorten(one_line(description), _LONGEST_DESCRIPTION))}",
        f"# {marker}",
        "metadata:",
        f"  crumbs-source: {_quoted(source)}\n",
    ]
    rest = f"---\n\n{unix_lines(body).strip()}\n"
    return "\n".join(head) + f'  crumbs-checksum: "{_checksum(chr(10).join(head) + rest)}"\n' + rest


def is_exported(text: str) -> bool:
    return bool(_CHECKSUM.search(unix_lines(text)))


def is_untouched(text: str) -> bool:
    """Whether it is as crumbs wrote it, whatever git made of its line ends."""
    found = _CHECKSUM.search(text := unix_lines(text))
    return bool(found and found[1] == _checksum(text[: found.start()] + text[found.end() :]))


def source_of(text: str) -> str:
    metadata = Document(text).entries.get("metadata")
    source = metadata.children().get("crumbs-source") if metadata else None
    return source.text() if source else ""


def export_text(data: dict[str, Any]) -> str:
    """Words one or more results of writing or removing a skill's files."""
    lines = []
    for skill in data.get("skills", [data]):
        lines += [skill["text"].rstrip("\n")] if skill.get("text") and not skill["files"] else []
        for file in skill["files"]:
            verb = {"written": "Wrote", "unchanged": "Up to date:", "removed": "Removed", "kept": "Left"}[
                file["action"]
            ]
            lines.append(f"{verb} {file['path']}" + (f" alone: {file['reason']}." if file["reason"] else ""))
    return "\n".join(lines)


def _quoted(text: str) -> str:
    """Some hosts end the front matter at any `---`."""
    printable = "".join(c if c.isprintable() or unicodedata.category(c) == "Cf" else " " for c in text)
    return json.dumps(printable, ensure_ascii=False).replace("---", "--\\u002d")


def _checksum(text: str) -> str:
    return digest(text, 6).hex()
