"""Planning how to organize a store."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.base.text import decode, one_line, without_surrogates
from crumbs.core.stores import store_for
from crumbs.core.view import View
from crumbs.model.memory import Memory, newest_first, title_from
from crumbs.model.terms import plain, terms
from crumbs.review.advice import advice, within_room
from crumbs.review.merging import takes_in_anothers_words
from crumbs.review.plan import Plan, compatible, save_plan, saved_plan, version_of
from crumbs.review.rules import local_steps
from crumbs.review.steps import PlanStep
from crumbs.review.wording import cards
from crumbs.search.corpus import Corpus
from crumbs.store.layout import Store

_MOST_ITEMS = 100
_MOST_RELEVANT = 200
_LONGEST_INSTRUCTION = 2000


def organize(ctx: Context, instruction: str = "", *, scope: str | None = None, model: bool = False) -> dict[str, Any]:
    """Makes a plan and saves it. An `instruction` implies the `model`, and leaves the local rules out."""
    instruction = redact(one_line(without_surrogates(instruction)))[0]
    if len(instruction) > _LONGEST_INSTRUCTION:
        raise UsageError(f"The instruction has {len(instruction):,} characters; keep it to {_LONGEST_INSTRUCTION:,}.")
    with View(ctx, scope or "project") as view:
        stock = Stock(ctx, view, scope)
        plan = _with_model(ctx, stock, instruction) if model or instruction else stock.local_plan()
        return stock.described(plan, is_saved=bool(stock.memories) and save_plan(stock.store, plan))


def current_plan(ctx: Context, *, scope: str | None = None) -> dict[str, Any]:
    """The saved plan while it holds, else what the local rules propose. Saves nothing and asks no model."""
    with View(ctx, scope or "project") as view:
        stock = Stock(ctx, view, scope)
        plan = saved_plan(stock.store)
        if plan and plan.steps and plan.version == stock.version:
            return stock.described(plan, is_saved=True)
        return stock.described(stock.local_plan(), is_saved=False)


class Stock:
    """One store's memories, by file, as plans see them."""

    def __init__(self, ctx: Context, view: View, scope: str | None) -> None:
        self._ctx, self.view, self.store = ctx, view, store_for(ctx, scope)
        self.memories = {memory.file: memory for catalog in view.catalogs for memory in catalog.everything()}
        self.active = [memory for memory in self.memories.values() if memory.status_at(view.now) == "active"]
        self.version = version_of(self.memories.values(), view.now)

    def local_plan(self) -> Plan:
        return self.plan_of(self.local_steps())

    def local_steps(self) -> list[PlanStep]:
        dismissed = set(decode(files.read(dismissed_path(self._ctx, self.store)) or b"").split())
        return [step for step in local_steps(self.active) if step.id(self.of(step)) not in dismissed]

    def plan_of(self, steps: Iterable[PlanStep]) -> Plan:
        kept, waiting = compatible(step for step in steps if not self.objection(step))
        return Plan(self.version, tuple(kept[:_MOST_ITEMS]), waiting + len(kept[_MOST_ITEMS:]))

    def of(self, step: PlanStep) -> list[Memory]:
        return [self.memories[file] for file in step.files]

    def objection(self, step: PlanStep) -> str:
        """Why this store cannot take a step; empty when it can."""
        if step.type == "preference" and self.store.scope == "team":
            return "a preference is personal"
        if step.action == "split" and step.title.casefold() in self._titles:
            return "a memory has that title already"
        if step.rewrites and any(map(self._is_in_doubt, self.of(step))):
            return "it is disputed or reported, which comes first"
        return ""

    def described(self, plan: Plan, *, is_saved: bool) -> dict[str, Any]:
        return {
            "outcome": "planned",
            "plan": plan.id,
            "scope": self.store.scope,
            "saved": is_saved,
            "items": [self._item(id, step) for id, step in plan.items(self.memories).items()],
            "more": plan.more,
            "instruction": plan.instruction or None,
            "backend": plan.backend or None,
            "considered": plan.considered if plan.backend else len(self.active),
            "active": len(self.active),
            "dropped": list(plan.dropped),
        }

    def _item(self, id: str, step: PlanStep) -> dict[str, Any]:
        memories, now = self.of(step), self.view.now
        changes, added = step.effect(memories)
        changed = [memory.replace(**fields) for memory, fields in zip(memories, changes, strict=True)]
        staying = [m.replace(title=m.title or title_from(m.body)) for m in (*changed, *added) if m.status == "active"]
        before = [memory.data(now) for memory in memories]
        is_mixed = step.action == "merge" and takes_in_anothers_words(memories)
        return {
            "id": id,
            "action": step.action,
            "summary": step.summary(memories),
            "reason": step.reason + " It adds words that are not the user's to a memory that is." * is_mixed,
            "memories": before,
            "before": cards(before),
            "after": cards([memory.data(now) for memory in staying]),
        }

    def _is_in_doubt(self, memory: Memory) -> bool:
        """Rewriting it would wipe out the doubt without answering it."""
        marks = self.view.data(memory)["marks"]
        return memory.id in self._awaited or any(mark.startswith(("contested", "reported")) for mark in marks)

    @cached_property
    def _awaited(self) -> set[str]:
        return {id for m in self.memories.values() if m.status == "pending" for id in (*m.supersedes, *m.forgets)}

    @cached_property
    def _titles(self) -> set[str]:
        return {memory.title.casefold() for memory in self.active}


def dismissed_path(ctx: Context, store: Store) -> str:
    return ctx.state("organize", store.key + ".txt")


def _with_model(ctx: Context, stock: Stock, instruction: str) -> Plan:
    from crumbs.llm.backends import ask, chosen_models

    if not chosen_models(ctx):
        raise CrumbsError(
            "This needs a model, and no backend is chosen; see `crumbs backend --help`, "
            "or run `crumbs organize` alone for the local rules."
        )
    if not (shown := within_room(_by_relevance(stock, instruction))):
        return stock.local_plan()
    (steps, dropped), backend = ask(ctx, advice(shown, instruction))
    dropped += [
        f"No {step.action} of {', '.join(memory.id for memory in stock.of(step))}: {why}."
        for step in steps
        if (why := stock.objection(step))
    ]
    plan = stock.plan_of([*steps, *(() if instruction else stock.local_steps())])
    return replace(plan, instruction=instruction, backend=backend, considered=len(shown), dropped=tuple(dropped))


def _by_relevance(stock: Stock, instruction: str) -> list[Memory]:
    """What the instruction names, what has any of its words, then the newest. Most of its words are in no memory."""
    names, corpus = set(plain(instruction).split()), Corpus(stock.view.catalogs)
    corpus.look_up(words := terms(instruction))
    gains = {term: corpus.rarity(term) for term in words}
    found = corpus.candidates(gains, lambda memory: memory.status_at(stock.view.now) == "active", _MOST_RELEVANT)
    found.sort(key=lambda one: -sum(gains[term] * strength for term, strength in one.strengths.items()))
    first = [*(memory for memory in stock.active if memory.id in names), *(one.memory for one in found)]
    return list({memory.file: memory for memory in (*first, *newest_first(stock.active))}.values())
