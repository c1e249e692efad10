"""Proposes as a goal the work that a conversation put off and left open. It needs no model, and in doubt finds none."""

from __future__ import annotations

import re
from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.distill.candidate import LONGEST_QUOTE, Candidate, comparable, holds_secret, quote_in
from crumbs.distill.standing import takes_back
from crumbs.distill.statements import Statement
from crumbs.distill.withdrawing import withdraw
from crumbs.distill.work import VERB, work_in
from crumbs.model.memory import Memory
from crumbs.model.negation import count_negations
from crumbs.store.layout import Store

_CONFIDENCE = 0.8

_PIECE_OF_WORK = r"(?:pr|mr|pull request|commit|change|patch|branch|session)"
_PUT_OFF = (
    r"(?:afterwards?|later(?: on| today| this week)?|tomorrow(?: morning)?|next week|(?:in the )?next session"
    rf"|(?:in|as) a follow[- ]?up(?: {_PIECE_OF_WORK})?"
    rf"|(?:in|as|on) (?:a (?:separate|later|future)|another|the next) {_PIECE_OF_WORK})"
)
_CLAUSE_START = r"(?:^|(?<=[,;] )|(?<= [-–—] )|(?<=—)|(?<=\band )|(?<=\bbut )|(?<=\bso ))(?:(?:ok|okay|then) )?"
_COMMITTING = r"(?:(?:i|we)(?:'ll| will)|(?:i'm|i am|we're|we are) going to|let'?s) (?:(?:also|then|still|just) )?"
_WORK = rf"(?P<work>{VERB} (?:(?! [-–—] )[^,;:—])+?)"
_CLAUSE_END = r"(?=\W*$|[,;—]| [-–] | \(| (?:since|because|so|and|but|to keep)\b)"
# These match "I'll add the index afterwards" and "Tomorrow we'll add the index".
_PROMISES = (
    re.compile(rf"(?i){_CLAUSE_START}{_COMMITTING}{_WORK},? {_PUT_OFF}{_CLAUSE_END}"),
    re.compile(rf"(?i){_CLAUSE_START}{_PUT_OFF},? {_COMMITTING}{_WORK}(?=[.!]*$|[,;—]| [-–] )"),
)
# Matches a question, an offer, a condition, a guess, or somebody's quoted words.
_NOT_COMMITTED = re.compile(
    r"(?i)[?\"“”|]|\b(?:if|unless|when(?:ever)?|once|whether|in case|assuming|provided|depending|otherwise|either|or"
    r"|maybe|perhaps|probably|possibly|hopefully|might|as needed|want me to|let me know|say the word|say|says|said)\b"
)
# Matches work that points at something outside the sentence, or that has a further clause which is what is put off.
_NOT_PLAIN = re.compile(
    r"(?i)\b(?:it|its|this|that|these|those|them|their|ones?|here|there|above|below|both|same|others?"
    r"|now|first|so|which|can|will|we|i|you|(?:for|until|till|by|from|and|then)$"
    rf"|to (?:{VERB}|be|use|call|run|read|check|fill|reuse))\b"
)


def promised_work(sentence: str) -> str:
    """Returns what the sentence promises, as an imperative, or "" if it is no promise."""
    plain = sentence.replace("’", "'")
    if len(plain) > LONGEST_QUOTE:
        return ""
    match = _PROMISES[0].search(plain) or _PROMISES[1].search(plain)
    if not match or _NOT_COMMITTED.search(plain):
        return ""
    work = match["work"]
    if _NOT_PLAIN.search(work) or count_negations(work) or holds_secret(sentence):
        return ""
    return f"{work[0].upper()}{work[1:]}."


def open_promises(said: Sequence[Statement], after: int = 0) -> list[Candidate]:
    """Returns the promises that nothing later in the conversation shows done. `after` is an offset in it."""
    found = []
    for place, statement in enumerate(said):
        if statement.end <= after or statement.is_commit or statement.is_in_passing:
            continue
        text = promised_work(statement.text)
        work = work_in(text)
        if not work:
            continue
        later = said[place + 1 :]
        is_taken_back = later and takes_back(later[0].text)
        if is_taken_back or any(other.shows_done(work) for other in later):
            continue
        found.append(
            Candidate("goal", text, statement.text, statement.speaker, _CONFIDENCE, must_wait=True, said=statement.time)
        )
    return found


def is_promise(memory: Memory) -> bool:
    return memory.type == "goal" and bool(promised_work(quote_in(memory.source)))


def withdraw_kept_promises(ctx: Context, store: Store, said: Sequence[Statement], conversation: str) -> None:
    """Takes out of the inbox the promises of this conversation that it has gone on to keep."""
    made = {comparable(statement.text) for statement in said if promised_work(statement.text)}
    kept = made - {comparable(promise.quote) for promise in open_promises(said)}
    if kept:
        withdraw(ctx, store, conversation, kept)
