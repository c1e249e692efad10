"""Turns text into search terms. Memories and questions go through the same steps, so a query has no syntax."""

from __future__ import annotations

from crumbs.model.stem import stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory

STOP_WORDS = frozenset(
    "a about after again all also am an and any are as at be because been before being both but by can "  # noqa: SIM905
    "could did do does doing done each for from had has have having he her here hers him his how i if in "
    "into is it its just may me might more most must my no nor not of on or other our ours own please same "
    "shall she should so some such than that the their theirs them then there these they this those "
    "through to too until very was we were what when where which while who whom whose why will with "
    "would you your yours arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt wont "
    "wouldnt im ive youre theyre weve".split()
)

_ASCII_SEPARATORS = b'!"$%&()*,:;<=>?@[\\]^`{|}~/'
_ASCII_PUNCTUATION = _ASCII_SEPARATORS + b".-'#+"
_SEPARATORS = bytes.maketrans(_ASCII_SEPARATORS, b" " * len(_ASCII_SEPARATORS))
_PUNCTUATION = bytes.maketrans(_ASCII_PUNCTUATION, b" " * len(_ASCII_PUNCTUATION))
_OTHER_SEPARATORS = "…—–“”"
_LONGEST_WORD = 80
_TITLE_WEIGHT = 2
_KEYWORD_WEIGHT = 3
_TAG_WEIGHT = 2
# Accents are gone before these are looked for, so и also stands for й.
_RUSSIAN_ENDINGS = ("ами", "ями", "ого", "его", "ому", "ыми", "ими", "ов", "ев", "ах", "ях", "ам", "ом", "ем", "ых")

_MOST_CACHED_WORDS = 50_000
_terms_by_word: dict[str, tuple[str, ...]] = {}


def words(text: str) -> list[tuple[str, tuple[str, ...]]]:
    """Returns each word that is not a stop word, as it is written, with its terms."""
    found = []
    for word in _split(text):
        its_terms = _terms_of(word)
        if its_terms:
            found.append((word.strip(".'-"), its_terms))
    return found


def terms(text: str) -> list[str]:
    """Returns the text's terms in order, with repeats."""
    found: list[str] = []
    for word in _split(text):
        # Indexing runs this for every word, so the cache is tried here, without a call.
        found += _terms_by_word[word] if word in _terms_by_word else _terms_of(word)
    return found


def weighted_terms(memory: Memory) -> dict[str, int]:
    """Counts how often each term occurs in a memory. The title, keywords and tags count for more than the body."""
    weights: dict[str, int] = {}
    for text, weight in _weighted_texts(memory):
        if not text:
            continue
        for term in terms(text):
            weights[term] = weights.get(term, 0) + weight
        if not text.isascii():
            # An unspaced script's terms are pairs of characters. These let a word of one character be found too.
            for character in filter(is_unspaced, dict.fromkeys(text)):
                weights.setdefault(character, 1)
    return weights


def _weighted_texts(memory: Memory) -> list[tuple[str, int]]:
    texts = [(memory.body, 1)]
    if memory.description not in memory.body:
        texts.append((memory.description, 1))
    details = (*memory.attached_paths, *memory.commands, *memory.options, memory.applies_to)
    texts.append((" ".join(details).strip(), 1))
    if memory.outcomes:
        texts.append((" ".join(outcome.get("text", "") for outcome in memory.outcomes), 1))
    if memory.has_own_title:
        texts.append((memory.title, _TITLE_WEIGHT))
    texts.append((" ".join((*memory.keywords, memory.subject)), _KEYWORD_WEIGHT))
    texts.append((" ".join(memory.tags), _TAG_WEIGHT))
    return texts


def plain(text: str) -> str:
    """Returns the words in lower case and without punctuation, with one space between them and at each end."""
    return f" {' '.join(_spaced(text.lower(), _PUNCTUATION).split())} "


def is_unspaced(character: str) -> bool:
    """True if its script has no spaces between words or their endings, as with CJK, Thai and its neighbours."""
    return character.isalnum() and (
        "\u3040" <= character <= "\ud7ff"
        or "\u0e00" <= character <= "\u109f"
        or "\u1780" <= character <= "\u17ff"
        or "\U00020000" <= character <= "\U0003ffff"
    )


def _spaced(text: str, marks: bytes) -> str:
    """Turns marks into spaces. It works on bytes, since one dash or arrow makes `str.translate` many times slower."""
    if not text.isascii():
        text = text.replace("’", "'")
        for mark in _OTHER_SEPARATORS:
            text = text.replace(mark, " ")
    return text.encode("utf-8", "surrogatepass").translate(marks).decode("utf-8", "surrogatepass")


