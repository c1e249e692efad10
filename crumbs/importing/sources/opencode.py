"""OpenCode: AGENTS.md, or else Claude Code's file in its place."""

from __future__ import annotations

import os
from collections.abc import Iterator

from crumbs.base.hosts import host_folder
from crumbs.importing.places import project_file, user_file
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    config = os.path.join(host_folder(site.ctx, "XDG_CONFIG_HOME", "~/.config"), "opencode")
    claude = site.ctx.absolute("~/.claude")
    yield from project_file(site, "AGENTS.md", "opencode") or project_file(site, "CLAUDE.md", "opencode")
    yield from user_file(config, "AGENTS.md", "opencode") or user_file(claude, "CLAUDE.md", "opencode")
