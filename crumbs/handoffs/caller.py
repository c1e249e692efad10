"""Works out which conversation a command or an MCP call comes from, since hosts do not say."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from crumbs.base.context import Context
from crumbs.base.files import open_to_read
from crumbs.handoffs import presence
from crumbs.model.times import DAY
from crumbs.store.layout import Store

if TYPE_CHECKING:
    from crumbs.handoffs.presence import Place, Presence

_MOST_TRANSCRIPTS_SEARCHED = 12
_SEARCHED_BYTES = 128 * 1024
_SHORTEST_PHRASE = 12
_LONGEST_PHRASE = 200


def find_caller(ctx: Context, store: Store, words: str = "") -> Context | None:
    """Returns a context that acts as the calling conversation. It is the first of these that exists:

    1. The only one whose transcript has just recorded `words`.
    2. The one that the context or the environment names.
    3. The latest of several that have recorded `words`.
    4. The latest in this worktree.
    """
    recent = _recent_conversations(ctx, store)
    still_open = [one for one in recent if not one["has_ended"]]
    speakers = [one for one in still_open[:_MOST_TRANSCRIPTS_SEARCHED] if _has_said(one["transcript"], words)]
    if len(speakers) != 1:
        named = presence.named(ctx)
        if named:
            return named
    best = speakers[0] if speakers else _latest_here(recent, presence.place(ctx, store))
    if best is None:
        return None
    return presence.acting_as(ctx, best["agent"], best["session"], best["cwd"])


def _recent_conversations(ctx: Context, store: Store) -> list[Presence]:
    """Returns those of the past day, the latest first. If the context names an agent, they are that agent's."""
    recent = []
    for known in presence.all_in_store(ctx, store):
        is_of_agent = not ctx.agent or ctx.agent == known["agent"]
        if is_of_agent and ctx.clock() - presence.last_active(known) < DAY:
            recent.append(known)
    return sorted(recent, key=presence.last_active, reverse=True)


def _latest_here(recent: list[Presence], here: Place) -> Presence | None:
    """Prefers one that is open on this branch, then one that is open on another, then one that ended on this branch."""
    in_worktree = [one for one in recent if one["worktree"] == here["worktree"]]
    on_branch = [one for one in in_worktree if one["branch"] == here["branch"]]
    for candidate in on_branch + in_worktree:
        if not candidate["has_ended"]:
            return candidate
    return on_branch[0] if on_branch else None


def _has_said(transcript: str, words: str) -> bool:
    """True if the transcript's end holds the longest phrase of the words that no host or shell would have escaped."""
    phrases = re.findall(r"[\w .,:-]+", words)
    phrase = max(phrases, key=len, default="").strip()
    if len(phrase) < _SHORTEST_PHRASE or not os.path.isfile(transcript):
        return False
    try:
        with open_to_read(transcript, buffering=-1) as file:
            file.seek(max(0, os.path.getsize(transcript) - _SEARCHED_BYTES))
            return phrase[:_LONGEST_PHRASE].encode() in file.read()
    except OSError:
        return False
