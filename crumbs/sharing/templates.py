"""Reads the Markdown template that a role starts from, and saves it as that role's first memories."""

from __future__ import annotations

import os

from crumbs.assets import PACKAGE
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import decode
from crumbs.memories.validation import validate_fields
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory
from crumbs.model.sections import sections
from crumbs.model.shapes import MemoryData
from crumbs.store.change import Change
from crumbs.store.layout import global_store

_FOLDER = "roles"


def read_template(ctx: Context, template: str, role: str) -> list[Memory]:
    """Returns a rule for each section. Text before the first heading, or under a top heading, says what the role is."""
    path = _find(ctx, template)
    # Any other file may have come with a repository, and be named by an agent.
    is_the_users = ctx.has_users_word or os.path.dirname(path) in _folders(ctx)
    drafts: list[Memory] = []
    for section in sections(Document(decode(files.read(path) or b"")).body):
        if not section.has_body:
            continue
        text = "\n".join(section.lines[1:]) if section.level else section.text
        is_opening = section.level <= 1 and not drafts
        title = f"The {role} role" if is_opening else section.heading
        fields = validate_fields(ctx, text=text, title=title, type="rule", role=role, pinned=is_opening)
        fields["authority"] = "user" if is_the_users else "import"
        fields["policy"] = "always_auto" if is_the_users else ""
        fields["source"] = f"the template {os.path.basename(path)}"
        drafts.append(Memory(**fields))
    if not drafts:
        raise CrumbsError(f"{path} has no text; write what the role is for, and a section for each of its rules.")
    return drafts


def save_template(ctx: Context, drafts: list[Memory]) -> list[MemoryData]:
    """Saves them in the global store of the context's profile, but for the titles that it has or once had."""
    saved = []
    with Change(ctx, global_store(ctx), "remember") as change:
        for draft in drafts:
            if not change.catalog.with_title(draft.title):
                saved.append(change.add(draft).data(change.now))
    return saved


def _folders(ctx: Context) -> tuple[str, str]:
    """The user's own templates come before those that ship with crumbs."""
    return os.path.join(ctx.home, _FOLDER), os.path.join(PACKAGE, "sharing", _FOLDER)


def _find(ctx: Context, template: str) -> str:
    known: dict[str, str] = {}
    for folder in _folders(ctx):
        for name in files.names_in(folder):
            if name.endswith(".md"):
                known.setdefault(name.removesuffix(".md"), os.path.join(folder, name))
    path = known.get(template, ctx.absolute(template))
    if not os.path.isfile(path):
        raise NotFound(
            f"There is no template {template!r}; use one of {', '.join(sorted(known))}, or the path of a Markdown "
            f"file. Yours can go in {_folders(ctx)[0]}."
        )
    return path
