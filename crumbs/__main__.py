"""Picks a door from the first argument and imports only that door.

Hosts run this file as a script under `python -I -S`, so that nothing in the project's folder is imported.
"""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    door = arguments
    while door[:1] in (["--home"], ["--profile"]):
        door = door[2:]
    if door[:1] == ["hook"] and "--help" not in arguments and "-h" not in arguments:
        from crumbs.hooks.run import main as enter
    else:
        from crumbs.cli.run import main as enter
    return enter(arguments)


if __name__ == "__main__":
    if not __package__:
        import os

        sys.path.append(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    sys.exit(main())
