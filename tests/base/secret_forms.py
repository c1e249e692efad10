"""Reads the model-labelled texts in forms/, and fills their markers with made-up values.

A line is a group, a tab and a text. `⟦hex:32⟧` and its like stand for a random value, so no file holds a credential.
"""

import base64
import random
import re
import string
import uuid
from pathlib import Path

_MARKER = re.compile(r"⟦(\w+)(?::(\d+))?⟧")
_ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "base64": string.ascii_letters + string.digits + "+/",
    "urlsafe": string.ascii_letters + string.digits + "-_",
    "upper": string.ascii_uppercase + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "digits": string.digits,
}
_WORDS = ("maple", "tiger", "sunset", "rocket", "pepper", "harbor", "violet", "winter", "falcon", "coffee", "marble")
_LEET = str.maketrans({"a": "4", "e": "3", "i": "1", "o": "0"})


def labelled(name, seed=0):
    """Yields each text of a file, and the values in it."""
    lines = (Path(__file__).parent / "forms" / name).read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines):
        _, _, form = line.partition("\t")
        yield _filled(form, random.Random(f"{seed} {number}"))


def _filled(form, chance):
    values = []

    def fill(marker):
        values.append(_value(marker[1], int(marker[2] or 0), chance))
        return values[-1]

    return _MARKER.sub(fill, form.replace("\\n", "\n").replace("\\t", "\t")), values


def _value(kind, length, chance):
    if kind == "word":
        return "".join(chance.sample(_WORDS, 2))
    if kind == "password":
        return _password(chance)
    if kind == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    if kind == "jwt":
        parts = (b'{"alg":"HS256"}', b'{"sub":"%d"}' % chance.getrandbits(40), chance.randbytes(32))
        return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return "".join(chance.choices(_ALPHABETS[kind], k=length))


def _password(chance):
    first, second = chance.sample(_WORDS, 2)
    number = chance.randrange(10, 2030)
    sign = chance.choice("!#*$")
    generated = "".join(chance.choices(_ALPHABETS["alnum"], k=chance.randrange(9, 15)))
    styles = [
        f"{first}{number}",
        f"{first.title()}{number}{sign}",
        f"{first.title()}-{second.title()}-{number}",
        f"{first.title().translate(_LEET)}{sign}{second.translate(_LEET)}",
        f"{generated[:4]}{chance.randrange(10)}{generated[4:]}",
    ]
    return chance.choice(styles)
