"""The worker itself: one at a time, it works off the queue that hooks fill, until its time is up."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.locks import Busy
from crumbs.base.log import log
from crumbs.distill.run import distill_and_summarise
from crumbs.distill.worker import OWN_VARIABLES, queue_folder, runner
from crumbs.handoffs.handoff import add_summary
from crumbs.llm.errors import BackendError
from crumbs.llm.usage import CapReached
from crumbs.model.times import DAY
from crumbs.store.projects import project_store

TIME_LIMIT = 900
_LINGER = 1.5  # Seconds that it waits for more, since hosts send end events in bursts.
_FIRST_RETRY, _GIVE_UP_AFTER = 900, 14 * DAY

Job = dict[str, Any]


def work_off_queue(ctx: Context) -> dict[str, Any]:
    """A conversation that fails stays queued, for a later worker. `waiting` counts those that remain."""
    deadline, wait = min(ctx.deadline, time.monotonic() + TIME_LIMIT), 5.0
    outcomes: list[bool] = []
    seen: set[str] = set()

    def next_job() -> tuple[Job, list[str]] | None:
        jobs = (pair for pair in _queued(ctx) if _is_due(ctx, pair[0]) and not seen.issuperset(pair[1]))
        return next(jobs, None) if time.monotonic() < deadline else None

    while wait or next_job():
        try:
            with runner(ctx).lock(wait):
                runner(ctx).note_running()
                while True:
                    if not next_job():
                        time.sleep(_LINGER)
                    if not (found := next_job()):
                        break
                    seen.update(found[1])
                    outcomes.append(_work_on(ctx, *found, deadline))
        except Busy:
            break  # Whoever has the lock sees to the queue.
        wait = 0
    return {"done": outcomes.count(True), "failed": outcomes.count(False), "waiting": len(_queued(ctx))}


def _is_due(ctx: Context, job: Job) -> bool:
    """No retry waits longer than a day, so a later time came from a clock that has since been set back."""
    return not 0 < job["due"] - ctx.clock() <= DAY


def _queued(ctx: Context) -> list[tuple[Job, list[str]]]:
    """Each conversation's latest request, with the files of all its requests. Newest first: its handoff is awaited."""
    groups: dict[str, list[tuple[Job, str]]] = defaultdict(list)
    for name in files.names_in(queue_folder(ctx)):
        path = os.path.join(queue_folder(ctx), name)
        if job := None if name.startswith(".") else files.load_state(path):
            groups[name.partition(".")[0]].append((job, path))
    latest = [
        (max((job for job, _ in group), key=lambda job: job["asked"]), [path for _, path in group])
        for group in groups.values()
    ]
    return sorted(latest, key=lambda pair: -pair[0]["asked"])


def _work_on(ctx: Context, job: Job, paths: list[str], deadline: float) -> bool:
    env = {name: value for name, value in ctx.env.items() if name not in OWN_VARIABLES} | job["env"]
    who = {"agent": job["agent"], "session": job["session"]}
    cwd = next(filter(os.path.isdir, job["folders"]), "")
    its = Context(env, cwd, home=ctx.home, door="worker", deadline=deadline, clock=ctx.clock, **who)
    retry = None
    try:
        if cwd and project_store(its):
            distill_and_summarise(its, job["transcript"], lambda summary: add_summary(its, summary))
    except Exception as problem:
        if not isinstance(problem, BackendError):  # A backend has logged its own failure.
            log(ctx, f"distilling {job['transcript']}", problem)
        failures = job["failures"] + 1
        is_blameless = isinstance(problem, CapReached) or not its.seconds_left()
        later = {"failures": failures, "due": ctx.clock() + min(DAY, _FIRST_RETRY * 4 ** (failures - 1))}
        retry = job if is_blameless else job | later
    is_kept = retry and ctx.clock() - job["asked"] < _GIVE_UP_AFTER
    if is_kept:
        files.save_state(paths[0], retry)
    for path in paths[bool(is_kept) :]:
        files.discard(path)
    return retry is None
