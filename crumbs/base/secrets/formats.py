"""Finds the secrets that their own form gives away: a provider's prefix, a key file, or a login inside an address."""

from __future__ import annotations

import re

from crumbs.base.secrets import hints, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.redact import Span

_SHORTEST_AFTER_PREFIX = 16
_LONGEST_KEY_FILE = 20_000
_KEY_FILE_START = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+"
_KEY_FILE_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# The lines of a key may be quoted, commented out, or joined as strings.
_KEY_LINES = r"""(?:(?:[\s>#"'+|,]|\\[rn]|// ){1,40}+[A-Za-z0-9+/=]{16,}+)++"""

# Each has its kind, a hint that must occur, and a pattern. If that has a group, only the group is secret.
_FIXED_FORMS = (
    ("JWT", "eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*"),
    ("cloud key", "akia", r"(?<![\w-])AKIA[A-Z0-9]{16}\b"),
    ("cloud key", "asia", r"(?<![\w-])ASIA(?![A-Z]{16})[A-Z0-9]{16}\b"),
    ("API key", "-us", r"\b[0-9a-f]{32}-us\d{1,2}\b"),
    ("API key", "key-", r"(?<![\w-])key-[0-9a-f]{32}\b"),
    ("API key", "infura", r"infura\.io/(?:ws/)?v3/([0-9a-f]{32})"),
    ("API key", "alchemy", r"alchemy(?:api\.io|\.com)/v2/([\w-]{20,})"),
    (
        "access token",
        "://",
        r"/(?:reset|magic|invite|private|password)[\w-]{0,20}?(?:[/-]|\?\w{1,5}=)(?=[A-Za-z_]{0,20}\d)"
        r"(?![a-z0-9]{1,12}-[a-z])([\w-]{30,200})",
    ),
    ("access token", "code=", r"[?&]code=([\w/+-]{40,}={0,2})"),
    ("access token", ":aa", r"(?<![\w-])(?:bot)?\d{8,10}:AA[\w-]{30,}"),
    (
        "webhook",
        "hook",
        r"(?:hooks\.[\w.]{1,40}/(?:services|workflows|triggers)|/api/webhooks(?=/\d{9})|/bot/v2/hook"
        r"|hooks\.zapier\.com/hooks/catch|webhook\.office\.com/webhookb2)/([\w/@-]{12,})",
    ),
)
# These have the place of a password, so any value that is not a stand-in is one.
_LOGINS = (
    ("@", r"//[^\s:/@]{0,200}:(?!\d{1,5}[/?,])([^\s/]{1,200}|[^\s@]{1,200})@(?!sha\d+:)(?=[\w\[$<{])"),
    ("@tcp(", r"\w:([^\s\"']{1,200})@tcp\("),
    ("@", r"(?:sqlplus|thin:) ?\w{1,60}/([^\s@]{1,200})@"),
    (":5432:", r"(?m)^[\w.*-]{1,100}:5432:[\w*-]{1,60}:[\w*-]{1,60}:(\S{1,200})$"),
)


def in_known_formats(text: str, lowered: str) -> list[Span]:
    found = _key_files(text) if "private" in lowered else []
    for kind, hint, pattern in _FIXED_FORMS:
        for match in _matches(pattern, hint, text, lowered):
            start, end = match.span(match.lastindex or 0)
            if not re.search(r"(?i)example|x{8}", text[start:end]):
                found.append((start, end, kind))
    for kind, prefixes in hints.PREFIXES.items():
        for prefix in prefixes:
            if prefix in text:
                found += _with_prefix(text, prefix, kind)
    for hint, pattern in _LOGINS:
        for match in _matches(pattern, hint, text, lowered):
            if values.grade(match[1]) != values.STAND_IN:
                found.append((*match.span(1), "password"))
    if "@" in text:
        for match in re.finditer(r"://([\w-]{20,200}):?@(?![\w.]{0,60}sentry)", text):
            if values.is_random(match[1]):
                found.append((*match.span(1), "access token"))
    return found


def _matches(pattern: str, hint: str, text: str, lowered: str) -> list[re.Match[str]]:
    """Searches only the lines that have the hint, since a match holds it. An address's scheme may stand elsewhere."""
    if hint == "://":
        return list(re.finditer(pattern, text)) if hint in lowered else []
    matches: list[re.Match[str]] = []
    for start, end in hints.lines_with((hint,), lowered):
        matches += re.compile(pattern).finditer(text, start, end)
    return matches


def _with_prefix(text: str, prefix: str, kind: str) -> list[Span]:
    """`sk-learn-compatible-estimator` and `ghp_xxxx` have such a prefix too, so the rest must look random."""
    found = []
    rest = r"[\w+=-]++(?:[./][\w+=-]{6,}+)*+"
    for match in re.finditer(rf"{re.escape(prefix)}(?<![\w-]{re.escape(prefix)})({rest})", text):
        sample = match[1][:300]
        if len(sample) >= _SHORTEST_AFTER_PREFIX and _is_no_name(sample):
            found.append((*match.span(), kind))
    return found


def _is_no_name(rest: str) -> bool:
    grade = values.grade(rest)
    return grade == values.RANDOM or (grade != values.STAND_IN and bool(re.search(r"\d{9}", rest)))


def _key_files(text: str) -> list[Span]:
    """A key that was cut off has no last line. A sentence that only names the first and the last has no key."""
    found = []
    starts = list(re.finditer(_KEY_FILE_START, text))
    for number, start in enumerate(starts):
        next_start = starts[number + 1].start() if number + 1 < len(starts) else len(text)
        rest = text[start.end() : min(next_start, start.end() + _LONGEST_KEY_FILE)]
        end = re.search(_KEY_FILE_END, rest)
        if not end or not re.search(r"[A-Za-z0-9+/]{16}", rest[: end.start()]):
            end = re.match(_KEY_LINES, rest)
        if end:
            found.append((start.start(), start.end() + end.end(), "private key"))
    return found
