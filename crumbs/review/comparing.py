"""Comparing what two texts say, cautiously. Order, negation, numbers and symbols always count."""

from __future__ import annotations

import re

from crumbs.model.terms import terms

_BOUNDARY = re.compile(r"(?<=[.!])\s+|(?<=。)|\n\s*\n")
_PLAIN_WORD = re.compile(r"(?:\*\*)?([^\W\d_]{2,}(?:'[a-z]+)?)(?:\*\*)?([,;:?]?)")
_NEGATION = re.compile(r"\b(?:no|not|never|without|cannot|dont|avoid|stop|disabled?)\b|n['’]t\b|[不没别勿]", re.I)
_TURN = re.compile(r"\b(?:but|except|unless|however|until|instead|only|now|wrong|false|outdated|obsolete)\b", re.I)
_QUANTITY = re.compile(r"\d+(?:[.,:]\d+)*|[<>!=]=|[<>]|\b(?:before|after|more|less)\b", re.I)
_FILLER = frozenset(terms("always never avoid stop without cannot enable disable longer"))
_MOST_COMPARED = 200


def sentences(text: str) -> tuple[str, ...]:
    """Equal for texts that differ only in spacing, bold, a word's first capital, "the" and full stops."""
    if "```" in text or "\n " in text or "\n\t" in text:
        return (text,)  # In code, spacing and case carry meaning.
    parts = text.split("`")
    parts[1::2] = [code.encode("utf-8", "replace").hex() + "0" for code in parts[1::2]]
    return tuple(filter(None, map(_plain, _BOUNDARY.split("`".join(parts).replace("’", "'")))))


def goes_on_from(longer: tuple[str, ...], shorter: tuple[str, ...]) -> bool:
    """Whether it has the shorter text at its start, and takes none of that back."""
    rest = " ".join(longer[len(shorter) :])
    return longer[: len(shorter)] == shorter and not (_NEGATION.search(rest) or _TURN.search(rest))


def may_disagree(one: str, other: str) -> bool:
    """Whether a sentence of each is about the same thing, and they differ in a negation or a quantity."""
    ours, theirs = _claims(one), _claims(other)
    for words, is_negated, quantities in ours - theirs:
        for their_words, are_negated, their_quantities in theirs - ours:
            is_alike = len(words & their_words) >= max(1, 0.75 * min(len(words), len(their_words)))
            differs = bool(quantities and their_quantities) and quantities != their_quantities
            if is_alike and (differs or is_negated != are_negated):
                return True
    return False


def _plain(sentence: str) -> str:
    sentence = sentence.strip()
    if sentence[-1:] in (".", "!", "。") and (sentence[-2:-1].isalnum() or sentence[-2:-1] in "`*)\"'"):
        sentence = sentence[:-1]
    words = (word if word.isalpha() and word.islower() else _folded(word) for word in sentence.split())
    return " ".join(word for word in words if word != "the")


def _folded(word: str) -> str:
    match = _PLAIN_WORD.fullmatch(word)
    if not match:
        return word
    return (match[1].lower() if match[1][1:].islower() else match[1]) + match[2]


def _claims(text: str) -> set[tuple[frozenset[str], bool, tuple[str, ...]]]:
    return {
        (
            frozenset(terms(_QUANTITY.sub(" ", sentence))) - _FILLER,
            bool(_NEGATION.search(sentence)),
            tuple(_QUANTITY.findall(sentence.lower())),
        )
        for sentence in re.split(r"(?<=[.!?])\s+|[。\n]", text)[:_MOST_COMPARED]
    }
