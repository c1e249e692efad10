"""A hook's command line for each shell. It exits with 0 and prints nothing when its program is gone."""

from __future__ import annotations

import re
import shlex


def guarded(shell: str, words: list[str], *, is_windows: bool) -> str:
    """Codex trusts a hook by this text, so a change here asks every user to review their hooks again."""
    if shell == "sh":  # Naming sh makes it right in fish too, where a missing program skips the `||`.
        return f"/bin/sh {shlex.join(words)} 2>/dev/null || true"
    if shell == "powershell":
        return f"try {{ & {' '.join(map(_for_powershell, words))} 2>$null }} catch {{}}; exit 0"
    if shell == "cmd":
        return f"call {' '.join(map(_for_cmd, words))} 2>nul & exit 0"
    if is_windows:
        return f"cmd /d /c {guarded('cmd', words, is_windows=True)}"
    return shlex.join(["/bin/sh", "-c", '"$0" "$@" 2>/dev/null || true', *words])


def _for_powershell(word: str) -> str:
    """It takes typographic quotes for plain ones."""
    return word if re.fullmatch(r"[\w-]+", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _for_cmd(word: str) -> str:
    return word if re.fullmatch(r"[\w-]+", word) else f'"{word}"'
