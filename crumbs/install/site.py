"""One agent on this machine, for the user or for one project: where its files are, and the placeholders."""

from __future__ import annotations

import glob
import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from typing import Any

from crumbs.base.context import Context
from crumbs.install import launcher
from crumbs.install.descriptor import Descriptor
from crumbs.install.editors.editor import LAUNCHER_NAME
from crumbs.install.editors.marked import MARKER
from crumbs.install.shell import guarded

_PLACEHOLDER = re.compile(r"@([a-z_]+)(?::([\w.]+))?@")
_IN_FILE = re.compile(rf'"{_PLACEHOLDER.pattern}"|{_PLACEHOLDER.pattern}')


@dataclass(frozen=True)
class Checkout:
    """The folders of the project that --local means."""

    project: str
    repository: str
    memory: str


@dataclass(frozen=True)
class InstallSite:
    ctx: Context
    agent: Descriptor
    home: str
    checkout: Checkout | None = None
    profile: str = ""

    @property
    def project(self) -> str:
        return self.checkout.project if self.checkout else ""

    def is_detected(self) -> bool:
        on_path = any(shutil.which(name, path=self.ctx.env.get("PATH", "")) for name in self.agent.programs)
        return on_path or any(os.path.exists(self.path(place)) for place in self.agent.detect)

    def with_home(self, home: str, profile: str) -> InstallSite:
        """As it was when installed from another CRUMBS_HOME, or for another profile."""
        checkout = self.checkout and replace(self.checkout, memory=self.checkout.memory.replace(self.home, home, 1))
        return replace(self, home=home, checkout=checkout, profile=profile)

    def profiles_in(self, text: str) -> list[str]:
        """The profile of each of our commands in a config file that is bound to one."""
        ours = rf"{LAUNCHER_NAME}\W+(?:cmd\W+)?(?:hook\W+\w+\W+[\w.]+)?"
        return re.findall(rf"(?:{ours}|--agent\W+{self.agent.name})\W*--profile\W+([\w.-]+)", text)

    def notes(self) -> list[str]:
        """What is left for the user to do."""
        return [self.fill(note) for note in self.agent.notes + self.agent.local_notes * bool(self.checkout)]

    def path(self, template: str) -> str:
        return self.ctx.absolute(self.fill(template))

    def fill(self, template: Any) -> Any:
        """Text, or a table or list of it, with its placeholders replaced."""
        if isinstance(template, dict):
            return {self.fill(key): self.fill(value) for key, value in template.items()}
        if isinstance(template, list):
            filled = [(item, self.fill(item)) for item in template]
            return [x for item, new in filled for x in (new if type(new) is not type(item) else [new])]
        if not isinstance(template, str):
            return template
        if whole := _PLACEHOLDER.fullmatch(template):
            return self._value(*whole.groups())
        return _PLACEHOLDER.sub(lambda match: str(self._value(*match.groups())), template)

    def fill_file(self, template: str) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1]:
                return json.dumps(self._value(match[1], match[2]), ensure_ascii=False)
            return str(self._value(match[3], match[4]))

        return _IN_FILE.sub(value, template)

    def _value(self, name: str, event: str | None) -> str | list[str]:
        is_windows = launcher.SYSTEM == "windows"
        script = launcher.script_path(self.home)
        flags = ["--profile", self.profile] * bool(self.profile)
        flags += ["--home", self.home] * (self.home != self.ctx.default_home)
        stores = os.path.join(self.home, "profiles", self.profile) if self.profile else self.home
        if event:
            shell = name if name != "hook" else self.agent.windows_shell if is_windows else self.agent.shell
            program = _slashed(script) if shell == "sh" else script + ".cmd" * is_windows
            words = [program, "hook", self.agent.name, event, *flags, *["--local"] * bool(self.checkout)]
            return guarded(shell, words, is_windows=is_windows)
        if name in self.agent.paths:
            return next(filter(None, map(self._candidate, self.agent.paths[name])))
        start = ["cmd", "/d", "/c", "call", f"{script}.cmd"] if is_windows else [script]
        values: dict[str, str | list[str]] = {
            "program": start[0],
            "mcp_args": [*start[1:], "mcp", "--agent", self.agent.name, *flags],
            "argv": [*start, *flags],
            "crumbs": shlex.join([_slashed(script), *flags]),
            "stores": _slashed(stores),
            "stores_rule": self._as_rule(stores),
            "managed": MARKER,
        }
        folders = vars(self.checkout) if self.checkout else {}
        return _slashed(folders[name]) if name in folders else values[name]

    def _candidate(self, written: str) -> str:
        match = re.fullmatch(r"(?:(linux|macos|windows):)?(?:\$(\w+)|~)(.*)", written)
        assert match, f"{written} must start with ~ or a $VARIABLE"
        system, variable, rest = match.groups()
        base = self.ctx.env.get(variable, "") if variable else self.ctx.user_home
        if not base or system not in (None, launcher.SYSTEM):
            return ""
        base = self.ctx.absolute(base)
        return min(glob.glob(glob.escape(base) + rest), default="") if "*" in rest else base + rest

    def _as_rule(self, folder: str) -> str:
        """A gitignore pattern, which starts with `~/`, or with `//` for the root and then any drive's letter."""
        inside = folder.removeprefix(os.path.join(os.path.normpath(self.ctx.user_home), ""))
        path = re.sub(r"[\\*?\[\]]", r"\\\g<0>", _slashed(inside))
        if inside != folder:
            return f"~/{path}"
        return "/" + re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path)


def _slashed(path: str) -> str:
    return path.replace("\\", "/") if launcher.SYSTEM == "windows" else path
