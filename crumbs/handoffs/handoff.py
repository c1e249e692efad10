"""Handoffs, as hooks, commands and the worker ask for them: one for each conversation that did some work."""

from __future__ import annotations

import os

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import encode, one_line, shorten, unix_lines
from crumbs.core.conversation import Conversation
from crumbs.core.stores import project_only
from crumbs.handoffs import presence
from crumbs.handoffs.file import FIELDS, NEXT_STEPS, SUMMARY, Handoff
from crumbs.handoffs.folder import FOLDER, Handoffs
from crumbs.handoffs.snapshot import catch_up, update
from crumbs.model import block
from crumbs.model.event import END
from crumbs.store.projects import project_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.handoffs.presence import Presence
    from crumbs.handoffs.results import HandoffList, HandoffResult
    from crumbs.model.event import Event
    from crumbs.store.layout import Store

_MOST_STEPS_BYTES = 16 * 1024
_SUMMARY_CHARACTERS = 800


def refresh(ctx: Context, event: Event, *, force: bool = False) -> bool:
    """Brings the conversation's handoff up to date, and says whether it has one. `force` needs no work done."""
    store = project_store(ctx)
    if store is None or event.subagent:
        return False
    here = presence.note(ctx, presence.place(ctx, store), event.transcript, has_ended=event.kind == END)
    if event.kind != END or event.source == "clear":
        seat = presence.seat(ctx, here["worktree"])
        seat.save("seat", seat.load("seat") | {"cleared" if event.kind == END else "last": here["key"]})
    reply = "" if event.is_continued else block.without_blocks(event.reply)
    return catch_up(ctx, store, here, reply=reply, force=force)


def checkpoint(ctx: Context, transcript: str = "") -> HandoffResult:
    """Writes the handoff of a transcript, or of the conversation that is going on here, whatever it has done."""
    from crumbs.handoffs.caller import caller
    from crumbs.transcripts.find import past_transcripts
    from crumbs.transcripts.read import read_transcript

    store = project_only(ctx)
    who = None if transcript else caller(ctx, store)
    path = ctx.absolute(transcript) if transcript else who and Conversation(who).load(presence.PART).get("transcript")
    if not transcript and not (path and os.path.isfile(path)):
        who, path = None, "".join(past_transcripts(ctx, presence.place(ctx, store)["worktree"])[-1:])
    if not path:
        raise NotFound("No conversation of this project was found; name its file: crumbs checkpoint TRANSCRIPT.")
    if not os.path.isfile(path):
        raise NotFound(f"There is no file {path}; give the path of a transcript.")
    who = who or _author(ctx, store, path)
    here = _here(who, store) | {"transcript": path}
    if next(read_transcript(path), None) is None or not update(who, store, here, {}, force=True):
        raise CrumbsError(
            f"{path} holds no conversation, or only a subagent's; give a transcript of Claude Code, Codex or "
            "Gemini CLI, an OpenCode export, or plain text."
        )
    return _shown(ctx, store, Handoffs(ctx, store).of(here["key"]))


def add_next_steps(ctx: Context, text: str) -> HandoffResult:
    """They replace the conversation's earlier ones, which stay in the file until the next time."""
    from crumbs.handoffs.caller import caller

    steps = unix_lines(block.without_blocks(text)).strip()
    if not steps:
        raise UsageError("The next steps are empty; say what remains to be done.")
    if len(encode(steps)) > _MOST_STEPS_BYTES:
        raise CrumbsError("The next steps are longer than 16 KB; shorten them, and save lasting facts as memories.")
    store = project_only(ctx)
    who = caller(ctx, store, steps) or presence.stand_in(ctx, ctx.agent, presence.place(ctx, store))
    here = _here(who, store)
    update(who, store, here, {NEXT_STEPS: steps}, force=True)
    return _shown(ctx, store, Handoffs(ctx, store).of(here["key"]))


def add_summary(ctx: Context, text: str) -> HandoffResult:
    """Adds a model's summary. It comes late, so it neither makes a handoff nor makes one newer."""
    from crumbs.store.change import Change

    store, key = project_store(ctx), Conversation(ctx).key
    if store is None or not Handoffs(ctx, store).of(key):
        return {"handoff": None}
    with Change(ctx, store, "handoff", keep_record=False) as change:
        handoff = Handoffs(ctx, store).of(key)
        if handoff and (summary := one_line(change.clean(block.without_blocks(text)))):
            handoff.set_section(SUMMARY, shorten(summary, _SUMMARY_CHARACTERS))
            change.write(f"{FOLDER}/{handoff.name}", handoff.render())
    return _shown(ctx, store, handoff)


def show_handoff(ctx: Context, id: str = "") -> HandoffResult:
    """The one with that id, or else the calling conversation's, or else the newest for this branch."""
    store = project_only(ctx)
    store.check_format()
    handoffs, here = Handoffs(ctx, store), presence.place(ctx, store)
    if id:
        found = [one for one in handoffs.every() if one.id.startswith(id) or id in (one.name, one.session)]
        if len(found) != 1:
            problem = f"{len(found)} handoffs match {id!r}" if found else f"There is no handoff {id!r}"
            raise NotFound(f"{problem}; `crumbs handoff list` shows their ids.")
        return _shown(ctx, store, found[0])
    who = presence.named(ctx)
    own = handoffs.of(Conversation(who).key) if who else None
    return _shown(ctx, store, own or handoffs.newest(here["branch"], here["worktree"]))


def list_handoffs(ctx: Context) -> HandoffList:
    """Those of every branch and worktree, newest first."""
    store = project_only(ctx)
    store.check_format()
    return {"handoffs": [_shown(ctx, store, handoff)["handoff"] for handoff in Handoffs(ctx, store).every()]}


def _here(who: Context, store: Store) -> Presence:
    conversation = Conversation(who)
    return conversation.load(presence.PART) | presence.place(who, store) | {"key": conversation.key}


def _author(ctx: Context, store: Store, path: str) -> Context:
    from crumbs.transcripts.read import origin_of

    real = os.path.realpath(path)
    for known in presence.everyone(ctx, store):
        if known["transcript"] and os.path.realpath(known["transcript"]) == real:
            return presence.acting_as(ctx, known["agent"], known["session"], ctx.cwd)
    origin = origin_of(path)
    return presence.acting_as(ctx, origin.agent, origin.session or real, ctx.cwd)


def _shown(ctx: Context, store: Store, handoff: Handoff | None) -> HandoffResult:
    if handoff is None:
        return {"handoff": None}
    fields = {key: getattr(handoff, key) for key in FIELDS}
    sections = {heading: text for heading, text in handoff.sections.items() if text.strip()}
    text = f"# Handoff ({handoff.label(ctx.clock())})\n\n{handoff.body()}"
    path = store.path(f"{FOLDER}/{handoff.name}")
    return {"handoff": {"id": handoff.id, **fields, "path": path, "sections": sections, "text": text}}
