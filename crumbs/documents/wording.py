"""Words what `ingest` saved, listed or removed."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.text import count
from crumbs.documents.results import DocumentData, DocumentList, FileRemark, IngestResult, RemovalResult, SaveCounts
from crumbs.model.times import age

_MOST_NAMED = 20


def describe_ingest(result: IngestResult) -> str:
    documents = result["documents"]
    lines = _name_each("Added", [document for document in documents if document["outcome"] == "created"])
    lines += _name_each("Updated", [document for document in documents if document["outcome"] == "updated"])
    lines += _warnings_by_file(result["warnings"])
    for failure in result["failed"]:
        lines.append(f"Could not ingest {failure['source']}: {failure['reason']}.")
    if result["redacted"]:
        kinds = ", ".join(dict.fromkeys(result["redacted"]))
        lines.append(f"Redacted {count(len(result['redacted']), 'secret')} before saving ({kinds}).")
    lines += _skipped_by_reason(result["skipped"])

    if len(documents) + len(result["failed"]) + len(result["skipped"]) > 1:
        lines.append(_totals(result))
    elif result["counts"]["unchanged"]:
        lines = _name_each("Unchanged:", documents) + lines
    return "\n".join(lines)


def describe_list(result: DocumentList, now: float) -> str:
    if not result["documents"]:
        return "No documents; `crumbs ingest` adds some."
    return "\n".join(_list_line(document, now) for document in result["documents"])


def describe_removal(result: RemovalResult) -> str:
    if result["outcome"] == "removed":
        return "\n".join(_name_each("Removed", result["removed"]))
    lines = _name_each("Would remove", result["removed"])
    lines.append("Nothing has changed yet; run it again with --apply. `undo` does not bring a document back.")
    return "\n".join(lines)


def count_phrases(counts: SaveCounts) -> list[str]:
    """Returns a phrase such as "3 added" for each count that is not zero."""
    by_word = {"added": counts["created"], "updated": counts["updated"], "unchanged": counts["unchanged"]}
    return [f"{number:,} {word}" for word, number in by_word.items() if number]


def _totals(result: IngestResult) -> str:
    phrases = count_phrases(result["counts"])
    if result["failed"]:
        phrases.append(f"{len(result['failed']):,} failed")
    if result["skipped"]:
        phrases.append(f"{len(result['skipped']):,} skipped")
    return ", ".join(phrases) + "."


def _name_each(verb: str, documents: Sequence[DocumentData]) -> list[str]:
    lines = []
    for document in documents[:_MOST_NAMED]:
        pages = count(document["pages"], "page")
        lines.append(f'{verb} {document["id"]} "{document["title"]}" from {document["source"]} ({pages}).')
    if len(documents) > _MOST_NAMED:
        lines.append(f"… and {len(documents) - _MOST_NAMED:,} more.")
    return lines


def _warnings_by_file(warnings: list[FileRemark]) -> list[str]:
    reasons_by_source: dict[str, list[str]] = {}
    for warning in warnings:
        reasons_by_source.setdefault(warning["source"], []).append(warning["reason"])
    lines = [f"Check {source}: {'; '.join(reasons)}." for source, reasons in reasons_by_source.items()]
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"… and {len(lines) - _MOST_NAMED:,} more to check, which --json lists."]
    return lines


def _skipped_by_reason(skipped: list[FileRemark]) -> list[str]:
    sources_by_reason: dict[str, list[str]] = {}
    for remark in skipped:
        sources_by_reason.setdefault(remark["reason"], []).append(remark["source"])
    lines = []
    for reason, sources in sources_by_reason.items():
        named = sources[0]
        if len(sources) > 1:
            named += f" and {len(sources) - 1:,} more like it"
        lines.append(f"Skipped {named}: {reason}.")
    return lines


def _list_line(document: DocumentData, now: float) -> str:
    notes: list[str] = []
    if document["scope"] != "project":
        notes.append(document["scope"])
    notes.append(f"from {document['origin']}")
    notes.append(count(document["pages"], "page"))
    if not document["complete"]:
        notes.append("incomplete; ingest it again")
    notes.append(age(document["updated"] or document["created"] or "", now))
    return f"{document['id']}  {document['title']}  ({', '.join(notes)})"
