"""Matches path patterns as in .gitignore, with `{a,b}`. It runs before every tool call, so it does without `re`."""

from __future__ import annotations

LONGEST_PATTERN = 1000
_MOST_ALTERNATIVES = 1000


def alternatives(pattern: str, most: int = _MOST_ALTERNATIVES) -> list[str]:
    """Expands braces: `*.{ts,tsx}` is two patterns. A pattern that is too long, or has too many, gives none."""
    if len(pattern) > LONGEST_PATTERN:
        return []
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        if len(done) + len(waiting) > most:
            return []
        current = waiting.pop()
        head, closed, tail = current.partition("}")
        before, opened, options = head.rpartition("{")
        if closed and opened and "," in options:
            waiting += [before + option.strip() + tail for option in options.split(",")]
        else:
            done.append(current)
    return done


def why_unusable(pattern: str) -> str:
    """Returns which limit a path or command pattern is beyond, or nothing."""
    if len(pattern) > LONGEST_PATTERN:
        return f"it has {len(pattern):,} characters, and a pattern may have {LONGEST_PATTERN:,}"
    if not alternatives(pattern):
        return f"its braces give more than {_MOST_ALTERNATIVES:,} alternatives"
    return ""


def path_patterns(patterns: tuple[str, ...]) -> list[str]:
    """If all the patterns start with `!`, which excludes, one for every file is added."""
    if patterns and all(pattern.startswith("!") for pattern in patterns):
        return ["**", *patterns]
    return list(patterns)


def literal(pattern: str) -> str:
    """Returns the pattern's longest run of plain characters. A text without that run cannot match."""
    plain = pattern.partition("{")[0].partition("[")[0].partition(" -")[0]  # A command's short flags come in any order.
    for mark in "?/\\ ~'\"":
        plain = plain.replace(mark, "*")
    return max(plain.split("*"), key=len).strip(".")


def matches_path(pattern: str, path: str) -> bool:
    """A pattern with no slash matches at any depth, and one that matches a folder matches all in it."""
    pattern = pattern.replace("\\", "/").rstrip("/")
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    names = path.strip("/").split("/")
    # These are the positions in `names` at which the next part of the pattern may match.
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
    """Matches one name, with `*`, `?` and `[a-z]`. Brackets also match themselves, for routes such as `[id].tsx`."""
    if pattern == name:
        return True
    in_pattern = 0
    in_name = 0
    after_star = -1  # The place in the pattern after its latest `*`.
    star_end = 0  # The place in the name up to which that `*` has matched.
    while in_name < len(name):
        if pattern.startswith("*", in_pattern):
            in_pattern += 1
            after_star = in_pattern
            star_end = in_name
            continue
        width = _matched_width(pattern, in_pattern, name[in_name])
        if width:
            in_pattern += width
            in_name += 1
        elif after_star >= 0:  # The `*` takes one more character, and the rest is tried again.
            star_end += 1
            in_pattern = after_star
            in_name = star_end
        else:
            return False
    return not pattern[in_pattern:].strip("*")


def _matched_width(pattern: str, start: int, character: str) -> int:
    """Returns how much of the pattern the character uses up from `start`, or 0 if it does not match there."""
    wanted = pattern[start : start + 1]
    if wanted in ("?", character):
        return 1
    if wanted != "[":
        return 0
    end = pattern.find("]", start + 2)
    if end < 0:
        return 0
    members = pattern[start + 1 : end]
    if members.startswith(("!", "^")):
        is_match = not _is_member(character, members[1:])
    else:
        is_match = _is_member(character, members)
    return end + 1 - start if is_match else 0


def _is_member(character: str, members: str) -> bool:
    """True if the character is among those between brackets, or in one of their ranges."""
    for position in range(1, len(members) - 1):
        if members[position] == "-" and members[position - 1] <= character <= members[position + 1]:
            return True
    return character in members
