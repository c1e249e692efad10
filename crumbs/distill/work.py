"""Reads a piece of work from English words such as "add the index", and tells whether a sentence reports it done."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from crumbs.distill.standing import without_lead_in
from crumbs.model.negation import count_negations
from crumbs.model.stem import stem
from crumbs.model.terms import terms

# Between commas stand verbs of one sense. Verbs such as "look" and "think" are left out, since they leave no result.
_SENSES = """
    add create write implement introduce build, remove delete drop, fix repair resolve correct address handle,
    update upgrade bump refresh regenerate, move migrate port convert switch, replace swap, rename, document,
    refactor clean tidy simplify rewrite rework, extract split, merge consolidate deduplicate, optimise optimize,
    enable, disable, revert, deprecate, backfill, rotate, deploy release publish ship, configure wire, translate
"""
_SENSE_OF = {verb: group.split()[0] for group in _SENSES.split(",") for verb in group.split()}
_SENSE_OF_STEM = {stem(verb): sense for verb, sense in _SENSE_OF.items()}
VERB = rf"(?:{'|'.join(_SENSE_OF)})(?![\w-])"

_PAST = r"(?:[a-z]+ed|(?:re)?wrote|(?:re)?written|built|split)"
_ADVERBS = r"(?:(?:also|now|just|already|then|finally|successfully) )*"
# Matches "Added the index" and "I've also added the index".
_ACTIVE = re.compile(rf"(?i)(?:(?:i|we)(?:'ve| have)? )?{_ADVERBS}(?P<verb>{_PAST}) (?P<object>.+)")
# Matches "The index has been added".
_PASSIVE = re.compile(
    rf"(?i)(?P<object>.+?) (?:ha(?:s|ve) {_ADVERBS}been|was|were|(?:is|are) now) {_ADVERBS}(?P<verb>{_PAST})\b"
    r"(?P<rest>.*)"
)
_IMPERATIVE = re.compile(rf"(?i)(?P<verb>{VERB}) (?P<object>.+)")
_CLAUSE_BREAK = re.compile(rf"(?i)[;:,] | [-–—] | (?:and|but|then) (?=(?:i |we |i've |we've )?{_ADVERBS}{_PAST} )")
_HASH_AND_LABEL = re.compile(r"(?:[0-9a-f]{7,40} )?(?:[\w/-]+(?:\([^)]*\))?!?: )?")
# With one of these, the work is only supposed, to come, partly done or taken back.
_UNSURE = re.compile(
    r"(?i)\?|'ll\b|^\W*(?:when|after|before)\b|\b(?:if|once|unless|until|whether|will|would|should|could|might|yet"
    r"|nothing|none|neither|later|afterwards?|partly|partially|half|wip|reverted|undid|rolled back)\b"
)
# To add one of these about the work is not to do the work.
_STAND_INS = frozenset(terms("todo fixme goal task issue ticket reminder note comment plan step stub placeholder test"))
# These say too little to tell one piece of work from another.
_VAGUE = frozenset(
    terms(
        "test tests doc docs documentation code file thing stuff rest remaining issue bug problem error change fix one "
        "two few new old proper properly real up out everything anything something comment part bit detail support "
        "pr draft commit plan following functionality feature logic"
    )
)
_FILLER = frozenset(terms("up out new proper properly remaining"))
_LEAST_SHARED_PART = 0.75
_WORDS_NEAR_VERB = 2  # Work with one telling word must have it among the first so many that follow the verb.


class Work(NamedTuple):
    """`words` are the telling words of what is worked on, in order."""

    sense: str
    words: tuple[str, ...]
    negations: int


def work_in(text: str) -> Work | None:
    """Returns the work that an imperative asks for, or None if it is none or is too vague to be recognised."""
    match = _IMPERATIVE.match(text)
    if not match:
        return None
    work = _work(match["verb"], match["object"], text)
    is_vague = all(word in _VAGUE or word.isdigit() for word in work.words)
    return None if is_vague else work


def reported_in(sentence: str) -> Iterator[Work]:
    """Yields the work that a sentence reports in the past tense."""
    plain = sentence.replace("’", "'")
    if _UNSURE.search(plain):
        return
    for clause in _CLAUSE_BREAK.split(plain):
        clause = without_lead_in(re.sub(r"^\W+", "", clause))
        if active := _ACTIVE.match(clause):
            yield _work(active["verb"], active["object"], plain)
        elif passive := _PASSIVE.match(clause):
            yield _work(passive["verb"], passive["object"] + passive["rest"], plain)


def committed_in(commit: str) -> Iterator[Work]:
    """Yields the work that a commit's subject names. By custom that is an imperative, though the work is done."""
    subject = _HASH_AND_LABEL.sub("", commit, count=1)
    if _UNSURE.search(commit):
        return
    if match := _IMPERATIVE.match(subject):
        yield _work(match["verb"], match["object"], subject)
    else:
        yield from reported_in(subject)


def settles(done: Work, wanted: Work) -> bool:
    if done.sense != wanted.sense or done.negations != wanted.negations:
        return False
    if _STAND_INS.intersection(done.words) - set(wanted.words):
        return False
    if len(wanted.words) == 1:
        return wanted.words[0] in done.words[:_WORDS_NEAR_VERB]
    shared = set(wanted.words) & set(done.words)
    return len(shared) >= _LEAST_SHARED_PART * len(wanted.words)


def _work(verb: str, worked_on: str, sentence: str) -> Work:
    words = dict.fromkeys(term for term in terms(worked_on) if term not in _FILLER)
    return Work(_SENSE_OF_STEM.get(stem(verb.lower()), ""), tuple(words), count_negations(sentence))
