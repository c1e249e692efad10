"""Quick tests, without `re`, for whether a text could hold a secret of each kind. The hints are in lower case."""

# The word for a password or a key in other languages.
FOREIGN_PASSWORDS = (
    *("passwort", "kennwort", "contraseña", "senha", "mot de passe", "wachtwoord", "lösenord", "hasło", "пароль"),
    *(
        "şifre",
        "heslo",
        "jelszó",
        "salasana",
        "adgangskode",
        "mật khẩu",
        "密码",
        "密碼",
        "口令",
        "パスワード",
        "비밀번호",
    ),
)
FOREIGN_KEYS = ("密钥", "秘钥", "令牌", "トークン", "キー", "токен")
NAMES = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "bearer", "psk", "cookie", "sig", "sess", "login"),
    *("identified", "pepper", "salt", "psw", "pasw", "appid"),
    *FOREIGN_PASSWORDS,
    *FOREIGN_KEYS,
)

# The kind of secret that starts with each of these. What follows must look random.
PREFIXES = {
    "API key": (
        *("sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "pplx-", "xai-", "gsk_", "sb_secret_", "nvapi-", "tvly-"),
        *("lsv2_", "pcsk_", "xkeysib-", "SG.", "PMAK-", "NRAK-", "sq0atp-", "sq0csp-", "phx_", "secret_"),
        *("fc-", "csk-", "pa-", "jina_", "sgp_", "dsk_", "waka_", "key_live_"),
    ),
    "access token": (
        *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glptt-", "gloas-"),
        *("npm_", "hf_", "pypi-", "rubygems_", "dop_v1_", "doo_v1_", "dckr_pat_", "xoxa-", "xoxb-", "xoxe", "xoxp-"),
        *("xoxr-", "xoxs-", "xoxc-", "xapp-", "shpat_", "shpss_", "shpca_", "ntn_", "lin_api_", "hvs.", "hvb."),
        *("sbp_", "glsa_", "glc_", "sntrys_", "sntryu_", "r8_", "tskey-", "ATATT3", "ATBB", "dapi", "dp.st.", "dp.pt."),
        *("figd_", "pul-", "pscale_", "nfp_", "fo1_", "fm2_", "sqp_", "squ_", "ops_", "CFPAT-", "HRKU-", "pat-na1-"),
        *("AGE-SECRET-KEY-1", "ya29.", "1//0"),
    ),
    "cloud key": ("AIza", "GOCSPX-", "LTAI"),
}
FORMATS = (
    *(prefix.lower() for prefixes in PREFIXES.values() for prefix in prefixes),
    *("private key", "private-lines", "eyj", "akia", "asia", ":aa", "-us", "code=", "key-", "infura", "alchemy"),
    *("/reset", "/magic", "/invite", "/private-", "/password", "hook", "@", ":5432:"),
)

PROGRAMS = (
    *("mysql", "mariadb", "redis-cli", "mongo", " login", "sshpass", "curl", "sqlcmd", "ldap", "zip", "7z", "passwd"),
    *("smbclient", "pass:", "echo", "mosquitto", "rabbitmqctl", "ipmitool", "security add"),
)

# These say that a random value nearby is a secret, though they are not its name.
CUES = (
    *("hmac", "otp", "recovery", "backup code", "unlock", "decrypt", "encrypt", "pin"),
    *(
        "log in",
        "connect",
        "account",
        "pdo(",
        "bind",
        "securestring",
        "net user",
        "ssh-keygen",
        "wifi",
        "priv",
        "magic",
        "invite",
    ),
)

SHORTEST_UNNAMED = 28
LONGEST_BARE_LOGIN = 70
_AROUND_A_TOKEN = str.maketrans(dict.fromkeys("\"'`()[]<>,;=*", " ") | dict.fromkeys("_-+/.:", ""))


def in_lower_case(text: str) -> str:
    """Each character keeps its place. `İ` is the only one that would become two."""
    return text.replace("İ", "i").lower()


def occurrences(words: tuple[str, ...], lowered: str) -> list[tuple[int, int]]:
    """Returns where each of the words starts and ends, in the text's order."""
    spans = []
    for word in words:
        start = lowered.find(word)
        while start >= 0:
            spans.append((start, start + len(word)))
            start = lowered.find(word, start + len(word))
    return sorted(spans)


def lines_with(words: tuple[str, ...], lowered: str) -> list[tuple[int, int]]:
    """Returns where each line that has one of the words starts and ends, in the text's order."""
    lines = set()
    for word in words:
        found = lowered.find(word)
        while found >= 0:
            end = lowered.find("\n", found)
            if end < 0:
                end = len(lowered)
            lines.add((lowered.rfind("\n", 0, found) + 1, end))
            found = lowered.find(word, end)
    return sorted(lines)


def has_long_jumble(text: str) -> bool:
    """True if some long word has both digits and letters, and is not hexadecimal."""
    for word in text.split():
        if len(word) < SHORTEST_UNNAMED or word.startswith(("/", "~", ".")):
            continue
        for token in word.translate(_AROUND_A_TOKEN).split():
            digits = sum(map(token.count, "0123456789"))
            if len(token) > 20 and 0 < digits < len(token) and token.lower().strip("0123456789abcdef"):
                return True
    return False


def has_password_shape(text: str) -> bool:
    """True if a short line has a word with letters and digits, as a login that was pasted alone does."""
    for line in text.split("\n"):
        if len(line) > LONGEST_BARE_LOGIN:
            continue
        last_word = line.rstrip().rpartition(" ")[2]
        digits = sum(map(last_word.count, "0123456789"))
        if len(last_word) >= 8 and 0 < digits < len(last_word) - 3 and "." not in last_word:
            return True
    return False
