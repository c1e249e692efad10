"""The numbers of a Word document's list items, which the file does not spell out."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.package import Package, attribute


class Numbering:
    """Lists of one definition share their count, unless one says that it starts again."""

    def __init__(self, package: Package, part: str) -> None:
        self._firsts: dict[str, dict[int, int]] = {}  # For a definition: where each numbered depth starts.
        self._lists: dict[str, tuple[str, dict[int, int]]] = {}  # Its definition, and the restarts still to come.
        self._counts: dict[str, dict[int, int]] = {}
        for found in package.optional(part, "abstractNum", "num"):
            if found.tag == "abstractNum":
                levels = (one for one in found.findall("lvl") if attribute(one, "numFmt") not in ("bullet", "none"))
                firsts = {_depth(level): whole_number(attribute(level, "start"), 1) for level in levels}
                self._firsts[found.get("abstractNumId", "")] = firsts
            else:
                given = {_depth(level): attribute(level, "startOverride") for level in found.findall("lvlOverride")}
                restarts = {depth: whole_number(start, 1) for depth, start in given.items() if start}
                self._lists[found.get("numId", "")] = attribute(found, "abstractNumId"), restarts

    def next(self, list_id: str, depth: int) -> int | None:
        """None for a bullet."""
        definition, restarts = self._lists.get(list_id, ("", {}))
        counts = {level: n for level, n in self._counts.get(definition, {}).items() if level <= depth}
        self._counts[definition] = counts
        first = self._firsts.get(definition, {}).get(depth)
        if first is None:
            return None
        counts[depth] = restarts.pop(depth, counts.get(depth, first - 1) + 1)
        return counts[depth]


def _depth(level: Element) -> int:
    return whole_number(level.get("ilvl"), 0, 9)
