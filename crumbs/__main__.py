"""Chooses between the hooks and the CLI by the first argument, and imports only the one that is needed.

Hosts run this file as a script under `python -I -S`, so that nothing in the project's folder is imported.
"""

import gc
import os
import sys


def is_hook(arguments: "list[str]") -> bool:
    if "--help" in arguments or "-h" in arguments:
        return False
    position = 0
    while position < len(arguments) and arguments[position] in ("--home", "--profile"):
        position += 2  # The flag and its value.
    return position < len(arguments) and arguments[position] == "hook"


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        version = ".".join(map(str, sys.version_info[:2]))
        sys.stderr.write(f"crumbs needs Python 3.11 or newer, and this is {version}.\n")
        return 0 if is_hook(sys.argv[1:]) else 1  # A hook that fails can block its host.
    # With this threshold most runs end before the garbage collector has walked all that they imported.
    gc.set_threshold(50_000)
    if is_hook(sys.argv[1:]):
        from crumbs.hooks.run import main as run
    else:
        from crumbs.cli.run import main as run
    code = run(sys.argv[1:])
    gc.freeze()  # This spares it the same walk at exit.
    return code


if __name__ == "__main__":
    if not __package__:
        sys.path.append(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    if is_hook(sys.argv[1:]):
        # A hook leaves nothing open or buffered, and shutting the interpreter down would take a tenth of its time.
        os._exit(main())
    sys.exit(main())
