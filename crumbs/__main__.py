"""Picks a door from the first argument and imports only that door.

Hosts run this file as a script under `python -I -S`, so that nothing in the project's folder is imported.
"""

import gc
import os
import sys


def is_hook(arguments: list[str]) -> bool:
    words = arguments
    while words[:1] in (["--home"], ["--profile"]):
        words = words[2:]
    return words[:1] == ["hook"] and "--help" not in arguments and "-h" not in arguments


def main() -> int:
    gc.set_threshold(50_000)  # Most runs then end before the collector has walked all that they imported.
    if is_hook(sys.argv[1:]):
        from crumbs.hooks.run import main as enter
    else:
        from crumbs.cli.run import main as enter
    code = enter(sys.argv[1:])
    gc.freeze()  # Nor need it walk them on the way out.
    return code


if __name__ == "__main__":
    if not __package__:
        sys.path.append(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    # A hook leaves nothing open or buffered, and taking the interpreter apart would be a tenth of its time.
    (os._exit if is_hook(sys.argv[1:]) else sys.exit)(main())
