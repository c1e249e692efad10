"""Tells a credential from what only stands where one could: a placeholder, a name, a path or some code.

A false redaction destroys a fact, so the weaker the sign before a value, the more random it must look.
"""

from __future__ import annotations

import re

_PLACEHOLDER = (
    r"(?i)[<\[{(%$*…]|(?:[a-z]+[-_])*(?:\.\.\.|…|x{3,}$|x{6})|your[_ -]|(?:env|file|vault|op|keychain):|https?://"
    r"|(?:true|false|none|null|nil|yes|no|str|string|secretstr|int|required|optional|redacted|placeholder|example"
    r"|password|pass|secret|token|key|include|omit|same-origin|changeme|dummy|fake|test|todo)$"
    r"|\d{1,4}(?:[smhd]|ms|min)$"
)
_PATH = r"(?:~|\.{1,2})?/[\w./-]+|[\w./-]+\.(?:json|pem|key|p12|pfx|txt|env|ya?ml|gpg)"
_CODE = (
    r"[A-Za-z_][\w.]*(?:\(.*\)|\[.*\]|[(\[](?:[A-Za-z_.]*,?))[.,;)}]*$|[A-Z]+(?:_[A-Z]+\d*|_\d+)+[.,;)}]*$"
    r"|(?:os|env|process|self|settings|config|secrets|var|args)\.[\w.]+"
)
_NAMES_ONE = r"(?i)[a-z_./]+[_./](?:password|pass|token|key|secret)"
_TECHNICAL_WORD = (
    r"(?i)\d{1,4}-?[a-z]+"
    r"|(?:sha|[hrep]s|aes|rsa|ed|base|utf|oauth|md|argon|pbkdf|uuid|x)v?-?\d{1,5}[a-z]{0,3}(?:-[a-z]+)*"
)
_WORD = r"(?:[A-Z]?[a-z]+){1,3}+|[A-Z]+|\d{1,4}(?:[A-Z]?[a-z]+)?|[A-Z]{0,5}[a-z]{0,10}\d{1,5}(?:[a-z]?|[A-Z]{3})"
# Under these names even a plain word is a credential. `token` and `pass` mean too many other things.
_SURE_NAME = (
    r"(?i)(?:password|passwd|passphrase|pwd|(?:db|smtp|mail|admin|user|redis)[_.-]pass|(?:client|app|jwt)[_.-]?secret"
    r"|(?:api|access|secret|account|master)[_ -]?key(?:[_-]?base)?)$"
)


def replace(kind: str, pattern: str, text: str) -> tuple[str, int]:
    """The text with the pattern's credentials replaced, and how many there were."""
    pieces, position = [], 0
    for match in re.finditer(pattern, text):
        start, end = match.span(match.lastgroup or 0)
        if match.lastgroup in ("bare", "random"):
            end = start + len(text[start:end].rstrip(".,;)}\\"))
        if _is_secret(match, text[start:end]):
            pieces += [text[position:start], f"[redacted {kind}]"]
            position = end
    return "".join(pieces) + text[position:], len(pieces) // 2


def _is_secret(match: re.Match[str], value: str) -> bool:
    if match.lastgroup is None:  # Its own prefix gives it away, unless it is a provider's sample.
        return not re.fullmatch(r"(?:[a-z]+[-_])+(?:[xX]+|[a-z]+(?:-[a-z]+){3,})|\w+EXAMPLE", value)
    if len(value) < 3 or _is_stand_in(value, match[match.lastgroup]):
        return False
    if match.lastgroup == "long":
        return _has_long_run(value)
    if match.lastgroup == "random":
        return _looks_random(value, "pass" in match[0][: match.start("random") - match.start()].lower())
    return _is_assigned_secret(match, value) if "sign" in match.re.groupindex else True


def _is_stand_in(value: str, unstripped: str) -> bool:
    if re.match(_PLACEHOLDER, unstripped) or re.match(_PLACEHOLDER, value):
        # `$3cr3t!x` is a password, where `$DB_PASSWORD` and `$PWD:/src2` are not.
        return not (re.fullmatch(r"[$%*][^\s{(/]*[a-z][^\s{(/]*", value) and any(c.isdigit() for c in value))
    is_path = re.fullmatch(_PATH, value) and not (_has_long_run(value) or re.search(r"\d[a-z]*[A-Z]", value))
    return bool(is_path or re.match(_CODE, unstripped))


def _is_assigned_secret(match: re.Match[str], value: str) -> bool:
    name, text = match["name"], match.string
    lead = text[max(0, match.start() - 20) : match.start()]
    is_password, is_variable = bool(re.search("(?i)pass|pw", name)), name.isupper()
    if value.isdigit() and not is_password:
        return False
    if _looks_random(value, is_password):
        return True
    is_quoted = match.lastgroup in ("secret", "single")
    if not is_variable:
        is_sure = re.search(_SURE_NAME, lead + name) or (is_quoted and name.lower() == "secret")
        is_no_word = value.isalpha() and value.isascii() and (len(value) >= 16 or not re.fullmatch(_WORD, value))
        if not (is_sure or (is_quoted and is_no_word)) or re.fullmatch(_NAMES_ONE, value):
            return False
    if is_quoted or match["sign"] == "=":
        return True
    is_feature = lead.lower().endswith(("forgot ", "change ", "reset "))
    ends_line = text[match.end() : match.end() + 1] in ("", "\n") and value in (match["bare"], match["ticked"])
    return ends_line and value.isascii() and not is_feature and (is_password or is_variable or lead.endswith("_"))


def _looks_random(value: str, is_password: bool) -> bool:
    if len(value) < 6 or not value.isascii() or re.fullmatch(_TECHNICAL_WORD, value) or _is_name(value, is_password):
        return False
    has_letter, has_digit = any(c.isalpha() for c in value), any(c.isdigit() for c in value)
    changes_of_case = len(re.findall("[a-z][A-Z]", value))
    return (has_letter and has_digit) or (len(value) >= 16 and changes_of_case >= 4)


def _is_name(value: str, is_password: bool) -> bool:
    """Words joined as in `staging-db-creds-v2`. People do make passwords such as `Summer-2024`."""
    parts = [part for part in re.split(r"[-_./,=+:]", value) if part]
    if len(parts) < 2 or not all(re.fullmatch(_WORD, part) for part in parts):
        return False
    if is_password:
        return not parts[-1][-1].isdigit()
    return len(parts) == 2 or not value.isupper()


def _has_long_run(value: str) -> bool:
    return any(not (run.isalpha() or run.isdigit()) for run in re.findall("[A-Za-z0-9]{20,}", value))
