"""Draws the panels about memories. Each takes the survey and the time, and returns None if it has nothing to show."""

from __future__ import annotations

from itertools import cycle

from crumbs.base.text import count
from crumbs.model.types import Authority
from crumbs.web.dashboard import charts
from crumbs.web.dashboard.charts import Share
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.dashboard.parts import (
    badge,
    card,
    dated_line,
    memory_line,
    relative_time,
    row_list,
    title_link,
    type_dot,
)
from crumbs.web.survey.results import ChainRow, ConflictRow, LapsingRow, Listing, MemoryRow, Survey, UseRow

_AUTHORITY_LABELS: dict[Authority, str] = {"user": "From you", "agent": "From agents", "import": "Imported or shared"}
_AUTHORITY_COLOURS: dict[Authority, str] = {"user": "lesson", "agent": "decision", "import": "fact"}
# A section of the context gets its colour by the first word of its name. Any other gets one of the spare colours.
_SECTION_COLOURS = {
    "Rules": "rule",
    "Preferences": "preference",
    "Decisions": "decision",
    "Goals": "goal",
    "Other": "fact",
    "Unsolved": "problem",
    "Latest": "session",
    "Guidance": "quiet",
}
_SPARE_COLOURS = ("reference", "lesson", "skill")


def latest(data: Survey, now: float) -> Markup | None:
    memories = data["memories"]
    if not memories or not memories["rows"]:
        return None
    lines = [dated_line(memory, now) for memory in memories["rows"]]
    return card("latest", "Latest", h("ul.rows", lines))


def types(data: Survey, now: float) -> Markup | None:
    memories = data["memories"]
    if not memories or not memories["by_type"]:
        return None
    largest = max(listing["total"] for listing in memories["by_type"].values())
    sections = []
    for type, listing in memories["by_type"].items():
        bar = charts.bar([Share(label=type, colour=type, amount=listing["total"])], largest)
        summary = h("summary", type_dot(type), h("span", type.capitalize()), bar, h("b", f"{listing['total']:,}"))
        sections.append(h("details", summary, _dated_list(listing, f"list --type {type}", now)))
    return card("types", "By type", h("div.types", sections), total=memories["total"], aside="Open a type to list it")


def growth(data: Survey, now: float) -> Markup | None:
    memories = data["memories"]
    if not memories:
        return None
    over_time = memories["over_time"]
    if over_time["other"] == memories["total"]:
        return None
    aside = f"Active memories by the {over_time['unit']} they were saved"
    if over_time["other"]:
        aside += f"; {over_time['other']:,} outside this span"
    return card("growth", "Over time", h("div.plot", charts.columns(over_time)), aside=aside)


def trust(data: Survey, now: float) -> Markup | None:
    memories = data["memories"]
    if not memories or not memories["total"]:
        return None
    shares = []
    for authority, number in memories["by_authority"].items():
        shares.append(Share(_AUTHORITY_LABELS[authority], _AUTHORITY_COLOURS[authority], number))
    body = [charts.breakdown(shares)]
    if data["use"] and data["use"]["total"]:
        body.append(h("h4", "Reported as useful"))
        body.append(row_list(data["use"], _use_line))
    return card("trust", "Trust and use", body)


def _use_line(memory: UseRow) -> Markup:
    return memory_line(memory, count(memory["used"], "time"))


def chains(data: Survey, now: float) -> Markup | None:
    listing = data["chains"]
    if not listing or not listing["total"]:
        return None
    body = row_list(listing, _chain_line, "graph --history")
    return card("chains", "Supersede chains", body, total=listing["total"], aside="Each with what it replaced")


def _chain_line(newest: ChainRow) -> Markup:
    replaced = newest["replaces"]
    older = [h("li", title_link(old["path"], old["title"])) for old in replaced["rows"]]
    unlisted = replaced["total"] - len(older)
    if unlisted > 0:
        older.append(h("li", f"and {unlisted:,} more"))
    status = newest["status"]
    status_badge = badge(status) if status and status != "active" else None
    return memory_line(newest, status_badge, below=h("ol.chain", older))


def context(data: Survey, now: float) -> Markup | None:
    panel = data["context"]
    if not panel or len(panel["sections"]) < 2:  # One section is only the guidance, which is always there.
        return None
    spare_colours = cycle(_SPARE_COLOURS)
    shares = []
    for section in panel["sections"]:
        first_word = section["name"].split()[0]
        colour = _SECTION_COLOURS.get(first_word) or next(spare_colours)
        shares.append(Share(section["name"], colour, section["bytes"]))
    aside = f"{panel['bytes']:,} of {panel['budget']:,} bytes"
    return card("context", "Context budget", charts.breakdown(shares, panel["budget"]), aside=aside)


def left_out(data: Survey, now: float) -> Markup | None:
    if not data["context"]:
        return None
    aside = "No room, settled or old; found by searching"
    return _list_card("left-out", "Left out", data["context"]["left_out"], now, command="context", aside=aside)


def stale(data: Survey, now: float) -> Markup | None:
    return _list_card("stale", "Stale citations", data["stale"], now, command="verify")


def recheck(data: Survey, now: float) -> Markup | None:
    if not data["stale"]:
        return None
    return _list_card("recheck", "Due for a recheck", data["stale"]["recheck"], now, command="verify")


def doubted(data: Survey, now: float) -> Markup | None:
    return _list_card("doubted", "Reported wrong or stale", data["doubted"], now, command="review")


def inbox(data: Survey, now: float) -> Markup | None:
    return _list_card("inbox", "Inbox", data["inbox"], now, command="inbox")


def consent(data: Survey, now: float) -> Markup | None:
    return _list_card("consent", "Due for confirmation", data["consent"], now, command="consent")


def conflicts(data: Survey, now: float) -> Markup | None:
    listing = data["conflicts"]
    if not listing or not listing["total"]:
        return None
    return card("conflicts", "Conflicts", row_list(listing, _conflict_line, "conflicts"), total=listing["total"])


def _conflict_line(new: ConflictRow) -> Markup:
    against = [h("p", "Against “", title_link(old["path"], old["title"]), "”") for old in new["against"]["rows"]]
    status_badge = badge("proposed") if new["status"] == "pending" else None
    return memory_line(new, status_badge, below=against)


def lapsing(data: Survey, now: float) -> Markup | None:
    panel = data["lapsing"]
    if not panel:
        return None

    def lapsing_line(memory: LapsingRow) -> Markup:
        return memory_line(memory, relative_time(memory["lapses"], now))

    body = []
    if panel["total"]:
        body.append(h("h4", f"Decay would archive {panel['total']:,}"))
        body.append(row_list(panel, lapsing_line, "decay"))
    if panel["next"]:
        body.append(h("h4", "Next to lapse"))
        body.append(h("ul.rows", [lapsing_line(memory) for memory in panel["next"]]))
    if not body:
        return None
    return card("lapsing", "Expiry and decay", body)


def _list_card(
    id: str, title: str, listing: Listing[MemoryRow] | None, now: float, *, command: str, aside: str = ""
) -> Markup | None:
    if not listing or not listing["total"]:
        return None
    return card(id, title, _dated_list(listing, command, now), total=listing["total"], aside=aside)


def _dated_list(listing: Listing[MemoryRow], command: str, now: float) -> Markup:
    return row_list(listing, lambda memory: dated_line(memory, now), command)
