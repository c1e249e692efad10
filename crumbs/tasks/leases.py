"""The file that says which runner on this machine holds which task, and how often each task has been tried."""

from __future__ import annotations

import os
from typing import TypedDict, cast

from crumbs.base import fastjson, files
from crumbs.base.text import encode
from crumbs.model import times
from crumbs.store.layout import read_json
from crumbs.tasks.local_state import LocalTaskState
from crumbs.tasks.results import Lease

MOST_ATTEMPTS = 3


class LeaseRecord(TypedDict, total=False):
    """A task has a `lease` while a runner holds it, and a `retry_at` after an attempt has failed."""

    attempts: int
    lease: Lease
    retry_at: str


class Leases:
    """Every `id` here is a task's. Changes stay in memory until `save`."""

    def __init__(self, local: LocalTaskState) -> None:
        self._path = os.path.join(local.folder, "leases.json")
        self._records: dict[str, LeaseRecord] = {}
        for id, record in read_json(self._path).items():
            if isinstance(record, dict):
                self._records[id] = cast(LeaseRecord, record)
        self._text_when_read = self._as_text()

    def held(self) -> dict[str, Lease]:
        return {id: record["lease"] for id, record in self._records.items() if record.get("lease")}

    def of(self, id: str) -> Lease | None:
        return self._record(id).get("lease") or None

    def attempts(self, id: str) -> int:
        return int(self._record(id).get("attempts", 0))

    def retry_at(self, id: str, now: str) -> str:
        """Returns when the task's cooldown ends, or "" if it is not cooling down."""
        end = str(self._record(id).get("retry_at", ""))
        return end if end > now else ""

    def grant(self, id: str, lease: Lease) -> None:
        self._records[id] = {"attempts": self.attempts(id) + 1, "lease": lease}

    def requeue(self, id: str, retry_at: str) -> None:
        self._records[id] = {"attempts": self.attempts(id), "retry_at": retry_at}

    def forget(self, id: str) -> None:
        """Drops the task's lease, its cooldown and its count of attempts."""
        self._records.pop(id, None)

    def correct_for_clock(self, now: str, cooldown_minutes: int) -> None:
        """Shortens each lease and cooldown that would last too long because the clock was set back."""
        for record in self._records.values():
            lease = record.get("lease")
            if lease:
                lease["until"] = min(lease["until"], minutes_after(now, lease["minutes"]))
            elif record.get("retry_at"):
                record["retry_at"] = min(record["retry_at"], minutes_after(now, cooldown_minutes))

    def copy_records(self) -> dict[str, LeaseRecord]:
        """Returns a deep copy of the records, each of which `restore` can bring back."""
        return cast(dict[str, LeaseRecord], fastjson.loads(self._as_text()))

    def restore(self, id: str, record: LeaseRecord) -> None:
        self._records[id] = record

    def save(self) -> None:
        text = self._as_text()
        if text != self._text_when_read:
            files.write(self._path, encode(text + "\n"))

    def _record(self, id: str) -> LeaseRecord:
        return self._records.get(id, {})

    def _as_text(self) -> str:
        return fastjson.dumps(self._records, 1)


def minutes_after(stamp: str, minutes: int) -> str:
    return times.stamp(times.seconds(stamp) + 60 * minutes)
