"""Stems English words by Porter's algorithm, with a table for irregular forms."""

# Between commas stand a base form and its irregular forms.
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

# Porter's steps 2 and 3 replace the first of these suffixes that a word has, and step 4 removes one.
_STEP_2 = {
    "ational": "ate",
    "tional": "tion",
    "enci": "ence",
    "anci": "ance",
    "izer": "ize",
    "bli": "ble",
    "alli": "al",
    "entli": "ent",
    "eli": "e",
    "ousli": "ous",
    "ization": "ize",
    "isation": "ize",
    "ation": "ate",
    "ator": "ate",
    "alism": "al",
    "iveness": "ive",
    "fulness": "ful",
    "ousness": "ous",
    "aliti": "al",
    "iviti": "ive",
    "biliti": "ble",
    "logi": "log",
}
_STEP_3 = {
    "icate": "ic",
    "ative": "",
    "alize": "al",
    "alise": "al",
    "iciti": "ic",
    "ical": "ic",
    "ful": "",
    "ness": "",
}
_STEP_4 = (
    "al",
    "ance",
    "ence",
    "er",
    "ic",
    "able",
    "ible",
    "ant",
    "ement",
    "ment",
    "ent",
    "ion",
    "ou",
    "ism",
    "ate",
    "iti",
    "ous",
    "ive",
    "ize",
    "ise",
)
_REPLACING_STEPS = [(tuple(step), step) for step in (_STEP_2, _STEP_3)]
_SHAPES = str.maketrans(dict.fromkeys("aeiou", "v") | dict.fromkeys("bcdfghjklmnpqrstvwxz", "c"))


def _base_forms() -> dict[str, str]:
    bases = {}
    for group in _FORMS.split(","):
        base, *forms = group.split()
        for form in forms:
            bases[form] = base
    return bases


_BASE_FORMS = _base_forms()


def stem(word: str) -> str:
    """Returns the stem of a lower-case ASCII word."""
    word = _BASE_FORMS.get(word, word)
    if len(word) <= 2:
        return word
    word = _without_inflection(word)
    for suffixes, replacements in _REPLACING_STEPS:
        if word.endswith(suffixes):
            suffix = next(filter(word.endswith, suffixes))
            base = word.removesuffix(suffix)
            if _measure(base) > 0:
                word = base + replacements[suffix]
    if word.endswith(_STEP_4):
        suffix = next(filter(word.endswith, _STEP_4))
        base = word.removesuffix(suffix)
        if _measure(base) > 1 and (suffix != "ion" or base.endswith(("s", "t"))):
            word = base
    if word.endswith("e"):
        base = word[:-1]
        measure = _measure(base)
        if measure > 1 or (measure == 1 and not _ends_short(base)):
            word = base
    if word.endswith("ll") and _measure(word) > 1:
        word = word[:-1]
    return word


def _without_inflection(word: str) -> str:
    """Porter's step 1 removes a plural, `-ed` and `-ing`, and turns a final `y` into `i`."""
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith("ss") and "v" in _shape(word[:-1]):
        word = word[:-1]
    if word.endswith("eed"):
        if _measure(word[:-3]) > 0:
            word = word[:-1]
    elif word.endswith(("ed", "ing")):
        base = word[:-2] if word.endswith("ed") else word[:-3]
        if "v" in _shape(base):
            word = _respelled(base)
    if word.endswith("y") and "v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    return word


def _respelled(base: str) -> str:
    """Undoes what `-ed` or `-ing` did to a word's spelling, so that "hop(ing)" is "hope" and "hopp(ing)" is "hop"."""
    is_ize = base.endswith("iz") or (base.endswith("is") and _measure(base) > 2)
    if is_ize or base.endswith(("at", "bl")) or (_measure(base) == 1 and _ends_short(base)):
        return base + "e"
    is_doubled = len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lszaeiou"
    return base[:-1] if is_doubled else base


def _shape(word: str) -> str:
    """Returns the word with `v` for each vowel and `c` for each consonant."""
    shape = word.translate(_SHAPES)
    while "y" in shape:  # A `y` is a vowel after a consonant, and otherwise a consonant.
        before, _, after = shape.partition("y")
        shape = before + ("v" if before.endswith("c") else "c") + after
    return shape


def _measure(word: str) -> int:
    """Counts how often a consonant follows a vowel, which is roughly the number of syllables."""
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    """True if the word ends in a short syllable, as "hop" does."""
    return _shape(word).endswith("cvc") and word[-1] not in "wxy"
