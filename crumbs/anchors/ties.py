"""Finds which memories are about a file, and how closely, judging by what their text names."""

from __future__ import annotations

import os

from crumbs.base.files import open_to_read
from crumbs.base.text import decode
from crumbs.model.mentions import defined_symbols, is_symbol
from crumbs.store.rows import anchor_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crumbs.anchors.checkout import Checkout
    from crumbs.anchors.rows import FileCommit
    from crumbs.store.catalog import Catalog
    from crumbs.store.rows import AnchorRow

# What each kind of tie counts for, beside 1 for a note that names this file and no other.
_COMMITS = 1.0
_SYMBOLS = 0.4
_FOLDERS = 0.7
_STEM = 0.5  # Naming `UserStore` is half of naming `UserStore.ts`.
_SOURCE_BYTES = 256 * 1024


class Tie:
    """What ties one memory to a file. `reasons` says it in words."""

    def __init__(self) -> None:
        self.mentions = 0.0  # How often the memory names the file.
        self.all_files = 0.0  # How often it names any file.
        self.commits = 0.0
        self.symbols = 0.0
        self.folders = 0.0
        self.reasons: list[str] = []

    @property
    def strength(self) -> float:
        """This is about 1 for a memory that is about this file alone. Square roots keep repeats from adding much."""
        share = self.mentions / (self.all_files + 1)
        parts = (
            share**0.5,
            _COMMITS * min(1.0, self.commits) ** 0.5,
            _SYMBOLS * min(3.0, self.symbols) ** 0.5,
            _FOLDERS * min(1.0, self.folders),
        )
        return float(sum(parts))


class Target:
    """A file, with all that a note may call it by. Outside git, that is only its path and what it defines."""

    def __init__(self, top: str, path: str, checkout: Checkout | None) -> None:
        self.path = path
        self._checkout = checkout
        self._stem = path.rpartition("/")[2].partition(".")[0]
        self._symbols = defined_symbols(_source(os.path.join(top, path))) - {self._stem}
        self._paths = [path]
        self._commits: list[FileCommit] = []
        if checkout:
            changes = checkout.history.changes(path)
            self._paths += changes.former_paths
            self._commits = changes.commits

    def ties(self, catalog: Catalog) -> dict[int, Tie]:
        """Returns the ties of memories of any status, by their numbers in the catalog."""
        # The numbers and symbols in a global or a parent's memory are those of some other repository.
        is_about_this_code = catalog.store.scope != "parent" and not catalog.store.serves_every_project
        rows: dict[str, list[AnchorRow]] = {}
        for row in catalog.anchors(list(dict.fromkeys(self._keys()))):
            rows.setdefault(row[0], []).append(row)
        ties: dict[int, Tie] = {}
        self._add_paths(rows, ties)
        if is_about_this_code:
            self._add_symbols(rows, ties)
            self._add_commits(rows, ties)
        return ties

    def _keys(self) -> Iterator[str]:
        for path in (*self._paths, *self._folders()):
            yield anchor_key("file", path)
        for symbol in (self._stem, *self._symbols):
            yield anchor_key("symbol", symbol)
        for commit in self._commits:
            yield from _commit_keys(commit)

    def _folders(self) -> list[str]:
        parts = self.path.split("/")
        return ["/".join(parts[:depth]) for depth in range(1, len(parts))]

    def _add_paths(self, rows: dict[str, list[AnchorRow]], ties: dict[int, Tie]) -> None:
        for key in dict.fromkeys(anchor_key("file", path) for path in self._paths):
            for _, doc, name, count, total in rows.get(key, ()):
                if self._is_called(name):
                    tie = ties.setdefault(doc, Tie())
                    tie.mentions += count
                    tie.all_files = max(tie.all_files, total)
                    is_former = not f"/{self.path}".endswith(f"/{name}")
                    tie.reasons.append(f"its former name {name}" if is_former else name)
        for folder in self._folders():
            for _, doc, name, _, _ in rows.get(anchor_key("folder", folder), ()):
                if self._checkout and self._checkout.folder_named(name) == folder:
                    tie = ties.setdefault(doc, Tie())
                    tie.folders += 1 / self._checkout.files_in(folder) ** 0.25
                    tie.reasons.append(f"its folder {name}")

    def _is_called(self, name: str) -> bool:
        """True if the name can only mean this file. One that git does not track yet has any name that is free."""
        is_its_ending = f"/{self.path}".endswith(f"/{name}")
        if not self._checkout:
            return is_its_ending
        if is_its_ending:
            return name == self.path or self._checkout.files_named(name) in ([], [self.path])
        return self._checkout.file_named(name) == self.path

    def _add_symbols(self, rows: dict[str, list[AnchorRow]], ties: dict[int, Tie]) -> None:
        if is_symbol(self._stem):
            for _, doc, name, count, total in rows.get(anchor_key("symbol", self._stem), ()):
                tie = ties.setdefault(doc, Tie())
                tie.mentions += _STEM * count
                tie.all_files = (tie.all_files or _STEM * (total - count)) + _STEM * count
                tie.reasons.append(name)
        for symbol in sorted(self._symbols):
            naming = rows.get(anchor_key("symbol", symbol), ())
            for _, doc, name, count, _ in naming:
                tie = ties.setdefault(doc, Tie())
                tie.symbols += count**0.5 / len(naming)  # A name that many notes have says little about any.
                tie.reasons.append(f"{name}, which it defines")

    def _add_commits(self, rows: dict[str, list[AnchorRow]], ties: dict[int, Tie]) -> None:
        for commit in self._commits:
            # A note may give the hash, the pull request and the issue of one commit. The most stressed one counts.
            best: dict[int, tuple[float, str]] = {}
            for key in _commit_keys(commit):
                for _, doc, name, count, total in rows.get(key, ()):
                    written = f"#{name}" if key.startswith("number") and name.isdigit() else name
                    best[doc] = max(best.get(doc, (0.0, "")), (count / total, written))
            for doc, (share, written) in best.items():
                tie = ties.setdefault(doc, Tie())
                tie.commits += share / commit.files_changed**0.5
                tie.reasons.append(f"{written}, which changed it")


def _commit_keys(commit: FileCommit) -> list[str]:
    keys = [anchor_key("number", number) for number in commit.numbers]
    return [anchor_key("commit", commit.hash), *keys]


def _source(path: str) -> str:
    """Reads the start of a file. Opening anything but a regular one could wait for ever."""
    try:
        if not os.path.isfile(path):
            return ""
        with open_to_read(path, buffering=-1) as file:
            data = file.read(_SOURCE_BYTES)
    except OSError:
        return ""
    return "" if b"\0\0\0\0" in data else decode(data)
