"""Finds a secret that has no name and no known prefix, by its randomness or by standing as a login does.

Hashes are as random as keys, but they are nearly always hexadecimal or labelled. Ids are nearly always shorter, or
labelled, or part of an address.
"""

from __future__ import annotations

import re

from crumbs.base.secrets import values
from crumbs.base.secrets.hints import SHORTEST_UNNAMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.redact import Span

_LONGEST = 100  # A longer run is encoded data.
_REACH = 80
_SHORTEST_IN_ONE_CASE = 32  # Ids such as ULIDs are shorter.
# Scripts without spaces put a token right beside their own letters.
_TOKEN = re.compile(
    rf"""(?<![^\s"'`(=*\u3000-\uffef])[A-Za-z0-9_+/-]{{{SHORTEST_UNNAMED},{_LONGEST}}}+={{0,2}}"""
    r"""(?=[.,;)]?(?:[\s"'`*\u3000-\uffef]|$))"""
)
# Providers give their ids such a prefix, as in `toolu_01…` or `pk_live_…`. The secret ones are in `hints.PREFIXES`.
_ID_OR_ADDRESS = re.compile(
    r"[a-z]{2,12}\d{0,3}[_-]|[A-Z]{2}[0-9a-f]{32}$|Qm|bafy|0x|age1|bc1|[13][a-km-zA-HJ-NP-Z1-9]{25,34}$|AAAA|iVBOR|/|eyJ|--"
)
LABEL = re.compile(
    r"(?i:\b(?:ids?|uid|cid|sha\d*|md5|etag|rev|doc|sheet|folder)\b|_id\b|hash|checksum|digest|fingerprint|integrity"
    r"|pub|nonce|cursor|page|address|wallet|base64|encod|decod|signature|verif|trace|request|site|cert|state|challenge"
    r"|https?://|version|build|cache|boundary|recipient|\barn:|client.?id)|[a-z]Id\b"
)
_BARE_LOGIN = (
    r"(?m)^(?:(?P<user>(?:root|admin\w{0,12}|(?i:p|wifi)): ?|[\w.-]{1,30} / |\S{1,30}@[\w.-]{1,40}[ :] ?)|\S{1,30} )?"
    r"\(?(?P<word>[^\s()]{8,40})\)?[ \r]*$"
)


def by_randomness(text: str) -> list[Span]:
    found = []
    for match in _TOKEN.finditer(text):
        token = match[0]
        if not _is_spelled_like_a_key(token) or _ID_OR_ADDRESS.match(token) or values.grade(token) != values.RANDOM:
            continue
        before = text[max(0, match.start() - _REACH) : match.start()]
        # A line of a certificate has nothing before it but another such line, or the certificate's first.
        is_in_block = re.search(r"(?:-----|[A-Za-z0-9+/]{40})\s*\n\s*$", before)
        line = before.rpartition("\n")[2]
        if line.startswith("|"):  # A table's headings are its labels.
            line = text[max(0, match.start() - 4 * _REACH) : match.start()].rpartition("\n\n")[2]
        if not is_in_block and not LABEL.search(line):
            found.append((*match.span(), "secret"))
    return found


def _is_spelled_like_a_key(token: str) -> bool:
    if not re.search(r"\d", token) or re.search(r"(.)\1{5}", token) or values.is_hexadecimal(token):
        return False
    if len(re.findall("[a-z][A-Z]", token)) >= 3:
        return True
    return token.isalnum() and len(token) >= _SHORTEST_IN_ONE_CASE


def in_bare_logins(text: str) -> list[Span]:
    """Finds the password in a line such as `admin / ...`. With no user, only a sign among letters and digits tells."""
    found = []
    for match in re.finditer(_BARE_LOGIN, text):
        word = match["word"]
        has_sign = re.fullmatch(r"[A-Z][a-z0-9]+[!#$*][A-Za-z0-9]*", word)
        if (match["user"] or has_sign) and values.is_like_a_password(word):
            found.append((*match.span("word"), "password"))
    return found
