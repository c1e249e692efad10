"""Writes the parts of an equation on one line, with brackets wherever the meaning would otherwise change."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

# Equations have letters of their own, in italics or bold, which grep would not find.
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ff\u210e]")
_PLAIN_SIGNS = str.maketrans({"−": "-", "∗": "*", "′": "'", "\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": " "})
_OPERATOR_NAMES = {"∑": "sum", "∏": "product", "∫": "integral"}
_ACCENTS = {
    "hat": "^ˆ\u0302",
    "tilde": "~˜\u0303",
    "bar": "¯‾―_\u0304\u0305\u0332",
    "dot": "˙\u0307",
    "ddot": "¨\u0308",
    "vec": "→\u20d7\u20d1",
}
_BRACES = ("⏞", "⏟", "︷", "︸")  # They only point out the part that a label is about.
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NAME = re.compile(r"(?:[^\W_]|[.'])+")
_ONE_VALUE = re.compile(r"(?:\d+(?:[.,]\d+)*|[^\W\d_]'*|[A-Za-z][a-z]{3,}|∞)(?:[_^]-?[^\W_]+){0,2}")
_PRODUCT = re.compile(r"[\w.'^!∂]+")
_FUNCTION_NAME = re.compile(r"^[a-z]{3,}(?=\()")
_SIGNS_AROUND_A_FRACTION = "=+-±∓<>≤≥≠≈≡→⇒,;:"


class _Fraction(str):
    """It needs brackets next to a factor."""


class _Scripted(str):
    """It ends in an index or an exponent, which a letter or digit after it would seem to belong to."""


class _Worded(str):
    """It starts with a word, such as `sqrt`, which a letter or digit before it would seem to belong to."""


class _Word(_Scripted, _Worded):
    """It is kept apart on both sides."""


class _Matrix(str):
    """It has brackets of its own."""


def symbols(text: str) -> str:
    """Returns the letters, numbers and signs of an equation as they are typed."""
    text = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    text = text.translate(_PLAIN_SIGNS)
    return _Worded(_OPERATOR_NAMES[text] + " ") if text in _OPERATOR_NAMES else text


def word(name: str) -> str:
    """Returns a name of several letters, such as `sin`, which must not run into its neighbours."""
    return _Word(name)


def row(parts: Iterable[str]) -> str:
    """Joins parts that stand side by side."""
    filled = [part for part in parts if part]
    if len(filled) == 1:
        return filled[0]
    pieces: list[str] = []
    for before, part, after in zip(["", *filled], filled, [*filled[1:], ""], strict=False):
        if isinstance(part, _Fraction):
            part = _fraction_between(before.rstrip()[-1:], part, after.lstrip()[:1])
        follows_script = isinstance(before, _Scripted) and part[0].isalnum()
        if follows_script or (isinstance(part, _Worded) and before[-1:].isalnum()):
            pieces.append(" ")
        pieces.append(part)
    text = "".join(pieces)
    if filled and isinstance(filled[-1], _Scripted | _Fraction):
        return _Scripted(text)
    return text


def _fraction_between(before: str, text: str, after: str) -> str:
    """`before` and `after` are the nearest characters, if there are any."""
    is_mixed_number = before.isdigit() and text.replace("/", "").isdigit()
    if is_mixed_number:
        return f" {text} " if after.isalnum() else f" {text}"
    is_free = before in _SIGNS_AROUND_A_FRACTION + "([{" and after in _SIGNS_AROUND_A_FRACTION + ")]}."
    return text if is_free else f"({text})"


def fraction(numerator: str, denominator: str) -> str:
    return _Fraction(f"{_bracketed(numerator, unless=_PRODUCT)}/{_bracketed(denominator, unless=_ONE_VALUE)}")


def scripts(base: str, below: str = "", above: str = "") -> str:
    """Returns `x_i^2`. It also serves for the limits of a sum."""
    text = base.strip()
    if len(text) > 1 and not _NAME.fullmatch(text) and not _ends_in_own_brackets(text):
        text = f"({text})"
    if below.strip():
        text += "_" + _bracketed(below, unless=_NAME)
    exponent = above.strip()
    if not exponent.strip("'"):
        text += exponent
    elif len(exponent) == 1 or _NUMBER.fullmatch(exponent.removeprefix("-")) or _is_in_brackets(exponent):
        text += f"^{exponent}"
    else:
        text += f"^({exponent})"
    return _Worded(text + " ") if isinstance(base, _Worded) and base.endswith(" ") else _Scripted(text)


def large_operator(sign: str, below: str, above: str, operand: str) -> str:
    """Returns a sum, product or integral with its limits."""
    if re.search(r".[+-]", operand) and not _is_in_brackets(operand):
        operand = f"({operand})"
    return _Worded(f"{scripts(symbols(sign), below, above).strip()} {operand}")


def function(name: str, argument: str) -> str:
    argument = argument.strip()
    if not _is_in_brackets(argument):
        argument = f"({argument})"
    separator = "" if name.strip().isalnum() else " "
    return _Worded(name.strip() + separator + argument)


def root(radicand: str, degree: str = "") -> str:
    if degree.strip() in ("", "2"):
        return function("sqrt", radicand)
    return function("root", f"{degree}, {radicand}")


def accented(base: str, accent: str) -> str:
    """Returns `hat(x)` and the like, or an empty string if the sign is no accent."""
    if accent in _BRACES:
        return base
    for name, signs in _ACCENTS.items():
        if len(accent) == 1 and accent in signs:
            return function(name, base)
    return ""


def fenced(opening: str, parts: list[str], separator: str, closing: str) -> str:
    if len(parts) == 1 and isinstance(parts[0], _Matrix) and opening + closing in ("()", "[]"):
        return parts[0]
    return opening + separator.join(parts) + closing


def matrix(rows: Iterable[Iterable[str]]) -> str:
    return _Matrix(f"[{stacked(', '.join(cells) for cells in rows)}]")


def stacked(lines: Iterable[str]) -> str:
    return "; ".join(lines)


def _bracketed(text: str, unless: re.Pattern[str]) -> str:
    text = text.strip()
    if unless.fullmatch(text) or _ends_in_own_brackets(text):
        return text
    return f"({text})"


def _ends_in_own_brackets(text: str) -> bool:
    """True for `(a+b)` and for `sqrt(a+b)`."""
    return _is_in_brackets(_FUNCTION_NAME.sub("", text))


def _is_in_brackets(text: str) -> bool:
    """True for `(a+b)`, and false for `(a)+(b)`."""
    if not text.startswith(("(", "[", "{")):
        return False
    depth = 0
    for bracket in re.finditer(r"[][(){}]", text):
        depth += 1 if bracket[0] in "([{" else -1
        if depth == 0:
            return bracket.end() == len(text)
    return False
