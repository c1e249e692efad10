"""What installing or uninstalling would do to each file. Dry runs, doctor and the real thing all start here."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crumbs.base import files
from crumbs.base.errors import Unreachable
from crumbs.install.editors.editor import LAUNCHER_NAME, Refused, count_marks
from crumbs.install.editors.marked import WholeFile
from crumbs.install.ledger import InstallLedger
from crumbs.install.site import InstallSite
from crumbs.install.targets import Target, targets

_BOM = "\ufeff"


@dataclass
class FilePlan:
    """`old` and `new` are None for no file. `missing` and `outdated` name the pieces that differ."""

    target: Target
    old: bytes | None = None
    new: bytes | None = None
    is_wired: bool = False
    missing: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    diff: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    refusal: str = ""
    snippet: str = ""
    backup: str = ""

    @property
    def action(self) -> str:
        if self.refusal:
            return "refused"
        if self.new == self.old:
            return "kept" if self.kept else "unchanged"
        return "create" if self.old is None else "remove" if self.new is None else "update"

    @property
    def is_taken_over(self) -> bool:
        """Whether it is a whole file that has no marker, which is the user's right and no fault."""
        return bool(self.kept) and isinstance(self.target.editors[0][1], WholeFile)

    def refuse(self, reason: str, *, with_snippet: bool) -> None:
        self.refusal, self.new, self.diff, self.kept = reason, self.old, [], []
        self.snippet = _with_ours(self.target, "") if with_snippet else ""


def plan_install(site: InstallSite) -> list[FilePlan]:
    plans = [FilePlan(target) for target in targets(site) if target.wanted]
    for plan in plans:
        try:
            _add(site, plan)
            _check_writable(plan)
        except Refused as refusal:
            plan.refuse(str(refusal), with_snippet=True)
    return plans


def plan_uninstall(site: InstallSite, ledger: InstallLedger) -> list[FilePlan]:
    """Only the files that hold something of ours."""
    plans = [FilePlan(target) for target in targets(site)]
    for plan in plans:
        try:
            _remove(site, plan, ledger)
            _check_writable(plan)
        except Refused as refusal:
            if plan.is_wired:
                plan.refuse(str(refusal), with_snippet=False)
    return [plan for plan in plans if plan.action != "unchanged"]


def is_wired(site: InstallSite) -> bool:
    """Whether any of its files names the launcher or has the marker, in a place where install puts it."""
    for plan in map(FilePlan, targets(site)):
        with suppress(Refused):
            _find_ours(plan, _read(plan)[1])
        if plan.is_wired:
            return True
    return False


def bound_profile(site: InstallSite, ledger: InstallLedger) -> str:
    """By the first file that still holds entries of this site, or else as install left it."""
    for plan in map(FilePlan, targets(site)):
        with suppress(Refused):
            text = _read(plan)[1]
            rest = _without_ours(plan.target, text)  # It may hold other projects' entries.
            if count_marks(rest) < count_marks(text):
                if named := Counter(site.profiles_in(text)) - Counter(site.profiles_in(rest)):
                    return next(iter(named))
                if rest.count(LAUNCHER_NAME) < text.count(LAUNCHER_NAME):
                    return ""
    return ledger.profile(site)


def switched_off(plan: FilePlan) -> Iterator[str]:
    """The user's settings in a planned file that keep the host from running any hook."""
    for syntax, name, value in plan.target.switches:
        found: Any = syntax.parse(_decode(plan.old or b"")[1])
        for key in name.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        if found is value:
            yield f"{name} is {json.dumps(value)}"


def _find_ours(plan: FilePlan, text: str) -> None:
    """A file that the user's and the projects' entries share may hold only the others."""
    plan.is_wired = plan.is_wired and count_marks(_without_ours(plan.target, text)) < count_marks(text)


