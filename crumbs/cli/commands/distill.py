"""The `distill` command."""

from __future__ import annotations

from typing import TypedDict, final

from crumbs.base import log, processes
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.distill.results import CapturedMemory, DistillCost, DistillResult, LearnedResult, LearningBatch, QueueResult
from crumbs.distill.run import choose_transcripts, distill, estimate_cost
from crumbs.memories.wording import named
from crumbs.model.edge import PROPOSAL

_GRACE = 60  # How many seconds past its time limit a worker may run before it is ended.


# `final` lets the type checker tell these results apart by their keys.
@final
class _DryRun(TypedDict):
    plan: DistillCost


@final
class _Run(DistillResult):
    plan: DistillCost


_Result = _DryRun | _Run | QueueResult | LearningBatch | LearnedResult


def _run(
    ctx: Context,
    file: str | None = None,
    *,
    history: bool = False,
    again: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    queued: bool = False,
    learn: bool = False,
    reply: str | None = None,
) -> _Result:
    if learn or reply is not None:
        if file is not None or history or again or dry_run or queued:
            raise UsageError("--learn and --reply go through the kept conversations; give either by itself.")
        from crumbs.distill.learning import next_batch, take_reply

        return next_batch(ctx) if reply is None else take_reply(ctx, terminal.text_or_input(reply))
    choices_made = [file is not None, history, queued].count(True)
    if choices_made > 1 or (queued and (again or dry_run)):
        raise UsageError("FILE, --history and --queued each choose what to distil; give one, and --queued by itself.")
    if queued:
        return _work_off_queue(ctx)
    transcripts = choose_transcripts(ctx, file, history=history)
    cost = estimate_cost(ctx, transcripts, again=again)
    if dry_run:
        return _DryRun(plan=cost)
    is_long = cost["passages"] > 0 and (history or cost["calls"] > 1)
    if not is_long:
        return _Run(plan=cost, **distill(ctx, transcripts, again=again))
    terminal.note(_describe_cost(cost))
    must_ask = history and cost["calls"] and not yes and terminal.can_ask()
    if must_ask and terminal.ask("Go on? [y/N]").lower() not in ("y", "yes"):
        raise CrumbsError("Nothing was distilled; answer y, or pass --yes.")
    return _Run(plan=cost, **_distill_with_progress(ctx, transcripts, again, cost["passages"]))


def _distill_with_progress(ctx: Context, transcripts: list[str], again: bool, total: int) -> DistillResult:
    def show_progress(done: int) -> None:
        if done <= total:
            terminal.progress("Distilling", done, total)

    show_progress(0)
    result = distill(ctx, transcripts, again=again, on_progress=show_progress)
    if result["passages"] < total:
        terminal.note("")  # This ends the line of the unfinished bar.
    return result


def _work_off_queue(ctx: Context) -> QueueResult:
    """Runs the worker. Nobody sees a detached worker's output, so even an expected failure is logged."""
    from crumbs.distill.queued import TIME_LIMIT, work_off_queue

    processes.exit_after(TIME_LIMIT + _GRACE)
    try:
        return work_off_queue(ctx)
    except CrumbsError as error:
        log.log(ctx, "worker", error)
        raise


def _has_failed(data: _Result) -> bool:
    if "failed" in data:
        return data["failed"] > 0
    if "error" in data:
        return bool(data["error"]) and not data["fell_back"]
    return False


def _describe_cost(cost: DistillCost) -> str:
    if not cost["passages"]:
        return "Nothing new to distil."
    text = f"{count(cost['conversations'], 'conversation')} to read: {count(cost['calls'], 'model call')}"
    if more := cost["most_calls"] - cost["calls"]:
        text += f", and up to {more:,} more to check for {' and '.join(cost['passes'])}"
    if cost["most_calls"] > cost["calls_left_today"]:
        text += f". Today's cap leaves {cost['calls_left_today']:,}; a later run goes on where this one stops"
    return text + "."


def _show(data: _Result, ctx: Context) -> str:
    if "text" in data:
        return data["text"] or "Every kept conversation has been read."
    if "unread" in data:
        return f"{_describe_run(data)}\n{count(data['unread'], 'conversation is', 'conversations are')} still unread."
    if "done" in data:
        return f"Distilled {count(data['done'], 'conversation')}; {data['waiting']} still queued."
    if "results" in data and (data["passages"] or data["results"] or data["error"]):
        return _describe_run(data)
    return _describe_cost(data["plan"])


def _describe_run(data: DistillResult) -> str:
    lines = []
    if data["passages"] and not data["results"] and not data["relations"]:
        lines.append("Nothing worth keeping.")
    lines += [_describe_memory(result) for result in data["results"]]
    for relation in data["relations"]:
        lines.append(f"Proposed relation {relation['id']}: {relation['title'].removeprefix(PROPOSAL)}.")
    for reason, number in data["dropped"].items():
        lines.append(f"Left out {number}: {reason}.")
    pending = [result for result in data["results"] if result["outcome"] == "pending"]
    if waiting := len(pending) + len(data["relations"]):
        lines.append(f"{count(waiting, 'proposal waits', 'proposals wait')} for you in `crumbs inbox`.")
    if data["fell_back"]:
        lines.append(f"Fell back to none; a later run lets a model read the rest. {data['error']}")
    elif data["error"]:
        lines.append(f"Stopped; the next run goes on from here. {data['error']}")
    elif data["backends"] == ["none"] and not data["results"]:
        lines.append(terminal.dim("With no model, only rules and promises are found; see `crumbs backend --help`."))
    return "\n".join(lines)


def _describe_memory(result: CapturedMemory) -> str:
    memory = result["memory"]
    verb = "Proposed" if result["outcome"] == "pending" else "Saved"
    line = f"{verb} {memory['type']} {named(memory)}"
    replaced = result["superseded"] or result["awaiting"]
    if result["conflict"]:
        line += f", which {result['conflict']}"
    elif replaced:
        line += f", in place of {', '.join(named(older) for older in replaced)}"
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
            Option("--queued", "Distil the conversations that hooks have queued, as the background worker does."),
            Option("--learn", "Print the next unread kept conversations, for the agent's own model to go through."),
            Option("--reply", "That model's answer, or - to read it from standard input.", "JSON"),
        ],
        details="Only the unread part is read. Saving nothing is a normal result.",
        examples=["crumbs distill", "crumbs distill --history --dry-run"],
        failed=_has_failed,
    ),
)
