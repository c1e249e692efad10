"""Lists the memories that are skills, and exports them to the hosts."""

from __future__ import annotations

import os
from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.view import View
from crumbs.model.memory import Memory, title_from
from crumbs.skills import file as skillfile
from crumbs.skills.placing import remove_skills, write_skill
from crumbs.skills.results import ExportedSkill, ExportResult, SkillList, UnexportResult, none_was_kept
from crumbs.store.layout import Store


def list_skills(ctx: Context) -> SkillList:
    with View(ctx) as view:
        return {"skills": [{**view.data(skill), "name": _exported_name(skill)} for skill in _skills(view)]}


def export_skills(
    ctx: Context,
    ref: str = "",
    *,
    name: str = "",
    out: str | None = None,
    agents: Sequence[str] = (),
    local: bool = False,
) -> ExportResult:
    """Exports one skill, or all of the user's own. With `local`, the global ones are left out."""
    with View(ctx) as view:
        chosen = [_find(view, ref)] if ref else _own_skills(view, local)
    if not chosen:
        raise NotFound(
            "There is no skill of your own to export here; "
            "save one with `crumbs remember TEXT --type skill --title TRIGGER`."
        )
    if len(chosen) > 1 and name:
        raise UsageError(f"--name serves one skill, and there are {len(chosen)}; name one.")
    if len(chosen) > 1 and out and out.lower().endswith(".md"):
        raise UsageError(f"One file serves one skill, and there are {len(chosen)}; name one.")

    exported: dict[str, ExportedSkill] = {}
    for skill in chosen:
        store = view.store_of(skill)
        its_name = name or _exported_name(skill)
        if its_name in exported:
            its_name = skillfile.with_suffix(its_name, skillfile.name_for(skill.id))
        text = skillfile.without_front_matter(skill.body)
        description = text.description or _description(skill)
        if store.project and not (out or local):
            description = f"Only in the project {store.project.name}. {description}"
        written = write_skill(
            ctx,
            name=its_name,
            description=description,
            body=text.instructions or skill.title,
            out=out,
            agents=agents,
            local=local,
            source=_source(store),
        )
        exported[its_name] = {**written, "memory": skill.data(view.now)}
    return {"skills": list(exported.values()), "ok": all(skill["ok"] for skill in exported.values())}


def unexport_skills(
    ctx: Context, ref: str = "", *, out: str | None = None, agents: Sequence[str] = (), local: bool = False
) -> UnexportResult:
    """Removes the export that `ref` names, or the skill's that it names. Without it, all from the stores in view."""
    with View(ctx) as view:
        sources = {_source(catalog.store) for catalog in view.catalogs}
        removed = []
        if not ref or skillfile.is_name(ref):
            removed = remove_skills(ctx, ref, sources, out=out, agents=agents, local=local)
        if ref and not removed:
            name = _exported_name(view.find(ref))
            removed = remove_skills(ctx, name, sources, out=out, agents=agents, local=local)
    if not removed:
        raise NotFound("No such exported skill is there; give the --agent, --local or --out that you exported with.")
    return {"skills": removed, "ok": all(none_was_kept(skill["files"]) for skill in removed)}


def _skills(view: View) -> list[Memory]:
    found = []
    for catalog in view.catalogs:
        if catalog.store.scope != "peer":
            found += [skill for skill in catalog.newest("skill", view.now, -1) if view.overlay.admits(skill)]
    return sorted(found, key=lambda skill: (_exported_name(skill), skill.scope != "project"))


def _own_skills(view: View, local: bool) -> list[Memory]:
    skills = [skill for skill in _skills(view) if not skill.origin]
    if local:
        return [skill for skill in skills if skill.scope != "global"]
    return skills


def _find(view: View, ref: str) -> Memory:
    named = [skill for skill in _skills(view) if _exported_name(skill) == ref]
    skill = named[0] if named else view.find(ref)
    if skill.type != "skill":
        raise CrumbsError(f"{skill.id} is a {skill.type}; `crumbs edit {skill.id} --type skill` makes it a skill.")
    status = skill.status_at(view.now)
    if status != "active":
        raise CrumbsError(f"{skill.id} is {status}; `crumbs skill list` shows the skills that can be exported.")
    return skill


def _exported_name(skill: Memory) -> str:
    """A text that is itself a SKILL.md keeps its name, unless the user gave the memory a title."""
    own_name = skillfile.without_front_matter(skill.body).name
    if own_name and skill.title == title_from(skill.body):
        return skillfile.name_for(own_name)
    return skillfile.name_for(skill.title)


def _description(skill: Memory) -> str:
    return ": ".join(part for part in (skill.title.rstrip(":"), skill.description) if part)


def _source(store: Store) -> str:
    """Returns the name by which an exported file says which store it came from."""
    folder = os.path.dirname(store.root) if store.scope == "team" else store.root
    return os.path.basename(folder)
