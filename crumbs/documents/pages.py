"""The files of a stored document: a folder of Markdown pages, each labelled with where its text came from.

A page's file is named like `documents/handbook-docx_k3f9a2xq7m/0002-rollback.md`.
"""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory, title_from
from crumbs.model.names import derived_id, slug
from crumbs.model.scalars import write_value
from crumbs.model.sections import sections
from crumbs.model.times import parse_instant

FOLDER = "documents"
HEADING_SEPARATOR = " > "  # It stands between a heading and the one below it.

_ID_LENGTH = 10
_NUMBER_DIGITS = 4
_LONGEST_NAME = 200


def folder_of(key: str) -> str:
    """Returns a document's folder. It follows from the key alone, so a document is found without reading the others."""
    name = key.rstrip("/").rpartition("/")[2]
    return f"{FOLDER}/{slug(name[:_LONGEST_NAME], 'document')}_{derived_id(key)}"


def file_of(folder: str, number: int, heading: str) -> str:
    return f"{folder}/{number:0{_NUMBER_DIGITS}}-{slug(heading, 'page')}.md"


def number_of(file: str) -> int:
    """Returns a page's number, or 0 for a file that is no page of a document and so is a document by itself."""
    parts = file.split("/")
    if len(parts) != 3:
        return 0
    _, folder, name = parts
    ends_in_id = folder[:-_ID_LENGTH].endswith("_")
    number = name.partition("-")[0]
    if ends_in_id and len(number) >= _NUMBER_DIGITS and number.isascii() and number.isdigit():
        return int(number)
    return 0


def is_page(file: str) -> bool:
    return file.endswith(".md") and number_of(file) > 0


def id_of(file: str) -> str:
    """Returns the id of the document that a file belongs to."""
    if number_of(file) == 0:
        return derived_id(file)
    folder = file.split("/")[1]
    return folder[-_ID_LENGTH:]


def render(labels: dict[str, str], text: str) -> str:
    """Returns the content of a page's file. Its labels are the front matter, and an empty one is left out."""
    front_matter = "".join(f"{name}:{write_value(value)}\n" for name, value in labels.items() if value)
    return f"---\n{front_matter}---\n\n{text}\n"


def parse(content: str) -> tuple[dict[str, str], str]:
    """Returns a page's labels and its text."""
    page = Document(content)
    labels = {name: entry.text() for name, entry in page.entries.items()}
    return labels, page.body


def as_memory(text: str, file: str) -> Memory:
    """Returns a page in the form that the search index takes.

    A page is outside material, so it gets no type, pin, trigger or authority from what its file claims.
    """
    labels, body = parse(text)
    title = one_line(labels.get("title", "")) or title_from(body) or file.rpartition("/")[2]
    origin = one_line(labels.get("origin", "")) or file
    keywords = [section.heading for section in sections(body) if section.level and section.heading != title]
    if number_of(file) <= 1:  # A search for the name of the original finds the first page.
        keywords.append(origin.rpartition("/")[2])
    return Memory(
        id=id_of(file),
        type="document",
        authority="import",
        title=title,
        description=one_line(labels.get("section", "")),
        keywords=tuple(keywords),
        created=parse_instant(labels.get("created", "")) or "",
        updated=parse_instant(labels.get("updated", "")) or "",
        source=one_line(labels.get("source", "")),
        origin=origin,
        body=body,
        file=file,
    )
