"""Finds a value that is not assigned to a secret's name, but stands near a word that speaks of one.

That covers the arguments of a call, a login written as `user / password`, and a value that comes before its name.
"""

from __future__ import annotations

import re

from crumbs.base.secrets import hints, values
from crumbs.base.secrets.names import strength_of
from crumbs.base.secrets.unnamed import LABEL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.redact import Span

# These say how many characters may lie between a word and the value that it speaks of.
_REACH = 70
_REACH_OF_A_PASSWORD_WORD = 100
_RANDOM_RUN = re.compile(
    r"(?<![A-Za-z0-9_+/.:@-])(?=[A-Za-z_+/-]{0,40}+\d)[A-Za-z0-9_+/-]{16,200}+={0,2}(?![.:]?[A-Za-z0-9])"
)
# With each character of a run turned into `x`, the long runs are found by a plain search.
_RUN_CHARACTERS = bytes(ord("x" if re.match(rb"[\w+/-]", bytes([code])) else " ") for code in range(256))
_LONG_RUN = re.compile(b"x" * 16 + b"x*")
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_CUE = re.compile(
    r"(?i)hmac|\bt?otp\b|\.sign\(|\bauthenticate|(?:recovery|backup) (?:code|key)"
    r"|\bpriv(?:ate)?\b|\b(?:un|de|en)(?:lock|crypt)"
)

_NAMED_AFTERWARDS = re.compile(
    r"""(?i)["'`]?\s{1,4}(?:(?:as|is|that's|that is) (?:the|my|our|your) (?:\w{1,20} )?(?:token|key|secret)\b"""
    r"|(?:#|//|\(|<-) ?(?:keep (?:it |this )?)?(?:secret|private|api key|token)\)?$)",
    re.MULTILINE,
)

_QUOTED = r"""(?:"([^"\s]{6,100})"|'([^'\s]{6,100})')"""
_BARE = r"""[`"']?([^\s`"',;()|]{6,100}?)[`"']?(?=[.,;)]?(?:\s|$))"""
_USER = r"[\w.@\\-]{1,60}"
_LOGIN_WORDS = ("auth", "login", "log in", "signin", "sign in", "cred", "connect", "account", "pdo(", "bind")
_SURE_LOGIN_WORDS = (
    *("log in", "login", "sign in", "creds", "credentials", "keystore", "net user", "encrypted with", ", pass "),
    *("ssh-keygen", "wifi", "unlock"),
)
_PASSWORD_WORDS = ("password", "passwd", "passphrase", "pwd", "_pass")
_ANY_WORD = re.compile(r"""[^\s"'`,;|()\[\]{}<>=]+""")
# Each has words, a text that must follow soon, and the pattern of what follows the word. It has the place of a
# password, so a word with a number or a sign is enough.
_PLACES = (
    (_LOGIN_WORDS, ",", rf"""[^\n]{{0,100}}?["']{_USER}["'], ?{_QUOTED}(?= ?[,)\]}}])"""),  # connect("user", "...")
    (_LOGIN_WORDS, " / ", rf"[^\n]{{0,40}}?[\s`]{_USER}`? / {_BARE}"),  # Log in as admin / ...
    (("auth", "creds", "credentials"), "", rf"""["']?(?:[:=]| are) ?["']?\w{{1,60}}[/:]{_BARE}"""),  # AUTH=user/...
    (_PASSWORD_WORDS, "(", rf"[^\n=]{{0,30}}= ?[\w:.]{{0,40}}\(\s{{0,40}}{_QUOTED}"),  # password = String::from("...")
    (_PASSWORD_WORDS, " (", rf" \((?:\w{{1,20}}:? )?{_BARE}"),  # the password (now ...)
    (_PASSWORD_WORDS, "</", r":?(?:</\w{1,6}>|\s){1,8}<\w{1,6}>(?:<code>)?([^\s<]{6,100})</"),  # An HTML table.
    (_PASSWORD_WORDS, "\n", rf"[^\n.]{{0,30}}:?\r?\n\s{{0,10}}{_BARE}(?=\r?\n|$)"),  # It is alone on the next line.
    (("unlock", "decrypt", "login", "log in", "sign in"), "", rf"[^\n.]{{0,40}} (?:with|using) {_BARE}"),
    (("auth ",), "", rf"(?<=AUTH )(?:\w{{1,30}} )?{_BARE}(?=\r?\n|$)"),  # Redis
    (("convertto-securestring ",), "", rf"(?:-String )?{_QUOTED}"),
)
_BEFORE_PASSWORD = rf"(?<!\S){_BARE} (?:as|is|for) (?:the|my|our|your|its|a) (?:\w{{1,20}} ){{0,2}}$"
_PIN = (
    r"(?:(?:\bPIN\b|[Pp]asscode)[^\n.\d]{0,40}?(?: is|:| ?=) ?|(?i:\bpin) (?=\d{6}))"
    r"(\d{4,12})\b(?![ -](?:digit|char))"
)
_SOON = 170


def near_cues(text: str, lowered: str) -> list[Span]:
    found = _random_runs(text)
    for match in _in_a_passwords_place(text, lowered):
        group = match.lastindex or 0
        if values.grade(match[group]) >= values.DECORATED and not values.is_named_thing(match[group]):
            found.append((*match.span(group), "password"))
    found += _after_a_password_word(text, lowered)
    if "PIN" in text or "pin " in lowered or "passcode" in lowered:
        for start, end in hints.lines_with(("pin", "pın", "passcode"), lowered):
            found += [(*match.span(1), "password") for match in re.compile(_PIN).finditer(text, start, end)]
    return found


