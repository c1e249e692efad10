"""Path patterns, as in .gitignore, with `{a,b}`. No `re`: this runs before every tool call."""

from __future__ import annotations

_MOST_ALTERNATIVES = 64


def alternatives(pattern: str) -> list[str]:
    """Expands braces: `*.{ts,tsx}` is two patterns."""
    done: list[str] = []
    waiting = [pattern]
    while waiting and len(done) + len(waiting) <= _MOST_ALTERNATIVES:
        head, closed, tail = (current := waiting.pop()).partition("}")
        before, opened, options = head.rpartition("{")
        if closed and opened and "," in options:
            waiting += [before + option.strip() + tail for option in options.split(",")]
        else:
            done.append(current)
    return done


def path_patterns(patterns: tuple[str, ...]) -> list[str]:
    """With braces expanded. One that starts with `!` excludes, and exclusions alone leave every other file."""
    expanded = [one for pattern in patterns for one in alternatives(pattern)]
    if expanded and all(pattern.startswith("!") for pattern in expanded):
        return ["**", *expanded]
    return expanded


def literal(pattern: str) -> str:
    """The longest run of plain characters: text without it cannot match."""
    plain = pattern.partition("[")[0].partition(" -")[0]  # A command's short flags come in any order.
    for mark in "?/\\ ~'\"":
        plain = plain.replace(mark, "*")
    return max(plain.split("*"), key=len).strip(".")


def matches_path(pattern: str, path: str) -> bool:
    """A pattern with no slash matches at any depth, and one that matches a folder matches all in it."""
    pattern = pattern.replace("\\", "/").rstrip("/")
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    names = path.strip("/").split("/")
    reached = {0} if "/" in pattern else set(range(len(names)))
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and matches_name(part, names[n])}
        if not reached:
            return False
    return bool(parts)


def matches_name(pattern: str, name: str) -> bool:
    """`*`, `?` and `[a-z]`. Brackets also match themselves, for routes such as `[id].tsx`."""
    if pattern == name:
        return True
    at = position = 0
    retry = None  # Where to go on if the last star must take one more character.
    while position < len(name):
        if pattern[at : at + 1] == "*":
            at += 1
            retry = (at, position + 1)
        elif width := _step(pattern, at, name[position]):
            at, position = at + width, position + 1
        elif retry:
            at, position = retry
            retry = (at, position + 1)
        else:
            return False
    return not pattern[at:].strip("*")


def _step(pattern: str, at: int, character: str) -> int:
    """How much of the pattern one character uses up; 0 if it does not match there."""
    if pattern[at : at + 1] in ("?", character):
        return 1
    end = pattern.find("]", at + 2) if pattern[at : at + 1] == "[" else -1
    if end < 0:
        return 0
    is_negated = pattern[at + 1] in "!^"
    members = pattern[at + 1 + is_negated : end]
    ranges = (members[n - 1 : n + 2] for n in range(1, len(members) - 1) if members[n] == "-")
    is_member = character in members or any(span[0] <= character <= span[2] for span in ranges)
    return end + 1 - at if is_member != is_negated else 0
