"""The `ingest` command, which saves, lists and removes documents."""

from __future__ import annotations

import sys

from crumbs.base.errors import UsageError
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.documents.results import DocumentList, IngestResult, RemovalResult

    Result = IngestResult | DocumentList | RemovalResult

_MANY_FILES = 50  # From this many on, progress is reported even when the output is not a terminal.


def _run(
    ctx: Context,
    paths: Sequence[str] = (),
    *,
    scope: str | None = None,
    reconvert: bool = False,
    list: bool = False,
    remove: str | None = None,
    apply: bool = False,
) -> Result:
    from crumbs.documents.ingest import ingest
    from crumbs.documents.manage import list_documents, remove_documents

    requests = [bool(paths), list, remove is not None]
    if requests.count(True) != 1:
        raise UsageError(
            "`crumbs ingest` needs exactly one of PATH, --list and --remove REF, as in: crumbs ingest docs/"
        )
    if apply and remove is None:
        raise UsageError("--apply goes with --remove; leave it out.")
    if reconvert and not paths:
        raise UsageError("--again goes with a PATH to convert; leave it out.")
    if paths:
        return ingest(ctx, paths, scope=scope, reconvert=reconvert, progress=_show_progress, on_large=_announce_large)
    if remove is not None:
        return remove_documents(ctx, remove, scope=scope, apply=apply)
    return list_documents(ctx, scope=scope)


def _show_progress(done: int, total: int) -> None:
    if total >= _MANY_FILES or (total > 1 and terminal.is_terminal(sys.stderr)):
        terminal.progress("Converting", done, total)


def _announce_large(source: str, megabytes: int) -> None:
    message = f"Converting {source} ({megabytes} MB), which takes a while."
    if terminal.is_terminal(sys.stderr):  # The line of progress has not been ended.
        message = "\n" + message
    terminal.note(message)


def _show(result: Result, ctx: Context) -> str:
    from crumbs.documents import wording

    if "removed" in result:
        return wording.describe_removal(result)
    if "counts" in result:
        return wording.describe_ingest(result)
    return wording.describe_list(result, ctx.clock())


def _has_failed(result: Result) -> bool:
    """True if an ingest could not convert a file, or found no document to save."""
    if "counts" in result:
        return bool(result["failed"]) or not result["documents"]
    return False


COMMANDS = (
    Command(
        "ingest",
        "Keep documents as Markdown, where recall and grep find them.",
        _run,
        _show,
        [
            Operand("paths", "A file, or a folder to go through.", takes="list", optional=True, name="PATH"),
            Option("--scope", "The store to use.", "SCOPE", choices=("project", "global", "team")),
            Option("--again", "Convert unchanged files again.", key="reconvert"),
            Option("--list", "List the documents that are kept."),
            Option("--remove", "Plan to remove a document by its id or title, or all from a file or folder.", "REF"),
            Option("--apply", "With --remove: remove them for good. The originals are not touched."),
        ],
        details="Reads Word, PowerPoint, Excel, OpenDocument, EPUB, RTF, HTML, CSV, Markdown and plain text, and PDF "
        "when pdftotext is on PATH. In a folder, what git ignores is skipped. A file that cannot be converted is "
        "reported, the rest go on, and the exit code is 1.",
        examples=["crumbs ingest handbook.docx", "crumbs ingest docs/", "crumbs ingest --remove docs/old --apply"],
        failed=_has_failed,
    ),
)
