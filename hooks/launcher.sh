#!/bin/sh
# Agents start crumbs through this file, so their settings survive an upgrade. `crumbs install` rewrites it.
python=@python@
program=@program@

[ -x "$python" ] && [ -r "$program" ] && exec "$python" -I -S "$program" "$@"

# A hook that fails can block its host.
if [ "$1" = hook ] || [ "$1 $3" = "--home hook" ]; then exit 0; fi
echo "crumbs: $python or $program is gone; install crumbs again, then run: crumbs doctor --fix" >&2
exit 1
