"""Carries out a plan: back up, write, and remember. A file that fails is refused, and the rest go on."""

from __future__ import annotations

import os
from pathlib import Path

from crumbs.base import files
from crumbs.base.errors import Unreachable
from crumbs.install.editors.editor import Refused
from crumbs.install.ledger import InstallLedger
from crumbs.install.plan import FilePlan
from crumbs.install.site import InstallSite


def apply_install(site: InstallSite, plans: list[FilePlan], ledger: InstallLedger) -> None:
    for plan in (plan for plan in plans if not plan.refusal):
        path = plan.target.path
        needed = (Path(folder) for folder in (os.path.dirname(path), *plan.target.folders))
        ledger.folders |= {str(f) for folder in needed for f in (folder, *folder.parents) if not os.path.lexists(f)}
        for folder in plan.target.folders:
            files.make_folder(folder)
        _write(site, plan, ledger, with_snippet=True)
        if not (plan.refusal or plan.is_taken_over):
            _remember(site, plan, ledger)
            ledger.note_profile(site)
    ledger.save()


def apply_uninstall(site: InstallSite, plans: list[FilePlan], ledger: InstallLedger) -> None:
    for plan in (plan for plan in plans if not plan.refusal):
        _write(site, plan, ledger, with_snippet=False)
        if plan.action == "remove" and not ledger.knows(site, plan.target.path):
            _remove_empty_parents(site, plan.target.path)
    for folder in sorted(filter(os.path.isdir, ledger.folders), key=len, reverse=True):
        files.discard(folder)
    ledger.folders = set(filter(os.path.isdir, ledger.folders))
    if not any(plan.refusal for plan in plans):
        ledger.forget(site)
    ledger.save()


def _write(site: InstallSite, plan: FilePlan, ledger: InstallLedger, *, with_snippet: bool) -> None:
    path = plan.target.path
    if plan.new == plan.old:
        return
    try:
        plan.backup = "" if plan.old is None else ledger.back_up(site.agent.name, path, plan.old)
        if files.read(path) != plan.old:
            raise Refused("another program changed it just now")
        if plan.new is None:
            files.remove(path)
        else:
            files.write(path, plan.new, mode=0o666 if _is_inside(path, site.project) else files.PRIVATE_FILE)
    except Refused as refusal:
        plan.refuse(str(refusal), with_snippet=with_snippet)
    except Unreachable as error:
        cause = getattr(error.__cause__, "strerror", error)
        is_backed_up = plan.old is None or plan.backup
        plan.refuse(f"it cannot be {'written' if is_backed_up else 'backed up'} ({cause})", with_snippet=with_snippet)


def _remember(site: InstallSite, plan: FilePlan, ledger: InstallLedger) -> None:
    """The original is the file as it was before it held anything of ours."""
    path = plan.target.path
    if ledger.knows(site, path) and (plan.is_wired or plan.new == plan.old):
        return
    has_original = plan.old is not None and not plan.is_wired
    ledger.note(site, path, ledger.back_up(site.agent.name, path, plan.old or b"") if has_original else "")


def _remove_empty_parents(site: InstallSite, path: str) -> None:
    """With no record of who made them, only those inside the host's own folder or the project go."""
    roots = [site.project, *(site.path(f"@{name}@") for name in site.agent.paths)]
    for folder in map(str, Path(path).parents):
        if folder in roots or not any(_is_inside(folder, root) for root in roots):
            return
        files.discard(folder)


def _is_inside(path: str, folder: str) -> bool:
    return bool(folder) and Path(path).is_relative_to(folder)
