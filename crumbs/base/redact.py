"""Finds credentials in text and replaces them. Hooks redact too, so `re` is loaded only once a hint occurs."""

from __future__ import annotations

_NAME = (
    r"(?:password|passwd|passphrase|pwd|[_.-]pass|_pw|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|account|license|auth|master)[_ -]?key(?:[_-]?base)?)"
)
_QUOTED = r"""(?:"(?P<secret>[^"\n]{1,4096})"|'(?P<single>[^'\n]{1,4096})'|`(?P<ticked>[^`\s]{1,4096})`"""
# A bare value ends where the next pair of a query or connection string starts.
_VALUE = _QUOTED + r"""|(?P<bare>(?:(?![&;][A-Za-z_][\w ]{0,30}=)[^\s"'`]){1,4096}))"""
_SIGN = r"(?:\*\*)?(?P<sign>[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?[ \t]{0,8})"
_LONG = r"(?P<long>(?:base64:)?[\w+/=%-]{20,4096})"

# What it is called, lower-case hints of which one must occur, and the pattern. Where a pattern has
# groups, only the group that matched is secret: `random` if it looks so, `long` if it has a long random run.
_RULES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?![a-z ,.`]{1,40}-----END )(?:(?:(?!-----BEGIN )[\s\S]){0,20000}?"
        r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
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
        "access token",
        ("sbp_", "glsa_", "sntry", "r8_", "tskey-", "atatt3", "dapi", ":aa"),
        r"(?<![\w-])(?:(?:sbp|glsa|sntry[su]|r8)_[A-Za-z0-9]{30,}[\w+/=]*|tskey-[a-z]+-[\w-]{24,}|ATATT3[\w=-]{40,}"
        r"|dapi[0-9a-f]{32}|(?:bot)?\d{8,10}:AA[\w-]{33})",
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
    (
        "password",
        ("@",),
        r"://[^\s:/@]{0,200}:(?!\d{1,5}[/?,])(?P<secret>[^\s/]{1,200}|[^\s@]{1,200})@(?=[\w\[])",
    ),
    ("access token", ("@",), r"https://(?P<long>\w{30,200})@(?![\w.]*sentry)"),
    ("password", ("mysql", "mariadb"), r"\b(?:mysql\w*|mariadb)(?= -)[^\n|]{0,200}? -p['\"]?(?P<random>[^\s'\"]+)"),
    (
        "password",
        ("redis-cli", " login ", "mongo"),
        r"\b(?:redis-cli\b[^\n|;&]{0,300}? -a |(?:(?:docker|podman|az) login|mongo(?:sh|dump|restore))"
        r"\b[^\n|;&]{0,300}? -p )['\"]?(?P<secret>[^\s'\"`-][^\s'\"`]*)",
    ),
    ("password", ("sshpass",), r"sshpass -p ?['\"]?(?P<secret>[^\s'\"]+)"),
    (
        "password",
        ("password", "identified by"),
        r"(?:PASSWORD|IDENTIFIED BY|(?i:with password)) '(?P<secret>[^'\n]{1,200})'"
        r"|<[Pp]assword>(?P<tagged>[^<\n]{1,200})</",
    ),
    ("password", ("curl",), r"curl\b[^\n|]{0,300}? (?:-u|--user) ?['\"]?[\w.@-]+:(?P<secret>[^\s'\"]+)"),
    (
        "authorization",
        ("bearer", "authorization"),
        r"(?i)(?:\bbearer|authorization[\"']?:[ \"']{0,3}(?:basic|token)) +(?P<random>[\w.~+/=-]{12,})",
    ),
    (
        "secret",
        ("pass", "pw", "secret", "token", "key", "credential"),
        rf"(?i)(?P<name>{_NAME})\\?[\"']?{_SIGN}\\?{_VALUE}",
    ),
    (
        "secret",
        ("pass", "secret", "token", "key"),
        rf"(?i)--[a-z-]{{0,20}}{_NAME} +(?P<random>[^\s\"'`-]\S{{7,}})",
    ),
    (
        "secret",
        ("password", "passphrase", "secret", "token", "key"),
        rf"(?i)\b{_NAME}(?: for [\w .-]{{1,40}}?)? (?:is|was):? +[\"'`]?(?P<random>[^\s\"'`]{{6,4096}})",
    ),
    ("password", ("password ",), r"(?i)\bpassword [\"'`]?(?P<random>\w[\w!@#$%^&*]{7,200}+)(?![-/(=\[]|[.:]\w)"),
    (
        "secret",
        ("key", "token", "secret", "password"),
        r"(?:_KEY|TOKEN|SECRET|PASSWORD)(?<!PUBLIC_KEY)(?<!PUBLISHABLE_KEY)"
        rf"(?!_ID|_SHA|_HASH|_ADDRESS)(?:_[A-Z0-9_]{{1,30}})?(?: ?= ?|: )[\"']?{_LONG}",
    ),
    (
        "secret",
        ("key", "token", "secret", "password", "sig=", "cookie"),
        rf"(?:\b(?i:{_NAME}) `?|[?&](?:key|sig)=|(?i:cookie): [\w.-]{{1,40}}=)(?!0x|[0-9a-f]{{40}}\b){_LONG}",
    ),
)


def redact(text: str) -> tuple[str, list[str]]:
    """The text with each credential replaced by `[redacted KIND]`, and the kinds that were found."""
    found: list[str] = []
    lowered = text.lower()
    for kind, hints, pattern in _RULES:
        if any(hint in lowered for hint in hints):
            from crumbs.base.credentials import replace

            text, number = replace(kind, pattern, text)
            found += [kind] * number
    return text, found
