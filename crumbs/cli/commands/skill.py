"""The `skill` commands."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold
from crumbs.memories.wording import headline
from crumbs.skills.export import export_skills, list_skills, unexport_skills
from crumbs.skills.results import SkillList, export_text, unexport_text

_REF = Operand("ref", "A skill's id, title or exported name. By default, all your own.", takes="words", optional=True)
_PLACES = (
    Option("--agent", "Use this agent's folder of skills.", "NAME", key="agents", repeats=True),
    Option("--local", "Use the folders in this repository."),
)


def _show_all(data: SkillList, ctx: Context) -> str:
    lines = [f"{bold(skill['name'])}\n    {headline(skill, ctx.clock())}" for skill in data["skills"]]
    return "\n".join(lines) or "No skills. `crumbs remember TEXT --type skill --title TRIGGER` saves one."


COMMANDS = (
    Command(
        "skill",
        "List how-to cards, or export them as SKILL.md files.",
        list_skills,
        _show_all,
        details="`crumbs remember --type skill` saves a card, and replaces the one with the same title. Agents are "
        "given the title alone; `crumbs show` prints the rest.",
        examples=["crumbs skill"],
    ),
    Command("skill list", "List the skills.", list_skills, _show_all, examples=["crumbs skill list"]),
    Command(
        "skill export",
        "Write skills as standard SKILL.md files, where the hosts find them.",
        export_skills,
        lambda data, ctx: export_text(data),
        [
            _REF,
            *_PLACES,
            Option("--out", "Write into this folder of skills or this .md file; - prints it.", "PATH"),
            Option("--name", "The name in the hosts. By default, it is made from the title.", "NAME"),
        ],
        details="By default it writes to ~/.agents/skills, and to the folder of each installed agent that does not "
        "read that one. A file that you wrote or edited is never replaced, and makes the exit code 1. Export again "
        "after a skill changes.",
        examples=["crumbs skill export", 'crumbs skill export "Release a new version" --agent claude --local'],
        failed=lambda data: not data["ok"],
    ),
    Command(
        "skill unexport",
        "Remove exported SKILL.md files that you have not edited.",
        unexport_skills,
        lambda data, ctx: unexport_text(data),
        [_REF, *_PLACES, Option("--out", "Look in this folder of skills.", "PATH")],
        examples=["crumbs skill unexport release-a-new-version"],
        failed=lambda data: not data["ok"],
    ),
)
