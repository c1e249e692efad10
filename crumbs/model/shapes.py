"""A memory's fields as types.

Generated from `fields.py` by `python -m tests.reference`. Hooks import this only for the type checker.
"""

from typing import Literal, TypedDict

from crumbs.model.types import (
    Aspect,
    Authority,
    Basis,
    Enforce,
    Policy,
    Risk,
    Scope,
    SearchedType,
    Status,
    Unattended,
    Volatility,
)


class MemoryAttributes:
    """What `Memory` has."""

    id: str
    title: str
    description: str
    type: SearchedType
    status: Status
    created: str
    updated: str
    expires: str
    pinned: bool
    tags: tuple[str, ...]
    keywords: tuple[str, ...]
    paths: tuple[str, ...]
    commands: tuple[str, ...]
    enforce: Enforce | Literal[""]
    derive: bool
    manual: bool
    cites: tuple[dict[str, str], ...]
    subject: str
    aspect: Aspect | Literal[""]
    options: tuple[str, ...]
    outcomes: tuple[dict[str, str], ...]
    basis: Basis
    evidence: str
    volatility: Volatility
    verify_with: str
    verified: str
    risk: Risk | Literal[""]
    policy: Policy | Literal[""]
    unattended: Unattended | Literal[""]
    applies_to: str
    authority: Authority
    confidence: float | None
    source: str
    saved_on: str
    author: str
    shared_as: str
    origin: str
    not_secret: tuple[str, ...]
    imported: str
    loaded_by: tuple[str, ...]
    written_for: tuple[str, ...]
    role: str
    passes_to: tuple[str, ...]
    relations: tuple[dict[str, str], ...]
    supersedes: tuple[str, ...]
    forgets: tuple[str, ...]
    body: str


class MemoryFields(TypedDict, total=False):
    """Some of them."""

    id: str
    title: str
    description: str
    type: SearchedType
    status: Status
    created: str
    updated: str
    expires: str
    pinned: bool
    tags: tuple[str, ...]
    keywords: tuple[str, ...]
    paths: tuple[str, ...]
    commands: tuple[str, ...]
    enforce: Enforce | Literal[""]
    derive: bool
    manual: bool
    cites: tuple[dict[str, str], ...]
    subject: str
    aspect: Aspect | Literal[""]
    options: tuple[str, ...]
    outcomes: tuple[dict[str, str], ...]
    basis: Basis
    evidence: str
    volatility: Volatility
    verify_with: str
    verified: str
    risk: Risk | Literal[""]
    policy: Policy | Literal[""]
    unattended: Unattended | Literal[""]
    applies_to: str
    authority: Authority
    confidence: float | None
    source: str
    saved_on: str
    author: str
    shared_as: str
    origin: str
    not_secret: tuple[str, ...]
    imported: str
    loaded_by: tuple[str, ...]
    written_for: tuple[str, ...]
    role: str
    passes_to: tuple[str, ...]
    relations: tuple[dict[str, str], ...]
    supersedes: tuple[str, ...]
    forgets: tuple[str, ...]
    body: str
    file: str
    root: str
    scope: Scope | Literal[""]
    marks: tuple[str, ...]
    named_files: tuple[str, ...]
    unloaded: str


class MemoryData(TypedDict):
    """The JSON form."""

    id: str
    title: str
    description: str | None
    type: SearchedType
    status: Status
    created: str | None
    updated: str | None
    expires: str | None
    pinned: bool
    tags: list[str]
    keywords: list[str]
    paths: list[str]
    commands: list[str]
    enforce: Enforce | None
    derive: bool
    manual: bool
    cites: list[dict[str, str]]
    subject: str | None
    aspect: Aspect | None
    options: list[str]
    outcomes: list[dict[str, str]]
    basis: Basis
    evidence: str | None
    volatility: Volatility
    verify_with: str | None
    verified: str | None
    risk: Risk | None
    policy: Policy | None
    unattended: Unattended | None
    applies_to: str | None
    authority: Authority
    confidence: float
    source: str | None
    saved_on: str | None
    author: str | None
    shared_as: str | None
    origin: str | None
    loaded_by: list[str]
    written_for: list[str]
    role: str | None
    passes_to: list[str]
    relations: list[dict[str, str]]
    supersedes: list[str]
    forgets: list[str]
    body: str
    scope: Scope
    path: str
    marks: list[str]
    revision: str
