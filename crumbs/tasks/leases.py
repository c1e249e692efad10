"""Who on this machine holds which task, and how often each has been tried."""

from __future__ import annotations

import os
from typing import Any

from crumbs.base import fastjson, files
from crumbs.base.text import encode
from crumbs.model import times
from crumbs.store.layout import read_json
from crumbs.tasks.local_state import LocalTaskState

MOST_ATTEMPTS = 3


class Leases:
    """A task's record has its `attempts`, and either the `lease` that is held or `retry_at`."""

    def __init__(self, desk: LocalTaskState) -> None:
        self._path = os.path.join(desk.folder, "leases.json")
        self._records = {id: record for id, record in read_json(self._path).items() if isinstance(record, dict)}
        self._saved = fastjson.dumps(self._records, 1)

    def held(self) -> dict[str, dict[str, Any]]:
        """Each lease, by its task's id: the `owner`, `since`, `until` and `minutes`."""
        return {id: record["lease"] for id, record in self._records.items() if record.get("lease")}

    def of(self, id: str) -> dict[str, Any] | None:
        return self._records.get(id, {}).get("lease") or None

    def attempts(self, id: str) -> int:
        return int(self._records.get(id, {}).get("attempts", 0))

    def retry_at(self, id: str, now: str) -> str:
        """When its cooldown ends, while there is one."""
        end = str(self._records.get(id, {}).get("retry_at", ""))
        return end if end > now else ""

    def grant(self, id: str, **lease: Any) -> None:
        self._records[id] = {"attempts": self.attempts(id) + 1, "lease": lease}

    def requeue(self, id: str, retry_at: str) -> None:
        self._records[id] = {"attempts": self.attempts(id), "retry_at": retry_at}

    def rein_in(self, now: str, cooldown_minutes: int) -> None:
        """Once the clock has gone back, a lease or a cooldown would last longer than it was meant to."""

        def after(minutes: int) -> str:
            return times.stamp(times.seconds(now) + 60 * minutes)

        for record in self._records.values():
            if lease := record.get("lease"):
                lease["until"] = min(lease["until"], after(lease["minutes"]))
            elif record.get("retry_at"):
                record["retry_at"] = min(record["retry_at"], after(cooldown_minutes))

    def forget(self, id: str) -> None:
        self._records.pop(id, None)

    def records(self) -> dict[str, Any]:
        """A copy, for `put` to bring back."""
        return dict(fastjson.loads(fastjson.dumps(self._records)))

    def put(self, id: str, record: dict[str, Any]) -> None:
        self._records[id] = record

    def save(self) -> None:
        if (text := fastjson.dumps(self._records, 1)) != self._saved:
            files.write(self._path, encode(text + "\n"))
