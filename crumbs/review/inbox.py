"""Lists, accepts and rejects the proposals that wait for the user."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.core.view import View, reload
from crumbs.graph.proposals import accept_edge, edge_with_ends, inbox_entry
from crumbs.graph.writing import repoint
from crumbs.memories.saving import as_edit_of, retire, write_result
from crumbs.memories.validation import as_correction, validate_fields
from crumbs.model.edge import joined, proposed_edge
from crumbs.records.parts import parts_of
from crumbs.review import enforcing
from crumbs.review.proposers import proposers
from crumbs.review.waiting import waiting_proposals
from crumbs.store.change import Change, as_one_change
from crumbs.store.enforced import is_in_force
from crumbs.store.seen import joint_revision
from crumbs.sync.proposals import without_reason
from crumbs.trust.consent import confirm_accepted, policy_on_accept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.graph.results import ProposedEdge, RelateResult
    from crumbs.memories.results import WriteResult
    from crumbs.model.memory import Memory
    from crumbs.model.shapes import MemoryFields
    from crumbs.review.results import InboxDecisions, InboxList, ProposalData
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store


def inbox(ctx: Context) -> InboxList:
    result: InboxList = {"memories": [], "to_enforce": []}
    with View(ctx) as view:
        result["memories"] = entries_for(view, waiting_proposals(view))
        result["to_enforce"] = [memory.data(view.now) for memory in enforcing.undecided(ctx, view)]
    return result


def entries_for(view: View, proposals: Sequence[Memory]) -> list[ProposalData | ProposedEdge]:
    """Returns the proposals as the inbox lists them, each with the agent that made it."""
    agents = proposers(view, proposals)
    entries = [entry_for(view, proposal) for proposal in proposals]
    for entry in entries:
        entry["proposed_by"] = agents.get(entry["path"])
    return entries


def entry_for(view: View, proposal: Memory) -> ProposalData | ProposedEdge:
    """Returns a proposal as the inbox lists it. Its revision also covers the memories that it would retire."""
    entry: ProposalData | ProposedEdge
    if proposed_edge(proposal):
        entry = inbox_entry(view, proposal)
    else:
        entry = {
            **proposal.data(view.now),
            "awaiting": [old.data(view.now) for old in _targets_in(view, proposal)],
            "proposed_by": None,
            "closes": [goal.data(view.now) for goal in _goals_closed(_catalog_of(view, proposal), proposal)],
        }
    entry["revision"] = joint_revision(entry, entry["awaiting"])
    return entry


def accept(
    ctx: Context, refs: Sequence[str] = (), *, all: bool = False, keep_both: bool = False, **details: object
) -> InboxDecisions:
    """Accepts proposals. With `keep_both` they replace nothing.

    `details` correct one proposal, and are those that `validate_fields` takes.
    """
    corrections = validate_fields(ctx, **details)
    if corrections and (all or len(refs) != 1):
        raise UsageError("A correction applies to one proposal; name just that one.")
    ctx = as_one_change(ctx)
    with View(ctx) as view:
        chosen = _chosen(ctx, view, "accept", refs, all)
        left = [proposal for proposal in chosen if all and touches_enforced(ctx, view, proposal)]
    chosen = [proposal for proposal in chosen if proposal not in left]
    rules = [memory for memory in chosen if memory.status == "active"]
    if rules and corrections:
        raise UsageError(f"{rules[0].id} is no proposal, so it is enforced only as it stands; edit it first.")
    chosen = [memory for memory in chosen if memory.status == "pending"]
    edges = [proposal for proposal in chosen if proposed_edge(proposal)]
    others = [proposal for proposal in chosen if not proposed_edge(proposal)]
    _check_edges(edges, corrections, keep_both)
    decisions: InboxDecisions = {"results": []}
    if left:
        decisions["left"] = [proposal.data(view.now) for proposal in left]
    decisions["results"] += enforcing.decide_on(ctx, rules, approves=True)
    successors: dict[str, str] = {}
    accepted = []
    by_store = _by_store(view, others)
    for store, proposals in by_store.items():
        with Change(ctx, store, "accept") as change:
            for proposal in proposals:
                proposal = reload(change.catalog, proposal)
                if keep_both:
                    proposal = _replacing_nothing(change, proposal)
                if proposal.forgets:
                    decisions["results"].append(_accept_forgetting(change, proposal))
                else:
                    memory, result = _accept_memory(change, proposal, corrections, successors)
                    accepted.append(memory)
                    decisions["results"].append(result)
    confirm_accepted(ctx, accepted)
    if successors:
        repoint(ctx, successors, "accept", also_in={store.root for store in by_store})
        with View(ctx) as view:
            edges = [view.find(proposal.id) for proposal in edges]
    # Relations come last, since their ends may have been among the proposals.
    for proposal in edges:
        decisions["results"].append(accept_edge(ctx, proposal))
    return decisions


def touches_enforced(ctx: Context, view: View, proposal: Memory) -> bool:
    """Such a proposal may weaken a guard, so it is accepted only by name."""
    targets = [view.with_id(id) for id in (*proposal.supersedes, *proposal.forgets)]
    return any(target and is_in_force(ctx, target) for target in targets)


def _check_edges(edges: Sequence[Memory], corrections: MemoryFields, keep_both: bool) -> None:
    """Refuses the options that make no sense for a proposed relation."""
    for proposal in edges:
        if corrections:
            raise UsageError(f"{proposal.id} proposes a relation, which has no such fields; accept it as it is.")
        relation = proposed_edge(proposal) or {}
        if keep_both and relation.get("predicate") == "supersedes":
            raise CrumbsError(f"{proposal.id} only asks to replace a memory; reject it to keep both.")


def _replacing_nothing(change: Change, proposal: Memory) -> Memory:
    if proposal.forgets:
        raise CrumbsError(f"{proposal.id} only asks to forget a memory; reject it to keep that memory.")
    return change.update(proposal, supersedes=())


def _accept_memory(
    change: Change, proposal: Memory, corrections: MemoryFields, successors: dict[str, str]
) -> tuple[Memory, WriteResult]:
    """Makes the proposal the user's own active memory.

    If it is an edit of another, it takes over that one's relations, and `successors` gets the old id with the new.
    """
    targets = _remaining_targets(change, proposal)
    fields: MemoryFields = {"description": without_reason(proposal.description)}
    fields.update(as_correction(proposal, corrections))
    fields["status"] = "active"
    fields["authority"] = "user"
    fields["confidence"] = None
    for old in targets:
        if proposal.source == as_edit_of(old):
            successors[old.id] = proposal.id
            fields["relations"] = joined(old.relations, proposal.relations)
    fields.update(policy_on_accept(proposal, corrections))
    memory = change.update(proposal, **fields)
    for goal in _goals_closed(change.catalog, proposal):
        if change.read(goal.file) is not None:  # An earlier proposal of the same change may have closed it.
            change.update(goal, status="archived", updated=change.now)
    return memory, write_result("accepted", change, memory, superseded=retire(change, targets))


def _accept_forgetting(change: Change, proposal: Memory) -> WriteResult:
    targets = _remaining_targets(change, proposal)
    change.erase(proposal)
    forgotten = [change.update(old, status="deleted", updated=change.now) for old in targets]
    if not forgotten:
        return write_result("unchanged", change, proposal)
    return write_result("forgotten", change, forgotten[0])


def reject(ctx: Context, refs: Sequence[str] = (), *, all: bool = False) -> InboxDecisions:
    """Rejects proposals. They stay in the archive, which is how distillation knows not to repeat them."""
    with View(ctx) as view:
        chosen = _chosen(ctx, view, "reject", refs, all)
        edges = {proposal.id: edge_with_ends(view, proposal) for proposal in chosen if proposed_edge(proposal)}
    ctx = as_one_change(ctx)
    decisions: InboxDecisions = {"results": []}
    rules = [memory for memory in chosen if memory.status == "active"]
    decisions["results"] += enforcing.decide_on(ctx, rules, approves=False)
    chosen = [memory for memory in chosen if memory.status == "pending"]
    for store, proposals in _by_store(view, chosen).items():
        with Change(ctx, store, "reject") as change:
            for proposal in proposals:
                proposal = reload(change.catalog, proposal)
                rejected = change.update(proposal, status="deleted", supersedes=(), updated=change.now)
                result = write_result("rejected", change, rejected)
                if edge := edges.get(proposal.id):
                    with_edge: RelateResult = {**result, **edge}
                    decisions["results"].append(with_edge)
                else:
                    decisions["results"].append(result)
    return decisions


def _chosen(ctx: Context, view: View, action: str, refs: Sequence[str], all: bool) -> list[Memory]:
    """Returns proposals, and any rule that is named so as to decide on enforcing it."""
    if (refs and all) or not (refs or all):
        raise UsageError(f"Name the proposals to {action}, or pass --all; `crumbs inbox` lists them.")
    chosen = [view.find(ref, ("pending",)) for ref in refs]
    if all:
        chosen += waiting_proposals(view)
    for memory in chosen:
        if memory.status != "pending" and not enforcing.can_be_decided(memory):
            raise CrumbsError(f"{memory.id} is {memory.status}, not a proposal; `crumbs inbox` lists those.")
        if ctx.seen and memory.status == "pending":
            ctx.seen.check_proposal(memory, entry_for(view, memory))
            ctx.seen.hold(_targets_in(view, memory), view.now)
    distinct = {memory.path: memory for memory in chosen}
    return list(distinct.values())


def _by_store(view: View, proposals: Sequence[Memory]) -> dict[Store, list[Memory]]:
    groups = {}
    for catalog in view.catalogs:
        if group := [proposal for proposal in proposals if proposal.root == catalog.store.root]:
            groups[catalog.store] = group
    return groups


def _targets_in(view: View, proposal: Memory) -> list[Memory]:
    return _targets(_catalog_of(view, proposal), proposal)


def _catalog_of(view: View, proposal: Memory) -> Catalog:
    return next(catalog for catalog in view.catalogs if catalog.store.root == proposal.root)


def _goals_closed(catalog: Catalog, proposal: Memory) -> list[Memory]:
    """Returns the active goals that a session record reports as done. They are archived when it is accepted."""
    if proposal.type != "session":
        return []
    return [goal for role, goal in parts_of(proposal, catalog.with_id) if role == "done" and goal.status == "active"]


def _targets(catalog: Catalog, proposal: Memory) -> list[Memory]:
    """Returns the active memories that the proposal would replace or forget."""
    targets = []
    for id in (*proposal.supersedes, *proposal.forgets):
        targets += [memory for memory in catalog.with_id(id) if memory.status == "active"]
    return targets


def _remaining_targets(change: Change, proposal: Memory) -> list[Memory]:
    """Returns the targets that no earlier proposal of the same change has retired."""
    return [target for target in _targets(change.catalog, proposal) if change.read(target.file) is not None]
