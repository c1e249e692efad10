"""A document in a store: a folder of Markdown pages, each labelled with where the text came from."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory, title_from
from crumbs.model.names import derived_id, slug
from crumbs.model.scalars import write_value
from crumbs.model.sections import sections
from crumbs.model.times import parse_instant

SHELF = "documents"
TRAIL = " > "  # Between a heading and the one below it.


def folder_of(key: str) -> str:
    """The key alone decides it, so a document is found without a look at the others."""
    return f"{SHELF}/{slug(key.rstrip('/').rpartition('/')[2][:200], 'document')}_{derived_id(key)}"


def file_of(folder: str, number: int, heading: str) -> str:
    return f"{folder}/{number:04}-{slug(heading, 'page')}.md"


def number_of(file: str) -> int:
    """0 for a file that is not a page in a document's folder, and so is a document by itself."""
    parts = file.split("/")
    number = parts[-1].partition("-")[0]
    is_page = len(parts) == 3 and parts[1][-11:-10] == "_" and len(number) >= 4 and number.isascii()
    return int(number) if is_page and number.isdigit() else 0


def is_page(file: str) -> bool:
    return file.endswith(".md") and number_of(file) > 0


def id_of(file: str) -> str:
    return file.split("/")[1][-10:] if number_of(file) else derived_id(file)


def render(labels: dict[str, str], text: str) -> str:
    head = "".join(f"{name}:{write_value(value)}\n" for name, value in labels.items() if value)
    return f"---\n{head}---\n\n{text}\n"


def read(text: str) -> tuple[dict[str, str], str]:
    """A page's labels and its text."""
    page = Document(text)
    return {key: entry.text() for key, entry in page.entries.items()}, page.body


def as_memory(text: str, file: str) -> Memory:
    """Whatever the file claims, it is outside material: it has no type, pin, trigger or authority of its own."""
    labels, body = read(text)
    title, source, origin, under = (one_line(labels.get(key, "")) for key in ("title", "source", "origin", "section"))
    title, origin = title or title_from(body) or file.rpartition("/")[2], origin or file
    headings = [section.heading for section in sections(body) if section.level and section.heading != title]
    return Memory(
        id=id_of(file),
        type="document",
        authority="import",
        title=title,
        description=under,
        keywords=(*headings, *[origin.rpartition("/")[2]] * (number_of(file) < 2)),
        created=parse_instant(labels.get("created", "")) or "",
        updated=parse_instant(labels.get("updated", "")) or "",
        source=source,
        origin=origin,
        body=body,
        file=file,
    )
