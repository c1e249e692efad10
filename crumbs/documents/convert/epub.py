"""Converts the chapters of an EPUB book, in reading order."""

from __future__ import annotations

from crumbs.documents.convert import css, html
from crumbs.documents.convert.limits import Refusal, corrupt
from crumbs.documents.convert.package import Package, resolve
from crumbs.documents.convert.writer import Writer

CONTAINER = "META-INF/container.xml"


def convert(package: Package, out: Writer) -> None:
    manifest = _manifest_name(package)
    elements = list(package.elements(manifest, "title", "item", "itemref"))
    titles = [element.text or "" for element in elements if element.tag == "title"]
    items = {element.get("id"): element for element in elements if element.tag == "item"}
    reading_order = [element.get("idref") for element in elements if element.tag == "itemref"]
    if titles:
        out.title = titles[0]

    # Only an encrypted chapter is refused. Fonts are often encrypted too, which keeps nobody from reading.
    references = package.elements_if_present("META-INF/encryption.xml", "CipherReference")
    encrypted_parts = {resolve("", reference.get("URI", "")) for reference in references}

    struck_selectors: set[str] = set()
    for sheet in items.values():
        name = resolve(manifest, sheet.get("href", ""))
        if sheet.get("media-type") == "text/css" and package.has(name):
            struck_selectors |= css.struck_selectors(html.decode_page(package.read(name)))

    for id in dict.fromkeys(reading_order):
        item = items.get(id)
        if item is None or "html" not in item.get("media-type", "html"):
            continue
        chapter = resolve(manifest, item.get("href", ""))
        if chapter in encrypted_parts:
            raise Refusal("it is encrypted with DRM; get a copy without it")
        is_table_of_contents = "nav" in item.get("properties", "").split()
        if not is_table_of_contents:
            page = html.decode_page(package.read(chapter))
            html.write(page, out, keep_relative_links=False, struck_selectors=struck_selectors)


def _manifest_name(package: Package) -> str:
    """Returns the name of the part that lists the chapters."""
    root = next(package.elements(CONTAINER, "rootfile"), None)
    name = "" if root is None else root.get("full-path", "")
    if not name:
        raise corrupt("it has no list of chapters")
    return name
