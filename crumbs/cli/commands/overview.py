"""The `status`, `path` and `index` commands."""

from __future__ import annotations

from crumbs.admin import overview
from crumbs.admin.results import ContextStatus, IndexResult, StatusResult, StoreStatus
from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim
from crumbs.conversations.wording import not_in_yet
from crumbs.core.wording import off_with_remedy
from crumbs.history.wording import lapse
from crumbs.model.memory import SCOPES
from crumbs.model.times import age

_MOST_LAPSING = 3


def _show_status(status: StatusResult, ctx: Context) -> str:
    lines = [bold(f"crumbs {status['version']}")]
    lines.append(_row("Project", status["project"] or "none here"))
    if status["off"]:
        lines.append(_row("Off", off_with_remedy(status["off"])))
    lines.append(_row("Home", status["home"]))
    if status["profile"]:
        lines.append(_row("Profile", status["profile"]))
    lines += [_store_row(store) for store in status["stores"]]
    if not status["stores"]:
        lines.append(_row("Stores", "none yet; `crumbs remember` makes the first"))
    lines += _conversation_rows(status)
    lines += _upkeep_rows(status, ctx.clock())
    lines.append(_row("Agents", ", ".join(status["agents"]) or "none wired; run `crumbs install`"))
    lines.append(_backend_row(status))
    lines += _rows("Start context", _context_sizes(status["context"]))
    return "\n".join(lines)


def _row(label: str, text: str) -> str:
    return f"{label:15}{text}"


def _rows(label: str, texts: list[str]) -> list[str]:
    """Returns a row for each text. Only the first has the label."""
    rows = []
    for text in texts:
        rows.append(_row(label, text))
        label = ""
    return rows


def _store_row(store: StoreStatus) -> str:
    counts = []
    for status, number in store["counts"].items():
        if number or status == "active":
            counts.append(f"{number:,} {status}")
    return _row(f"{store['scope'].capitalize()} store", f"{', '.join(counts)}  {dim(store['path'])}")


def _conversation_rows(status: StatusResult) -> list[str]:
    conversations = status["conversations"]
    texts = []
    if conversations["kept"] or conversations["is_followed"]:
        later = "and new ones are added" if conversations["is_followed"] else "but new ones are not added"
        texts.append(f"{conversations['kept']:,} kept, {later}")
    if conversations["waiting"]:
        texts.append(not_in_yet(conversations["waiting"]))
    return _rows("Conversations", texts)


def _upkeep_rows(status: StatusResult, now: float) -> list[str]:
    """Returns the rows about the inbox, decay and backups. They apply only to the user's own stores."""
    own = [store for store in status["stores"] if store["scope"] in ("project", "global")]
    if not own:
        return []
    rows = []
    waiting = sum(store["counts"]["pending"] for store in own)
    if waiting:
        rows.append(_row("Inbox", f"{count(waiting, 'proposal')}; see `crumbs inbox`"))
    lapsing = status["lapsing"]
    if lapsing["due"]:
        rows.append(_row("Lapsed", f"{_memories(lapsing['due'])}; see `crumbs decay`"))
    rows += _rows("Lapses next", [lapse(memory, now) for memory in lapsing["next"][:_MOST_LAPSING]])
    backup = status["backup"]
    if backup:
        rows.append(_row("Last backup", backup["problem"] or age(backup["created"] or "", now)))
    else:
        rows.append(_row("Last backup", "none yet; `crumbs backup` makes one"))
    return rows


def _backend_row(status: StatusResult) -> str:
    backend = status["backend"]
    text = ", ".join(backend["order"])
    if backend["order"] != ["none"]:
        text += f"; {backend['calls_today']} of {backend['daily_cap']} calls made today"
    return _row("Model backend", text)


def _context_sizes(context: ContextStatus) -> list[str]:
    """Describes the start context of each wired agent, or the general one if no agent is wired."""
    budget = context["budget"]
    if not context["agents"]:
        return [f"{context['bytes']:,} of {budget:,} bytes, with {_memories(context['shown_count'])}"]
    texts = []
    for agent, given in context["agents"].items():
        text = f"{agent}: {given['bytes']:,} of {budget:,} bytes, with {_memories(given['shown_count'])}"
        if given["left_out_count"]:
            text += f"; {given['left_out_count']:,} more by search, prompt or file"
        if given["loaded_by_host"]:
            text += f"; it loads {given['loaded_by_host']:,} by itself"
        texts.append(text)
    return texts


def _memories(number: int) -> str:
    return count(number, "memory", "memories")


def _show_index(result: IndexResult, ctx: Context) -> str:
    lines = []
    for store in result["stores"]:
        for memory in store["moved"]:
            lines.append(f"Moved {memory['id']}, which is {memory['status']}, to {memory['path']}")
        active = count(store["active"], "active memory", "active memories")
        if store["index"] == "written":
            lines.append(f"Wrote {store['path']}, with {active}.")
        elif store["index"] == "current":
            lines.append(f"{store['path']} is up to date, with {active}.")
        else:
            lines.append(f"Left {store['path']} alone, since crumbs did not write it; rename it to get an index.")
    return "\n".join(lines) or "There is no store to index."


COMMANDS = (
    Command("status", "Say what is stored and wired.", overview.status, _show_status, examples=["crumbs status"]),
    Command(
        "path",
        "Print the folder of active memories, even before it exists.",
        overview.path,
        lambda result, ctx: result["path"],
        [Option("--scope", "Which store; project by default.", "SCOPE", choices=SCOPES)],
        examples=['grep -ri queue "$(crumbs path)"'],
    ),
    Command(
        "index",
        "Bring MEMORY.md and the folders up to date after edits by hand.",
        overview.reindex,
        _show_index,
        [
            Option("--scope", "Only this store.", "SCOPE", choices=SCOPES),
            Option("--checkout", "Only read this checkout's git history. Hooks run this in the background.", "FOLDER"),
            Option("--next-start", "Only rebuild the start contexts that writes have outdated. They run this too."),
        ],
        details="Every write and every conversation's start does the same. It also reads which files git's new "
        "commits changed, moved and deleted.",
        examples=["crumbs index"],
    ),
)
