"""Making one memory of several. Their texts are kept word for word, and a repeated one only once."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from crumbs.base.text import encode
from crumbs.model.claim import DAYS_TO_RECHECK
from crumbs.model.edge import COEXISTS
from crumbs.model.fields import AUTHORITIES, names_merged
from crumbs.model.memory import MAX_TEXT_BYTES, Memory
from crumbs.review.comparing import goes_on_from, may_disagree, sentences
from crumbs.review.disputes import CONTRADICTS, related

_SAME = names_merged("same")
_SAME_OR_UNSET = names_merged("same or unset")
_UNITED = names_merged("united")


def keeper_first(memories: Sequence[Memory]) -> list[Memory]:
    """The user's own, else the oldest, which others are likeliest to link to."""
    return sorted(memories, key=lambda m: (AUTHORITIES.index(m.authority), m.created or "~", m.id, m.file))


def obstacle(memories: Sequence[Memory]) -> str:
    """Why they cannot be one memory; empty when they can."""
    differing = [key for key in _SAME if len({getattr(memory, key) for memory in memories}) > 1]
    differing += [key for key in _SAME_OR_UNSET if len({getattr(memory, key) for memory in memories} - {""}) > 1]
    differing += ["type"] * (len({memory.type for memory in memories} - {"fact"}) > 1)
    if differing:
        return f"they differ in `{differing[0]}`"
    ids = {memory.id for memory in memories}
    if any(ids.intersection(related(memory, CONTRADICTS, COEXISTS)) for memory in memories):
        return "a relation says that they are different facts"
    texts = [_whole(memory) for memory in _distinct(memories)]
    if any(may_disagree(*pair) for pair in combinations(texts, 2)):
        return "they may disagree, in a negation or a number"
    return "together they exceed 64 KB" if len(encode("\n\n".join(texts))) > MAX_TEXT_BYTES else ""


def are_repeats(memories: Sequence[Memory]) -> bool:
    """Whether one of them already says it all."""
    return len(_distinct(memories)) == 1


def takes_in_anothers_words(memories: Sequence[Memory]) -> bool:
    """Whether the user's memory would come to say what only an agent or an import has said."""
    return memories[0].authority == "user" and any(memory.authority != "user" for memory in _distinct(memories))


def merged(memories: Sequence[Memory]) -> dict[str, Any]:
    """The fields that change in the first."""
    keeper, ids = memories[0], [memory.id for memory in memories]
    fields: dict[str, Any] = {key: _united(memories, key) for key in _UNITED}
    fields |= {key: next(filter(None, (getattr(m, key) for m in memories)), "") for key in _SAME_OR_UNSET}
    fields |= {
        "type": next((memory.type for memory in memories if memory.type != "fact"), "fact"),
        "pinned": any(memory.pinned for memory in memories),
        "volatility": min((memory.volatility for memory in memories), key=lambda v: DAYS_TO_RECHECK[v] or float("inf")),
        "evidence": "; ".join(dict.fromkeys(memory.evidence for memory in memories if memory.evidence)),
        "relations": tuple(link for link in _united(memories, "relations") if link.get("to") not in ids),
        "supersedes": tuple(id for id in dict.fromkeys((*_united(memories, "supersedes"), *ids)) if id != keeper.id),
    }
    fields |= _words(memories)
    return {key: value for key, value in fields.items() if value != getattr(keeper, key)}


def _words(memories: Sequence[Memory]) -> dict[str, Any]:
    """What vouched for one text does not vouch for another."""
    texts = _distinct(memories)
    fields: dict[str, Any] = {
        "basis": texts[0].basis if len({memory.basis for memory in texts}) == 1 else "unverified",
        "verified": min(memory.verified for memory in texts),
        "confidence": min((m.confidence for m in texts if m.confidence is not None), default=None),
    }
    if len(texts) > 1:
        return fields | {"body": "\n\n".join(map(_whole, texts)), "title": "", "description": ""}
    return fields | {
        "body": texts[0].body,
        "title": next((memory.title for memory in memories if memory.has_own_title), texts[0].title),
        "description": next((memory.description for memory in memories if memory.description), ""),
    }


def _distinct(memories: Sequence[Memory]) -> list[Memory]:
    """Without those whose text another repeats. Under another title or description, a text is another fact."""
    said = {memory.file: sentences(memory.body) for memory in memories}
    kept: list[Memory] = []
    for memory in sorted(memories, key=lambda memory: -len(said[memory.file])):
        is_repeated = any(goes_on_from(said[other.file], said[memory.file]) for other in kept)
        if not is_repeated or _is_relabelled(memory, memories):
            kept.append(memory)
    return [memory for memory in memories if memory in kept]


def _is_relabelled(memory: Memory, memories: Sequence[Memory]) -> bool:
    title, description = _labels(memory)
    others = [_labels(other) for other in memories]
    return any((title and a and a != title) or (description and b and b != description) for a, b in others)


def _labels(memory: Memory) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return sentences(memory.title) if memory.has_own_title else (), sentences(memory.description)


def _whole(memory: Memory) -> str:
    labels = dict.fromkeys(label for label in (memory.title * memory.has_own_title, memory.description) if label)
    return "\n".join([*(label for label in labels if label not in memory.body), memory.body])


def _united(memories: Sequence[Memory], key: str) -> tuple[Any, ...]:
    return tuple({repr(value): value for memory in memories for value in getattr(memory, key)}.values())