def _in_a_passwords_place(text: str, lowered: str) -> list[re.Match[str]]:
    """A pattern is compiled only when it is needed, since that takes longer than all the rest."""
    matches = []
    occurrences: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for words, needed, pattern in _PLACES:
        if words not in occurrences:
            occurrences[words] = hints.occurrences(words, lowered)
        for _, end in occurrences[words]:
            if needed in text[end : end + _SOON]:
                matches.append(re.compile(pattern).match(text, end))
    for start, _ in occurrences[_PASSWORD_WORDS]:
        matches.append(re.compile(_BEFORE_PASSWORD).search(text, max(0, start - _SOON), start))
    return [match for match in matches if match]


def _after_a_password_word(text: str, lowered: str) -> list[Span]:
    """Finds the first word after each mention of a password or a login that could hardly be anything else."""
    found = []
    searched_to = 0
    for start, end in hints.occurrences(_PASSWORD_WORDS + _SURE_LOGIN_WORDS + hints.FOREIGN_PASSWORDS, lowered):
        if text.endswith("[redacted ", 0, start):
            continue
        limit = end + _REACH_OF_A_PASSWORD_WORD
        stop = end + len(_rest_of_the_thought(text[end:limit]))
        for word in _ANY_WORD.finditer(text, max(end, searched_to), stop):
            value = _possible_password_in(word[0])
            if value.lower() in values.OTHER_VALUES or value == "redacted":
                break
            is_whole = word.start() > end and word.end() < limit
            if is_whole and values.is_like_a_password(value):
                value_start = word.start() + word[0].index(value)
                found.append((value_start, value_start + len(value), "password"))
                break
        searched_to = max(searched_to, stop)
    return found


def _possible_password_in(word: str) -> str:
    """Returns the word without punctuation after it, bold marks around it, or `user:` before it."""
    word = word.rstrip(".:?")
    if word.startswith("**"):
        word = word.strip("*")
    user, colon, rest = word.partition(":")
    if colon and user.isalpha():
        return rest
    return word


def _rest_of_the_thought(text: str) -> str:
    """Returns the rest of the sentence, and the lines that follow if it ends with a colon or asks."""
    line = text.partition("\n")[0]
    if line.rstrip().endswith((":", "?")):
        line = text
    sentence_end = re.search(r"(?<!\.)\. ", line)
    return line[: sentence_end.start()] if sentence_end else line


def _random_runs(text: str) -> list[Span]:
    found = []
    for long_run in _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_RUN_CHARACTERS)):
        match = _RANDOM_RUN.match(text, long_run.start())
        if not match or not _could_be_a_key(match[0]):
            continue
        run = match[0]
        is_hexadecimal = values.is_hexadecimal(run)
        if (
            is_hexadecimal
            and len(run) == 40
            and re.match(" (?!as |is |but )[a-z]", text[match.end() : match.end() + 5])
        ):
            continue  # In the middle of a sentence, it is a commit.
        before = text[max(0, match.start() - _REACH) : match.start()]
        is_named_afterwards = _NAMED_AFTERWARDS.match(text, match.end())
        if is_named_afterwards or _speaks_of_a_secret(before, is_hexadecimal):
            found.append((*match.span(), "secret"))
    return found


def _could_be_a_key(run: str) -> bool:
    if values.is_hexadecimal(run):
        return len(run) >= 32 and "-" not in run and not run.isdigit()
    has_long_piece = re.search(r"[A-Za-z0-9]{12}", run) and not re.search(r"[0-9a-f]{12}", run)
    return bool(has_long_piece) and not values.is_named_thing(run) and values.grade(run) == values.RANDOM


def _speaks_of_a_secret(before: str, is_hexadecimal: bool) -> bool:
    """True if the words before a random run speak of a secret, and of nothing else that is random."""
    earlier_lines, _, line = before.rpartition("\n")
    if not line.strip(" \t\"'`") or line in ("A: ", "> "):
        line = earlier_lines.rpartition("\n")[2]
    line = line.rpartition(". ")[2]
    if _CUE.search(line):
        other_words = re.sub(r"(?i)sha-?\d+|\{.*\}", "", line)  # Neither an algorithm nor a payload is a label.
        return not LABEL.search(other_words)
    if LABEL.search(line) or "[redacted" in line:
        return False
    words = _WORD.findall(line)
    with_word_before = list(zip(words, ["", *words], strict=False))
    if is_hexadecimal and not _announces_a_key(line):
        # It is most often a commit or a hash, so the word must be the last one, apart from a type.
        ends_with_type = words and words[-1].lower() in ("str", "string")
        with_word_before = with_word_before[-2:] if ends_with_type else with_word_before[-1:]
    for word, word_before in with_word_before:
        strength = strength_of(word, word_before)
        if strength and (strength != "key" or word.lower() == "key"):
            return True
    return False


def _announces_a_key(line: str) -> bool:
    """True for "API key for the weather service:", after which only the key can come."""
    return bool(
        re.search(
            r"(?i)(?:(?:api|our|my|the)[ _]?key|secret|token) (?:for|of|from) [\w -]{1,40}(?::| is) ?[\"'`]?$", line
        )
    )
