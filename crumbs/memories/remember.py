"""Saves a memory.

`remember` validates the arguments, chooses the store, locks it with a `Change`, and looks for a conflict of subjects.
The rest is in saving.py.
"""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.core.stores import store_for
from crumbs.core.view import View, reload
from crumbs.memories.authority import authority_of, is_overseen
from crumbs.memories.branch import with_branch
from crumbs.memories.saving import conflict, is_contested, save, without_repeats
from crumbs.memories.validation import (
    STRICT,
    as_fields,
    differences,
    validate_fields,
    validate_for_store,
)
from crumbs.model.edge import COEXISTS, linking
from crumbs.model.fields import FIELDS
from crumbs.model.memory import Memory, title_from
from crumbs.search.reversals import reversed_by
from crumbs.store.change import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.memories.results import WriteResult
    from crumbs.model.shapes import MemoryData, MemoryFields
    from crumbs.model.types import Authority, Scope
    from crumbs.store.layout import Store

_INHERITED_FIELDS = [field.name for field in FIELDS.values() if field.inherited]


def remember(
    ctx: Context,
    text: str,
    *,
    scope: Scope | None = None,
    supersedes: Sequence[str] | None = None,
    refines: Sequence[str] = (),
    coexists: Sequence[str] = (),
    confirmed: bool = False,
    quote: str = "",
    not_secret: bool = False,
    source: str = "",
    **details: object,
) -> WriteResult:
    """Saves `text` as a memory. `details` are its other fields, as `validate_fields` takes them.

    A memory that supersedes another inherits the fields that are not given. If another memory already has the
    subject, the outcome is `conflict` and nothing is saved, unless this one supersedes, refines or coexists with it.
    A `quote` is what the user typed. See `memories.quoting`. A `source` says where the text came from.
    """
    given = validate_fields(ctx, text=text, **details)
    if source:
        given["source"] = source
    related = _Related(ctx, supersedes or (), refines, coexists)

    store = _choose_store(ctx, scope, related, confirmed)
    if not quote:
        return _remember(ctx, store, given, related, confirmed=confirmed, not_secret=not_secret)
    from crumbs.memories.quoting import Quote

    quoted = Quote(ctx, quote)
    quoted.weigh_saving(given, related.superseded, store.scope)
    confirmed = confirmed and not quoted.is_doubted
    result = _remember(
        quoted.ctx, store, given, related, confirmed=confirmed, not_secret=not_secret, hold=quoted.is_false
    )
    return quoted.report(result)


def _remember(
    ctx: Context,
    store: Store,
    given: MemoryFields,
    related: _Related,
    *,
    confirmed: bool,
    not_secret: bool,
    hold: bool = False,
) -> WriteResult:
    authority = authority_of(ctx, confirmed)
    fields = _complete_fields(ctx, store, given, related, authority)
    if not_secret:
        from crumbs.memories.not_secret import vouched_values

        fields["not_secret"] = vouched_values(ctx, Memory(**fields), confirmed)
    contested = [memory for memory in related.superseded if is_contested(memory, store)]

    with Change(ctx, store, "remember") as change:
        # They were found before the store was locked, and may have changed since.
        replaced = [reload(change.catalog, memory) for memory in related.superseded if memory not in contested]
        if fields.get("type") == "skill":
            replaced = without_repeats(replaced + _skills_with_same_name(change, fields))

        relations = linking("contradicts", contested, authority)
        relations += linking("refines", related.refined, authority)
        relations += linking(COEXISTS, related.coexisting, authority)
        if fields.get("subject"):
            from crumbs.memories.subjects import SameSubject

            same_subject = SameSubject(change, fields, replaced + related.refined + related.coexisting)
            if same_subject.rivals:
                return conflict(change, same_subject.rivals)
            relations += linking(COEXISTS, same_subject.compatible, authority)
        if relations:
            fields["relations"] = tuple(relations)

        result = save(ctx, change, fields, replaced, hold=hold)
        result["contested"] = [memory.data(change.now) for memory in contested]
        result["reverses"] = _reversed(change, result["memory"])
        return result


def _reversed(change: Change, saved: MemoryData) -> list[MemoryData]:
    """Returns the active memories that the saved one probably reverses, and does not replace."""
    new = Memory(
        id=saved["id"],
        type=saved["type"],
        body=saved["body"],
        paths=tuple(saved["paths"]),
        applies_to=saved["applies_to"] or "",
        role=saved["role"] or "",
        relations=tuple(saved["relations"]),
        supersedes=tuple(saved["supersedes"]),
    )
    return [old.data(change.now) for old in reversed_by(new, change.catalog, change.now)]


class _Related:
    """Finds the existing memories that the arguments of `remember` name."""

    def __init__(
        self, ctx: Context, supersedes: Sequence[str], refines: Sequence[str], coexists: Sequence[str]
    ) -> None:
        self.superseded: list[Memory] = []
        self.refined: list[Memory] = []
        self.coexisting: list[Memory] = []
        # Most saves name none, and need not open the other stores.
        if supersedes or refines or coexists:
            with View(ctx) as view:
                self.superseded = without_repeats([view.find(ref) for ref in supersedes])
                self.refined = without_repeats([view.find(ref) for ref in refines])
                self.coexisting = without_repeats([view.find(ref) for ref in coexists])


def _choose_store(ctx: Context, scope: Scope | None, related: _Related, confirmed: bool) -> Store:
    """Returns the store of the scope. With no scope, it is the project's, unless a global memory is being replaced."""
    if related.superseded and not scope:
        scope = "global" if related.superseded[0].scope == "global" else None
    if scope == "team":
        if not confirmed and not is_overseen(ctx):
            raise CrumbsError(
                "A team memory is a file in the repository, made only when the user asks; ask them first."
            )
        for memory in related.refined + related.coexisting:
            if memory.scope != "team":
                raise CrumbsError(f"The team cannot see {memory.id}; share it first, or leave the relation out.")
    return store_for(ctx, scope)


def _complete_fields(
    ctx: Context, store: Store, given: MemoryFields, related: _Related, authority: Authority
) -> MemoryFields:
    """Returns the given fields, together with the inherited ones and the authority."""
    inherited: MemoryFields = {}
    if related.superseded:
        inherited = _inherited_from(related.superseded[0])
    fields = inherited | validate_for_store(ctx, store, Memory(**inherited), given, authority)
    fields["authority"] = authority

    is_global_rule = store.scope == "global" and fields.get("type") == "rule"
    if is_global_rule and authority == "user" and not is_overseen(ctx):
        # It goes to the inbox. The user stated this rule, so do not ask again once they accept it.
        fields.setdefault("policy", "always_auto")
    return with_branch(ctx, store, fields)


def _inherited_from(old: Memory) -> MemoryFields:
    """Returns the fields that a replacement takes over. Of the consent settings it takes only the strict ones."""
    values = {name: getattr(old, name) for name in _INHERITED_FIELDS}
    for name, strict_value in STRICT.items():
        if getattr(old, name) == strict_value:
            values[name] = strict_value
    return differences(Memory(), as_fields(values))


def _skills_with_same_name(change: Change, fields: MemoryFields) -> list[Memory]:
    """Returns the active skills that a new skill replaces. A skill's name is its title, and is unique in a store."""
    fields = change.clean_fields(fields)
    name = fields.get("title")
    if not name:
        name = title_from(fields["body"])
        if name.endswith("…"):  # A first line that was cut short is not a name.
            return []
    skills = [memory for memory in change.catalog.with_title(name) if memory.type == "skill"]
    return [skill for skill in skills if skill.status_at(change.now) == "active"]