def _split(text: str) -> list[str]:
    text = _spaced(text, _SEPARATORS)
    if text.isascii():
        return text.split()
    found = []
    for word in text.split():
        if word.isascii():
            found.append(word)
        else:
            found += _split_non_ascii(word)
    return found


def _split_non_ascii(text: str) -> list[str]:
    """Removes accents but keeps other scripts' marks. A change to or from an unspaced script ends a word."""
    from unicodedata import category, normalize

    unaccented = "".join(c for c in normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
    characters = []
    was_unspaced = False
    for character in _spaced(normalize("NFC", unaccented), _SEPARATORS):
        kind = "L" if character.isascii() else category(character)[0]  # L is a letter, N a number and M a mark.
        if kind != "M" and was_unspaced != is_unspaced(character):
            was_unspaced = not was_unspaced
            characters.append(" ")
        characters.append(character if kind in "LNM" else " ")
    return "".join(characters).split()


def _terms_of(word: str) -> tuple[str, ...]:
    found = _terms_by_word.get(word)
    if found is None:
        if len(_terms_by_word) > _MOST_CACHED_WORDS:
            _terms_by_word.clear()
        ends_sentence = word[-1] == "." and word[-2:-1].isalpha()
        found = _terms_of(word[:-1]) if ends_sentence else _analyse(word)
        _terms_by_word[word] = found
    return found


def _analyse(word: str) -> tuple[str, ...]:
    is_ordinary = word.isascii() and word.isalpha() and word[1:].islower() and len(word) <= _LONGEST_WORD
    if is_ordinary:
        lower = word.lower()
        return () if lower in STOP_WORDS else (stem(lower),)
    if is_unspaced(word[0]):  # Each pair of neighbouring characters is a term.
        return tuple(word[n : n + 2] for n in range(max(1, len(word) - 1)))
    word = word[:_LONGEST_WORD].strip(".-_'").lstrip("#+")
    for ending in ("'s", "'ll", "'d", "'re"):
        word = word.removesuffix(ending)
    word = word.replace("'", "")
    if word.endswith(("+", "#")) and word.rstrip("+#").isalpha() and len(word) <= 4:  # A language, such as C++.
        return (word.lower(),)
    if word.replace(".", "").isdigit():  # A number or a version.
        return (word,)
    return _identifier_terms(word)


def _identifier_terms(word: str) -> tuple[str, ...]:
    """An identifier counts both in parts and whole, so getUserById and get_user_by_id have the same terms."""
    found = []
    for name in word.replace("+", ".").replace("#", ".").split("."):
        parts: list[str] = []
        for piece in name.replace("-", "_").split("_"):
            parts += map(str.casefold, _split_camel_case(piece))
        found += [_stem(part) for part in parts if part not in STOP_WORDS]
        if len(parts) > 1:
            found.append(_stem("".join(parts)))
    return tuple(found)


def _split_camel_case(name: str) -> list[str]:
    """Splits camelCase, HTTPServer and python3, but not S3, k8s or URLs."""
    if name.isalpha() and (name[1:].islower() or name.isupper()):
        return [name]
    parts = []
    start = 0
    for position in range(1, len(name)):
        character = name[position]
        if character.isupper():
            after = name[position + 1 : position + 3]
            follows_acronym = position > 1 and after[:1].islower() and after != "s"
            starts_part = name[position - 1].islower() or follows_acronym
        else:
            starts_part = character.isdigit() and position - start > 2 and name[start:position].isalpha()
        if starts_part:
            parts.append(name[start:position])
            start = position
    if name:
        parts.append(name[start:])
    return parts


def _stem(word: str) -> str:
    """Identifiers repeat each other's parts, and share the cache of words so that each part is stemmed once."""
    if word.isascii():
        if not word.isalpha():
            return word
        known = _terms_by_word.get(word) if word.islower() and len(word) <= _LONGEST_WORD else None
        if known:
            return known[0]
        its_stem = stem(word)
        if word not in STOP_WORDS and len(word) <= _LONGEST_WORD:
            _terms_by_word[word] = (its_stem,)
        return its_stem
    if "а" <= word[-1] <= "я" and len(word) > 3:
        return _russian_stem(word)
    return word


def _russian_stem(word: str) -> str:
    """Drops a case ending, and keeps at least three letters."""
    for ending in _RUSSIAN_ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word[:3] + word[3:].rstrip("аеиоуыьюя")
