"""The errors that users see. A message is one sentence with the cause and the remedy."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CrumbsError(Exception):
    """A request was refused, or a check failed. `details` are added to the error's JSON."""

    exit_code = 1
    kind = "refused"

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


class NotFound(CrumbsError):
    kind = "not_found"


class UsageError(CrumbsError):
    exit_code = 2
    kind = "usage"


class Unreachable(CrumbsError):
    """A store cannot be read, locked or written."""

    exit_code = 3
    kind = "unreachable"


class EditedMeanwhile(Unreachable):
    """Someone saved a file while crumbs was changing it. Their version stands, and the change was not made."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was edited while crumbs was changing it, so nothing was changed; try again.")


class Bug(CrumbsError):
    """An interface reports an unexpected exception as this."""

    kind = "bug"

    def __init__(self, description: str) -> None:
        super().__init__(f"This is a bug in crumbs, please report it: {description}")


def cannot(action: str, path: str, error: OSError) -> Unreachable:
    """Turns an operating-system failure, such as a full disk, into an error for the user."""
    import errno

    remedies = {
        errno.ENOSPC: "free some disk space",
        errno.EDQUOT: "free some disk space",
        errno.EFBIG: "raise the file size limit",
        errno.EROFS: "in an agent's sandbox, have the user approve or run the command; elsewhere make it writable",
        errno.EACCES: "check its permissions",
        errno.EPERM: "check its permissions",
    }
    remedy = remedies.get(error.errno or 0, "check that path")
    return Unreachable(f"Cannot {action} {path} ({error.strerror or error}); {remedy} and try again.")


def check_positive(name: str, number: int | None) -> None:
    if number is not None and number < 1:
        raise UsageError(f"The {name} is {number}; make it 1 or more.")


def closest(word: str, known: list[str] | tuple[str, ...], likeness: float = 0.6) -> str | None:
    """Returns the known word that a mistyped one was probably meant to be."""
    import difflib

    matches = difflib.get_close_matches(word, known, n=1, cutoff=likeness)
    return matches[0] if matches else None
