"""Reads installers/<agent>.toml, which says all that `install` knows about a host.

    title = "Claude Code"
    programs = ["claude"]          # The host is detected when one of these is on PATH,
    detect = ["@config@"]          # or when one of these paths exists.
    shell = "sh"                   # What runs a hook command: "sh" (the default), or "none" for one simple command.
    windows_shell = "powershell"   # The same on Windows: "sh", "powershell" (the default), "cmd", "none", or
                                   # "pipeline" for PowerShell where the payload may be piped into the command.
    notes = ["Restart it."]        # What is left for the user to do. `local_notes` are added with --local.

    [paths]                        # Each becomes a placeholder. The first candidate that applies wins.
    config = ["$CLAUDE_CONFIG_DIR", "windows:$APPDATA/Claude", "~/.claude"]

    [[piece]]
    what = "hooks"                 # Its name in reports. Doctor expects the piece called "hooks" to run,
                                   # and `install.restore` leaves out the one called "MCP server".
    format = "json"
    user = "@config@/settings.json"
    local = "@project@/.claude/settings.local.json"
    manifest = "claude.json"       # A file in hooks/. Or give `content`, as a table.
    off = { disableAllHooks = true }  # Settings in that file, by dotted name, that stop all hooks. Doctor names them.

A piece with `only_with = "PATH"` is for a part of the host that may be absent, and needs that path to exist.

A candidate in `[paths]` does not apply when it starts with another system's `linux:`, `macos:` or `windows:`,
with a `$VARIABLE` that is not set, or has a `*` that matches nothing.

A piece goes to `user`, or with --local to `local`, and is skipped where it has no such path. Either can be a
list of alternatives: the first that exists is used, else the last. So an AGENTS.md that would hide a CLAUDE.md
is listed both before and after it. Our entries are taken out of the others.
`folder` names a folder that the piece needs, which is created.
`not_on = ["windows"]` leaves the piece out on those systems.
`under = { "settings.json" = "hooks" }` puts the content under that key in the alternative with that file name.

Formats
    json, toml, yaml   The content, a table or a JSON or TOML manifest, is merged into the file. JSON may have
                       comments. Tables are entered, and list items are appended, then updated where they stand.
                       A table called `crumbs` is our server entry. It and list items are ours when they name the
                       launcher or equal the content. A plain value is set only where there is none. A key that
                       starts with `windows:` is written only there, without that prefix.
    file               The manifest is the whole file. It must hold `@managed@`, in a comment. One that starts with
                       `#!` is executable. With `names`, there is a copy for each, with `@name@` in the path.
    block              The manifest is put between two comment lines in a Markdown file.
    commands           One file for each of commands/*.md, with `@name@` in the path. A path that ends in .toml
                       gets `description` and `prompt`. Any other gets Markdown with the keys in `front_matter`
                       (by default description; a skill needs name too). `arguments` replaces $ARGUMENTS, for a
                       host that spells it otherwise; make it "" for a host that has no such thing. `renamed` gives a
                       command another name, as in { handoff = "crumbs-handoff" }; a file of ours under the usual
                       name is then removed.

Placeholders, in paths, keys and values
    @hook:EVENT@       The guarded command for that event, in the host's shell on this system.
                       `@sh:EVENT@`, `@powershell:EVENT@` and `@cmd:EVENT@` name the shell.
    @shell_hook:EVENT@ The same before a shell command. The launcher answers it alone while no memory has a trigger.
    @agent@            The descriptor's name, for a manifest that several hosts share.
    @program@          The program that starts the launcher without a shell.
    @mcp_args@         Its arguments for the MCP server. As an item of a list, it is spliced in.
    @argv@             The program and its arguments up to the subcommand, as a list, with --home and --profile.
    @crumbs@           The same as one line for a shell.
    @stores@           The folder above global/ and projects/, with forward slashes. `@stores_rule@` is it as
                       Claude Code's rules spell it.
    @project@          The checkout's top folder, `@repository@` the main checkout's if this is a linked worktree,
                       and `@memory@` the project's memory folder. All three are for --local only.
    @managed@          The sentence that marks a whole file as ours.
In a `file`, a placeholder in double quotes is replaced, quotes and all, by its value as JSON.
"""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from typing import Literal

from crumbs.assets import asset_path
from crumbs.base import files
from crumbs.base.errors import UsageError, closest
from crumbs.install.editors.merge import Table

PieceFormat = Literal["json", "toml", "yaml", "file", "block", "commands"]
SERVER_PIECE = "MCP server"


@dataclass(frozen=True)
class Piece:
    """One thing that install gives a host, such as its hooks or its MCP server."""

    what: str
    format: PieceFormat
    user: str | list[str] = ""
    local: str | list[str] = ""
    names: list[str] = field(default_factory=list)
    only_with: str = ""
    manifest: str = ""
    content: Table = field(default_factory=dict)
    folder: str = ""
    not_on: list[str] = field(default_factory=list)
    under: dict[str, str] = field(default_factory=dict)
    off: dict[str, bool] = field(default_factory=dict)
    front_matter: list[str] = field(default_factory=lambda: ["description"])
    arguments: str = "$ARGUMENTS"
    renamed: dict[str, str] = field(default_factory=dict)

    def places(self, local: bool) -> list[str]:
        """Returns the paths where it may go, with their placeholders still in them."""
        given = self.local if local else self.user
        if isinstance(given, list):
            return given
        return [given] if given else []


@dataclass(frozen=True)
class Descriptor:
    name: str
    title: str
    pieces: list[Piece]
    programs: list[str] = field(default_factory=list)
    detect: list[str] = field(default_factory=list)
    paths: dict[str, list[str]] = field(default_factory=dict)
    shell: str = "sh"
    windows_shell: str = "powershell"
    notes: list[str] = field(default_factory=list)
    local_notes: list[str] = field(default_factory=list)


def agent_names() -> list[str]:
    names = files.names_in(asset_path("installers"))
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def load(name: str) -> Descriptor:
    known = agent_names()
    if name not in known:
        meant = closest(name.lower().removesuffix("-code").removesuffix("-cli"), known)
        remedy = f"did you mean {meant}?" if meant else f"use one of {', '.join(known)}."
        raise UsageError(f"There is no agent {name!r}; {remedy}")
    written = tomllib.loads(asset_text("installers", f"{name}.toml"))
    pieces = [Piece(**piece) for piece in written.pop("piece")]
    return Descriptor(name, pieces=pieces, **written)


def asset_text(*parts: str) -> str:
    """Reads a file that ships with crumbs. Its line ends become LF, even if git checked it out with CRLF."""
    with open(asset_path(*parts), encoding="utf-8") as file:
        return file.read()
