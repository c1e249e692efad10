"""The results of the operations on skills, and their wording."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict

from crumbs.model.shapes import MemoryData

FileAction = Literal["written", "unchanged", "removed", "kept"]

_VERBS: dict[FileAction, str] = {"written": "Wrote", "unchanged": "Up to date:", "removed": "Removed", "kept": "Left"}


class SkillFile(TypedDict):
    path: str
    action: FileAction
    reason: str | None  # Why it was kept.


class SkillFiles(TypedDict):
    name: str
    files: list[SkillFile]


class WrittenSkill(SkillFiles):
    text: str
    ok: bool  # False if one of the files was kept.


class ExportedSkill(WrittenSkill):
    memory: MemoryData


class TasteResult(WrittenSkill):
    memories: list[MemoryData]


class ExportResult(TypedDict):
    skills: list[ExportedSkill]
    ok: bool


class UnexportResult(TypedDict):
    skills: list[SkillFiles]
    ok: bool


class ListedSkill(MemoryData):
    name: str  # What it is exported as.


class SkillList(TypedDict):
    skills: list[ListedSkill]


def none_was_kept(files: Sequence[SkillFile]) -> bool:
    return all(file["action"] != "kept" for file in files)


def written_text(skill: WrittenSkill) -> str:
    """Says which files were written, or gives the skill's text if no file was asked for."""
    if not skill["files"]:
        return skill["text"].rstrip("\n")
    return _files_text(skill)


def export_text(data: ExportResult) -> str:
    return "\n".join(written_text(skill) for skill in data["skills"])


def unexport_text(data: UnexportResult) -> str:
    return "\n".join(_files_text(skill) for skill in data["skills"])


def _files_text(skill: SkillFiles) -> str:
    lines = []
    for file in skill["files"]:
        line = f"{_VERBS[file['action']]} {file['path']}"
        if file["reason"]:
            line += f" alone: {file['reason']}."
        lines.append(line)
    return "\n".join(lines)
