"""Tells whether a name such as `DB_PASSWORD`, `apiKey` or `access token` stands for a secret, and how surely."""

from __future__ import annotations

import re
from functools import lru_cache

from crumbs.base.secrets import hints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # People choose a `password`, so it can be a word. A `secret` is surely one, but is usually generated.
    # A `token` may be a parser's or a designer's, and a `key` may be anything.
    Strength = Literal["password", "secret", "token", "key"]

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
_PASSWORDS = (
    *("password", "passwd", "pasword", "passphrase", "passcode", "pwd", "psw", "pswd", "psk"),
    *("storepass", "keypass", "requirepass", "dbpass", "sshpass", "bindpw", "rootpw"),
)
_SECRETS = ("secret", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "masterauth", "authtoken")
_TOKENS = ("token", "bearer", "authorization", "credential", "credentials", "creds", "login", "pepper")
_KEYS = ("key", "auth", "appid", "sig", "signature", "cookie", "session", "sessionid", "sessid", "salt")
# These make a key or a token a secret when they stand just before it.
_BEFORE_SECRETS = frozenset(
    "api access secret private signing encryption license licence master account auth app application consumer "  # noqa: SIM905
    "wifi fi wpa subscription admin service role shared client refresh bot bearer personal hmac webhook "
    "deploy write".split()
)
# `pass` is a password after one of these. Otherwise it is as often a verb, or a compiler's.
_BEFORE_PASSWORDS = frozenset(
    "db database smtp mail email admin user root redis mysql pg postgres mongo ftp ssh ldap proxy default wifi "  # noqa: SIM905
    "auth sudo become login store keystore my mqtt vpn sql".split()
)
# A name with one of these before its telling word stands for something that is not secret.
_BEFORE_OTHERS = frozenset(
    "public pub publishable site anon page next continuation pagination cursor design color pad eos bos unk stop "  # noqa: SIM905
    "cache primary foreign sort partition idempotency dedupe object row routing translation "
    "forgot forgotten hashed render cancellation resume sync checksum socket rename".split()
)
# These do so only inside a name: `usePassword` is a flag, and "use password" comes before one.
_STARTS_OF_OTHERS = ("existing", "max", "min", "has", "is", "use", "show")
# These do so only before `key`: `GPG_KEY` is an id, and `GPG_PASSPHRASE` a password.
_BEFORE_OTHER_KEYS = ("host", "gpg", "pgp", "kms", "s3")
_SUREST_FIRST: tuple[Strength, ...] = ("password", "secret", "token", "key")
# Likewise after it, as in `PASSWORD_MIN_LENGTH`.
_AFTER_OTHERS = frozenset(
    "id ids name names file path dir url uri endpoint type kind hash sha digest fingerprint length len min max "  # noqa: SIM905
    "size count limit policy regex pattern field label input hint error message prompt reset changed required "
    "enabled expiry expires expiration ttl timeout lifetime age header prefix ref arn env var command stdin mode "
    "method algorithm alg encoder encryption manager provider store version address format scheme domain helper "
    "authentication class rounds strength placeholder alias param usage template source at user username "
    "alphabet chars charset".split()
)
# These may follow it and change nothing, as in `DB_PASSWORD_PROD`.
_AFTER_SECRETS = frozenset(
    "prod production staging stage dev development test live local old new base value key secret token string "  # noqa: SIM905
    "confirm confirmation primary secondary".split()
)
_TELLING_WORDS = _BEFORE_SECRETS | _BEFORE_PASSWORDS | _BEFORE_OTHERS | set(_BEFORE_OTHER_KEYS)


def strength_of(name: str, word_before: str = "") -> Strength | None:
    """Returns None if the name is not that of a secret. In prose, `word_before` is a part of it too."""
    word_before = word_before.lower()
    return _strength(name, word_before if word_before in _TELLING_WORDS else "")


@lru_cache(maxsize=4096)
def _strength(name: str, word_before: str) -> Strength | None:
    lowered = name.lower()
    if any(word in lowered for word in hints.FOREIGN_PASSWORDS):
        return "password"
    if any(word in lowered for word in hints.FOREIGN_KEYS):
        return "secret"
    words = [word.lower() for word in _WORDS.findall(name)]
    if "public" in words and "key" in words and "secret" not in words:
        return None
    found = {_strength_at(words, place, word_before) for place in range(len(words))}
    for strength in _SUREST_FIRST:
        if strength in found:
            return strength
    return None


def _strength_at(words: list[str], place: int, word_before: str) -> Strength | None:
    """Returns what one word of a name says, given the words around it."""
    previous = words[place - 1] if place else word_before
    strength = _of_word(words[place], previous)
    after = [word for word in words[place + 1 :] if not word.isdigit()]
    if not strength or previous in _BEFORE_OTHERS or (after and after[-1] in _AFTER_OTHERS) or "storage" in after:
        return None
    if place and previous in _STARTS_OF_OTHERS:
        return None
    if strength == "key":
        return None if previous in _BEFORE_OTHER_KEYS else "key"
    return strength if _AFTER_SECRETS.issuperset(after) else "token"


def _of_word(word: str, previous: str) -> Strength | None:
    if word.endswith(_PASSWORDS) or word == "pw":  # The ending covers `PGPASSWORD`.
        return "password"
    if word == "pass":
        return "password" if previous in _BEFORE_PASSWORDS else "token"
    if word.endswith(_SECRETS) or (word in ("key", "token") and previous in _BEFORE_SECRETS):
        return "secret"
    if word in _TOKENS or word.endswith("token"):
        return "token"
    if word.endswith(("sessionid", "sessid")) or word in _KEYS:
        return "key"
    return None
