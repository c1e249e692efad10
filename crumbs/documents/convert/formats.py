"""Picks the converter for a file. Its content decides if it can, since names are often wrong."""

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

EDITION = 2  # Raise it when a converter improves, so that a rerun converts unchanged files again.

_TEXT_CONVERTERS = {
    ".html": html.convert,
    ".htm": html.convert,
    ".xhtml": html.convert,
    ".csv": delimited.convert,
    ".tsv": delimited.convert,
    ".tab": delimited.convert,
    ".xls": delimited.convert,  # What programs call an Excel export is often text.
    ".md": markdown.convert,
    ".markdown": markdown.convert,
    ".mdx": markdown.convert,
    ".txt": text.convert,
    ".text": text.convert,
    ".rst": text.convert,
    ".adoc": text.convert,
}
# Files with these suffixes are recognised by their content.
_BINARY_SUFFIXES = (
    ".docx", ".docm", ".dotx", ".pptx", ".pptm", ".ppsx", ".potx", ".xlsx", ".xlsm", ".xltx", ".doc", ".ppt",
    ".odt", ".ott", ".ods", ".ots", ".odp", ".otp", ".odg", ".epub", ".rtf", ".pdf",
)  # fmt: skip
# The tag at the root of an Office file's main part says which program it is for.
_OFFICE_CONVERTERS = {"document": word.convert, "presentation": powerpoint.convert, "workbook": excel.convert}

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # A newer Office file that is encrypted has it too.
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_HTML_START = re.compile(r"<(?:!doctype html|!--|\?xml|html|head|meta|style|body|div|table)", re.IGNORECASE)
_OLD_OFFICE_MARKUP = re.compile(r"<\?mso-application|<Workbook\b|^MIME-Version:", re.MULTILINE)
_VISIBLE_CHARACTER = re.compile(r"[^\s\0-\x1f\u200b\ufeff]")
_SIGNATURE_WITHIN = 1024
_MARKUP_WITHIN = 2048


def is_document(name: str) -> bool:
    suffix = _suffix(name)
    return suffix in _TEXT_CONVERTERS or suffix in _BINARY_SUFFIXES


def convert(data: bytes, name: str, env: Mapping[str, str]) -> Writer:
    """Returns a writer that holds the file's text, or raises `Refusal`."""
    out = Writer()
    suffix = _suffix(name)
    start = data[:_SIGNATURE_WITHIN].removeprefix(_BYTE_ORDER_MARK).lstrip()
    if not start and not data.strip():
        raise Refusal("it is empty")
    if data.startswith(_ZIP_SIGNATURE):
        _convert_zip(Package(data), out)
    elif data.startswith(_OLD_OFFICE_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted()
        raise Refusal("it is in an Office format from before 2007; save it as .docx, .xlsx or .pptx")
    elif start.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in start):
        pdf.convert(data, out, env)
    elif start.startswith(b"{\\rtf"):
        rtf.convert(data, out)
    elif start.startswith(b"version https://git-lfs"):
        raise Refusal("it is only a Git LFS pointer; run `git lfs pull`")
    else:
        _convert_text(data, suffix, out)
    if not _VISIBLE_CHARACTER.search(out.text()):
        raise Refusal("it has no text")
    return out


def _convert_text(data: bytes, suffix: str, out: Writer) -> None:
    """Converts a file that has no known signature."""
    start = decode(data[:_MARKUP_WITHIN]).lstrip()
    if suffix in (".doc", ".xls") and _OLD_OFFICE_MARKUP.search(start):
        raise Refusal("it is an XML or web archive of an old Office; open it there and save it as .docx or .xlsx")
    if suffix in ("", ".doc", ".xls", ".csv") and _HTML_START.match(start):
        html.convert(data, out)
    elif suffix in _BINARY_SUFFIXES:
        raise corrupt(f"it does not start as a {suffix} file does")
    else:
        converter = _TEXT_CONVERTERS.get(suffix, text.convert)
        converter(data, out)


def _convert_zip(package: Package, out: Writer) -> None:
    main_part = Relations(package, "").part_of_kind("officeDocument")
    if main_part.endswith(".bin"):
        raise Refusal("it is a binary workbook; save it as .xlsx")
    root = None
    if main_part:
        root = next(package.elements(main_part, start_tags=tuple(_OFFICE_CONVERTERS)), None)
    if root is not None:
        converter = _OFFICE_CONVERTERS[root.tag]
        converter(package, main_part, out)
    elif package.has(opendocument.CONTENT) or package.has("encrypted-package"):
        opendocument.convert(package, out)
    elif package.has(epub.CONTAINER):
        epub.convert(package, out)
    else:
        raise Refusal("it is a ZIP archive and not a known kind of document; unpack it and ingest the folder")


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()
