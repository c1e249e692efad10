"""Tells a user's own words from the logs, code and documents that they paste."""

from __future__ import annotations

import re

_FENCE = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)|(?<!\S)/\*\*?\s.*?(?:\*/|\Z)", re.DOTALL)
_TAGGED = re.compile(r"^[ \t]*<([A-Za-z][\w-]*)(?: [^<>\n]{0,200})?>.{0,20000}?</\1\b[^<>\n]{0,200}>", re.S | re.M)
_FOREIGN_LINE = re.compile(
    r"""(?x)
    \t | [ ]{4}                                                    # indented code
    | \s* (?: > | \#\s | // | --\s | \$\s | \| | \+ | @@ | [{}\]] | <!-- | ["“].*["”],?\s*$ )
    | \s* \[? (?: \d{4}-\d\d-\d\d | \d\d:\d\d:\d\d )               # a log's time
    | \s* \[? (?: ERROR | WARN(?:ING)? | INFO | DEBUG | FATAL | TRACE | npm\ (?:ERR|WARN) )\b
    | \s* (?: error | warning | hint | help | fatal | [\w.]+(?:Error|Warning|Exception) ) (?:\[\w+\])? :
    | \s* [\w./-]+ :\d+ [:\s]                                      # file:line
    | .* [;{] \s* $
    """
)
# A line that announces somebody else's text, or text to be written somewhere.
_ANNOUNCES = re.compile(
    r"(?i)\b(?:here(?:'s|’s| is| are)|this|following|below|says?|said|reads?|wrote|writes?|output|logs?|errors?"
    r"|message|prints?|got|get|add|translate|summari[sz]e|review|proofread|rewrite|contents?|text|from)\b|\w\.\w"
)
_OWN_LIST = re.compile(r"(?i)from now on|going forward|\bremember\b|\b(?:my|our|ground|house) (?:rules|conventions)")
_LIST_OF_RULES = re.compile(r"(?i)\b(?:rules|conventions) (?:for|in|of) this (?:repo|project|codebase)")


def unquoted(prompt: str) -> str:
    """Without what is marked as somebody else's: fenced or tagged blocks, and quoted lines."""
    lines = _TAGGED.sub("", _FENCE.sub("\n```\n", prompt)).split("\n")
    return "\n".join(line for line in lines if not line.lstrip().startswith(">"))


def own_lines(prompt: str) -> list[str]:
    """Stricter: also without what looks like a log or code, or follows an announcement. Those lines are blank."""
    lines, is_announced = [], False
    for line in unquoted(prompt).split("\n"):
        if is_announced and line.strip() and line != "```":
            break  # Nothing shows where an unfenced paste ends.
        lines.append("" if line == "```" or _FOREIGN_LINE.match(line) else line)
        if line.strip():
            is_own_list = _OWN_LIST.search(line) or _LIST_OF_RULES.search(line)
            is_announced = line.rstrip().endswith(":") and bool(_ANNOUNCES.search(line)) and not is_own_list
    return lines
