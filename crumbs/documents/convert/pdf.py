"""PDF, through Poppler's `pdftotext`: a section for each page."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping
from tempfile import TemporaryDirectory

from crumbs.base import files, processes
from crumbs.base.text import count
from crumbs.documents.convert.limits import MOST_TEXT, Refusal, corrupt, encrypted, too_large
from crumbs.documents.convert.writer import Writer

_SECONDS = 120
_GAP = re.compile(r" {3,}")
_LONGEST_CELL = 30  # On average. Columns of prose have longer lines.


def convert(data: bytes, out: Writer, env: Mapping[str, str]) -> None:
    program = shutil.which("pdftotext", path=env.get("PATH", ""))
    if not program:
        raise Refusal(
            "it is a PDF, which needs pdftotext on PATH; install Poppler "
            "(`apt install poppler-utils`, `brew install poppler` or `scoop install poppler`)"
        )
    with TemporaryDirectory(prefix="crumbs-") as folder:
        files.write(os.path.join(folder, "in.pdf"), data, sync=False)
        flowing, laid_out = (_pages([os.path.abspath(program), *how], folder, env) for how in ([], ["-layout"]))
    blank = sum(not page.strip() for page in flowing)
    if blank == len(flowing):
        raise Refusal("it has no text, so it is probably a scan; run OCR on it, such as `ocrmypdf`")
    if blank:
        out.warning = f"no text on {blank:,} of its {count(len(flowing), 'page')}; if they are scans, run OCR on it"
    for number, (page, picture) in enumerate(zip(flowing, laid_out, strict=False), 1):
        out.section(f"PDF page {number}")
        # Reading order suits columns of prose, but takes a table apart.
        rows = [_GAP.split(line.strip()) for line in picture.split("\n")]
        if sum(len(row) > 1 and sum(map(len, row)) < _LONGEST_CELL * len(row) for row in rows) >= max(
            2, len(rows) // 8
        ):
            page = "\n".join(" | ".join(row) if len(row[0]) > 2 else " ".join(row) for row in rows)
        for paragraph in page.split("\n\n"):
            out.paragraph(paragraph)


def _pages(command: list[str], folder: str, env: Mapping[str, str]) -> list[str]:
    try:
        arguments = [*command, "-enc", "UTF-8", "-eol", "unix", "in.pdf", "out.txt"]
        code, _, errors = processes.run(arguments, b"", env=env, cwd=folder, timeout=_SECONDS)
    except processes.Stopped as stopped:
        raise corrupt(f"pdftotext {stopped}") from stopped
    except OSError as error:
        raise Refusal(f"it is a PDF, and {command[0]} does not start ({error.strerror}); reinstall it") from error
    if code:
        raise encrypted() if code == 3 or b"password" in errors.lower() else corrupt("pdftotext cannot read it")
    path = os.path.join(folder, "out.txt")
    if os.path.exists(path) and os.path.getsize(path) > MOST_TEXT:
        raise too_large("its text would take more than 150 MB")
    return (files.read(path) or b"").decode("utf-8", "replace").removesuffix("\f").split("\f")
