"""Tells a running conversation, once, of each rule that has been saved, reworded or retired since it last heard."""

from __future__ import annotations

import marshal

from crumbs.base import files
from crumbs.core.conversation import Conversation
from crumbs.core.reads import Reads
from crumbs.model.times import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.core.reads import Stamps
    from crumbs.core.view import View
    from crumbs.model.event import Event
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store

    RuleTexts = dict[str, bytes]  # A digest of the text of each rule, preference and decision, by its id.
    # The stamps of the stores' caches when the rules were read, and when the first memory expires.
    Checked = tuple[Stamps, str]
    # The `RuleTexts` as bytes, which a start passes on without unpacking those of a large store.
    Rules = tuple[bytes, Checked]

_HEADING = "The saved rules and decisions have changed since you were given them:"
_MORE = "More have changed; `crumbs list --type rule` shows those that hold."
_RULES = "rules"
_CHECKED = "rules-checked"
_LONGEST_TEXT = 400
_LONGEST_TITLE = 120


def rules_in(catalogs: Sequence[Catalog], now: str) -> Rules:
    stamps = _cache_stamps([catalog.store for catalog in catalogs])
    texts: RuleTexts = {}
    for catalog in reversed(catalogs):  # If an id is repeated, the nearest store's memory counts.
        if catalog.store.scope != "peer":
            texts |= catalog.rule_texts(now)
    until = min((catalog.next_expiry(now) for catalog in catalogs), default=now)
    return marshal.dumps(texts), (stamps, until)


def note_start(ctx: Context, event: Event, rules: Rules) -> None:
    """A resumed conversation still holds the old rules, so it must hear of what has become of them."""
    if event.source != "resume" or known_rules(ctx) is None:
        _save(ctx, rules)


def known_rules(ctx: Context) -> RuleTexts | None:
    """Returns the rules as they were when the conversation last heard of them."""
    saved = files.load_state(Conversation(ctx).path(_RULES))
    known: RuleTexts | None = marshal.loads(saved) if isinstance(saved, bytes) else saved
    return known


def may_have_changed(ctx: Context, stores: Sequence[Store]) -> bool:
    """False if no store's cache has been written, and nothing has expired, since the conversation last heard."""
    checked: Checked | None = files.load_state(Conversation(ctx).path(_CHECKED))
    if checked is None:
        return True
    stamps, until = checked
    return stamps != _cache_stamps(stores) or (bool(stamps) and stamp(ctx.clock()) > until)


def on_changes(ctx: Context, event: Event, view: View, room: int) -> str:
    if event.subagent or not may_have_changed(ctx, [catalog.store for catalog in view.catalogs]):
        return ""
    known = known_rules(ctx)
    rules = rules_in(view.catalogs, view.now)
    _save(ctx, rules)
    current: RuleTexts = marshal.loads(rules[0])
    if known is None or known == current:
        return ""
    from crumbs.core.shown import Shown, in_block
    from crumbs.model import block

    shown = Shown(ctx, event)
    with shown.held():
        state = shown.load()
        entries = _entries(view, known, current, set(state.get("given", ())))
        # A new text has not been given yet, and a retired rule that is restored must be given again.
        state["given"] = [id for id in state.get("given", []) if id not in entries]
        shown.save(state)
        lines = shown.take("given", entries, room - block.size(block.wrap(_HEADING + _MORE)), len(entries))
        state = shown.load()
        state["given"] = [id for id in state["given"] if id in current or id not in known]
        shown.save(state)
    if len(lines) < len(entries):
        lines.append(_MORE)
    return in_block(_HEADING, lines)


def _save(ctx: Context, rules: Rules) -> None:
    texts, checked = rules
    files.save_state(Conversation(ctx).path(_RULES), texts)
    files.save_state(Conversation(ctx).path(_CHECKED), checked)


def _cache_stamps(stores: Sequence[Store]) -> Stamps:
    reads = Reads()
    for store in stores:
        if store.scope != "peer":
            reads.note(store.catalog_path)
    return reads.stamps


def _entries(view: View, known: RuleTexts, current: RuleTexts, given: set[str]) -> dict[str, str]:
    """Returns a line for each change, by id. What no longer holds comes first."""
    from crumbs.model.claim import claim_of
    from crumbs.model.entry import entry

    entries = {}
    for id in known:
        if id in given and id not in current:
            memory = view.with_id(id)
            if not (memory and view.is_current(memory)):  # One that has only changed its type still holds.
                entries[id] = _retired(id, memory)
    for id, text in current.items():
        is_known = known[id] == text if id in known else id in given
        memory = None if is_known else view.with_id(id)
        if not memory or view.overlay.doubts.is_withheld(claim_of(memory)):
            continue
        # A decision is news only if it changes one that the conversation has.
        if memory.type == "decision" and not given.intersection((id, *memory.supersedes)):
            continue
        if id in given or view.overlay.may_come_up(memory):
            line = entry(view.overlay.marked(memory), _LONGEST_TEXT, standalone=True)
            entries[id] = f"- {'Reworded' if id in known else 'New'}: {line.removeprefix('- ')}"
    return entries


def _retired(id: str, memory: Memory | None) -> str:
    from crumbs.base.text import one_line, shorten
    from crumbs.model.block import defuse

    title = shorten(memory.title, _LONGEST_TITLE) if memory else "a rule that has been removed"
    return defuse(one_line(f"- No longer holds: {title} [{id}]"))
