"""Saving a memory."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.core.stores import store_for
from crumbs.core.view import CURRENT, View, reload
from crumbs.memories.authority import authority_of, is_overseen, is_protected, must_wait
from crumbs.memories.validation import LISTS, STRICT, check_loosening, validate_fields, validate_for_store
from crumbs.model.claim import is_standing, terms_of
from crumbs.model.edge import COEXISTS, joined, linking
from crumbs.model.fields import FIELDS
from crumbs.model.memory import Memory
from crumbs.search.similar import similar
from crumbs.store.change import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.layout import Store

# What a repeated save may add to a protected memory without the user: they only help to find it.
_HARMLESS = {"tags", "keywords", "authority"}
_INHERITED = [field.name for field in FIELDS.values() if field.inherited]
_COPIED = [field.name for field in FIELDS.values() if field.copied]


def remember(
    ctx: Context,
    text: str,
    *,
    scope: str | None = None,
    supersedes: Sequence[str] | None = None,
    refines: Sequence[str] = (),
    coexists: Sequence[str] = (),
    confirmed: bool = False,
    **details: Any,
) -> dict[str, Any]:
    """`details` are those of `validate_fields`. A replacement takes what it omits from what it replaces.

    A second memory on a subject is a `conflict`, and is not saved, until it says what it is to the first.
    """
    authority, given = authority_of(ctx, confirmed), validate_fields(ctx, text=text, **details)
    replaced, refined, coexisting = _named(ctx, supersedes or (), refines, coexists)
    inherited: dict[str, Any] = {}
    if replaced:
        inherited = {key: value for key in _INHERITED if (value := getattr(replaced[0], key)) != getattr(Memory, key)}
        inherited |= {key: value for key, value in STRICT.items() if getattr(replaced[0], key) == value}
        scope = scope or ("global" if replaced[0].scope == "global" else None)
    if scope == "team" and not (confirmed or is_overseen(ctx)):
        raise CrumbsError("A team memory is a file in the repository, made only when the user asks; ask them first.")
    if unseen := [memory for memory in (*refined, *coexisting) if scope == "team" != memory.scope]:
        raise CrumbsError(f"The team cannot see {unseen[0].id}; share it first, or leave the relation out.")
    store = store_for(ctx, scope)
    fields = (
        inherited | validate_for_store(ctx, store, Memory(**inherited), given, authority) | {"authority": authority}
    )
    if scope == "global" and authority == "user" and not is_overseen(ctx) and fields.get("type") == "rule":
        # The user said it, so accepting it is the last that they hear of it.
        fields.setdefault("policy", "always_auto")
    contested = [memory for memory in replaced if is_contested(memory, store)]
    with Change(ctx, store, "remember") as change:
        retiring = [reload(change.catalog, memory) for memory in replaced if memory not in contested]
        if fields.get("type") == "skill":
            from crumbs.memories.skill_names import replaced_by_name

            named = replaced_by_name(change.catalog, change.cleaned(fields), change.now)
            retiring = list({memory.file: memory for memory in (*retiring, *named)}.values())
        relations = linking("contradicts", contested, authority) + linking("refines", refined, authority)
        relations += linking(COEXISTS, coexisting, authority)
        if fields.get("subject"):
            from crumbs.memories.subjects import on_subject

            rivals, companions = on_subject(change, fields, [*retiring, *refined, *coexisting])
            if rivals:
                return conflict(change, rivals)
            relations += linking(COEXISTS, companions, authority)
        result = save(ctx, change, fields | ({"relations": tuple(relations)} if relations else {}), retiring)
        return result | {"contested": [memory.data(change.now) for memory in contested]}


def _named(ctx: Context, *groups: Sequence[str]) -> list[list[Memory]]:
    if not any(groups):
        return [[] for _ in groups]
    with View(ctx) as view:
        return [list({memory.path: memory for memory in map(view.find, refs)}.values()) for refs in groups]


def save(
    ctx: Context,
    change: Change,
    fields: dict[str, Any],
    replaced: Sequence[Memory] = (),
    *,
    hold: bool = False,
) -> dict[str, Any]:
    """Adds a memory, or enriches the one with the same text. `hold` sends a new one to the inbox."""
    fields = change.cleaned(fields)
    twin = find_duplicate(change, fields)
    replaced = [memory for memory in replaced if not twin or memory.file != twin.file]
    news = changed_fields(twin, fields, change.now) if twin else {}
    if twin and twin.status == "active":
        return _save_again(ctx, change, twin, news, replaced, fields["authority"])
    if twin:
        # Saying a proposal again approves nothing, unless it is the user who says it.
        named = (m for id in twin.supersedes for m in change.catalog.with_id(id) if m.status == "active")
        replaced = list({memory.file: memory for memory in (*named, *replaced)}.values())
        hold = hold or fields["authority"] != "user"
        fields = copy_of(twin) | news
    is_guarded = any(is_protected(ctx, memory) for memory in replaced)
    if hold or is_guarded or must_wait(ctx, change.store.scope, fields["authority"]):
        return propose(change, fields, replaced)
    fields |= {"status": "active", "supersedes": tuple(memory.id for memory in replaced)}
    memory = change.update(twin, **fields) if twin else change.add(Memory(**fields))
    others = similar(memory, [change.catalog], change.now)
    return outcome("created", change, memory, similar=others, superseded=retire(change, replaced))


def propose(change: Change, fields: dict[str, Any], replaced: Sequence[Memory]) -> dict[str, Any]:
    """Puts a memory in the inbox, once. It gains the user's authority when they accept it, and not before."""
    fields = fields | {"status": "pending", "authority": "agent", "supersedes": tuple(m.id for m in replaced)}
    waiting = find_duplicate(change, fields, ("pending",))
    memory = change.update(waiting, **fields) if waiting else change.add(Memory(**fields))
    others = similar(memory, [change.catalog], change.now)
    return outcome("pending", change, memory, similar=others, awaiting=replaced)


