"""ingest"""

from __future__ import annotations

import sys

from crumbs.base.errors import UsageError
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.recall import wording as document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.base.context import Context


def _run(
    ctx: Context, paths: Sequence[str] = (), list: bool = False, remove: str | None = None, **options: Any
) -> dict[str, Any]:
    from crumbs.documents.ingest import ingest
    from crumbs.documents.manage import list_documents, remove_documents

    if bool(paths) + list + (remove is not None) != 1:
        raise UsageError(
            "`crumbs ingest` needs exactly one of PATH, --list and --remove REF, as in: crumbs ingest docs/"
        )
    if "apply" in options and remove is None:
        raise UsageError("--apply goes with --remove; leave it out.")
    if paths:
        return ingest(ctx, paths, progress=_progress, on_large=_on_large, **options)
    if options.pop("again", False):
        raise UsageError("--again goes with a PATH to convert; leave it out.")
    return list_documents(ctx, **options) if remove is None else remove_documents(ctx, remove, **options)


def _progress(done: int, total: int) -> None:
    if total > 1 and (total >= 50 or terminal.is_terminal(sys.stderr)):
        terminal.progress("Converting", done, total)


def _on_large(source: str, megabytes: int) -> None:
    terminal.note(
        "\n" * terminal.is_terminal(sys.stderr) + f"Converting {source} ({megabytes} MB), which takes a while."
    )


COMMANDS = (
    Command(
        "ingest",
        "Keep documents as Markdown, where recall and grep find them.",
        _run,
        lambda data, ctx: document.receipt(data, ctx.clock()),
        [
            Operand("paths", "A file, or a folder to go through.", takes="list", optional=True, name="PATH"),
            Option("--scope", "The store to use.", "SCOPE", choices=("project", "global", "team")),
            Option("--again", "Convert unchanged files again."),
            Option("--list", "List the documents that are kept."),
            Option("--remove", "Plan to remove a document by its id or title, or all from a file or folder.", "REF"),
            Option("--apply", "Remove them, for good. The originals are not touched."),
        ],
        details="Reads Word, PowerPoint, Excel, OpenDocument, EPUB, RTF, HTML, CSV, Markdown and plain text, and PDF "
        "when pdftotext is on PATH. In a folder, what git ignores is skipped. A file that cannot be converted is "
        "reported, the rest go on, and the exit code is 1.",
        examples=["crumbs ingest handbook.docx", "crumbs ingest docs/", "crumbs ingest --remove docs/old --apply"],
        failed=lambda data: "failed" in data and bool(data["failed"] or not data["documents"]),
    ),
)
