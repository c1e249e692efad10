"""Syncs the profiles themselves: which there are, and each one's kind and switches."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from crumbs.base import fastjson, files
from crumbs.store.layout import PROFILE_FILE, REMOVED_PROFILE_FILE, is_profile_name, read_json
from crumbs.sync.ledger import LEDGER_FILE
from crumbs.sync.pairing import local_profiles
from crumbs.sync.repository import Edits
from crumbs.sync.round import Outgoing, Round

if TYPE_CHECKING:
    from crumbs.base.fields import Record

_REMOVED = "removed"  # In the remote this is a switch like the others, which the first release passes over.


class ProfileSync:
    """Each profile's folder has a ledger with what it said `here` and `there` at the last sync."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._unsent: dict[str, Record] = {}  # The ledgers to write once the push has worked, by profile.

    def exchange(self) -> Outgoing:
        edits: Edits = {}
        for name in sorted({*local_profiles(self._round.ctx), *self._remote_names()}):
            path = f"profiles/{name}/{PROFILE_FILE}"
            theirs = _portable(fastjson.from_file(self._round.repository.content(self._round.tip, path)))
            ours = self._read(name)
            if not ours and (not theirs or os.path.lexists(self._path(name))):
                continue  # A folder without a profile's file is one that somebody took out by hand.
            here, there = _merge(ours, theirs, read_json(self._path(name, LEDGER_FILE)))
            if here != ours:
                self._write(name, here)
            if ours and here != ours:  # A new profile is counted by the memories that come with it.
                self._round.tally.received += 1
            ledger = {"here": here, "there": there}
            if there == theirs:
                self._write_ledger(name, ledger)
            else:
                edits[path] = fastjson.to_file(there)
                self._unsent[name] = ledger
        known = self._round.repository.tree(self._round.tip)
        return Outgoing(edits, len(edits.keys() & known.keys()))

    def note_pushed(self) -> None:
        for name, ledger in self._unsent.items():
            self._write_ledger(name, ledger)

    def _remote_names(self) -> list[str]:
        names = []
        for path in self._round.repository.tree(self._round.tip):
            name = path.removeprefix("profiles/").removesuffix(f"/{PROFILE_FILE}")
            if path == f"profiles/{name}/{PROFILE_FILE}" and is_profile_name(name):
                names.append(name)
        return names

    def _read(self, name: str) -> Record:
        if present := _portable(read_json(self._path(name, PROFILE_FILE))):
            present.pop(_REMOVED, None)
            return present
        if removed := _portable(read_json(self._path(name, REMOVED_PROFILE_FILE))):
            return {**removed, _REMOVED: True}
        return {}

    def _write(self, name: str, portable: Record) -> None:
        present = self._path(name, PROFILE_FILE)
        removed = self._path(name, REMOVED_PROFILE_FILE)
        old = read_json(present) or read_json(removed)
        new = {key: value for key, value in old.items() if key not in _portable(old)} | portable
        is_removed = new.pop(_REMOVED, False)
        files.write(removed if is_removed else present, fastjson.to_file(new))
        files.remove(present if is_removed else removed)

    def _write_ledger(self, name: str, ledger: Record) -> None:
        if read_json(self._path(name, LEDGER_FILE)) != ledger:
            files.write(self._path(name, LEDGER_FILE), fastjson.to_file(ledger))

    def _path(self, name: str, *file: str) -> str:
        return os.path.join(self._round.ctx.in_profile(name).data, *file)


def _merge(ours: Record, theirs: Record, ledger: Record) -> tuple[Record, Record]:
    """Returns what the profile is to say here and there. Each side gets the keys that the other has changed.

    With no ledger nothing shows who changed what, so the two stay as they are, except that a private one wins.
    """
    if not ours or not theirs:
        return ours or theirs, ours or theirs
    here = dict(ours)
    there = dict(theirs)
    was_here = ledger.get("here")
    was_there = ledger.get("there")
    if not isinstance(was_here, dict) or not isinstance(was_there, dict):
        if False in (ours.get("federated"), theirs.get("federated")):
            here["federated"] = False
            there["federated"] = False
        return here, there
    for key in sorted({*ours, *theirs}):
        if ours.get(key) != was_here.get(key):
            _copy_key(key, ours, there)
        elif theirs.get(key) != was_there.get(key):
            _copy_key(key, theirs, here)
    return here, there


def _copy_key(key: str, source: Record, target: Record) -> None:
    if key in source:
        target[key] = source[key]
    else:
        target.pop(key, None)


def _portable(written: Record) -> Record:
    """Returns only a profile's kind and its switches. Any other value may be a path."""
    return {key: value for key, value in written.items() if key == "kind" or isinstance(value, bool)}
