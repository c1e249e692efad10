"""What a door knows about the outside world, handed down to every operation."""

from __future__ import annotations

import os
import time

from crumbs.base.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Literal

    from crumbs.base.statenames import StateName

    Door = Literal["cli", "mcp", "web", "hook", "worker"]

# Set for a model backend's own run, whose hooks must do nothing.
NESTED_VARIABLE = "CRUMBS_NESTED"
# The agents that tell the commands they run which conversation it is, and how.
SESSION_VARIABLES = (("codex", "CODEX_THREAD_ID"), ("claude", "CLAUDE_CODE_SESSION_ID"))


class Context:
    """Folders, settings, the clock, and who is acting.

    `data` holds global/ and projects/: it is the home, or the folder of the `profile` in use.
    `door` is "cli", "mcp", "web", "hook" or "worker". `user_present` means that a person typed the request,
    and `is_unattended` that there is known to be nobody to ask.
    `deadline`, on the monotonic clock, is when slow work must stop and give what it has.
    `written` has the stores that it and its copies changed. Changes with one `change_id` are undone as one.
    """

    def __init__(
        self,
        env: Mapping[str, str],
        cwd: str,
        *,
        home: str = "",
        profile: str = "",
        door: Door = "cli",
        agent: str = "",
        session: str = "",
        user_present: bool = False,
        deadline: float = float("inf"),
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.env, self.cwd, self.clock, self.deadline = env, cwd, clock, deadline
        self.door, self.agent, self.session, self.user_present = door, agent, session, user_present
        self.is_unattended = env.get("CRUMBS_UNATTENDED", "").lower() in ("1", "true", "yes", "on")
        self.user_home = env.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
        self.default_home = os.path.join(os.path.normpath(self.user_home), ".crumbs")
        self.home = self.absolute(home or env.get("CRUMBS_HOME") or self.default_home)
        self._use_profile(profile or env.get("CRUMBS_PROFILE", ""))
        self.store_dir = self.absolute(env["CRUMBS_DIR"]) if env.get("CRUMBS_DIR") else ""
        self.settings = Settings(self.home, env)
        self.written: set[str] = set()
        self.change_id = ""

    def absolute(self, path: str) -> str:
        """A path as the user meant it: from their home folder after `~`, else from the working one."""
        if path == "~" or path.startswith(("~/", "~" + os.sep)):
            path = self.user_home + path[1:]
        return os.path.normpath(os.path.join(self.cwd, path))

    @property
    def state_folder(self) -> str:
        return os.path.join(self.home, "state")

    def state(self, name: StateName, *parts: str) -> str:
        """A path under one of the entries that `base.state` describes."""
        return os.path.join(self.home, "state", name, *parts)

    def heartbeat_path(self, agent: str, event: str) -> str:
        """An empty file whose time is when that hook last ran."""
        return self.state("heartbeats", f"{agent}.{event}")

    def at(self, cwd: str) -> Context:
        """The same context in another folder, with the settings read afresh."""
        moved = object.__new__(Context)
        vars(moved).update(vars(self), cwd=self.absolute(cwd), settings=Settings(self.home, self.env))
        return moved

    def in_profile(self, profile: str) -> Context:
        """The same context with another profile's stores; the empty name is the home's own."""
        other = self.at(self.cwd)
        other._use_profile(profile)
        return other

    def _use_profile(self, profile: str) -> None:
        """It goes into `env` too, so that work which is handed to another process stays in it."""
        self.profile = profile
        self.data = os.path.join(self.home, "profiles", profile) if profile else self.home
        if profile != self.env.get("CRUMBS_PROFILE", ""):
            self.env = {**self.env, "CRUMBS_PROFILE": profile}

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


def working_folder() -> str:
    """This process's folder, or the root when that has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.abspath(os.sep)
