"""Reads a ZIP file of XML parts, as Office, OpenDocument and EPUB use, within bounds of time and memory."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from crumbs.documents.convert.limits import (
    DEEPEST_NESTING,
    MB,
    MOST_BYTES,
    MOST_NODES,
    MOST_UNPACKED,
    corrupt,
    encrypted,
    too_large,
)

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
_ENCRYPTED_FLAG = 1
_MOST_ELEMENTS = 30_000_000
_LONGEST_TAG = 16 * MB
_MOST_PARTS = 100_000
_MOST_NAMES = 10_000
_LONGEST_NAME = 1000


class Package:
    """Tags and attributes lose their namespace. Only an attribute that names a relationship gets the prefix `r:`."""

    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS as error:
            raise corrupt("its ZIP container is cut short or damaged") from error
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        if sum(part.file_size for part in self._parts.values()) > MOST_UNPACKED:
            raise too_large("it unpacks to more than 500 MB")
        self._bytes_unpacked = 0
        self._elements_read = 0
        self._parts_read = 0

    def has(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        if self.has(name) and self._parts[name.lower()].file_size > MOST_BYTES:
            raise too_large("one part of it unpacks to more than 100 MB")
        return b"".join(self._chunks(name))

    def elements(self, name: str, *tags: str, start_tags: Sequence[str] = ()) -> Iterator[Element]:
        """Yields the outermost elements of a part that have these tags, one at a time.

        Outside of those, it also yields each element in `start_tags` as soon as it starts, without its children.
        """
        reader = _XmlReader(name, tags, start_tags)
        bytes_in_one_tag = 0
        for chunk in self._chunks(name):
            elements_before = reader.elements_started
            events_before = reader.texts_and_ends
            yield from reader.feed(chunk)
            self._elements_read += reader.elements_started - elements_before
            if reader.texts_and_ends > events_before:
                bytes_in_one_tag = 0
            else:
                bytes_in_one_tag += len(chunk)
            if self._elements_read > _MOST_ELEMENTS or bytes_in_one_tag > _LONGEST_TAG:
                raise too_large("it holds too much markup")
        yield from reader.feed(b"")

    def elements_if_present(self, name: str, *tags: str) -> Iterator[Element]:
        """Works like `elements`, but yields nothing if the part is missing."""
        if self.has(name):
            yield from self.elements(name, *tags)

    def search(self, name: str, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        """Yields the matches in a part, if it is present. This takes a small share of the time that parsing does.

        A match must start at a `<` and hold no other.
        """
        if not self.has(name):
            return
        rest = b""
        for chunk in self._chunks(name):
            text = rest + chunk
            last_tag = text.rfind(b"<", -MB)
            cut = len(text) if last_tag < 0 else last_tag
            yield from pattern.finditer(text, 0, cut)
            rest = text[cut:]
        yield from pattern.finditer(rest)

    def count(self, name: str, tag: str) -> int:
        """Returns how many elements of a part have this tag."""
        start_tag = re.compile(rb"<(?:\w{1,20}:)?%b[\s>/]" % tag.encode())
        return sum(1 for _ in self.search(name, start_tag))

    def _chunks(self, name: str) -> Iterator[bytes]:
        """Unpacks a part. Every read counts towards the limits, since a document can name one part many times."""
        part = self._parts.get(name.lower())
        if part is None:
            raise corrupt(f"its part {name[:80]!r} is missing")
        if part.flag_bits & _ENCRYPTED_FLAG:
            raise encrypted()
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
            raise corrupt("it is compressed in a way that its format does not allow")
        self._parts_read += 1
        if self._parts_read > _MOST_PARTS:
            raise too_large(f"it has more than {_MOST_PARTS:,} parts")
        try:
            with self._zip.open(part) as opened:
                while chunk := opened.read(MB):
                    self._bytes_unpacked += len(chunk)
                    if self._bytes_unpacked > 2 * MOST_UNPACKED:  # Some parts of any document are read twice.
                        raise too_large("with its repeated parts, it unpacks to more than 500 MB")
                    yield chunk
        except _ZIP_ERRORS as error:
            raise corrupt(f"its part {name[:80]!r} is damaged") from error


class Relations:
    """The other parts and the web addresses that one part of an Office file points to, each by its id.

    The empty name stands for the file itself.
    """

    def __init__(self, package: Package, name: str) -> None:
        self.parts: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self._parts_by_kind: dict[str, list[str]] = {}
        folder, file = posixpath.split(name)
        relations_part = posixpath.join(folder, "_rels", file + ".rels")
        for relation in package.elements_if_present(relations_part, "Relationship"):
            id = relation.get("Id", "")
            target = relation.get("Target", "")
            if relation.get("TargetMode") == "External":
                self.links[id] = target
            else:
                self.parts[id] = resolve(name, target)
                kind = relation.get("Type", "").rpartition("/")[2]
                self._parts_by_kind.setdefault(kind, []).append(self.parts[id])

    def part_of_kind(self, kind: str) -> str:
        """Returns the name of the first part of a kind, such as `styles`, or an empty string."""
        return self._parts_by_kind.get(kind, [""])[0]

    def parts_of_kind(self, kind: str) -> list[str]:
        return self._parts_by_kind.get(kind, [])


def resolve(base_part: str, target: str) -> str:
    """Returns the name of the part that an address in another part points to."""
    path = posixpath.join("/", posixpath.dirname(base_part), unquote(target))
    return posixpath.normpath(path).lstrip("/")


def attribute(element: Element, path: str, name: str = "val") -> str:
    """Returns an attribute of the descendant at this path, or an empty string."""
    found = element.find(path)
    return "" if found is None else found.get(name, "")


def outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Yields the descendants that have one of these tags, without looking inside them.

    A `Fallback` is skipped, since it repeats the same content for older programs.
    """
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag != "Fallback":
            yield from outermost(child, *tags)


