"""One line of `crumbs doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A `problem` fails the check and a `warning` does not. The message ends with the remedy."""

    level: Literal["ok", "warning", "problem"]
    area: str
    message: str
    path: str | None = None
