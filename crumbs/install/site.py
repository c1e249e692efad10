"""A site is one agent on this machine, for the user or for one project. It fills in the descriptor's placeholders."""

from __future__ import annotations

import glob
import json
import os
import re
import shlex
import shutil
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from crumbs.base.context import Context
from crumbs.install import launcher
from crumbs.install.descriptor import Descriptor
from crumbs.install.editors.editor import LAUNCHER_NAME
from crumbs.install.editors.marked import MARKER
from crumbs.install.editors.merge import Table
from crumbs.install.shell import guarded

# Its groups are the name, and the event if it stands for a hook's command.
_PLACEHOLDER = re.compile(r"@([a-z_]+)(?::([\w.]+))?@")
_QUOTED_OR_BARE = re.compile(rf'"{_PLACEHOLDER.pattern}"|{_PLACEHOLDER.pattern}')
# Its groups are the system, the variable and the rest of the path.
_CANDIDATE = re.compile(r"(?:(linux|macos|windows):)?(?:\$(\w+)|~)(.*)")
_ONLY_ON_WINDOWS = "windows:"


class SiteKey(NamedTuple):
    agent: str
    project: str  # It is empty for the user's site.


@dataclass(frozen=True)
class Checkout:
    """The folders of the project that --local means. Each field is also a placeholder."""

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

    @property
    def key(self) -> SiteKey:
        return SiteKey(self.agent.name, self.project)

    def is_detected(self) -> bool:
        search_path = self.ctx.env.get("PATH", "")
        if any(shutil.which(name, path=search_path) for name in self.agent.programs):
            return True
        return any(os.path.exists(self.path(place)) for place in self.agent.detect)

    def with_home(self, home: str, profile: str) -> InstallSite:
        """Returns the site as it would be if installed from another CRUMBS_HOME, or for another profile."""
        checkout = self.checkout
        if checkout:
            checkout = replace(checkout, memory=checkout.memory.replace(self.home, home, 1))
        return replace(self, home=home, checkout=checkout, profile=profile)

    def profiles_in(self, text: str) -> list[str]:
        """Returns the value of each --profile that one of our commands has in a config file's text."""
        launcher_or_hook = rf"{LAUNCHER_NAME}\W+(?:cmd\W+)?(?:hook\W+\w+\W+[\w.]+)?"
        server = rf"--agent\W+{self.agent.name}"
        return re.findall(rf"(?:{launcher_or_hook}|{server})\W*--profile\W+([\w.-]+)", text)

    def notes(self) -> list[str]:
        """Returns what is left for the user to do."""
        notes = list(self.agent.notes)
        if self.checkout:
            notes += self.agent.local_notes
        return [self.fill_text(note) for note in notes]

    def path(self, template: str) -> str:
        return self.ctx.absolute(self.fill_text(template))

    def fill_text(self, template: str) -> str:
        return _PLACEHOLDER.sub(lambda match: str(self._value(match[1], match[2])), template)

    def fill_table(self, template: Table) -> Table:
        filled = {}
        for key, value in template.items():
            if _is_windows() or not key.startswith(_ONLY_ON_WINDOWS):
                filled[self.fill_text(key.removeprefix(_ONLY_ON_WINDOWS))] = self._fill_value(value)
        return filled

    def fill_file(self, template: str) -> str:
        """Fills in a whole file. A placeholder in double quotes is replaced, quotes and all, by its value as JSON."""

        def replacement(match: re.Match[str]) -> str:
            quoted_name, quoted_event, name, event = match.groups()
            if quoted_name:
                return json.dumps(self._value(quoted_name, quoted_event), ensure_ascii=False)
            return str(self._value(name, event))

        return _QUOTED_OR_BARE.sub(replacement, template)

    def _fill_value(self, template: object) -> object:
        if isinstance(template, dict):
            return self.fill_table(template)
        if isinstance(template, list):
            return self._fill_list(template)
        if not isinstance(template, str):
            return template
        whole = _PLACEHOLDER.fullmatch(template)
        if whole:  # A placeholder that stands alone may become a list.
            return self._value(whole[1], whole[2])
        return self.fill_text(template)

    def _fill_list(self, template: list[object]) -> list[object]:
        items: list[object] = []
        for item in template:
            filled = self._fill_value(item)
            if isinstance(item, str) and isinstance(filled, list):
                items += filled
            else:
                items.append(filled)
        return items

    def _value(self, name: str, event: str | None) -> str | list[str]:
        """Returns one placeholder's value. The docstring of descriptor.py says what each one means."""
        if event:
            return self._hook_command(name, event)
        if name in self.agent.paths:
            return self._first_candidate(name)

        script = launcher.script_path(self.home)
        start = ["cmd", "/d", "/c", "call", f"{script}.cmd"] if _is_windows() else [script]
        program, *arguments = start
        flags = self._flags()
        stores = os.path.join(self.home, "profiles", self.profile) if self.profile else self.home
        values: dict[str, str | list[str]] = {
            "agent": self.agent.name,
            "program": program,
            "mcp_args": [*arguments, "mcp", "--agent", self.agent.name, *flags],
            "argv": [*start, *flags],
            "crumbs": shlex.join([_forward_slashes(script), *flags]),
            "stores": _forward_slashes(stores),
            "stores_rule": self._as_permission_rule(stores),
            "managed": MARKER,
        }
        if self.checkout:
            for field, folder in asdict(self.checkout).items():
                values[field] = _forward_slashes(folder)
        return values[name]

    def _flags(self) -> list[str]:
        """Returns the flags that lead crumbs to this site's stores."""
        flags = []
        if self.profile:
            flags += ["--profile", self.profile]
        if self.home != self.ctx.default_home:
            flags += ["--home", self.home]
        return flags

    def _hook_command(self, placeholder: str, event: str) -> str:
        """`placeholder` is the name of a shell, or else stands for the one that the host uses on this system."""
        if placeholder not in ("hook", "shell_hook"):
            shell = placeholder
        elif _is_windows():
            shell = self.agent.windows_shell
        else:
            shell = self.agent.shell

        program = launcher.script_path(self.home)
        if shell == "sh":
            program = _forward_slashes(program)
        elif _is_windows():
            program += ".cmd"
        words = [program, "hook", self.agent.name, event]
        if placeholder == "shell_hook":
            words.append("--shell")
        words += self._flags()
        if self.checkout:
            words.append("--local")
        return guarded(shell, words, is_windows=_is_windows())

    def _first_candidate(self, name: str) -> str:
        for candidate in self.agent.paths[name]:
            path = self._candidate_path(candidate)
            if path:
                return path
        raise AssertionError(f"No candidate for {name} applies to {self.agent.name} on this system")

    def _candidate_path(self, candidate: str) -> str:
        """Returns the path that a candidate in `[paths]` stands for, or "" if it does not apply here."""
        match = _CANDIDATE.fullmatch(candidate)
        assert match, f"{candidate} must start with ~ or a $VARIABLE"
        system, variable, rest = match.groups()
        if system and system != launcher.SYSTEM:
            return ""
        base = self.ctx.env.get(variable, "") if variable else self.ctx.user_home
        if not base:
            return ""
        base = self.ctx.absolute(base)
        if "*" in rest:
            return min(glob.glob(glob.escape(base) + rest), default="")
        return base + rest

    def _as_permission_rule(self, folder: str) -> str:
        """Returns the folder as a gitignore pattern, the way that Claude Code's rules spell it.

        It starts with `~/`, or with `//` for the root, which on Windows is followed by the drive's letter.
        """
        user_home = os.path.join(os.path.normpath(self.ctx.user_home), "")
        path = _forward_slashes(folder.removeprefix(user_home))
        escaped = re.sub(r"[\\*?\[\]]", r"\\\g<0>", path)
        if folder.startswith(user_home):
            return f"~/{escaped}"
        return "/" + re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", escaped)


def _is_windows() -> bool:
    return launcher.SYSTEM == "windows"


def _forward_slashes(path: str) -> str:
    return path.replace("\\", "/") if _is_windows() else path
