"""The time that a question asks about."""

from __future__ import annotations

from crumbs.model import times
from crumbs.model.terms import plain

_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_BEFORE_A_MONTH = ("in", "on", "of", "since", "during", "last", "from", "early", "late", "mid", "around", "before")


class Period:
    """From the `first` day to the `last`, counted from 1970. `words` are those of the question that say so."""

    def __init__(self, first: int, last: int, words: list[str]) -> None:
        self.first, self.last, self.words = first, last, words

    def nearness(self, instant: str) -> float:
        """From 1 down to 0. Things are often noted some days after they happen, and seldom before."""
        if not instant:
            return 0.0
        day = times.seconds(instant) // times.DAY
        gap = max(self.first - day, (day - self.last) / 3, 0)
        precision = 1.0 if self.last - self.first < 8 else 0.7 if self.last - self.first < 100 else 0.3
        return precision / (1 + gap / 2)


def period_in(question: str, now: str) -> Period | None:
    words = plain(question[:1000]).split()
    today = times.seconds(now) // times.DAY
    for find in (_numeric, _named_month, _relative, _year_alone):
        for position in range(len(words)):
            if period := find(words, position, today):
                return period
    return None


def _numeric(words: list[str], at: int, today: int) -> Period | None:
    parts = words[at : at + 3]
    instant = times.parse_instant("-".join(parts)) if _year(parts[0]) and len(parts) == 3 else None
    return Period(day := times.seconds(instant) // times.DAY, day, [*parts, "-".join(parts)]) if instant else None


def _named_month(words: list[str], at: int, today: int) -> Period | None:
    month = times.month_number(words[at])
    if not month:
        return None
    around = [*words[max(0, at - 1) : at], *words[at + 1 : at + 3]]
    year = next(filter(None, map(_year, around[at > 0 :])), 0)
    day = next(filter(None, map(_day, around[: 1 + (at > 0)])), 0)
    if not (year or day or (at and words[at - 1] in _BEFORE_A_MONTH)):
        return None  # "May" and "march" are also just words.
    if not year:
        year = int(times.stamp(today * times.DAY)[:4])
        year -= times.epoch_day(year, month, day or 1) > today
    first = times.epoch_day(year, month, day or 1)
    last = first if day else times.epoch_day(year + month // 12, month % 12 + 1, 1) - 1
    return Period(first, last, [words[at], *(word for word in around if _year(word) or _day(word))])


def _relative(words: list[str], at: int, today: int) -> Period | None:
    word, unit = words[at], _UNITS.get("".join(words[at + 1 : at + 2]).removesuffix("s"), 0)
    if word in ("today", "yesterday"):
        return Period(day := today - (word == "yesterday"), day, [word])
    if unit and word in ("this", "last", "past"):
        return Period(today - unit * (1 + (word == "last")), today - (word == "last"), words[at : at + 2])
    number = int(word) if word.isascii() and word.isdigit() and len(word) < 4 else _NUMBERS.get(word, 0)
    if unit and number and words[at + 2 : at + 3] == ["ago"]:
        return Period(today - number * unit - unit // 2, today - number * unit + unit // 2, words[at : at + 3])
    return None


def _year_alone(words: list[str], at: int, today: int) -> Period | None:
    year = _year(words[at]) if at and words[at - 1] in ("in", "during", "of") else 0
    return Period(times.epoch_day(year, 1, 1), times.epoch_day(year, 12, 31), []) if year else None


def _year(word: str) -> int:
    return int(word) if len(word) == 4 and word.isascii() and word.isdigit() and "1990" <= word <= "2100" else 0


def _day(word: str) -> int:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return int(digits) if len(digits) <= 2 and digits.isascii() and digits.isdigit() and int(digits) <= 31 else 0
