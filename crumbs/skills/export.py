"""Listing skills, and handing them to the hosts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.view import View
from crumbs.model.memory import Memory, title_from
from crumbs.skills import file as skillfile
from crumbs.skills.placing import remove_skills, write_skill
from crumbs.store.layout import Store

_NONE = "save one with `crumbs remember TEXT --type skill --title TRIGGER`"


def list_skills(ctx: Context) -> dict[str, Any]:
    """Each memory also has the `name` that it is exported under."""
    with View(ctx) as view:
        return {"skills": [view.data(skill) | {"name": _name(skill)} for skill in _skills(view)]}


def export_skills(
    ctx: Context,
    ref: str = "",
    *,
    name: str = "",
    out: str | None = None,
    agents: Sequence[str] = (),
    local: bool = False,
) -> dict[str, Any]:
    """One skill, or all of the user's own. With `local`, those are the project's alone."""
    with View(ctx) as view:
        own = (m for m in _skills(view) if not m.origin and not (local and m.scope == "global"))
        chosen = [_find(view, ref)] if ref else list(own)
        stores = [view.store_of(skill) for skill in chosen]
    if not chosen:
        raise NotFound(f"There is no skill of your own to export here; {_NONE}.")
    if len(chosen) > 1 and (name or (out and out.lower().endswith(".md"))):
        raise UsageError(f"{'--name' if name else 'One file'} serves one skill, and there are {len(chosen)}; name one.")
    done: dict[str, dict[str, Any]] = {}
    for skill, store in zip(chosen, stores, strict=True):
        wanted = name or _name(skill)
        wanted = f"{wanted[:56].rstrip('-')}-{skillfile.name_for(skill.id)[:6]}" if wanted in done else wanted
        _, description, body = skillfile.without_front_matter(skill.body)
        description = description or ": ".join(filter(None, (skill.title.rstrip(":"), skill.description)))
        if store.project and not (out or local):
            description = f"Only in the project {store.project.name}. {description}"
        written = write_skill(
            ctx,
            name=wanted,
            description=description,
            body=body or skill.title,
            out=out,
            agents=agents,
            local=local,
            source=_source(store),
        )
        done[wanted] = written | {"memory": skill.data(view.now)}
    return {"skills": list(done.values()), "ok": all(skill["ok"] for skill in done.values())}


def unexport_skills(
    ctx: Context, ref: str = "", *, out: str | None = None, agents: Sequence[str] = (), local: bool = False
) -> dict[str, Any]:
    """`ref` is an exported name or a skill's reference. Without it, all that came from the stores in view go."""
    with View(ctx) as view:
        sources = {_source(catalog.store) for catalog in view.catalogs}
        names = [ref] * bool(ref)
        done = []
        if not ref or skillfile.is_name(ref):
            done = remove_skills(ctx, names, sources, out=out, agents=agents, local=local)
        if ref and not done:
            done = remove_skills(ctx, [_name(view.find(ref))], sources, out=out, agents=agents, local=local)
    if not done:
        raise NotFound("No such exported skill is there; give the --agent, --local or --out that you exported with.")
    return {"skills": done, "ok": all(file["action"] != "kept" for skill in done for file in skill["files"])}


def _skills(view: View) -> list[Memory]:
    found = (
        m for catalog in view.catalogs if catalog.store.scope != "peer" for m in catalog.newest("skill", view.now, -1)
    )
    return sorted(filter(view.overlay.admits, found), key=lambda memory: (_name(memory), memory.scope != "project"))


def _find(view: View, ref: str) -> Memory:
    named = [skill for skill in _skills(view) if _name(skill) == ref]
    skill = named[0] if named else view.find(ref)
    if skill.type != "skill":
        raise CrumbsError(f"{skill.id} is a {skill.type}; `crumbs edit {skill.id} --type skill` makes it a skill.")
    if (status := skill.status_at(view.now)) != "active":
        raise CrumbsError(f"{skill.id} is {status}; `crumbs skill list` shows the skills that can be exported.")
    return skill


def _name(skill: Memory) -> str:
    given = skillfile.without_front_matter(skill.body)[0] if skill.title == title_from(skill.body) else ""
    return skillfile.name_for(given or skill.title)


def _source(store: Store) -> str:
    return os.path.basename(os.path.dirname(store.root) if store.scope == "team" else store.root)
