"""Finds the memories that match a prompt so well that they are given without being asked for.

The evidence for a match is the sum of the rarities of the prompt's terms that it has.
"""

from __future__ import annotations

from crumbs.model.terms import terms
from crumbs.search.rank import HITS_JUDGED, rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.model.memory import Memory
    from crumbs.search.question import QueryTerm, Question
    from crumbs.search.rank import Hit
    from crumbs.store.catalog import Catalog

_NEAR_THE_BEST = 0.75  # As a share of the best score.
SHORT_TEXT = 500  # In characters, as are the next two.
_OPENING = 200
_LONGEST_READ = 8000
_EVIDENCE_FOR_ONE_WORD = 2.5
_EVIDENCE_FOR_SEVERAL = 5
_MUCH_EVIDENCE = 6.0  # Two words that few memories have, or three that more do.
_SHARE_AT_THE_TOP = 0.36  # Of the prompt's weight. A word in the title counts twice.
_SHARE_IN_A_SENTENCE = 0.65
_ASKING = (" how ", " where ", " which ", " when ", " who ", " what is ", " what are ", " what do ")


def strong(
    prompt: str,
    catalogs: Sequence[Catalog],
    keep: Callable[[Memory], bool],
    limit: int,
    now: str,
    standing: Callable[[Memory], dict[str, float]] | None = None,
) -> list[Memory]:
    ranking = rank(prompt, catalogs, keep, max(limit, HITS_JUDGED), now, is_hurried=True, standing=standing)
    found = []
    for hit in ranking.hits:
        is_near_the_best = hit.score >= _NEAR_THE_BEST * ranking.hits[0].score
        if is_near_the_best and _is_strong(hit, ranking.question) and _is_about(hit.memory, ranking.question):
            found.append(hit.memory)
        if len(found) == limit:
            break
    return found


def _is_strong(hit: Hit, question: Question) -> bool:
    """True if the memory answers much of the prompt, or the prompt names much of what the memory is about."""
    exact = [query for query in hit.content_terms if hit.fits[query] == 1]
    evidence = hit.density * sum(query.rarity * hit.fits[query] for query in hit.content_terms)
    if not exact:
        return False
    if len(exact) == 1:
        return evidence >= _EVIDENCE_FOR_ONE_WORD and _is_one_word_enough(exact[0].word, hit, question)
    if evidence < _EVIDENCE_FOR_SEVERAL:
        return False
    share = hit.signals["share of the question"]
    if share >= 0.45 or (share >= 0.25 and _count_words(exact) >= 4):
        return True
    return names_keyword(hit) or _names_half_of_title(hit) or _names_subject(question, hit.memory)


def _is_one_word_enough(word: str, hit: Hit, question: Question) -> bool:
    """One word is enough in "how do we deploy?", but not in "stop" or "fix it"."""
    asked = _count_words(question.content_terms)
    if asked == 1 and question.phrase.startswith(_ASKING) and hit.signals["opening words"] > 0:
        return True
    if asked <= 2 and names_keyword(hit):
        return True
    return asked <= 4 and is_name(word, hit.memory)


def _is_about(memory: Memory, question: Question) -> bool:
    """A long note has most of a prompt's words somewhere, so they must stand at its top, or in one sentence."""
    if len(memory.body) <= SHORT_TEXT:
        return True
    asked = question.content_terms
    total = sum(query.rarity for query in asked)
    fewest_words = min(2, _count_words(asked))

    def evidence_in(text: str) -> float:
        found = _present_in(text, asked)
        if _count_words(found) < fewest_words:
            return 0.0
        return sum(query.rarity for query in found)

    title = " ".join([memory.title, memory.subject, *memory.keywords, *memory.tags])
    at_top = evidence_in(f"{title} {memory.description or memory.body[:_OPENING]}")
    in_title = sum(query.rarity for query in _present_in(title, asked))
    if at_top >= _MUCH_EVIDENCE or (at_top > 0 and at_top + in_title >= _SHARE_AT_THE_TOP * total):
        return True
    sentences = memory.body[:_LONGEST_READ].replace("\n-", ". ").replace("\n\n", ". ").split(". ")
    short_sentences = [sentence for sentence in sentences if len(sentence) <= SHORT_TEXT]
    return any(evidence_in(sentence) >= _SHARE_IN_A_SENTENCE * total for sentence in short_sentences)


def _present_in(text: str, asked: list[QueryTerm]) -> list[QueryTerm]:
    present = set(terms(text))
    return [query for query in asked if query.term in present]


def _count_words(queries: list[QueryTerm]) -> int:
    """Counts the words that these terms come from. An identifier is one word with several terms."""
    return len({query.word for query in queries})


def names_keyword(hit: Hit) -> bool:
    """True if the prompt has all the terms of one of the memory's keywords."""
    for keyword in hit.memory.keywords:
        its_terms = set(terms(keyword))
        if its_terms and its_terms <= hit.terms:
            return True
    return False


def _names_half_of_title(hit: Hit) -> bool:
    title = set(terms(hit.memory.title))
    named = {term for query in hit.content_terms for term in query.accepted if term in title}
    return 2 * len(named) >= max(3, len(title))


def is_name(word: str, memory: Memory) -> bool:
    """True if the title spells the word as a name: `CORS`, `WeasyPrint`, or `Redis` inside a sentence."""
    starts_sentence = True
    for token in memory.title.split():
        name = token.strip(".,;:!?()`'\"")
        if len(name) > 3 and name.lower() == word.lower():
            has_inner_capital = name[1:] != name[1:].lower()
            return has_inner_capital or (name[0].isupper() and not starts_sentence)
        starts_sentence = token[-1] in ".:!?"
    return False


def _names_subject(question: Question, memory: Memory) -> bool:
    """True if the prompt has the title's first two words side by side, as in "add a feature flag"."""
    opening = terms(memory.title)[:2]
    asked = [query.term if query.is_content else "" for query in question.terms]
    return any(asked[start : start + 2] == opening for start in range(len(asked) - 1))
