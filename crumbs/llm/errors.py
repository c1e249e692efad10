"""The error that is raised when a model gives no answer."""

from crumbs.base.errors import CrumbsError


class BackendError(CrumbsError):
    """No usable answer came. Over HTTP, `details` has the `status` that came instead."""

    kind = "backend"
