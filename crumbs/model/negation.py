"""The words that turn a sentence into its opposite, in English and Chinese. Search ignores most of them."""

import re

_NEGATION = re.compile(r"\b(?:no|not|never|without|cannot|dont|avoid|stop|disabled?)\b|n['’]t\b|[不没别勿]", re.I)


def count_negations(text: str) -> int:
    return len(_NEGATION.findall(text))
