"""Whatever is done to a document, its converter soon gives text or a one-line reason."""

import random
import re
import signal
import sys
import zipfile
from contextlib import contextmanager
from xml.dom import minidom

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.documents.cleaning import CleanText
from crumbs.documents.convert.limits import Refusal
from crumbs.model.sections import parts
from tests.documents.samples import FIXTURES, PDFTOTEXT, text_of, unzipped, zipped
from tests.fuzz.inputs import share

resource = pytest.importorskip("resource")

SAMPLES = {
    f"{path.parent.name}/{path.name}": path.read_bytes()
    for folder in ("pandoc", "libreoffice", "sources")
    for path in sorted((FIXTURES / folder).iterdir())
    if path.suffix != ".pdf" or PDFTOTEXT
}
SAMPLES["notes.txt"] = SAMPLES["sources/handbook.md"].decode().encode("utf-16")
ODD = [
    *(b"", b"-1", b"0", b"99999", b"9" * 30, b"1e999", b"nan", "²".encode(), b"../..", b"XFD9", b"_xD800_"),
    *(b"\xff", b"\0", b"\r", b"{", b"}", b"\\", b"\\u-9", b'"', b"<", b"&#0;", b";", b"```"),
]
_SPOTS = [re.compile(pattern) for pattern in (rb'(?<==")[^"]*', rb"(?<=>)[^<]+", rb"\d+", rb"<[^<>]*/>|\\[a-z]+|\W")]
_UNREAD = re.compile(r"Layout|Master|theme|Props|Thumb|settings|font|css|Types|rdf|meta\.|/$")
SECONDS, MEGABYTES = 20, 500


def with_other_bytes(data, chance):
    """Mostly in ways that leave the syntax whole, so that the converter itself is reached."""
    for _ in range(chance.choice((1, 2, 8))):
        spots = list(chance.choice(_SPOTS).finditer(data))
        if spots and chance.random() < 0.9:
            start, end = chance.choice(spots).span()
            data = data[:start] + chance.choice([chance.choice(ODD), chance.choice(spots)[0]]) + data[end:]
        else:
            start = chance.randrange(len(data) + 1)
            data = data[:start] + chance.randbytes(2) + data[start + chance.choice((2, 2, 50, len(data))) :]
    return data


def with_another_tree(data, chance):
    """Well-formed XML whose elements were removed, renamed, repeated, moved or given another's attributes."""
    tree = minidom.parseString(data)
    elements = tree.getElementsByTagName("*")[1:]
    for _ in range(chance.choice((1, 4, 30)) * bool(elements)):
        one, other, way = chance.choice(elements), chance.choice(elements), chance.randrange(5)
        if way == 0 and one.parentNode:
            one.parentNode.removeChild(one)
        elif way == 1:
            one.tagName = other.tagName
        elif way == 2 and len(other.getElementsByTagName("*")) < 300:
            one.appendChild(other.cloneNode(True))
        elif way == 3 and one.attributes:
            one.removeAttribute(chance.choice(list(one.attributes.keys())))
        else:
            for name, value in other.attributes.items():
                one.setAttribute(name, value)
    return tree.toxml("utf-8")


def mutated(original, chance):
    way = chance.randrange(10)
    if not original.startswith(b"PK") or way < 2:
        return with_other_bytes(original, chance)
    inside = unzipped(original)
    names = [name for name in inside if not _UNREAD.search(name)]
    name = chance.choices(names, [len(inside[name]) ** 0.5 for name in names])[0]
    if way == 2:
        inside[name] = inside.pop(chance.choice(names))
    else:
        is_tree = way < 7 and inside[name].startswith(b"<?xml")
        inside[name] = (with_another_tree if is_tree else with_other_bytes)(inside[name], chance)
    return zipped(inside, zipfile.ZIP_STORED)


@contextmanager
def bounded():
    """By processor time, which a busy machine does not stretch."""

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)

    before, usual = peak(), signal.signal(signal.SIGPROF, lambda *frame: pytest.fail("It hangs."))
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, usual)
    assert peak() - before < MEGABYTES


@pytest.mark.parametrize(
    ("name", "unit"),
    [("a.md", "\u0301\u0316"), ("a.md", "password: "), ("a.html", "<a href='"), ("a.html", "<!--"), ("a.csv", '"a\n')],
)
def test_a_long_run_of_one_thing_is_no_slower(name, unit):
    with bounded():
        assert CleanText(text_of("x" + unit * (600_000 // len(unit)), name)).length


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_text_or_a_reason(name):
    outcomes = []

    @share(0.1 if name.endswith(".pdf") else 0.3)
    @given(st.integers(0, 2**32))
    def convert(seed):
        data = mutated(SAMPLES[name], random.Random(f"{name} {seed}"))
        with bounded():
            try:
                assert list(parts(CleanText(text_of(data, name)).lines(), 100))
                outcomes.append("text")
            except Refusal as refusal:
                assert re.fullmatch(r"it [^\n]{5,250}", str(refusal))
                outcomes.append("reason")

    convert()
    print(f"{name}: {outcomes.count('text')} texts, {outcomes.count('reason')} reasons")
    assert outcomes.count("text") > len(outcomes) // 5
