"""What an interface knows about the outside world. It is handed down to every operation."""

from __future__ import annotations

import os
import time

from crumbs.base.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Literal

    from crumbs.base.statenames import StateName

    Door = Literal["cli", "mcp", "web", "hook", "worker"]

# This is set when crumbs runs an agent as its model backend. That agent's hooks must then do nothing.
NESTED_VARIABLE = "CRUMBS_NESTED"
# The agents that pass their conversation's id to the commands that they run, each with the variable that holds it.
SESSION_VARIABLES = (("codex", "CODEX_THREAD_ID"), ("claude", "CLAUDE_CODE_SESSION_ID"))


class Context:
    """Folders, settings, the clock, and who is acting."""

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
        self.env = env
        self.cwd = cwd
        self.clock = clock
        self.deadline = deadline  # When slow work must stop and give what it has, on the monotonic clock.

        self.door = door  # The interface that the request came through.
        self.agent = agent
        self.agent_type = ""  # The kind of subagent that is acting, such as "reviewer", if its host says.
        self.session = session
        self.user_present = user_present  # True if a person typed the request.
        self.is_confirmed = False  # True if a command was given --confirmed.
        self.is_quoted = False  # True if the request is known to say what the user has just typed to an agent.
        # True if it is known that there is nobody to ask.
        self.is_unattended = env.get("CRUMBS_UNATTENDED", "").lower() in ("1", "true", "yes", "on")

        home_variable = "USERPROFILE" if os.name == "nt" else "HOME"
        self.user_home = env.get(home_variable) or os.path.expanduser("~")
        self.default_home = os.path.join(os.path.normpath(self.user_home), ".crumbs")
        self.home = self.absolute(home or env.get("CRUMBS_HOME") or self.default_home)
        self._use_profile(profile or env.get("CRUMBS_PROFILE", ""))
        self.store_dir = self.absolute(env["CRUMBS_DIR"]) if env.get("CRUMBS_DIR") else ""
        self.settings = Settings(self.home, env)

        self.written: set[str] = set()  # The roots of the stores that this context and its copies have changed.
        # The root of each project's store that they have looked up, with that of a store which it was refused, if any.
        self.found_stores: dict[str, str] = {}
        self.change_id = ""  # Changes that share an id are undone together.
        self.seen: Any = None  # What the user was shown, if an action is held to that: a `store.seen.Seen`.

    def absolute(self, path: str) -> str:
        """Resolves a path that the user gave. `~` is their home folder, and a relative path starts from `cwd`."""
        if path == "~" or path.startswith(("~/", "~" + os.sep)):
            path = self.user_home + path[1:]
        return os.path.normpath(os.path.join(self.cwd, path))

    @property
    def has_users_word(self) -> bool:
        """True if the user typed the request, or confirmed it to an agent that runs the command while they watch."""
        return self.user_present or (self.is_confirmed and not self.is_unattended)

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles that the agent acts in. A plugin's subagent has a type such as `toolkit:reviewer`."""
        names = (self.agent_type, self.agent_type.rpartition(":")[2], self.profile)
        return tuple(dict.fromkeys(name.casefold() for name in names if name))

    def is_in_role(self, role: str) -> bool:
        """True if what is meant for this role is meant for the agent. The empty role is everybody's."""
        return not role or role.casefold() in self.roles

    @property
    def state_folder(self) -> str:
        return os.path.join(self.home, "state")

    def state(self, name: StateName, *parts: str) -> str:
        """Returns a path under one of the entries that `base.state` describes."""
        return os.path.join(self.home, "state", name, *parts)

    def heartbeat_path(self, agent: str, event: str) -> str:
        """Returns the path of an empty file whose time is when that hook last ran."""
        return self.state("heartbeats", f"{agent}.{event}")

    def at(self, cwd: str) -> Context:
        """Returns a copy for another folder, with the settings read afresh."""
        moved = object.__new__(Context)
        vars(moved).update(vars(self))
        moved.cwd = self.absolute(cwd)
        moved.settings = Settings(self.home, self.env)
        return moved

    def in_profile(self, profile: str) -> Context:
        """Returns a copy that uses another profile's stores. The empty name stands for the home's own."""
        other = self.at(self.cwd)
        other._use_profile(profile)
        return other

    def _use_profile(self, profile: str) -> None:
        self.profile = profile
        # This folder holds global/ and projects/.
        self.data = os.path.join(self.home, "profiles", profile) if profile else self.home
        # The profile goes into `env` too, so that a process which is started from here uses the same one.
        if profile != self.env.get("CRUMBS_PROFILE", ""):
            self.env = {**self.env, "CRUMBS_PROFILE": profile}

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


def working_folder() -> str:
    """Returns this process's folder, or the file system's root if that folder has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.abspath(os.sep)
