"""Decides whether the stores say anything about a question, or only share some words with it by chance."""

from __future__ import annotations

from crumbs.model.terms import terms
from crumbs.search.rank import HITS_JUDGED
from crumbs.search.strong import SHORT_TEXT, is_name, names_keyword

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.search.question import QueryTerm, Question
    from crumbs.search.rank import Hit, Ranking

_SHARE_AT_THE_TOP = 0.25  # Of the question's words.
_WORDS_AT_THE_TOP = 3  # This many are enough however long the question is.
_SHARE_ANYWHERE = 0.4  # Of the question's weight, in which rare words count for more.


def is_answered(ranking: Ranking) -> bool:
    """True if one of the best hits is convincing. The weaker ones are then worth showing beside it."""
    question = ranking.question
    if len({query.word for query in question.content_terms}) <= 2:  # It looks something up, as a grep would.
        return True
    return any(_is_convincing(hit, question) for hit in ranking.hits[:HITS_JUDGED])


def _is_convincing(hit: Hit, question: Question) -> bool:
    if hit.is_close_in_meaning or hit.is_from_the_period or names_keyword(hit):
        return True
    weight = sum(query.worth * query.rarity * fit for query, fit in hit.fits.items())
    if weight >= _SHARE_ANYWHERE * question.weight:
        return True
    at_top = _asked_at_the_top(hit)
    worth = sum(query.worth * hit.fits[query] for query in at_top)
    if worth >= min(_WORDS_AT_THE_TOP, _SHARE_AT_THE_TOP * question.total_worth):
        return True
    return any(_is_shared_name(query, hit, question) for query in at_top)


def _asked_at_the_top(hit: Hit) -> list[QueryTerm]:
    """Returns the question's terms that stand in a long note's headline, or anywhere in a short one."""
    if len(hit.memory.body) <= SHORT_TEXT:
        return list(hit.fits)
    headline = terms(hit.headline)
    return [query for query in hit.fits if query.accepted.keys() & headline]


def _is_shared_name(query: QueryTerm, hit: Hit, question: Question) -> bool:
    """True if the question or the title spells the word as a name, as in "why did we move away from Celery?"."""
    if not query.is_content or hit.fits[query] < 1:
        return False
    is_capitalised = query.word[:1].isupper() and not question.phrase.startswith(f" {query.word.lower()} ")
    return is_capitalised or is_name(query.word, hit.memory)
