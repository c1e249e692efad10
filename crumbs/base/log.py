"""The log of failures that nobody was there to see, which `doctor` shows."""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.base.errors import Bug, CrumbsError, Unreachable
from crumbs.base.text import decode, encode, one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context

_ROTATE_AT = 512 * 1024
_LONGEST_LINE = 1000
_MOST_FRAMES = 4


def log_path(ctx: Context) -> str:
    return ctx.state("crumbs.log")


def log(ctx: Context, where: str, problem: str | BaseException) -> None:
    """Adds one redacted line. It never raises: there is nowhere left to report to."""
    from crumbs.base.redact import redact

    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(ctx.clock()))
    description = problem if isinstance(problem, str) else describe(problem)
    message, _ = redact(f"{where}: {description}")
    path = log_path(ctx)
    try:
        if os.path.exists(path) and os.path.getsize(path) > _ROTATE_AT:
            files.rename(path, path + ".1", sync=False)
        files.append(path, encode(f"{stamp} {shorten(one_line(message), _LONGEST_LINE)}\n"))
    except (OSError, CrumbsError):
        pass


def recent(ctx: Context, since: str) -> list[str]:
    """Returns the lines logged at or after a timestamp."""
    text = decode(files.read(log_path(ctx)) or b"")
    return [line for line in text.split("\n") if line >= since]


def describe(error: BaseException) -> str:
    """Returns an expected error's message. For a bug it adds the type, and where it happened."""
    if isinstance(error, CrumbsError):
        return str(error)
    places = []
    trace = error.__traceback__
    while trace:
        places.append(f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}")
        trace = trace.tb_next
    return f"{type(error).__name__}: {error} ({' > '.join(places[-_MOST_FRAMES:])})"


def as_users_error(error: BaseException) -> CrumbsError:
    """Returns what to tell the user of an exception that nothing expected."""
    if isinstance(error, MemoryError):
        return Unreachable("There is not enough memory; free some, or raise the limit, and try again.")
    return Bug(describe(error))
