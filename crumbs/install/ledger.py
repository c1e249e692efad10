"""The record of what install did: the sites that it wired, each file as it found it, and the folders that it made.

Uninstall finds our entries without this record. With it, uninstall can also restore a file byte for byte.
"""

from __future__ import annotations

import json
import os

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.text import decode
from crumbs.install.site import InstallSite, SiteKey
from crumbs.model.times import stamp

# For each file's path, the name of the backup of its original, or "" if there is no original.
_Originals = dict[str, str]


class InstallLedger:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._path = ctx.state("installed.json")
        self._sites: dict[str, dict[str, _Originals]] = {}  # By agent, and then by project.
        self._profiles: dict[SiteKey, str] = {}
        self.folders: set[str] = set()
        try:
            self._load()
        except (ValueError, KeyError, TypeError, AttributeError):  # A missing or damaged ledger is an empty one.
            self._sites.clear()
            self._profiles.clear()
            self.folders.clear()

    def sites(self) -> list[SiteKey]:
        keys = []
        for agent, projects in self._sites.items():
            keys += [SiteKey(agent, project) for project in projects]
        return keys

    def knows(self, site: InstallSite, path: str) -> bool:
        return path in self._originals(site)

    def profile(self, site: InstallSite) -> str:
        return self._profiles.get(site.key, "")

    def note_profile(self, site: InstallSite) -> None:
        """Records the site's profile, so that an agent which loses every piece is restored to its own stores."""
        self._profiles[site.key] = site.profile

    def original(self, site: InstallSite, path: str) -> bytes | None:
        """Returns the file as it was before it held anything of ours, if there is a backup of that."""
        name = self._originals(site).get(path)
        if not name:
            return None
        return files.read(self._ctx.state("backups", "install", name))

    def note(self, site: InstallSite, path: str, backup: str) -> None:
        projects = self._sites.setdefault(site.agent.name, {})
        originals = projects.setdefault(site.project, {})
        originals[path] = os.path.basename(backup)

    def forget(self, site: InstallSite) -> None:
        self._sites.get(site.agent.name, {}).pop(site.project, None)
        self._profiles.pop(site.key, None)

    def back_up(self, agent: str, path: str, data: bytes) -> str:
        """Saves a backup and returns its path. The name has the content's digest, so no backup replaces another."""
        time = stamp(self._ctx.clock()).replace(":", "")
        name = f"{time}-{agent}-{digest(data).hex()}-{os.path.basename(path)}"
        backup = self._ctx.state("backups", "install", name)
        if not os.path.exists(backup):
            files.write(backup, data)
        return backup

    def save(self) -> None:
        profiles = [[key.agent, key.project, name] for key, name in self._profiles.items() if name]
        written = {"sites": self._sites, "folders": sorted(self.folders), "profiles": profiles}
        data = json.dumps(written, indent=2).encode() + b"\n"
        if data != files.read(self._path):
            files.write(self._path, data)

    def _load(self) -> None:
        written = json.loads(decode(files.read(self._path) or b"{}"))
        for agent, projects in written["sites"].items():
            self._sites[agent] = {project: dict(originals) for project, originals in projects.items()}
        self.folders.update(written["folders"])
        for agent, project, name in written.get("profiles", ()):
            self._profiles[SiteKey(agent, project)] = str(name)

    def _originals(self, site: InstallSite) -> _Originals:
        return self._sites.get(site.agent.name, {}).get(site.project, {})
