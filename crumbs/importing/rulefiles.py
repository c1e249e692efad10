"""When a rule file applies, as its front matter tells its host: always, at some files, on request, or by hand."""

from __future__ import annotations

from dataclasses import replace

from crumbs.importing.source import File, ImportItem

# These hosts load every rule in their folder, whatever keys of other hosts it has.
_LOAD_ALL = {"claude", "qwen", "cline"}
_KIND_BY_TRIGGER = {"always_on": "always", "glob": "globs", "model_decision": "requested", "manual": "manual"}


def as_it_applies(file: File, item: ImportItem, *, has_front_matter: bool) -> ImportItem:
    """The item's `paths` are the file's own globs, or else the trigger of its folder."""
    globs = () if item.draft.paths == file.paths else item.draft.paths
    kind = _kind(file, item, bool(globs), has_front_matter)
    if kind == "globs":
        return item.replace(paths=_triggers(file, globs))
    if globs:
        item = replace(item, extra={**item.extra, "globs": ", ".join(globs)})
    if kind == "always":
        return item.replace(paths=file.paths)
    item = replace(item.replace(paths=()), is_loaded=False)
    if kind == "manual":
        return item.replace(manual=True)
    # Its host shows the agent only the description, and crumbs shows only the title of a skill.
    return item if item.is_typed else replace(item.replace(type="skill"), is_typed=True)


def _kind(file: File, item: ImportItem, has_globs: bool, has_front_matter: bool) -> str:
    always_apply = item.extra.get("alwaysapply", "").lower()
    name = file.path.lower()
    if always_apply == "true":
        return "always"
    if _LOAD_ALL.intersection(file.loaded_by):
        return "globs" if has_globs else "always"
    if kind := _KIND_BY_TRIGGER.get(item.extra.get("trigger", "").lower()):  # Windsurf
        return "manual" if kind == "globs" and not has_globs else kind
    if has_globs:
        return "globs"
    if name.endswith(".instructions.md"):  # Copilot
        return "manual"
    if always_apply == "false" or (name.endswith(".mdc") and has_front_matter):  # Cursor
        return "requested" if item.draft.description else "manual"
    return "always"


def _triggers(file: File, globs: tuple[str, ...]) -> tuple[str, ...]:
    """The globs of a rule in a subfolder are relative to that folder. `!` marks an exclusion."""
    if all(glob.startswith("!") for glob in globs):
        globs = ("**", *globs)
    if not file.paths:
        return globs
    folder = file.paths[0].removesuffix("**")
    return tuple(_below(folder, glob) for glob in globs)


def _below(folder: str, glob: str) -> str:
    if glob.startswith("!"):
        return "!" + _below(folder, glob[1:].lstrip("!"))
    if glob.startswith(folder):  # Its author wrote it from the top after all.
        return glob
    if glob != "**" and "/" not in glob.rstrip("/"):  # A bare name matches at any depth.
        return f"{folder}**/{glob}"
    return folder + glob.removeprefix("./").lstrip("/")