def outcome(name: str, change: Change, memory: Memory, **lists: Sequence[Memory]) -> dict[str, Any]:
    """A write's result: what was `superseded`, what is `awaiting` the user's word, `contested` or `similar`."""
    others = {
        key: [other.data(change.now) for other in lists.get(key, ())]
        for key in ("similar", "superseded", "awaiting", "contested")
    }
    return {"outcome": name, "memory": memory.data(change.now), **others, "redacted": change.redacted}


def conflict(change: Change, rivals: Sequence[Memory]) -> dict[str, Any]:
    """Nothing was written. `memory` is the first of those in `similar`, which already have the subject."""
    return outcome("conflict", change, rivals[0], similar=rivals)


def retire(change: Change, replaced: Sequence[Memory]) -> list[Memory]:
    return [change.update(memory, status="superseded", updated=change.now) for memory in replaced]


def copy_of(memory: Memory) -> dict[str, Any]:
    """The fields with which a new memory would say what this one says."""
    names = [*_COPIED, "title"] if memory.has_own_title else _COPIED
    return {name: getattr(memory, name) for name in names}


def revised(memory: Memory, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a proposal to change it. While its words stay, so does the user's word on them."""
    is_settled = "body" not in fields and memory.authority == "user" and terms_of(memory)[1] == "always_auto"
    terms = {"policy": "always_auto"} if is_settled and memory.type == "rule" else {}
    return copy_of(memory) | terms | {"source": as_edit_of(memory)} | fields


def as_edit_of(memory: Memory) -> str:
    """The `source` of a proposal that is the same memory corrected, and not another that replaces it."""
    return f"an edit of {memory.id}"


def is_contested(old: Memory, store: Store) -> bool:
    """Another's memory cannot be retired from this store, so one that would replace it contests it."""
    if old.root == store.root:
        return False
    if store.is_own and old.scope in ("team", "parent", "peer"):
        return True
    raise CrumbsError(
        f"{old.id} is a {old.scope} memory, which a {store.scope} one cannot replace; "
        f"use the {old.scope} scope, or forget {old.id}."
    )


def _save_again(
    ctx: Context, change: Change, twin: Memory, news: dict[str, Any], replaced: Sequence[Memory], authority: str
) -> dict[str, Any]:
    is_rewritten = is_protected(ctx, twin) and bool(news.keys() - _HARMLESS)
    if is_rewritten or any(is_protected(ctx, memory) for memory in replaced):
        return propose(change, revised(twin, news), [twin, *replaced])
    if is_standing(twin):
        check_loosening(twin, news, authority)
    if news or replaced:
        links = tuple(dict.fromkeys((*twin.supersedes, *(memory.id for memory in replaced))))
        twin = change.update(twin, **news, supersedes=links, updated=change.now)
    return outcome("duplicate", change, twin, superseded=retire(change, replaced)) | {"changed": sorted(news)}


def find_duplicate(change: Change, fields: dict[str, Any], statuses: Sequence[str] = CURRENT) -> Memory | None:
    """The memory with this text. Under another title of its own, the same text is another fact."""
    title = fields.get("title", "").casefold()
    twins = [
        memory
        for memory in change.catalog.with_text(fields["body"])
        if memory.status_at(change.now) in statuses
        and not memory.forgets
        and not (title and memory.has_own_title and title != memory.title.casefold())
    ]
    return min(twins, key=lambda memory: memory.status != "active", default=None)


def changed_fields(twin: Memory, fields: dict[str, Any], now: str) -> dict[str, Any]:
    """What a repeated save adds. It never takes away a tag, a pin or the user's authority."""
    news = {key: value for key, value in fields.items() if key != "body" and (value or key == "expires")}
    news |= {key: tuple(dict.fromkeys((*getattr(twin, key), *news[key]))) for key in LISTS if key in news}
    if "relations" in news:
        news["relations"] = joined(twin.relations, [new for new in news["relations"] if new.get("to") != twin.id])
    if "evidence" in news and "verified" not in fields and twin.volatility != "immutable":
        news["verified"] = now  # It has been rechecked.
    if "cites" in news:
        places = {(cite.get("file"), cite.get("lines")): cite for cite in (*twin.cites, *news["cites"])}
        news["cites"] = tuple(places.values())
    news.pop("created", None)
    if news["authority"] != "user":
        del news["authority"]
    return {key: value for key, value in news.items() if getattr(twin, key) != value}
