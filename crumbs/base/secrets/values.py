"""Grades how much a value looks like a secret by itself.

A false redaction destroys a fact, so the weaker the sign before a value, the higher the grade that it needs.
"""

from __future__ import annotations

import re

STAND_IN = 0  # It is a placeholder, a reference, a path, a type or some code: `<key>`, `$TOKEN`, `cfg.password`.
WORDS = 1  # `correcthorse`, `two words`, `staging-db-creds`
DECORATED = 2  # It is a word with a number or a sign, as people make passwords: `hunter2`, `Summer-2024!`.
JUMBLED = 3  # `Tr0ub4dor`, `Xk29fjs8Qz`
RANDOM = 4  # It is long, and was plainly made by a program.

# After one of these words, the value in a sentence is not the secret.
OTHER_VALUES = ("id", "commit", "hash", "sha", "fingerprint", "named", "called")

_SHORTEST_RANDOM = 16

_PLACEHOLDER = re.compile(
    r"""(?xi)
    [<\[{…] | \(.*\)$ | \\[$nu] | \$[{(] | [%#]\{ | %\( | %[sdvq]$ | %\w+%$ | @\w+@$ | __\w+__$ | ENC[(\[] | !\w+$
    | .*(?:\.\.\.|…|\*{3}|•{3}|x{6}|<\w[\w -]*>|\$\{|\{\{) | (?:[a-z]+[-_])*x{3,}$
    | (?:[a-z]+[-_ ])*(?:your|insert|replace|enter|paste|put)[-_ ] | your[a-z]*$ | .*[-_ ](?:here|me)$
    | [^\s]*\[\^ | (?:[a-z]+[-_ ])*(?:placeholder|redacted|example|dummy|fake|sample|changeme|todo|tbd)(?:[-_ ][a-z]+)*$
    | (?:env|file|vault|op|keychain|arn|ssm|ref|secretsmanager):\S | [a-z][a-z+]*:// | .*EXAMPLE(?:KEY)?$
    | [\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$
    """
)
# These are what a setting about secrets is set to, or what a sentence says of one.
_ORDINARY = frozenset(
    "true false none null nil undefined yes no on off ok n/a na unset empty blank default auto same never always "  # noqa: SIM905
    "required optional enabled disabled include omit same-origin missing invalid valid expired wrong incorrect "
    "correct hidden masked unchanged changed unknown rotated revoked encrypted hashed stored set reset prompt ask "
    "str string text int integer bytes bool boolean number any object varchar char secretstr securestring value "
    "password passwd pass pwd passphrase secret token key apikey test mock foo bar baz xyz abc current-password "
    "new-password bearer basic".split()
)
# The words that describe a password end like this, as `hashed` and `optional` do.
_ENDINGS = (
    *(
        "ed",
        "ing",
        "ly",
        "ive",
        "able",
        "ible",
        "al",
        "ent",
        "ant",
        "ory",
        "ary",
        "ous",
        "less",
        "ic",
        "ion",
        "ions",
        "ate",
    ),
    *("where", "text", "ten", "ure", "ete", "ect", "ward", "lich", "ig", "oire", "orio", "ida", "ada"),
)
_VARIABLE = re.compile(r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?|\d)(?:$|[:/.\[-])|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$")
_CODE = re.compile(
    r"""(?x)
    # A call or an index.
    [&*]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*!?[(\[<](?:$|[^\d]*$|.*[)\]>]|["'$?])
    | (?:String|Int|ID|Boolean|Float)!$
    | (?:Big)?(?:Uint|Int|Float)\d+Array$ | [\w-]+:(?:latest|\d+)$ | \\[wSd] | \.[+*]
    | [:?]\w*$ | [&*@][a-z_]+$  # An SQL parameter, or an alias in YAML.
    | [#.][a-z][a-z_-]*$ | \.\* | [a-z]+(?:\|[a-z_]+(?::[\w,]+)?)+$  # A selector, a pattern, or rules for a form.
    """
)
_DOTTED_NAME = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\??\.#?|::|->)[A-Za-z_$][\w$]*)+!?")
_PATH = re.compile(
    r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w./\\-]+|[\w./-]+\.(?:json|pem|key|p12|pfx|jks|txt|env|ya?ml|gpg|pub)"
)
# A path is no secret even if a part of it is random.
_FILE = re.compile(r"(?:~|\.{1,2})?/\.?[a-z]{2,}/\S*|\S+\.(?:png|jpe?g|pdf|json|zip|gz|csv|txt|log|md|html|js|pem)")
# A blockchain address is public.
_WALLET = re.compile(r"\b0x[0-9a-fA-F]{40}\b")
# These are spelled like `winter2024`, and are no passwords.
_NUMBERED_THING = re.compile(
    r"(?i)(?:error|status|issue|python|windows|android|ubuntu|postgres|office|server|node)-?\d"
)
# A size, a duration or a version.
_MEASURE = re.compile(
    r"(?i)\d{1,5}(?:\.\d+)?-?(?:[a-z]{1,3}|bits?|bytes?|chars?|digits?|days?|hours?|characters?)|v?\d+(?:\.\d+)+"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?")
# The name of an algorithm or a standard, such as `sha256` or `OAuth2`.
_TECHNICAL = re.compile(
    r"(?i)(?:scram-|hmac-?|ecdsa-|pbkdf2[-_])?"
    r"(?:sha|[hrep]s|aes|rsa|ed|base|utf|oauth|md|argon|pbkdf|uuid|x|p|rfc|pkcs|tls|wpa|fido|ec|k|s|i|secp|chacha)"
    r"[v#]?-?\d{1,5}[a-z]{0,3}\d?(?:-[a-z]+\d{0,4})*|1password\S*|2fa\S*"
)
# A hash of a password, with its method in front. It is as good as the password to someone with time.
_PASSWORD_HASH = re.compile(r"\$(?:2[aby]|argon2\w*|[156y]|apr1)\$\S{20,}")
_NAMES_A_SECRET = re.compile(r"(?i)[a-z][a-z_./-]*?(?:password|passwd|pass|pwd?|token|key|secret|creds|credentials)s?")

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SEPARATOR = re.compile(r"[-_./:=+, ]")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def grade(value: str) -> int:
    if _PASSWORD_HASH.match(value):
        return RANDOM
    if len(value) < 3 or _is_placeholder(value) or _FILE.fullmatch(value) or _WALLET.search(value):
        return STAND_IN
    if is_random(value):
        return RANDOM
    if _is_reference(value):
        return STAND_IN
    if not value.isascii():
        is_decorated = " " not in value and any(character.isdigit() for character in value)
        return DECORATED if is_decorated else WORDS
    if " " in value:
        return WORDS
    if len(value) >= 6 and _is_jumbled(value):
        return JUMBLED
    has_sign = re.search(r"[!@#$%^&*]", value)
    ends_in_number = re.search(r"[A-Za-z][-_.]?\d+\W?$", value) and not re.search(r"[-_]v\d+$", value)
    has_number_inside = re.search(r"[A-Za-z]{3}[-_]?\d+[-_]?[A-Za-z]{3}|^\d+[A-Za-z]{3}", value)
    if len(value) >= 6 and re.search("[A-Za-z]", value) and (has_sign or ends_in_number or has_number_inside):
        return DECORATED
    return WORDS


def is_random(value: str) -> bool:
    """True if the value is long, and a large part of it has no words in it."""
    if len(value) < _SHORTEST_RANDOM or not value.isascii() or " " in value:
        return False
    if _UUID.search(value):
        return True
    if "abcdefgh" in value.lower() and len(set(value)) == len(value):  # It is an alphabet.
        return False
    parts = _SEPARATOR.split(value)
    wordless = sum(len(part) for part in parts if _has_no_words(part))
    return wordless >= _SHORTEST_RANDOM or (wordless >= 12 and 3 * wordless >= 2 * len(value))


def is_hexadecimal(value: str) -> bool:
    """Most such values are hashes and ids, and only a name can tell that one is a key."""
    return not value.removeprefix("0x").lower().strip("0123456789abcdef-")


def is_identifier(value: str) -> bool:
    """True for `db_pw`, `userInput` or `CharField`, which without quotes are names in code."""
    return bool(re.fullmatch(r"[A-Za-z_]+\d{0,2}", value)) and ("_" in value or bool(re.search("[a-z][A-Z]", value)))


def is_like_a_password(word: str) -> bool:
    """True for `Tr0ub4dor` and `Summer2024!`, and false for what code and prose also have, such as `user1`."""
    if not 8 <= len(word) <= 40 or not re.search(r"\d", word) or re.search(r"[/:_.\\]|^[-#@]", word):
        return False
    if is_hexadecimal(word) or is_named_thing(word):
        return False
    has_sign = re.search(r"[!@#$%^&*]", word)
    is_word_and_number = re.fullmatch(r"(?:(?:[A-Z][a-z]{2,}-?)+\d{2,4}|[a-z]{5,}\d{3,4})", word)
    if _NUMBERED_THING.match(word):
        return False
    found = grade(word)
    return found >= JUMBLED or (found == DECORATED and bool(has_sign or is_word_and_number))


def is_made_up_word(value: str) -> bool:
    """True for a long word in small letters that does not end as the words do that describe a password."""
    return bool(re.fullmatch("[a-z]{10,40}", value)) and not value.endswith(_ENDINGS)


def is_named_thing(word: str) -> bool:
    """True for a ticket, an issue's number, a path or an assignment, which a sentence about a secret often has."""
    if re.fullmatch(r"[A-Z]{2,10}-\d+|\w*#\d+|@[\w-]+", word):
        return True
    return bool(re.match(r"[\w-]{1,40}=(?!=|$)|[a-z.@-]{2,40}/[a-z.-]{2,40}[/.-]", word))


def _is_placeholder(value: str) -> bool:
    return value.lower() in _ORDINARY or len(set(value)) == 1 or bool(_PLACEHOLDER.match(value))


def _is_reference(value: str) -> bool:
    """True if it says where a secret is or what it is like, and so is not the secret."""
    if _VARIABLE.match(value) or _CODE.match(value):
        return True
    if _DOTTED_NAME.fullmatch(value) and not value[-1].isdigit():
        return True
    if len(value) < 60 and _NAMES_A_SECRET.fullmatch(value) and not (value.isalpha() and value.islower()):
        return True
    return any(pattern.fullmatch(value) for pattern in (_PATH, _MEASURE, _DATE, _TECHNICAL))


def _has_no_words(run: str) -> bool:
    """Case and digits change far more often in a random run than in a name such as `getOAuth2Token`."""
    if len(run) < 4 or run.isdigit():
        return False
    pieces = _PIECE.findall(run)
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    if run.isalpha() and (run.islower() or run.isupper()):
        return len(run) >= _SHORTEST_RANDOM and not in_words
    if is_hexadecimal(run) and not run.isalpha():
        return True
    has_short_pieces = len(run) < 3 * len(pieces)
    return len(pieces) >= 3 and in_words < (0.6 if has_short_pieces else 0.4) * len(run)


def _is_word(piece: str) -> bool:
    """True for letters that could be pronounced."""
    lowered = piece.lower()
    vowels = sum(lowered.count(vowel) for vowel in "aeiouy")
    return (
        len(piece) >= 3 and 5 * vowels >= len(piece) and not re.search(r"[^aeiouy]{5}|q[^ul]|[jqvz][^aeiouy]", lowered)
    )


def _is_jumbled(value: str) -> bool:
    """True if digits or signs stand among the letters, or the letters make no words."""
    for part in _SEPARATOR.split(value):
        if _TECHNICAL.fullmatch(part):
            continue
        if len(part) >= 6 and _has_no_words(part):
            return True
        breaks = re.findall(r"[A-Za-z][\d!@#$%^&*?~]+(?=[A-Za-z])", part)
        has_digit_and_sign = re.search(r"\d", part) and re.search(r"[!@#$%^&*?~]", part)
        if len(part) >= 6 and (len(breaks) >= 2 or (breaks and has_digit_and_sign)):
            return True
    return False
