"""Finds the entities whose names may be spellings of one thing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3
_TYPO_LENGTHS = range(6, 41)  # Only in names of these lengths is a difference of one letter taken for a typo.
_ACCENTS = re.compile("[\u0300-\u036f]")


def alike(names: Mapping[str, str]) -> list[list[str]]:
    """Takes names by id, and returns the groups of ids whose names are alike.

    Comparing every two names would be slow. Each name is instead reduced to a few forms, and those that share one
    are grouped.
    """
    words_by_id = {id: _words(name) for id, name in names.items()}
    id_by_text = {"".join(words): id for id, words in words_by_id.items()}
    first_with_form: dict[tuple[str, str], str] = {}
    groups = _Groups(names)
    for id, words in words_by_id.items():
        text = "".join(words)
        numbers = " ".join(re.findall(r"\d+", text))  # Python 2 is not Python 3, and shard-1 is not shard-2.
        for form in _forms(words):
            first = first_with_form.setdefault((numbers, form), id)
            groups.join(first, id)
        for stem in _stems(text):
            if stem in id_by_text:
                groups.join(id_by_text[stem], id)
    return groups.with_several()


class _Groups:
    """A union-find structure. Following `_parents` from any id ends at the id that stands for its group."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._parents = {id: id for id in ids}

    def join(self, one: str, other: str) -> None:
        root = self._root_of(other)
        self._parents[self._root_of(one)] = root

    def with_several(self) -> list[list[str]]:
        members: dict[str, list[str]] = {}
        for id in sorted(self._parents):
            members.setdefault(self._root_of(id), []).append(id)
        return [group for group in members.values() if len(group) > 1]

    def _root_of(self, id: str) -> str:
        parents = self._parents
        while parents[id] != id:
            parents[id] = parents[parents[id]]  # This shortens the way for the next time.
            id = parents[id]
        return id


def _words(name: str) -> list[str]:
    """Returns the name's words without case, accents, punctuation or "the". It keeps the signs of C++ and C#."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    spaced = "".join(character if _is_part_of_word(character) else " " for character in plain)
    words = [word for word in spaced.split() if word != "the"]
    return words or [name]


def _is_part_of_word(character: str) -> bool:
    # The categories are those of letters, numbers and combining marks.
    return character in "+#" or unicodedata.category(character).startswith(("L", "N", "M"))


def _forms(words: list[str]) -> list[str]:
    """Returns the words joined, joined in sorted order, and with each letter but the first left out in turn.

    A typo and its word share one of the forms that lack a letter.
    """
    text = "".join(words)
    forms = [text, "".join(sorted(words))]
    if len(text) in _TYPO_LENGTHS:
        forms += [text[:position] + text[position + 1 :] for position in range(1, len(text))]
    return forms


def _stems(text: str) -> list[str]:
    """Returns the text without each short ending, such as `postgres` for `postgresql`."""
    shortest = max(_SHORTEST_STEM, len(text) - _LONGEST_ENDING)
    return [text[:length] for length in range(shortest, len(text)) if text[length:].isalpha()]
