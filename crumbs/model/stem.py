"""English stems, by Porter's algorithm with a table for irregular forms."""

_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    child children, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten,
    fall fell fallen, feed fed, feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen,
    get got gotten, give gave given, go went gone goes going, grow grew grown, hang hung, hear heard,
    hide hid hidden, hold held, index indices, keep kept, know knew known, lead led, learn learnt, lose lost,
    make made, matrix matrices, mean meant, meet met, overwrite overwrote overwritten, override overrode overridden,
    pay paid, person people, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, rise rose risen, run ran,
    say said, see saw seen, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept,
    speak spoke spoken, spend spent, stand stood, stick stuck, swim swam, take took taken, teach taught, tell told,
    think thought, throw threw thrown, try tried tries, understand understood, use used uses using, wear wore worn,
    win won, woman women, write wrote written, status statuses, alias aliases
"""
_IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}

_DERIVED = (
    *(("ational", "ate"), ("tional", "tion"), ("enci", "ence"), ("anci", "ance"), ("izer", "ize")),
    *(("bli", "ble"), ("alli", "al"), ("entli", "ent"), ("eli", "e"), ("ousli", "ous"), ("ization", "ize")),
    *(("isation", "ize"), ("ation", "ate"), ("ator", "ate"), ("alism", "al"), ("iveness", "ive")),
    *(("fulness", "ful"), ("ousness", "ous"), ("aliti", "al"), ("iviti", "ive"), ("biliti", "ble")),
    ("logi", "log"),
)
_SIMPLIFIED = (
    *(("icate", "ic"), ("ative", ""), ("alize", "al"), ("alise", "al"), ("iciti", "ic"), ("ical", "ic")),
    *(("ful", ""), ("ness", "")),
)
_REWRITES = [(table, tuple(suffix for suffix, _ in table)) for table in (_DERIVED, _SIMPLIFIED)]
_SHAPES = str.maketrans("aeioubcdfghjklmnpqrstvwxz", "v" * 5 + "c" * 20)
_ENDINGS = (
    *("al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou"),
    *("ism", "ate", "iti", "ous", "ive", "ize", "ise"),
)


def stem(word: str) -> str:
    """Takes a lower-case ASCII word."""
    word = _IRREGULAR.get(word, word)
    if len(word) <= 2:
        return word
    word = _without_inflection(word)
    for table, suffixes in _REWRITES:
        if word.endswith(suffixes):
            suffix, replacement = next(row for row in table if word.endswith(row[0]))
            if _measure(word[: -len(suffix)]):
                word = word[: -len(suffix)] + replacement
    if word.endswith(_ENDINGS):
        suffix = next(filter(word.endswith, _ENDINGS))
        base = word[: -len(suffix)]
        if _measure(base) > 1 and (suffix != "ion" or base.endswith(("s", "t"))):
            word = base
    if word.endswith("e") and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _without_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith("ss") and "v" in _shape(word[:-1]):
        word = word[:-1]
    if word.endswith("eed"):
        word = word[:-1] if _measure(word[:-3]) else word
    elif word.endswith(("ed", "ing")) and "v" in _shape(base := word[: -2 if word[-1] == "d" else -3]):
        is_ize = base.endswith("iz") or (base.endswith("is") and _measure(base) > 2)
        if is_ize or base.endswith(("at", "bl")) or (_measure(base) == 1 and _ends_short(base)):
            word = base + "e"
        else:
            word = base[:-1] if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lszaeiou" else base
    return word[:-1] + "i" if word.endswith("y") and "v" in _shape(word[:-1]) else word


def _shape(word: str) -> str:
    """Each letter as a vowel or a consonant."""
    shape = word.translate(_SHAPES)
    while "y" in shape:  # A vowel after a consonant, and otherwise a consonant.
        before, _, after = shape.partition("y")
        shape = before + ("v" if before.endswith("c") else "c") + after
    return shape


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    return _shape(word).endswith("cvc") and word[-1] not in "wxy"
