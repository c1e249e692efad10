"""The task commands about evidence and leases, which scripts and unattended runners use."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.commands.taskoptions import PROOF, TASK_OR_ACTIVE, WHY, receipt, worded
from crumbs.tasks import commits, evidence, leasing, reading
from crumbs.tasks import wording as taskdisplay


def _task(default: str) -> Operand:
    return Operand("ref", f"The task. By default, {default}.", takes="words", optional=True, name="TASK")


_LEASED = _task("the owner's, or the only one that is leased")
_OWNER = Option("--owner", "Refuse unless this runner holds the lease.", "NAME")


def _ripe(ctx: Context, ref: str = "", decline: bool = False) -> dict[str, Any]:
    return evidence.decline(ctx, ref) if decline else reading.ripe(ctx, ref)


def _show_ripe(data: dict[str, Any], ctx: Context) -> str:
    if "outcome" in data:
        return receipt(data, ctx)
    hint = f"\nClose it with `crumbs task done {data['task']['id']}`." * (data["ripe"] and not data["task"]["declined"])
    return taskdisplay.ripeness(data, ctx.clock()) + hint


def _hook(ctx: Context, action: str = "status") -> dict[str, Any]:
    actions = {"install": commits.install_hook, "remove": commits.remove_hook, "status": commits.hook_status}
    return actions[str(Option("The action", "", "ACTION", choices=tuple(actions)).read(action))](ctx)


def _show_hook(data: dict[str, Any], ctx: Context) -> str:
    if data["installed"]:
        return f"Commits are {'now ' * data['changed']}logged to the active task, by {data['path']}."
    if data["changed"]:
        return f"Commits are no longer logged; {data['path']} is as it was before."
    return "Commits are not logged here; `crumbs task hook install` starts that."


COMMANDS = (
    Command(
        "task evidence",
        "Record a run of tests, or an edit, as the hooks do.",
        evidence.add_evidence,
        receipt,
        [
            _task("the owner's, the active one, or the only one that is leased"),
            Option("--command", "What was run. crumbs does not run it.", "COMMAND"),
            Option("--exit", "Its exit code.", "N"),
            Option("--file", "A file that was edited before it.", "FILE", key="files", repeats=True),
            _OWNER,
        ],
        examples=['crumbs task evidence --command "make test" --exit 0'],
    ),
    Command(
        "task ripe",
        "Say whether a task looks finished, and why.",
        _ripe,
        _show_ripe,
        [TASK_OR_ACTIVE, Option("--decline", "Keep it open, with no reminder until the next edit.")],
        details="A task is ripe when a file was edited, and the newest run of tests came after that and passed.",
        examples=["crumbs task ripe", "crumbs task ripe --decline"],
    ),
    Command(
        "task hook",
        "Log commits to the active task, through git's post-commit hook.",
        _hook,
        _show_hook,
        [Operand("action", "install, remove or status.", optional=True)],
        details="It goes beside any hook that is there, and never fails a commit.",
        examples=["crumbs task hook install", "crumbs task hook remove"],
    ),
    Command(
        "task fitness",
        "Label tasks machine, human or split, by whether their criteria are commands.",
        leasing.fitness,
        worded(taskdisplay.fitness),
        [_task("every open one")],
        examples=["crumbs task fitness"],
    ),
    Command(
        "task claim",
        "Lease the most pressing task that a machine can check and nothing blocks.",
        leasing.claim,
        receipt,
        [
            _task("the next"),
            Option("--owner", "The runner's name.", "NAME", required=True),
            Option("--lease-minutes", f"How long the lease lasts; {leasing.DEFAULT_MINUTES} by default.", "N"),
        ],
        details="Concurrent claims never get the same task. With none left, it exits with 1.",
        examples=["crumbs task claim --owner runner-1 --json"],
    ),
    Command(
        "task renew",
        "Extend a lease.",
        leasing.renew,
        receipt,
        [_LEASED, _OWNER, Option("--lease-minutes", "How long from now; by default, as long as before.", "N")],
        examples=["crumbs task renew --owner runner-1"],
    ),
    Command(
        "task release",
        "End a lease: close the task, or queue it again.",
        leasing.release,
        receipt,
        [
            _LEASED,
            Option("--verdict", "How it went.", "VERDICT", choices=leasing.VERDICTS, required=True),
            _OWNER,
            WHY,
            *PROOF,
        ],
        details="Done needs a passing run that is newer than the lease. The third failure blocks the task.",
        examples=["crumbs task release --owner runner-1 --verdict done"],
    ),
    Command(
        "task give-up",
        "End a lease, and block the task for a person to look at.",
        leasing.give_up,
        receipt,
        [_LEASED, Option("--why", "The reason.", "TEXT", required=True), _OWNER],
        examples=['crumbs task give-up --owner runner-1 --why "It needs a production login"'],
    ),
)
