#!/bin/sh
# Starts crumbs for the Claude Code and Codex plugin: `plugin.sh hook EVENT` or `plugin.sh mcp [AGENT]`.
# It runs at every tool call, so the Python that it finds is noted and the usual path starts no other program.

root=${0%/*}/..
data=${CLAUDE_PLUGIN_DATA:-}

# Both hosts set CLAUDE_PLUGIN_ROOT. Only Codex sets PLUGIN_ROOT to the same folder.
agent=claude
[ -n "${PLUGIN_ROOT:-}" ] && [ "$PLUGIN_ROOT" = "${CLAUDE_PLUGIN_ROOT:-}" ] && agent=codex

# Prints the interpreter itself, since a version manager's shim is slow and varies with the folder.
find_python() {
  for name in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python py; do
    "$name" -I -S -c 'import sys; sys.version_info < (3, 11) and sys.exit(1); sys.stdout.write(sys.executable)' \
      </dev/null 2>/dev/null && return
  done
}

note() {
  [ -n "$data" ] && { [ -d "$data" ] || mkdir -p "$data"; } && printf '%s\n' "$2" >"$data/$1"
} 2>/dev/null

python=
[ -n "$data" ] && [ -f "$data/python" ] && IFS= read -r python <"$data/python"
if [ ! -x "$python" ]; then
  python=$(find_python)
  [ -n "$python" ] && note python "$python"
fi

missing='crumbs needs Python 3.11 or newer on PATH, and stays off until there is one.'
if [ "${1:-}" = mcp ]; then
  [ -n "$python" ] && exec "$python" -I -S "$root/crumbs/__main__.py" mcp --agent "${2:-$agent}"
  echo "$missing" >&2
  exit 1
fi

if [ -n "$python" ]; then
  "$python" -I -S "$root/crumbs/__main__.py" hook "$agent" "${2:-}" --plugin
elif [ "${2:-}" = SessionStart ] && [ ! -f "$data/told" ]; then
  printf '{"systemMessage": "%s"}\n' "$missing"
  note told "$missing"
fi
exit 0 # Any other code can block the host.
