"""Finds the passwords that well-known programs take after a flag of one letter, or in a fixed place."""

from __future__ import annotations

import re

from crumbs.base.secrets import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.redact import Span

_VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s'"`|;-][^\s'"`|;]{0,200}))"""
# The program's other options, and at most one word that is none. More would be the rest of a sentence, or the next
# command, as in "after docker login run mkdir -p out".
_WORD = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s'"`|;&-][^\s`|;&]{0,200}+)"""
_GAP = r"(?:[ ]|\\\r?\n){1,20}+"
_OPTIONS = rf"(?:{_GAP}-[^\s|;&]{{1,200}}+(?:{_GAP}{_WORD})?+){{0,12}}?"
_ARGUMENTS = rf"{_OPTIONS}(?:{_GAP}{_WORD}{_OPTIONS})?{_GAP}"
_USER = r"""['"]?[\w.@\\/-]{0,100}"""

# Each program, with what stands just before its password.
_FLAGS = (
    (r"mysql\w{0,10}|mariadb[\w-]{0,10}", "-p"),
    (r"redis-cli", "-a "),
    (r"(?:docker|podman|nerdctl|az|oc|cf|registry|skopeo|oras) login|mongo(?:sh|dump|restore|export|import)?", "-p "),
    (r"sshpass", "-p ?"),
    (r"curl", rf"(?:-u ?|--user[ =]|--proxy-user ){_USER}:"),
    (r"sqlcmd|mosquitto_[ps]ub|ipmitool|zip|unzip", "-P "),
    (r"ldap(?:search|add|modify|delete|whoami)|security add-\w{1,10}-password", "-w "),
    (r"7za? [a-z]", "-p"),
    (r"smbclient", rf"-U {_USER}%"),
)
_PLACES = (
    (
        "htpasswd",
        rf"htpasswd(?: -\w{{1,6}}){{0,3}}? -\w{{0,3}}b\w{{0,3}}(?: -\w{{1,6}}){{0,3}} "
        rf"(?:\S{{0,100}}[./]\S{{1,100}} )?\w{{1,60}} {_VALUE}",
    ),
    ("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password) \S{{1,100}} {_VALUE}"),
    ("pass:", rf"-pass(?:in|out|word)? pass:{_VALUE}"),
    ("echo", rf"echo (?:-n )?{_VALUE} ?\|[^\n|]{{0,200}}?(?:--password-stdin|sudo -S|--with-token|passwd --stdin)"),
    ("chpasswd", r"""echo ['"]?\w{1,60}:([^\s'"]{1,200})['"]? ?\| ?(?:sudo )?chpasswd"""),
)


def in_commands(text: str) -> list[Span]:
    patterns = [pattern for hint, pattern in _PLACES if hint in text]
    for program, flag in _FLAGS:
        if re.search(program, text):
            patterns.append(rf"\b(?:{program}){_ARGUMENTS}{flag}{_VALUE}")
    found = []
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            group = match.lastindex or 0
            value = match[group].rstrip(".,)")
            is_port = re.fullmatch(r"\d{1,5}(?::\d{1,5})?", value)
            if not is_port and values.grade(value) != values.STAND_IN:
                found.append((match.start(group), match.start(group) + len(value), "password"))
    return found
