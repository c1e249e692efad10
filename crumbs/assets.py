"""Finds the data folders that ship beside the code: hooks/, commands/ and installers/."""

import os

PACKAGE = os.path.dirname(os.path.realpath(__file__))


def asset_path(*parts: str) -> str:
    """A wheel carries the folders inside the package; a checkout has them at its top level."""
    bundled = os.path.join(PACKAGE, "_assets")
    if os.path.isdir(bundled):
        return os.path.join(bundled, *parts)
    return os.path.join(os.path.dirname(PACKAGE), *parts)
