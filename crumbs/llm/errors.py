"""The errors that are raised when a model gives no answer."""

from typing import Literal

from crumbs.base.errors import CrumbsError


class BackendError(CrumbsError):
    """No usable answer came. Over HTTP, `details` has the `status` that came instead."""

    kind = "backend"


class TooSlow(BackendError):
    """An endpoint took too long to answer."""


class Declined(BackendError):
    """A model or a content filter will not deal with this text, so asking it again is of no use."""


# Why an endpoint refused: a spent `quota`, a text's `length`, a content `filter`, or some `other` reason.
Cause = Literal["quota", "length", "filter", "other"]


class Refusal(BackendError):
    """An endpoint answered with an error. `said` is its reply, which may hold a key and so is never shown."""

    def __init__(self, message: str, status: int, cause: Cause, said: str) -> None:
        super().__init__(message, status=status)
        self.status = status
        self.cause = cause
        self.said = said
