"""Draws charts as SVG. Widths are percentages, so a chart follows the window while its text keeps its size."""

from __future__ import annotations

import math
from typing import NamedTuple

from crumbs.base.text import count
from crumbs.model.times import MONTHS
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.survey.results import OverTime, Period, TimeUnit

# These are in pixels from the top of the column chart.
_HEIGHT = 176
_TOP = 18
_AXIS = 152
_LABEL_GAP = 5
# These are shares of the width that one period has.
_COLUMN_MARGIN = 0.14
_COLUMN_WIDTH = 0.72
_MOST_DATE_LABELS = 5


class Share(NamedTuple):
    label: str
    colour: str  # The name of the memory type whose colour it has, or "quiet".
    amount: int


def bar(shares: list[Share], whole: int) -> Markup:
    pieces = []
    start = 0.0
    for share in shares:
        if not share.amount:
            continue
        width = 100 * share.amount / whole
        tooltip = h("title", f"{share.label}: {share.amount:,}")
        pieces.append(
            h("rect", tooltip, x=_percent(start), width=_percent(width), height="100%", data_type=share.colour)
        )
        start += width
    return h("svg.bar", pieces, aria_hidden="true")


def legend(shares: list[Share]) -> Markup:
    entries = []
    for share in shares:
        if share.amount:
            dot = h("span.dot", data_type=share.colour)
            entries.append(h("li", dot, h("span", share.label), h("b", f"{share.amount:,}")))
    return h("ul.legend", entries)


def breakdown(shares: list[Share], whole: int = 0) -> Markup:
    """Returns a bar with its legend. Unless `whole` is given, the shares fill the bar."""
    if not whole:
        whole = sum(share.amount for share in shares)
    return h("div.breakdown", bar(shares, whole), legend(shares))


def columns(over_time: OverTime) -> Markup:
    """Draws one column for each period, stacked by type."""
    periods = over_time["periods"]
    totals = [sum(period["counts"].values()) for period in periods]
    highest = max(totals)
    peak_index = totals.index(highest)
    period_width = 100 / len(periods)
    periods_per_label = math.ceil(len(periods) / _MOST_DATE_LABELS)
    shapes = []
    for index, period in enumerate(periods):
        left = index * period_width
        date = _date_label(period["start"], over_time["unit"])
        if totals[index]:
            shapes.append(_column(period, date, left, period_width, highest, is_peak=index == peak_index))
        if index % periods_per_label == periods_per_label // 2:
            shapes.append(h("text", date, x=_percent(left + period_width / 2), y=_HEIGHT - _LABEL_GAP))
    # Half a pixel more puts the line on one row of pixels, which keeps it sharp.
    axis = h("line", x2="100%", y1=_AXIS + 0.5, y2=_AXIS + 0.5)
    description = f"Memories saved in each {over_time['unit']}, at most {highest:,}"
    return h("svg.columns", axis, shapes, height=_HEIGHT, role="img", aria_label=description)


def _column(period: Period, date: str, left: float, period_width: float, highest: int, *, is_peak: bool) -> Markup:
    x = _percent(left + _COLUMN_MARGIN * period_width)
    width = _percent(_COLUMN_WIDTH * period_width)
    top = float(_AXIS)
    stack = []
    for type, amount in period["counts"].items():
        height = (_AXIS - _TOP) * amount / highest
        top -= height
        stack.append(h("rect", x=x, width=width, y=round(top, 1), height=round(height, 1), data_type=type))
    total = sum(period["counts"].values())
    by_type = ", ".join(f"{amount:,} {type}" for type, amount in period["counts"].items())
    tooltip = h("title", f"{date}: {count(total, 'memory', 'memories')} ({by_type})")
    selector = "text.value.peak" if is_peak else "text.value"
    value = h(selector, f"{total:,}", x=_percent(left + period_width / 2), y=round(top - _LABEL_GAP))
    return h("g", tooltip, stack, value)


def _date_label(date: str, unit: TimeUnit) -> str:
    year, month, day = date.split("-")
    month_name = MONTHS[int(month) - 1][:3].capitalize()
    if unit == "month":
        return f"{month_name} {year}"
    return f"{int(day)} {month_name}"


def _percent(value: float) -> str:
    return f"{value:.2f}%"
