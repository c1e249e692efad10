"""Finds the time that a question asks about."""

from __future__ import annotations

from crumbs.model import times
from crumbs.model.terms import plain

_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_BEFORE_A_MONTH = ("in", "on", "of", "since", "during", "last", "from", "early", "late", "mid", "around", "before")
_BEFORE_A_YEAR = ("in", "during", "of")
_LONGEST_READ = 1000


class Period:
    """The days from `first` to `last`, counted from 1970. `words` are those of the question that name them."""

    def __init__(self, first: int, last: int, words: list[str]) -> None:
        self.first = first
        self.last = last
        self.words = words

    def nearness(self, instant: str) -> float:
        """Returns how well a memory's date fits, from 0 to 1."""
        if not instant:
            return 0.0
        day = times.seconds(instant) // times.DAY
        days_early = self.first - day
        days_late = day - self.last
        # Things are often noted some days after they happen, and seldom before.
        gap = max(days_early, days_late / 3, 0)
        return self._precision() / (1 + gap / 2)

    def _precision(self) -> float:
        """A date within a week says more than one within a season, or a year."""
        days = self.last - self.first
        if days < 8:
            return 1.0
        if days < 100:
            return 0.7
        return 0.3


def period_in(question: str, now: str) -> Period | None:
    words = plain(question[:_LONGEST_READ]).split()
    today = times.seconds(now) // times.DAY
    for read in (_numeric_date, _named_month, _relative_time, _year_alone):
        for position in range(len(words)):
            period = read(words, position, today)
            if period:
                return period
    return None


def _numeric_date(words: list[str], position: int, today: int) -> Period | None:
    """Reads a date such as 2026-03-02, which is three words by now."""
    parts = words[position : position + 3]
    if len(parts) < 3 or not _year(parts[0]):
        return None
    date = "-".join(parts)
    instant = times.parse_instant(date)
    if not instant:
        return None
    day = times.seconds(instant) // times.DAY
    return Period(day, day, [*parts, date])


def _named_month(words: list[str], position: int, today: int) -> Period | None:
    """Reads "in March", "2 March" or "March 2, 2026". Without a year, it is the latest one that has begun."""
    month = times.month_number(words[position])
    if not month:
        return None
    before = _word_at(words, position - 1)
    after = _word_at(words, position + 1)
    second_after = _word_at(words, position + 2)
    year = _year(after) or _year(second_after)
    day = _day(before) or _day(after)
    if not (year or day or before in _BEFORE_A_MONTH):
        return None  # "May" and "march" are also just words.
    if not year:
        year = int(times.stamp(today * times.DAY)[:4])
        if times.epoch_day(year, month, day or 1) > today:
            year -= 1
    first = times.epoch_day(year, month, day or 1)
    last = first if day else first + times.month_length(year, month) - 1
    numbers = [word for word in (before, after, second_after) if _year(word) or _day(word)]
    return Period(first, last, [words[position], *numbers])


def _relative_time(words: list[str], position: int, today: int) -> Period | None:
    """Reads "yesterday", "last week" or "three days ago"."""
    word = words[position]
    if word == "today":
        return Period(today, today, [word])
    if word == "yesterday":
        return Period(today - 1, today - 1, [word])
    unit = _word_at(words, position + 1)
    days = _DAYS_IN.get(unit.removesuffix("s"))
    if not days:
        return None
    if word in ("this", "past"):
        return Period(today - days, today, [word, unit])
    if word == "last":
        return Period(today - 2 * days, today - 1, [word, unit])
    number = int(word) if _is_number(word) and len(word) < 4 else _NUMBERS.get(word, 0)
    if number and _word_at(words, position + 2) == "ago":
        middle = today - number * days
        return Period(middle - days // 2, middle + days // 2, [word, unit, "ago"])
    return None


def _year_alone(words: list[str], position: int, today: int) -> Period | None:
    """Reads "in 2025"."""
    if _word_at(words, position - 1) not in _BEFORE_A_YEAR:
        return None
    year = _year(words[position])
    if not year:
        return None
    return Period(times.epoch_day(year, 1, 1), times.epoch_day(year, 12, 31), [])


def _word_at(words: list[str], position: int) -> str:
    return words[position] if 0 <= position < len(words) else ""


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def _year(word: str) -> int:
    """Returns the year that the word is, or 0."""
    if len(word) == 4 and _is_number(word) and 1990 <= int(word) <= 2100:
        return int(word)
    return 0


def _day(word: str) -> int:
    """Returns the day of a month that the word is, as in "2" or "2nd", or 0."""
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    if len(digits) <= 2 and _is_number(digits) and int(digits) <= 31:
        return int(digits)
    return 0