def _add(site: InstallSite, plan: FilePlan) -> None:
    bom, text = _read(plan)
    _find_ours(plan, text)
    text = _without_former_grants(site, plan, text)
    for what, editor in plan.target.editors:
        edited = editor.add(text)
        if edited.text != text:
            (plan.missing if editor.remove(text).text == text else plan.outdated).append(what)
        text, plan.diff, plan.kept = edited.text, plan.diff + edited.diff, plan.kept + edited.kept
        if edited.kept and not plan.is_taken_over:
            plan.snippet = editor.add(plan.snippet).text
    plan.new = _encode(bom + text)


def _remove(site: InstallSite, plan: FilePlan, ledger: InstallLedger) -> None:
    bom, before = _read(plan)
    if not (plan.is_wired or ledger.knows(site, plan.target.path)):
        return  # Any permission for crumbs in this file is the user's own.
    text = _without_former_grants(site, plan, before)
    for _, editor in reversed(plan.target.editors):
        edited = editor.remove(text)
        text, plan.diff = edited.text, plan.diff + edited.diff
    if text == before:
        return
    original = ledger.original(site, plan.target.path)
    if original is not None and _is_all_that_changed(plan.target, original, bom + text):
        plan.new = original
    else:
        plan.new = _encode(bom + text) if text or os.path.islink(plan.target.path) else None
        if not text and plan.new is not None:  # An empty file is not valid in every format.
            plan.new = _encode(bom + ("{}\n" if before.lstrip().startswith("{") else ""))


def _is_all_that_changed(target: Target, original: bytes, cleaned: str) -> bool:
    """Whether our entries alone set the file apart from the original, which may have had empty tables."""
    bom, text = _decode(original)
    return bom + _without_ours(target, _with_ours(target, text)) == cleaned


def _with_ours(target: Target, text: str) -> str:
    for _, editor in target.editors:
        text = editor.add(text).text
    return text


def _without_ours(target: Target, text: str) -> str:
    for _, editor in reversed(target.editors):
        text = editor.remove(text).text
    return text


def _without_former_grants(site: InstallSite, plan: FilePlan, text: str) -> str:
    """Permissions carry no mark. Those for another home or profile are found through the launcher beside them."""
    named = next(iter(site.profiles_in(text)), "")
    for home, profile in {(home, named) for home in _homes_named(text)} - {(site.home, site.profile)}:
        former = next((t for t in targets(site.with_home(home, profile)) if t.path == plan.target.path), plan.target)
        for (_, then), (_, now) in zip(former.editors, plan.target.editors, strict=False):
            if then != now and not count_marks(then.add("").text):
                edited = then.remove(text)
                text, plan.diff = edited.text, plan.diff + edited.diff
    return text


def _homes_named(text: str) -> set[str]:
    homes: set[str] = set()
    for line in (line for line in text.split("\n") if LAUNCHER_NAME in line):
        for quoted in re.findall(r'"(?:[^"\\]|\\.)*"', line):
            with suppress(ValueError):
                string = json.loads(quoted)
                words = [string] if string.endswith(LAUNCHER_NAME) else shlex.split(string)
                homes |= {str(Path(word).parent.parent) for word in words if word.endswith(LAUNCHER_NAME)}
    return homes


def _read(plan: FilePlan) -> tuple[str, str]:
    try:
        plan.old = plan.new = files.read(plan.target.path)
    except Unreachable as error:
        raise Refused(f"it cannot be read ({getattr(error.__cause__, 'strerror', error)})") from None
    bom, text = _decode(plan.old or b"")
    plan.is_wired = count_marks(text) > 0  # All that can be said of a file that turns out not to parse.
    if "\0" in text:
        raise Refused("it is not UTF-8 text")
    return bom, text


def _check_writable(plan: FilePlan) -> None:
    """Replacing a file needs no permission on it, so a read-only one is respected here."""
    if plan.old is not None and plan.new != plan.old and not os.stat(plan.target.path).st_mode & 0o200:
        raise Refused("it is read-only")


def _decode(data: bytes) -> tuple[str, str]:
    """The byte-order mark and the rest. Bytes that are not UTF-8 come back as they were."""
    text = data.decode("utf-8", "surrogateescape")
    return _BOM * text.startswith(_BOM), text.removeprefix(_BOM)


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
