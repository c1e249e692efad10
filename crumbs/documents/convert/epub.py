"""EPUB: its chapters in reading order."""

from __future__ import annotations

from crumbs.documents.convert import html
from crumbs.documents.convert.limits import Refusal, corrupt
from crumbs.documents.convert.package import Package, beside
from crumbs.documents.convert.writer import Writer

CONTAINER = "META-INF/container.xml"


def convert(package: Package, out: Writer) -> None:
    name = next((root.get("full-path", "") for root in package.elements(CONTAINER, "rootfile")), "")
    if not name:
        raise corrupt("it has no list of chapters")
    found = list(package.elements(name, "title", "item", "itemref"))
    out.title = next((title.text or "" for title in found if title.tag == "title"), "")
    items = {item.get("id"): item for item in found if item.tag == "item"}
    # Fonts are often listed here too, which does not keep anyone from reading.
    scrambled = package.optional("META-INF/encryption.xml", "CipherReference")
    locked = {beside("", reference.get("URI", "")) for reference in scrambled}
    for id in dict.fromkeys(reference.get("idref") for reference in found if reference.tag == "itemref"):
        if id not in items or "html" not in items[id].get("media-type", "html"):
            continue
        chapter = beside(name, items[id].get("href", ""))
        if chapter in locked:
            raise Refusal("it is encrypted with DRM; get a copy without it")
        if "nav" not in items[id].get("properties", "").split():
            html.write(html.page_text(package.read(chapter)), out, inner_links=False)
