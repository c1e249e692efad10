"""Tells where a secret lives from the secret itself.

Redaction must spare what might be a fact. Here a doubt refuses, since a pointer is easily reworded.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from crumbs.base.redact import redact

# What may stand before the colon. Anything else, as in `admin:hunter2`, could be a login.
KINDS = (
    *("env", "file", "dotenv", "keychain", "keyring", "op", "1password", "bitwarden", "bw", "lastpass", "keepass"),
    *("pass", "gopass", "vault", "sops", "doppler", "infisical", "aws", "ssm", "arn", "gcp", "azure", "k8s"),
    *("kubernetes", "docker", "github", "gitlab", "ci", "vercel", "netlify", "heroku", "fly", "http", "https", "other"),
)
_KEEPER = (
    r"(?i)\b(?:vault|key(?:chain|ring)|1password|bitwarden|lastpass|keepass\w*|manager|secrets|settings|ask)\b|\.env"
)
_SECRET_VARIABLE = r"(?i)key|token|secret|pass|credential|auth|dsn|(?:^|_)pw$"
# A word, or a term such as k8s, oauth2, 2fa or 1Password.
_WORDS = r"(?:[A-Z]{0,6}[a-z]{2,}+){1,4}[A-Z]{0,4}|[A-Z]+|[A-Za-z]{1,2}"
_TERM = rf"(?:{_WORDS})\d{{0,4}}|\d{{1,2}}(?:{_WORDS})|\d{{1,12}}|[A-Za-z]{{1,3}}\d{{1,2}}[A-Za-z]{{1,3}}"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SPOKEN = r"(?!.*[^aeiouy]{4})(?=.*[aeiou])[A-Za-z][a-z]{2,}"


def location(where: str, env: Mapping[str, str]) -> str:
    """`where` as it is stored, or nothing if it names no place. `$NAME` and a path gain their kind."""
    if variable := re.fullmatch(r"\$\{?([A-Za-z_]\w*)\}?", where):
        where = f"env:{variable[1]}"
    elif re.match(r"~?/|\.\.?/|\.env\b|[A-Za-z]:\\", where):
        where = f"file:{where}"
    kind, _, place = (part.strip() for part in where.partition(":"))
    if kind.lower() == "env":
        name = place.removeprefix("$")
        is_variable = name.isascii() and name.isidentifier() and (name.isupper() or "_" in name or name in env)
        return f"env:{name}" if is_variable else ""
    if kind.lower() in ("pass", "other") and re.fullmatch(r"(?=.*\d)\w{6,}", place):
        return ""  # As in `pass:hunter2`, which is how OpenSSL takes a password.
    if kind.lower() in KINDS:
        return where if place.strip("/") else ""
    return where if " " in where and re.search(_KEEPER, where) else ""


def holds_value(text: str, env: Mapping[str, str]) -> bool:
    """By its form, or because it is what a variable holds: a shell expands `env:$STRIPE_KEY`."""
    if redact(text)[1] or re.search(r"\b[A-Z][A-Z0-9_]+=\S|-----BEGIN |\b\d{13,}\b", text):
        return True
    if any(_is_value_of(name, value) and value in text for name, value in env.items()):
        return True
    if re.search(r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", text):
        return True
    if any(map(_is_choppy, re.findall(r"[A-Za-z0-9+/_-]+", text))):
        return True
    return any(map(_is_password, text.split())) or any(map(_is_random, re.findall("[A-Za-z0-9]{8,}", text)))


def _is_value_of(name: str, value: str) -> bool:
    """Variables also hold paths, and settings such as KEYRING_BACKEND=keychain."""
    is_plain = _is_path(value) or (value.isalpha() and len(value) < 12) or re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value)
    is_setting = re.search(r"(?i)_(?:name|id|path|file|dir|sock|store|region|domain|host)$|author", name)
    return len(value) >= 6 and bool(re.search(_SECRET_VARIABLE, name)) and not is_plain and not is_setting


def _is_path(value: str) -> bool:
    return bool(re.fullmatch(r"(?:~?/|[A-Za-z]:\\)[\w./\\ -]*", value))


def _is_random(run: str) -> bool:
    """Letters and digits that do not read as a name, as `myS3Bucket` and `oauth2` do."""
    if len(run) > 30 or (len(run) >= 16 and re.search(r"(?i)[^aeiouy\d]{7}", run)):
        return True
    in_words = sum(len(piece) for piece in re.findall(_PIECE, run) if re.fullmatch(_SPOKEN, piece))
    is_compound = 2 * in_words >= len(run) and len(re.findall(r"\d+", run)) <= 1 and not _is_choppy(run)
    return not (is_compound or re.fullmatch(_TERM, run))


def _is_choppy(token: str) -> bool:
    """Case and digits change too often for words. Base64 has `/` and `-` in it, so this looks across them."""
    pieces = re.findall(_PIECE, token)
    is_mixed = len(re.findall("[a-z][A-Z]", token)) >= 2
    return len(token) >= 12 and is_mixed and sum(map(len, pieces)) < 3 * len(pieces)


def _is_password(word: str) -> bool:
    """Such as `Tr0ub4dor&3` or `S3cret!pw`: letters, digits and a symbol that no name or address has there."""
    word = word.strip("\"'`().,;").rpartition(":")[2] if "://" not in word else ""
    has_symbol = re.search(r"[!$%^*&@#]", word) and not re.search(
        r"/|@[\w-]+\.\w|\.\w+#|^\$\{?[A-Z_]|^[A-Z]*[-#]\d+!?$", word
    )
    is_jumbled = re.search(r"\d", word) or (len(word) >= 12 and len(re.findall("[a-z][A-Z]|[!$%^*&@#]", word)) >= 3)
    return len(word) >= 8 and bool(has_symbol and is_jumbled and re.search("[A-Za-z]", word))
