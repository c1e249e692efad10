"""Picks a file's converter: by its content where that tells, since names often lie, and else by its name."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from crumbs.base.text import decode
from crumbs.documents.convert import (
    delimited,
    epub,
    excel,
    html,
    markdown,
    opendocument,
    pdf,
    powerpoint,
    rtf,
    text,
    word,
)
from crumbs.documents.convert.limits import Refusal, corrupt, encrypted
from crumbs.documents.convert.package import Package, Relations
from crumbs.documents.convert.writer import Writer

EDITION = 1  # Raise it when a converter improves, so that a rerun converts unchanged files again.

_TEXTS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), html.convert),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xls"), delimited.convert),  # Many an "Excel export" is text.
    **dict.fromkeys((".md", ".markdown", ".mdx"), markdown.convert),
    **dict.fromkeys((".txt", ".text", ".rst", ".adoc"), text.convert),
}
_BINARIES = (
    *(".docx", ".docm", ".dotx", ".pptx", ".pptm", ".ppsx", ".potx", ".xlsx", ".xlsm", ".xltx", ".doc", ".ppt"),
    *(".odt", ".ott", ".ods", ".ots", ".odp", ".otp", ".odg", ".epub", ".rtf", ".pdf"),
)
_OFFICE = {"document": word.convert, "presentation": powerpoint.convert, "workbook": excel.convert}
_VISIBLE = re.compile(r"[^\s\0-\x1f\u200b\ufeff]")
_PAGE = re.compile(r"<(?:!doctype html|!--|\?xml|html|head|meta|style|body|div|table)", re.IGNORECASE)
_OLD_MARKUP = re.compile(r"<\?mso-application|<Workbook\b|^MIME-Version:", re.MULTILINE)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_document(name: str) -> bool:
    return _suffix(name) in _TEXTS or _suffix(name) in _BINARIES


def convert(data: bytes, name: str, env: Mapping[str, str]) -> Writer:
    """Raises `Refusal`, or returns a writer that holds some text."""
    out, suffix = Writer(), _suffix(name)
    start = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    head = decode(data[:2048]).lstrip()
    if not start and not data.strip():
        raise Refusal("it is empty")
    if data.startswith(b"PK\x03\x04"):
        _unpack(Package(data), out)
    elif data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted()
        raise Refusal("it is in an Office format from before 2007; save it as .docx, .xlsx or .pptx")
    elif start.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in start):
        pdf.convert(data, out, env)
    elif start.startswith(b"{\\rtf"):
        rtf.convert(data, out)
    elif start.startswith(b"version https://git-lfs"):
        raise Refusal("it is only a Git LFS pointer; run `git lfs pull`")
    elif suffix in (".doc", ".xls") and _OLD_MARKUP.search(head):
        raise Refusal("it is an XML or web archive of an old Office; open it there and save it as .docx or .xlsx")
    elif suffix in ("", ".doc", ".xls", ".csv") and _PAGE.match(head):
        html.convert(data, out)
    elif suffix in _BINARIES:
        raise corrupt(f"it does not start as a {suffix} file does")
    else:
        _TEXTS.get(suffix, text.convert)(data, out)
    if not _VISIBLE.search(out.text()):
        raise Refusal("it has no text")
    return out


def _unpack(package: Package, out: Writer) -> None:
    main = Relations(package, "").of_kind("officeDocument")
    if main.endswith(".bin"):
        raise Refusal("it is a binary workbook; save it as .xlsx")
    root = next(package.elements(main, starts=tuple(_OFFICE)), None) if main else None
    if root is not None:
        _OFFICE[root.tag](package, main, out)
    elif package.has("content.xml") or package.has("encrypted-package"):
        opendocument.convert(package, out)
    elif package.has(epub.CONTAINER):
        epub.convert(package, out)
    else:
        raise Refusal("it is a ZIP archive and not a known kind of document; unpack it and ingest the folder")


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()
