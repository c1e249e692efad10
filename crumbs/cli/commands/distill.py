"""distill"""

from __future__ import annotations

from typing import Any

from crumbs.base import log, processes
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.distill.run import choose_transcripts, distill, plan
from crumbs.memories.wording import named
from crumbs.model.edge import PROPOSAL


def _run(
    ctx: Context,
    file: str | None = None,
    *,
    history: bool = False,
    again: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    queued: bool = False,
) -> dict[str, Any]:
    if (file is not None) + history + queued > 1 or (queued and (again or dry_run)):
        raise UsageError("FILE, --history and --queued each choose what to distil; give one, and --queued by itself.")
    if queued:
        return _work(ctx)
    transcripts = choose_transcripts(ctx, file, history=history)
    cost = plan(ctx, transcripts, again=again)
    if dry_run:
        return {"plan": cost}
    is_long = cost["passages"] > 0 and (history or cost["calls"] > 1)
    if is_long:
        terminal.note(_cost(cost))
    must_ask = history and cost["calls"] and not yes and terminal.can_ask()
    if must_ask and terminal.ask("Go on? [y/N]").lower() not in ("y", "yes"):
        raise CrumbsError("Nothing was distilled; answer y, or pass --yes.")

    def on_progress(done: int) -> None:
        if is_long and done <= cost["passages"]:
            terminal.progress("Distilling", done, cost["passages"])

    on_progress(0)
    data = distill(ctx, transcripts, again=again, on_progress=on_progress)
    if is_long and data["passages"] < cost["passages"]:
        terminal.note("")  # Ends the bar's line.
    return {"plan": cost} | data


def _work(ctx: Context) -> dict[str, Any]:
    """Nobody sees a detached worker's output, so even an expected failure is logged."""
    from crumbs.distill.queued import TIME_LIMIT, work_off_queue

    processes.exit_after(TIME_LIMIT + 60)
    try:
        return work_off_queue(ctx)
    except CrumbsError as error:
        log.log(ctx, "worker", error)
        raise


def _cost(cost: dict[str, Any]) -> str:
    if not cost["passages"]:
        return "Nothing new to distil."
    text = f"{count(cost['conversations'], 'conversation')} to read: {count(cost['calls'], 'model call')}"
    if more := cost["most_calls"] - cost["calls"]:
        text += f", and up to {more:,} more to check for {' and '.join(cost['passes'])}"
    if cost["most_calls"] > cost["calls_left_today"]:
        text += f". Today's cap leaves {cost['calls_left_today']:,}; a later run goes on where this one stops"
    return text + "."


def _show(data: dict[str, Any], ctx: Context) -> str:
    if "plan" not in data:
        return f"Distilled {count(data['done'], 'conversation')}; {data['waiting']} still queued."
    if "results" not in data or not (data["passages"] or data["error"]):
        return _cost(data["plan"])
    lines = [_result(result) for result in data["results"]]
    lines += [f"Proposed relation {one['id']}: {one['title'].removeprefix(PROPOSAL)}." for one in data["relations"]]
    lines += [f"Left out {number}: {reason}." for reason, number in data["dropped"].items()]
    if data["passages"] and not (data["results"] or data["relations"]):
        lines.insert(0, "Nothing worth keeping.")
    if waiting := sum(result["outcome"] == "pending" for result in data["results"]) + len(data["relations"]):
        lines.append(f"{count(waiting, 'proposal waits', 'proposals wait')} for you in `crumbs inbox`.")
    if data["fell_back"]:
        lines.append(f"Fell back to none; a later run lets a model read the rest. {data['error']}")
    elif data["error"]:
        lines.append(f"Stopped; the next run goes on from here. {data['error']}")
    elif data["backends"] == ["none"] and not data["results"]:
        lines.append(terminal.dim("With no model, only standing instructions are found; see `crumbs backend --help`."))
    return "\n".join(lines)


def _result(result: dict[str, Any]) -> str:
    memory = result["memory"]
    line = f"{'Proposed' if result['outcome'] == 'pending' else 'Saved'} {memory['type']} {named(memory)}"
    if result["conflict"]:
        return f"{line}, which {result['conflict']}."
    if older := result["superseded"] or result["awaiting"]:
        line += f", in place of {', '.join(map(named, older))}"
    return line + "."


COMMANDS = (
    Command(
        "distill",
        "Turn a conversation into memories.",
        _run,
        _show,
        [
            Operand("file", "A transcript or a text file. By default, the latest conversation here.", optional=True),
            Option("--history", "All of this project's past conversations, oldest first."),
            Option("--again", "Also read what has been read before."),
            Option("--dry-run", "Only say how many model calls it would take."),
            Option("--yes", "Do not ask before the model calls of --history."),
            Option("--queued", "Work off what hooks have queued, as the background worker does."),
        ],
        details="Only the unread part is read. Saving nothing is a normal result.",
        examples=["crumbs distill", "crumbs distill --history --dry-run"],
        failed=lambda data: bool((data.get("error") and not data["fell_back"]) or data.get("failed")),
    ),
)
