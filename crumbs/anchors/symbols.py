"""Finds the symbols that the code once defined and no longer has. This reads diffs, so only `verify` does it."""

from __future__ import annotations

from collections.abc import Mapping

from crumbs.anchors.outdated import Departure
from crumbs.base import git
from crumbs.model import times
from crumbs.model.mentions import defined_symbols, identifiers

MOST_COMMITS = 2000
_SECONDS = 60
_AT_ONCE = 200
_LONGEST_LINE = 500
_COMMIT_MARK = "\x01"
# Prose keeps a name long after the code has dropped it, and the others define nothing.
_ONLY_CODE = (".", *(f":(exclude)*.{ending}" for ending in ("md", "mdx", "txt", "json", "jsonl", "lock", "svg", "po")))


def departed_symbols(env: Mapping[str, str], top: str, wanted: set[str]) -> dict[str, Departure]:
    """Returns the wanted names whose definition a commit removed, and that no tracked code file has any more."""
    if not wanted:
        return {}
    removed = _removed_definitions(env, top, wanted)
    names = sorted(removed)
    for start in range(0, len(names), _AT_ONCE):
        for name in _still_in_code(env, top, names[start : start + _AT_ONCE]):
            removed.pop(name, None)
    return removed


def _removed_definitions(env: Mapping[str, str], top: str, wanted: set[str]) -> dict[str, Departure]:
    """Returns the latest removal of each name. The log starts with the newest commit, so that is the first found."""
    options = ["--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature"]
    options += ["--no-prefix", "--diff-filter=DMR", f"--max-count={MOST_COMMITS}", f"--format={_COMMIT_MARK}%ct"]
    found: dict[str, Departure] = {}
    time = ""
    path = ""
    is_in_header = False
    command = ["-c", "core.quotePath=false", "log", *options, "--", *_ONLY_CODE]
    for line in git.stream(env, top, *command, timeout=_SECONDS):
        if line.startswith(_COMMIT_MARK):
            time = times.stamp(int(line[1:]))
        elif line.startswith(("diff --git ", "@@")):
            is_in_header = line.startswith("diff")
        elif is_in_header and line.startswith("--- "):
            path = line[4:].rstrip("\t\n")
        elif line.startswith("-") and len(line) < _LONGEST_LINE:
            for name in defined_symbols(line[1:]) & wanted:
                found.setdefault(name, Departure("symbol", name, path, time))
    return found


def _still_in_code(env: Mapping[str, str], top: str, names: list[str]) -> set[str]:
    """Returns the names that the code still has. If git cannot tell, that is all of them."""
    options = ["-I", "-h", "--no-color", "--recurse-submodules", "--word-regexp", "--extended-regexp"]
    lines = git.run(env, top, "grep", *options, "-e", "|".join(names), "--", *_ONLY_CODE, timeout=_SECONDS, fine=(0, 1))
    return set(names) if lines is None else set(identifiers(lines))
