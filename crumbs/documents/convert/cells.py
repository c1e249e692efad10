"""Shows a spreadsheet's numbers as people read them. A date looks the same whatever the sheet's locale."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

# These are the format codes that Excel knows by number alone. 27 to 36 and 50 to 58 are East Asian.
BUILT_IN_CODES = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((14, 15, 16, 17, *range(27, 32), 36, *range(50, 59)), "y-m-d"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 34, 35, 45, 47), "h:m"),
    22: "y-m-d h:m",
    46: "[h]:m",
}
# These parts of a code have letters that mean no date or time: quoted and escaped text, colours, locales and exponents.
_LITERAL = re.compile(r'"[^"]*"?|[\\_*].|\[(?![hms]+\])[^\]]*\]?|general|e[+-]')
_LONGEST_CODE = 255
_SECONDS_A_DAY = 86_400
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900, which never was.


@dataclass(frozen=True)
class NumberFormat:
    kind: Literal["number", "percent", "date", "time", "date and time", "duration"]
    digits: int = 0  # A number is padded with zeros to this width.


PLAIN_NUMBER = NumberFormat("number")


def parse_format(code: str) -> NumberFormat:
    """Reads one of Excel's format codes, such as `d-mmm-yy`."""
    code = _LITERAL.sub("", code[:_LONGEST_CODE].lower())
    code = code.partition(";")[0]  # The later parts are for negative numbers, zero and text.
    if "[" in code:
        return NumberFormat("duration")
    has_time = "h" in code or "s" in code
    has_date = "y" in code or "d" in code or ("m" in code and not has_time)
    if has_date and has_time:
        return NumberFormat("date and time")
    if has_date:
        return NumberFormat("date")
    if has_time:
        return NumberFormat("time")
    if "%" in code:
        return NumberFormat("percent")
    if not code.strip("0"):
        return NumberFormat("number", digits=len(code))
    return PLAIN_NUMBER


def format_number(value: str, format: NumberFormat, *, from_1904: bool = False) -> str:
    """Returns a cell's stored number as its format shows it. With `from_1904`, day 0 is 1 January 1904."""
    kind = format.kind
    first_day = 0 if from_1904 else 1
    try:
        number = float(value)
        if kind == "percent":
            return f"{number * 100:.13g}%"
        is_time_of_day = kind in ("time", "date and time") and 0 <= number < 1
        if kind == "duration" or is_time_of_day:
            return format_seconds(round(number * _SECONDS_A_DAY))
        if kind != "number" and number >= first_day:
            instant = _day_zero(number, from_1904) + timedelta(seconds=round(number * _SECONDS_A_DAY))
            return format_instant(instant.isoformat(), with_time=kind != "date")
        return f"{number:.15g}".zfill(format.digits)
    except (ValueError, OverflowError):
        return value


def _day_zero(days: float, from_1904: bool) -> datetime:
    if from_1904:
        return datetime(1904, 1, 1)
    if days < _FALSE_LEAP_DAY:
        return datetime(1899, 12, 31)
    return datetime(1899, 12, 30)


def format_instant(iso: str, *, with_time: bool = True) -> str:
    """Shortens an ISO date and time to a form like `2026-03-01 18:45`. Midnight and zero seconds are left out."""
    day, _, time = iso.partition("T")
    time = time[: len("HH:MM:SS")]
    is_midnight = not time.strip("0:")
    if is_midnight or not with_time:
        return day
    return f"{day} {time.removesuffix(':00')}"


def format_seconds(total: int) -> str:
    """Returns hours and minutes, such as `36:00`, and the seconds too if there are any."""
    minutes, seconds = divmod(abs(total), 60)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if total < 0 else ""
    text = f"{sign}{hours:02}:{minutes:02}"
    if seconds:
        text += f":{seconds:02}"
    return text
