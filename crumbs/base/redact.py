"""Finds credentials in text and replaces them. Patterns are compiled only when their hint occurs."""

from __future__ import annotations

import re

_NAME = (
    r"(?:password|passwd|passphrase|pwd|[_.-]pass|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|account|license|auth|master)[_ -]?key(?:[_-]?base)?)"
)
_VALUE = r"""(?:"(?P<secret>[^"\n]{1,4096})"|'(?P<single>[^'\n]{1,4096})'|(?P<bare>[^\s"'`]{1,4096}))"""

# What it is called, lower-case hints of which one must occur, and the pattern. Where a pattern has
# groups, only the group that matched is secret.
_RULES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----BEGIN )[\s\S]){0,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,})+)",
    ),
    ("JWT", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*"),
    (
        "API key",
        ("sk-", "sk_", "rk_", "whsec_", "pplx-", "xai-", "gsk_"),
        r"(?<![\w-])(?:(?:sk|pplx|xai)-(?=[\w-]{0,200}?[A-Za-z0-9]{16}|(?:ant|proj)-)[\w-]{20,}"
        r"|(?:[sr]k_(?:live|test)|whsec|gsk)_[A-Za-z0-9]{16,})",
    ),
    (
        "access token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "hf_", "pypi-", "dop_v1_"),
        r"(?<![\w-])(?:(?:gh[pousr]|npm|hf|dop_v1)_[A-Za-z0-9]{30,}|github_pat_\w{22,}|glpat-[\w-]{20,}"
        r"|pypi-Ag[\w-]{40,})",
    ),
    (
        "access token",
        ("xox", "xapp-", "shpat_", "ntn_", "lin_api_", "sg.", "dckr_pat_", "age-secret-key-", "hvs."),
        r"(?<![\w-])(?:(?:xox[abeprs]|xapp)-\d[\w-]{10,}|(?:shpat|ntn|lin_api|dckr_pat)_[\w-]{27,}"
        r"|SG\.[\w-]{20,}\.[\w-]{20,}|AGE-SECRET-KEY-1\w{40,}|hvs\.[\w-]{24,})",
    ),
    (
        "cloud key",
        ("akia", "asia", "aiza", "ya29.", "gocspx-"),
        r"(?<![\w-])(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,})",
    ),
    (
        "webhook",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{24,})",
    ),
    ("password", ("://",), r"://[^\s:/@]{0,200}:(?!\d+/)(?P<secret>[^\s/]{1,200}|[^\s@]{1,200})@(?=[\w\[])"),
    ("password", ("curl",), r"curl\b[^\n|]{0,300}? (?:-u|--user) ?['\"]?[\w.@-]+:(?P<secret>[^\s'\"]+)"),
    (
        "authorization",
        ("bearer", "authorization"),
        r"(?i)(?:\bbearer|authorization[\"']?:[ \"']{0,3}(?:basic|token)) +(?P<random>[\w.~+/=-]{12,})",
    ),
    (
        "secret",
        ("pass", "pwd", "secret", "token", "key", "credential"),
        rf"(?i)(?P<name>{_NAME})\\?[\"']?(?P<sign>[ \t]{{0,8}}(?::=|=>|=(?!=)|:(?!:))[ \t]{{0,8}})\\?{_VALUE}",
    ),
    (
        "secret",
        ("pass", "secret", "token", "key"),
        rf"(?i)--[a-z-]{{0,20}}{_NAME} +(?P<random>[^\s\"'`-]\S{{7,}})",
    ),
    (
        "secret",
        ("password", "passphrase", "secret", "token", "key"),
        rf"(?i)\b{_NAME}(?: for [\w .-]{{1,40}}?)? (?:is|was) +[\"'`]?(?P<random>[^\s\"'`]{{6,4096}})",
    ),
)

_PLACEHOLDER = (
    r"(?i)[<\[{(%$*…]|\.\.\.|x{3,}|your[_ -]|(?:env|file|vault|op|keychain):|(?:~|\.{1,2})?/[\w.-]+/|https?://"
    r"|(?:true|false|none|null|nil|yes|no|str|string|int|required|optional|redacted|placeholder|example"
    r"|password|secret|token|include|omit|same-origin)$"
)
_CODE = (
    r"[A-Za-z_][\w.]*[(\[]|[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|(?:os|env|process|self|settings|config|secrets|var|args)\.[\w.]+$"
)
_TECHNICAL_WORD = (
    r"(?i)\d{1,4}-?[a-z]+"
    r"|(?:sha|[hrep]s|aes|rsa|ed|base|utf|oauth|md|argon|pbkdf|uuid|x)v?-?\d{1,5}[a-z]{0,3}(?:-[a-z]+)*"
)


def redact(text: str) -> tuple[str, list[str]]:
    """The text with each credential replaced by `[redacted KIND]`, and the kinds that were found."""
    found: list[str] = []
    lowered = text.lower()
    for kind, hints, pattern in _RULES:
        if any(hint in lowered for hint in hints):
            text = _apply(kind, pattern, text, found)
    return text, found


def _apply(kind: str, pattern: str, text: str, found: list[str]) -> str:
    pieces, position = [], 0
    for match in re.finditer(pattern, text):
        start, end = match.span(match.lastgroup or 0)
        if match.lastgroup in ("bare", "random"):
            end = start + len(text[start:end].rstrip(".,;)}\\"))
        if match.lastgroup is None or _is_secret(match, text[start:end]):
            pieces += [text[position:start], f"[redacted {kind}]"]
            position = end
            found.append(kind)
    return "".join(pieces) + text[position:]


def _is_secret(match: re.Match[str], value: str) -> bool:
    """Tells a value from a placeholder, a reference to one, or the next word of a sentence."""
    if len(value) < 3 or (re.match(_PLACEHOLDER, value) and not _is_symbol_led(value)):
        return False
    if match.lastgroup == "random":
        return _looks_random(value) and not re.match(_CODE, value)
    if "sign" not in match.re.groupindex:
        return True
    if re.match(_CODE, value) or (value.isdigit() and "pass" not in match["name"].lower()):
        return False
    is_assignment = match.lastgroup != "bare" or match["sign"] == "="
    names_a_variable = match["name"].isupper() or match.string[match.start() - 1 : match.start()] == "_"
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n") and value == match["bare"]
    is_password = names_a_variable or "pass" in match["name"].lower()
    return is_assignment or _looks_random(value) or (ends_line and is_password)


def _is_symbol_led(value: str) -> bool:
    """`$3cr3t!x` is a password, where `$DB_PASSWORD` and `%TOKEN%` name one."""
    return bool(re.fullmatch(r"[$%*][^\s{(]*[a-z][^\s{(]*", value)) and any(c.isdigit() for c in value)


def _looks_random(value: str) -> bool:
    if len(value) < 6 or re.fullmatch(_TECHNICAL_WORD, value):
        return False
    has_letter, has_digit = any(c.isalpha() for c in value), any(c.isdigit() for c in value)
    changes_of_case = len(re.findall("[a-z][A-Z]", value))
    return value.isascii() and ((has_letter and has_digit) or (len(value) >= 16 and changes_of_case >= 4))
