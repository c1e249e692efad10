"""A ZIP file of XML parts, as Office, OpenDocument and EPUB use, read within bounds of time and memory."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from crumbs.documents.convert.limits import (
    DEEPEST,
    MB,
    MOST_BYTES,
    MOST_NODES,
    MOST_UNPACKED,
    corrupt,
    encrypted,
    too_large,
)

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
_MOST_ELEMENTS, _LONGEST_TAG, _MOST_PARTS = 30_000_000, 16 * MB, 100_000


class Package:
    """Tags and attributes lose their namespace, except that one which names a relationship starts with `r:`."""

    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE as error:
            raise corrupt("its ZIP container is cut short or damaged") from error
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        if sum(part.file_size for part in self._parts.values()) > MOST_UNPACKED:
            raise too_large("it unpacks to more than 500 MB")
        self._unpacked = self._elements = self._reads = 0

    def has(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        if self.has(name) and self._parts[name.lower()].file_size > MOST_BYTES:
            raise too_large("one part of it unpacks to more than 100 MB")
        return b"".join(self._chunks(name))

    def elements(self, name: str, *tags: str, starts: Sequence[str] = ()) -> Iterator[Element]:
        """The outermost elements with these tags, one at a time; and outside them those in `starts`, bare."""
        reader, quiet = _Reader(tags, starts), 0
        for chunk in self._chunks(name):
            events, elements = reader.events, reader.elements
            yield from reader.feed(chunk, name)
            self._elements += reader.elements - elements
            quiet = 0 if reader.events > events else quiet + len(chunk)
            if self._elements > _MOST_ELEMENTS or quiet > _LONGEST_TAG:
                raise too_large("it holds too much markup")
        yield from reader.feed(b"", name)

    def optional(self, name: str, *tags: str) -> Iterator[Element]:
        return self.elements(name, *tags) if self.has(name) else iter(())

    def _chunks(self, name: str) -> Iterator[bytes]:
        """Every read counts, since a document can name one part many times. An honest one has some read twice."""
        part = self._parts.get(name.lower())
        if part is None:
            raise corrupt(f"its part {name[:80]!r} is missing")
        if part.flag_bits & 1:
            raise encrypted()
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
            raise corrupt("it is compressed in a way that its format does not allow")
        self._reads += 1
        if self._reads > _MOST_PARTS:
            raise too_large(f"it has more than {_MOST_PARTS:,} parts")
        try:
            with self._zip.open(part) as opened:
                while chunk := opened.read(MB):
                    self._unpacked += len(chunk)
                    if self._unpacked > 2 * MOST_UNPACKED:
                        raise too_large("with its repeated parts, it unpacks to more than 500 MB")
                    yield chunk
        except _DAMAGE as error:
            raise corrupt(f"its part {name[:80]!r} is damaged") from error


class Relations:
    """What one part of an Office file points to: `parts` and `links` by id. The empty name is the file itself."""

    def __init__(self, package: Package, name: str) -> None:
        self.parts: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self._by_kind: dict[str, str] = {}
        folder, file = posixpath.split(name)
        for relation in package.optional(posixpath.join(folder, "_rels", file + ".rels"), "Relationship"):
            id, target = relation.get("Id", ""), relation.get("Target", "")
            if relation.get("TargetMode") == "External":
                self.links[id] = target
            else:
                self.parts[id] = beside(name, target)
                self._by_kind.setdefault(relation.get("Type", "").rpartition("/")[2], self.parts[id])

    def of_kind(self, kind: str) -> str:
        return self._by_kind.get(kind, "")


def beside(name: str, target: str) -> str:
    """The part that an address in the part `name` means."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(name), unquote(target))).lstrip("/")


def attribute(element: Element, path: str, name: str = "val") -> str:
    found = element.find(path)
    return "" if found is None else found.get(name, "")


def outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Of two ways to draw one thing, the fallback is left out."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag != "Fallback":
            yield from outermost(child, *tags)


class _LocalNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        space, _, local = name.rpartition(" ")
        if len(self) > 10_000 or len(name) > 1000:
            raise corrupt("its markup is of no known kind")
        self[name] = "r:" + local if space.endswith("/relationships") and local in ("id", "dm") else local
        return self[name]


class _Reader:
    def __init__(self, tags: Sequence[str], starts: Sequence[str]) -> None:
        self.events = self.elements = 0
        self._tags, self._starts, self._names = tags, starts, _LocalNames()
        self._builder: TreeBuilder | None = None
        self._ready: list[Element] = []
        self._depth = self._top = self._first = 0
        parser = self._parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse

    def feed(self, chunk: bytes, name: str) -> list[Element]:
        try:
            self._parser.Parse(chunk, not chunk)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise corrupt(f"its part {name[:80]!r} is not well-formed XML") from error
        ready, self._ready = self._ready, []
        return ready

    def _start(self, name: str, given: dict[str, str]) -> None:
        names, tag = self._names, self._names[name]
        self.elements += 1
        self._depth += 1
        if self._depth > DEEPEST:
            raise corrupt("its markup is nested too deeply")
        if self._builder is None and tag in self._tags:
            self._builder, self._top, self._first = TreeBuilder(), self._depth, self.elements
        if self._builder is not None:
            if self.elements - self._first > MOST_NODES:
                raise too_large("one table or paragraph of it holds too much markup")
            self._builder.start(tag, {names[key]: value for key, value in given.items()})
        elif tag in self._starts:
            self._ready.append(Element(tag, {names[key]: value for key, value in given.items()}))

    def _end(self, name: str) -> None:
        self.events += 1
        if self._builder is not None:
            element = self._builder.end(self._names[name])
            if self._depth == self._top:
                self._ready.append(element)
                self._builder = None
        self._depth -= 1

    def _text(self, text: str) -> None:
        self.events += 1
        if self._builder is not None:
            self._builder.data(text)

    def _refuse(self, *declaration: object) -> None:
        raise corrupt("it declares XML entities or defaults, which can expand without bound")
