"""What install remembers: where it has been, each file as it found it, and the folders that it made.

Uninstall finds our entries without it. With it, uninstall can also give back the very bytes.
"""

from __future__ import annotations

import json
import os
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.text import decode
from crumbs.install.site import InstallSite
from crumbs.model.times import stamp


class InstallLedger:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._path = ctx, ctx.state("installed.json")
        try:
            written = json.loads(decode(files.read(self._path) or b"{}"))
            # By agent, project ("" for the user) and file: the name of the original's backup, or "".
            self._sites: dict[str, dict[str, dict[str, str]]] = {
                agent: {project: dict(found) for project, found in projects.items()}
                for agent, projects in written["sites"].items()
            }
            self.folders: set[str] = set(written["folders"])
            self._profiles = {(agent, project): str(name) for agent, project, name in written.get("profiles", ())}
        except (ValueError, KeyError, TypeError, AttributeError):
            self._sites, self.folders, self._profiles = {}, set(), {}

    def sites(self) -> list[tuple[str, str]]:
        return [(agent, project) for agent, projects in self._sites.items() for project in projects]

    def knows(self, site: InstallSite, path: str) -> bool:
        return path in self._files(site)

    def profile(self, site: InstallSite) -> str:
        return self._profiles.get((site.agent.name, site.project), "")

    def note_profile(self, site: InstallSite) -> None:
        """So that an agent which loses every piece is restored to its own stores."""
        self._profiles[site.agent.name, site.project] = site.profile

    def original(self, site: InstallSite, path: str) -> bytes | None:
        name = self._files(site).get(path)
        return files.read(self._ctx.state("backups", "install", name)) if name else None

    def note(self, site: InstallSite, path: str, backup: str) -> None:
        self._sites.setdefault(site.agent.name, {}).setdefault(site.project, {})[path] = os.path.basename(backup)

    def forget(self, site: InstallSite) -> None:
        self._sites.get(site.agent.name, {}).pop(site.project, None)
        self._profiles.pop((site.agent.name, site.project), None)

    def back_up(self, agent: str, path: str, data: bytes) -> str:
        """The name has the content's digest, so no backup is ever replaced by another."""
        time = stamp(self._ctx.clock()).replace(":", "")
        backup = self._ctx.state("backups", "install", f"{time}-{agent}-{digest(data).hex()}-{os.path.basename(path)}")
        if not os.path.exists(backup):
            files.write(backup, data)
        return backup

    def save(self) -> None:
        profiles = [[*site, name] for site, name in self._profiles.items() if name]
        written: dict[str, Any] = {"sites": self._sites, "folders": sorted(self.folders), "profiles": profiles}
        data = json.dumps(written, indent=2).encode() + b"\n"
        if data != files.read(self._path):
            files.write(self._path, data)

    def _files(self, site: InstallSite) -> dict[str, str]:
        return self._sites.get(site.agent.name, {}).get(site.project, {})