class _LocalNames(dict[str, str]):
    """Maps the names that the parser gives, such as `namespace tag`, to their short form. Each is worked out once."""

    def __missing__(self, name: str) -> str:
        if len(self) > _MOST_NAMES or len(name) > _LONGEST_NAME:
            raise corrupt("its markup is of no known kind")
        namespace, _, local = name.rpartition(" ")
        if namespace.endswith("/relationships") and local in ("id", "dm"):
            local = "r:" + local
        self[name] = local
        return local


class _XmlReader:
    """Parses a part chunk by chunk, and builds a tree only for the wanted elements."""

    def __init__(self, part_name: str, tags: Sequence[str], start_tags: Sequence[str]) -> None:
        self.elements_started = 0
        self.texts_and_ends = 0
        self._part_name = part_name
        self._tags = tags
        self._start_tags = start_tags
        self._names = _LocalNames()
        self._depth = 0
        self._finished: list[Element] = []
        # The builder exists only inside a wanted element. The two numbers are from when that element started.
        self._builder: TreeBuilder | None = None
        self._depth_at_start = 0
        self._elements_at_start = 0

        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._on_start
        self._parser.EndElementHandler = self._on_end
        self._parser.CharacterDataHandler = self._on_text
        self._parser.EntityDeclHandler = self._refuse_declaration
        self._parser.AttlistDeclHandler = self._refuse_declaration

    def feed(self, chunk: bytes) -> list[Element]:
        """Returns the wanted elements that this chunk completes. An empty chunk ends the part."""
        is_last = not chunk
        try:
            self._parser.Parse(chunk, is_last)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise corrupt(f"its part {self._part_name[:80]!r} is not well-formed XML") from error
        finished = self._finished
        self._finished = []
        return finished

    def _on_start(self, name: str, attributes: dict[str, str]) -> None:
        names = self._names
        tag = names[name]
        self.elements_started += 1
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise corrupt("its markup is nested too deeply")
        if self._builder is None and tag in self._tags:
            self._builder = TreeBuilder()
            self._depth_at_start = self._depth
            self._elements_at_start = self.elements_started
        if self._builder is not None:
            if self.elements_started - self._elements_at_start > MOST_NODES:
                raise too_large("one table or paragraph of it holds too much markup")
            self._builder.start(tag, {names[key]: value for key, value in attributes.items()})
        elif tag in self._start_tags:
            self._finished.append(Element(tag, {names[key]: value for key, value in attributes.items()}))

    def _on_end(self, name: str) -> None:
        self.texts_and_ends += 1
        if self._builder is not None:
            element = self._builder.end(self._names[name])
            if self._depth == self._depth_at_start:
                self._finished.append(element)
                self._builder = None
        self._depth -= 1

    def _on_text(self, text: str) -> None:
        self.texts_and_ends += 1
        if self._builder is not None:
            self._builder.data(text)

    def _refuse_declaration(self, *declaration: object) -> None:
        raise corrupt("it declares XML entities or defaults, which can expand without bound")
