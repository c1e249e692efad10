"""Tells a match that is worth interrupting for from one that merely ranks first."""

from __future__ import annotations

from crumbs.model.terms import terms
from crumbs.search.rank import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.model.memory import Memory
    from crumbs.search.question import Question
    from crumbs.search.rank import Hit
    from crumbs.store.catalog import Catalog

_NEAR_THE_BEST = 0.75
_SHORT_TEXT = 500  # In characters, as are the next two.
_OPENING = 200
_LONGEST_READ = 8000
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
    ranking = rank(prompt, catalogs, keep, limit, now, is_hurried=True, standing=standing)
    close = (hit for hit in ranking.hits if hit.score >= _NEAR_THE_BEST * ranking.hits[0].score)
    question = ranking.question
    return [hit.memory for hit in close if _is_strong(hit, question) and _is_about(hit.memory, question)]


def _is_about(memory: Memory, question: Question) -> bool:
    """A long note has most of a prompt's words somewhere, so they must stand at its top, or in one sentence."""
    if len(memory.body) <= _SHORT_TEXT:
        return True
    asked = [want for want in question.wants if want.is_content]
    total = sum(want.rarity for want in asked)
    fewest_words = min(2, len({want.word for want in asked}))

    def evidence(text: str) -> float:
        present = set(terms(text))
        found = [want for want in asked if want.term in present]
        return sum(want.rarity for want in found) if len({want.word for want in found}) >= fewest_words else 0.0

    title = " ".join([memory.title, memory.subject, *memory.keywords, *memory.tags])
    at_top = evidence(f"{title} {memory.description or memory.body[:_OPENING]}")
    in_title = sum(want.rarity for want in asked if want.term in terms(title))
    if at_top >= _MUCH_EVIDENCE or (at_top and at_top + in_title >= _SHARE_AT_THE_TOP * total):
        return True
    sentences = memory.body[:_LONGEST_READ].replace("\n-", ". ").replace("\n\n", ". ").split(". ")
    return any(len(one) <= _SHORT_TEXT and evidence(one) >= _SHARE_IN_A_SENTENCE * total for one in sentences)


def _is_strong(hit: Hit, question: Question) -> bool:
    """The memory answers much of the prompt, or the prompt names much of what the memory is about."""
    exact = [want for want in hit.content if hit.fits[want] == 1]
    words, asked = len({want.word for want in exact}), len({want.word for want in question.wants if want.is_content})
    evidence = hit.density * sum(want.rarity * hit.fits[want] for want in hit.content)
    keywords = (set(terms(keyword)) for keyword in hit.memory.keywords)
    names_keyword = any(keyword and keyword <= hit.terms for keyword in keywords)
    share = hit.signals["share of the question"]
    if len(exact) < 2:
        # One word is enough in "how do we deploy?", but not in "stop" or "fix it".
        is_asked_about = asked == 1 and question.phrase.startswith(_ASKING) and hit.signals["opening words"] > 0
        is_named = (names_keyword and asked <= 2) or (words == 1 and asked <= 4 and _is_name(exact[0].word, hit.memory))
        return words == 1 and evidence >= 2.5 and (is_asked_about or is_named)
    is_named = names_keyword or hit.signals["share of the title"] >= 0.5 or _names_subject(question, hit.memory)
    return evidence >= 5 and (share >= 0.45 or is_named or (words >= 4 and share >= 0.25))


def _is_name(word: str, memory: Memory) -> bool:
    """Whether the title spells the word as a name: `CORS`, `WeasyPrint`, or `Redis` inside a sentence."""
    spelt = memory.title.split()
    for before, token in zip([".", *spelt], spelt, strict=False):
        name = token.strip(".,;:!?()`'\"")
        if len(name) > 3 and name.lower() == word.lower():
            return name[1:] != name[1:].lower() or (name[0].isupper() and before[-1] not in ".:!?")
    return False


def _names_subject(question: Question, memory: Memory) -> bool:
    """Whether the prompt has the title's first two words side by side, as in "add a feature flag"."""
    opening = terms(memory.title)[:2]
    asked = [want.term if want.is_content else "" for want in question.wants]
    return len(opening) == 2 and any(asked[n : n + 2] == opening for n in range(len(asked) - 1))
