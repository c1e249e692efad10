"""Works out which conversation a command or an MCP call comes from. Hosts do not say."""

from __future__ import annotations

import os
import re

from crumbs.base.context import Context
from crumbs.handoffs import presence
from crumbs.model.times import DAY
from crumbs.store.layout import Store

_MOST_SEARCHED = 12
_TAIL = 128 * 1024


def caller(ctx: Context, store: Store, words: str = "") -> Context | None:
    """The best evidence first: the transcript that has just recorded `words`, the conversation that is
    named, the latest that is open on this branch or in this worktree, and the latest that ended on this branch.
    """
    here = presence.place(ctx, store)
    known = [one for one in presence.everyone(ctx, store) if ctx.agent in (one["agent"], "")]
    recent = [one for one in known if ctx.clock() - presence.last_active(one) < DAY]
    recent.sort(key=presence.last_active, reverse=True)
    live = [one for one in recent if not one["has_ended"]]
    speakers = [one for one in live[:_MOST_SEARCHED] if _has_said(one["transcript"], words)]
    if len(speakers) != 1 and (named := presence.named(ctx)):
        return named
    nearby = [one for one in recent if one["worktree"] == here["worktree"]]
    on_branch = [one for one in nearby if one["branch"] == here["branch"]]
    best = next(iter([*speakers, *(one for one in on_branch + nearby if not one["has_ended"]), *on_branch]), None)
    if best is None:
        return None
    return presence.acting_as(ctx, best["agent"], best["session"], best["cwd"])


def _has_said(transcript: str, words: str) -> bool:
    """Looks for the longest run of the words that no host or shell would have escaped."""
    run = max(re.findall(r"[\w .,:-]+", words), key=len, default="").strip()
    if len(run) < 12 or not os.path.isfile(transcript):
        return False
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _TAIL))
            return run[:200].encode() in file.read()
    except OSError:
        return False
