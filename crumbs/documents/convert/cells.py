"""A spreadsheet's numbers as people read them: a date as a date, whatever the locale."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

# The formats that Excel knows by number alone. 27 to 36 and 50 to 58 are East Asian.
BUILT_IN = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((14, 15, 16, 17, *range(27, 32), 36, *range(50, 59)), "y-m-d"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 34, 35, 45, 47), "h:m"),
    22: "y-m-d h:m",
    46: "[h]:m",
}
_LITERAL = re.compile(r'"[^"]*"?|[\\_*].|\[(?![hms]+\])[^\]]*\]?|general|e[+-]')
_DAY = 86_400


def kind_of(code: str) -> str:
    """What a number format shows: date, moment, time, duration, percent, its zeros if it pads, or nothing."""
    code = _LITERAL.sub("", code[:255].lower()).partition(";")[0]
    if "[" in code:
        return "duration"
    has_time = "h" in code or "s" in code
    if "y" in code or "d" in code or ("m" in code and not has_time):
        return "moment" if has_time else "date"
    return "time" if has_time else "percent" if "%" in code else code * (not code.strip("0"))


def shown(value: str, kind: str, *, from_1904: bool = False) -> str:
    try:
        number = float(value)
        if kind == "percent":
            return f"{number * 100:.13g}%"
        if kind == "duration" or (kind in ("time", "moment") and 0 <= number < 1):
            return clock(round(number * _DAY))
        if kind in ("date", "moment", "time") and number >= (not from_1904):
            # Excel counts a 29 February 1900 that never was.
            start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (number < 60))
            return moment((start + timedelta(seconds=round(number * _DAY))).isoformat(), with_time=kind != "date")
        return f"{number:.15g}".zfill(len(kind) * kind.startswith("0"))
    except (ValueError, OverflowError):
        return value


def moment(iso: str, *, with_time: bool = True) -> str:
    day, _, time = iso.partition("T")
    return f"{day} {time[:8].removesuffix(':00')}" if with_time and time[:8].strip("0:") else day


def clock(seconds: int) -> str:
    minutes, rest = divmod(abs(seconds), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}" + f":{rest:02}" * bool(rest)
