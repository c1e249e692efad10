#!/bin/sh
# Agents start crumbs through this file, so their settings survive an upgrade. `crumbs install` rewrites it.
python=@python@
program=@program@

# Until some memory has a trigger, all that there is to say about a shell command can be said after it has run.
if [ "${4:-}" = --shell ] && [ -e "${0%/*}/../state/cache/launcher/no-triggers" ]; then
  exec 3<&0
  while read -r _; do :; done <&3 >/dev/null 2>&1 & # A host reports an error if nobody takes its payload.
  exit 0
fi

[ -x "$python" ] && [ -r "$program" ] && exec "$python" -I -S "$program" "$@"

# A hook that fails can block its host.
if [ "$1" = hook ] || [ "$1 $3" = "--home hook" ]; then exit 0; fi
echo "crumbs: $python or $program is gone; install crumbs again, then run: crumbs doctor --fix" >&2
exit 1
