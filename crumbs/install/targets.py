"""The files that a descriptor's pieces come to, each with the editors that apply to it."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

from crumbs.install import commands
from crumbs.install.descriptor import Piece, asset_text
from crumbs.install.editors import jsonc, toml, yaml
from crumbs.install.editors.editor import Editor
from crumbs.install.editors.marked import Block, WholeFile
from crumbs.install.editors.structured import Structured, Syntax
from crumbs.install.site import InstallSite

_SYNTAXES: dict[str, Syntax] = {"json": jsonc, "toml": toml, "yaml": yaml}
_ANY_NAME = "<name>"


@dataclass
class Target:
    """One that is not `wanted` is only ever cleaned: it is an alternative that is not in use."""

    path: str
    wanted: bool
    editors: list[tuple[str, Editor]] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    switches: list[tuple[Syntax, str, bool]] = field(default_factory=list)


def targets(site: InstallSite) -> list[Target]:
    found: dict[tuple[str, bool], Target] = {}
    for piece in site.agent.pieces:
        for path, wanted, editor in _expand(site, piece):
            target = found.setdefault((path, wanted), Target(path, wanted))
            target.editors.append((piece.what, editor))
            target.folders += [site.path(piece.folder)] if piece.folder else []
            target.switches += [(_SYNTAXES[piece.format], name, value) for name, value in piece.off.items()]
    return list(found.values())


def hook_events(site: InstallSite) -> list[str]:
    """The events that the descriptor wires by name. A host's plugin file may call others."""
    texts = (asset_text("hooks", p.manifest) if p.manifest else repr(p.content) for p in site.agent.pieces)
    return list(dict.fromkeys(re.findall(r"@[a-z]+:([\w.]+)@", " ".join(texts))))


def _expand(site: InstallSite, piece: Piece) -> Iterator[tuple[str, bool, Editor]]:
    paths = [site.path(place.replace("@name@", _ANY_NAME)) for place in piece.places(bool(site.checkout))]
    if not paths:
        return
    if piece.format == "commands":
        yield from _commands(site, piece, paths[0])
        return
    editor, chosen = _editor(site, piece), next(filter(os.path.lexists, paths), paths[-1])
    yield from ((path, path == chosen, editor) for path in dict.fromkeys(paths))


def _commands(site: InstallSite, piece: Piece, pattern: str) -> Iterator[tuple[str, bool, Editor]]:
    for name in commands.command_names():
        text = commands.render(name, piece, site.fill("@crumbs@"), as_toml=pattern.endswith(".toml"))
        yield pattern.replace(_ANY_NAME, name), True, WholeFile(text)


def _editor(site: InstallSite, piece: Piece) -> Editor:
    manifest = asset_text("hooks", piece.manifest) if piece.manifest else ""
    if piece.format in ("file", "block"):
        return (WholeFile if piece.format == "file" else Block)(site.fill_file(manifest))
    read = tomllib.loads if piece.manifest.endswith(".toml") else json.loads
    return Structured(_SYNTAXES[piece.format], site.fill(read(manifest) if manifest else piece.content))
