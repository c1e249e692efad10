"""Tells where a secret lives from the secret itself.

Redaction must leave alone whatever might be a fact. This check is stricter, since a pointer is easily reworded.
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
# Words that show a sentence to be about where a secret is kept.
_KEEPER = (
    r"(?i)\b(?:vault|key(?:chain|ring)|1password|bitwarden|lastpass|keepass\w*|manager|secrets|settings|ask)\b|\.env"
)
_SECRET_VARIABLE = r"(?i)key|token|secret|pass|credential|auth|dsn|(?:^|_)pw$"
# A word, or a term such as k8s, oauth2, 2fa or 1Password.
_WORDS = r"(?:[A-Z]{0,6}[a-z]{2,}+){1,4}[A-Z]{0,4}|[A-Z]+|[A-Za-z]{1,2}"
_TERM = rf"(?:{_WORDS})\d{{0,4}}|\d{{1,2}}(?:{_WORDS})|\d{{1,12}}|[A-Za-z]{{1,3}}\d{{1,2}}[A-Za-z]{{1,3}}"
# One word of a name such as `myS3Bucket`.
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# Letters that could be pronounced: there is a vowel, and no four consonants stand together.
_SPOKEN = r"(?!.*[^aeiouy]{4})(?=.*[aeiou])[A-Za-z][a-z]{2,}"
# An assignment to a variable, the start of a key file, a card's number, or a UUID.
_PLAINLY_A_VALUE = r"\b[A-Z][A-Z0-9_]+=\S|-----BEGIN |\b\d{13,}\b|(?i:\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)"
# A path, a mail address, a link to a fragment, a variable, or an issue's number.
_NAME_WITH_A_SYMBOL = r"/|@[\w-]+\.\w|\.\w+#|^\$\{?[A-Z_]|^[A-Z]*[-#]\d+!?$"


def location(where: str, env: Mapping[str, str]) -> str:
    """Returns `where` as it is stored, or "" if it names no place. `$NAME` gains `env:`, and a path gains `file:`."""
    if variable := re.fullmatch(r"\$\{?([A-Za-z_]\w*)\}?", where):
        where = f"env:{variable[1]}"
    elif re.match(r"~?/|\.\.?/|\.env\b|[A-Za-z]:\\", where):
        where = f"file:{where}"
    kind, _, place = where.partition(":")
    kind = kind.strip().lower()
    place = place.strip()
    if kind == "env":
        name = place.removeprefix("$")
        is_variable = name.isascii() and name.isidentifier() and (name.isupper() or "_" in name or name in env)
        return f"env:{name}" if is_variable else ""
    if kind in ("pass", "other") and re.fullmatch(r"(?=.*\d)\w{6,}", place):
        return ""  # As in `pass:hunter2`, which is how OpenSSL takes a password.
    if kind in KINDS:
        return where if place.strip("/") else ""
    is_sentence_about_a_place = " " in where and re.search(_KEEPER, where)
    return where if is_sentence_about_a_place else ""


def holds_value(text: str, env: Mapping[str, str]) -> bool:
    """True if the text may hold a secret's value."""
    _, secrets_found = redact(text)
    if secrets_found or re.search(_PLAINLY_A_VALUE, text):
        return True
    # A shell puts the value in the place of `env:$STRIPE_KEY` before crumbs sees it.
    if any(_is_secret_variable(name, value) and value in text for name, value in env.items()):
        return True
    if any(_changes_case_often(token) for token in re.findall(r"[A-Za-z0-9+/_-]+", text)):
        return True
    if any(_is_password(word) for word in text.split()):
        return True
    return any(_is_random(run) for run in re.findall("[A-Za-z0-9]{8,}", text))


def _is_secret_variable(name: str, value: str) -> bool:
    """Variables with such names also hold paths, and settings such as KEYRING_BACKEND=keychain."""
    if len(value) < 6 or not re.search(_SECRET_VARIABLE, name):
        return False
    if re.search(r"(?i)_(?:name|id|path|file|dir|sock|store|region|domain|host)$|author", name):
        return False
    is_path = re.fullmatch(r"(?:~?/|[A-Za-z]:\\)[\w./\\ -]*", value)
    is_short_word = value.isalpha() and len(value) < 12
    is_name_of_variable = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value)
    return not (is_path or is_short_word or is_name_of_variable)


def _is_random(run: str) -> bool:
    """True for letters and digits that do not read as a name, as `myS3Bucket` and `oauth2` do."""
    if len(run) > 30:
        return True
    if len(run) >= 16 and re.search(r"(?i)[^aeiouy\d]{7}", run):
        return True
    if re.fullmatch(_TERM, run):
        return False
    letters_in_words = sum(len(piece) for piece in re.findall(_PIECE, run) if re.fullmatch(_SPOKEN, piece))
    has_several_numbers = len(re.findall(r"\d+", run)) > 1
    return 2 * letters_in_words < len(run) or has_several_numbers or _changes_case_often(run)


def _changes_case_often(token: str) -> bool:
    """True if case and digits change too often for words. Base64 has `/` and `-` in it, so this looks across them."""
    pieces = re.findall(_PIECE, token)
    is_mixed = len(re.findall("[a-z][A-Z]", token)) >= 2
    has_short_pieces = sum(map(len, pieces)) < 3 * len(pieces)
    return len(token) >= 12 and is_mixed and has_short_pieces


def _is_password(word: str) -> bool:
    """True for `Tr0ub4dor&3` or `S3cret!pw`: letters, digits and a symbol that no name or address has there."""
    if "://" in word:
        return False
    word = word.strip("\"'`().,;").rpartition(":")[2]
    if len(word) < 8 or not re.search("[A-Za-z]", word):
        return False
    if not re.search(r"[!$%^*&@#]", word) or re.search(_NAME_WITH_A_SYMBOL, word):
        return False
    if re.search(r"\d", word):
        return True
    return len(word) >= 12 and len(re.findall("[a-z][A-Z]|[!$%^*&@#]", word)) >= 3
