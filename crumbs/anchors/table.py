"""A table of paths that is quick to load from a cache and to search by how a path ends."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class PathTable:
    """Maps each path to a text of one line.

    The rows are kept as a few long strings, grouped by the first letters of the file's name. A hook can then load
    the table of a large repository without making an object for every file.
    """

    def __init__(self, groups: dict[str, str]) -> None:
        self.groups = groups

    @classmethod
    def of(cls, rows: Mapping[str, str]) -> PathTable:
        lines: dict[str, list[str]] = {}
        for path, value in rows.items():
            if "\n" not in path:
                lines.setdefault(_group(path), []).append(f"\n/{path}\0{value}")
        return cls({group: "".join(its_lines) + "\n" for group, its_lines in lines.items()})

    def get(self, path: str) -> str | None:
        text = self.groups.get(_group(path), "")
        found = text.find(f"\n/{path}\0")
        if found < 0:
            return None
        return text[text.index("\0", found) + 1 : text.index("\n", found + 1)]

    def ending_with(self, name: str) -> dict[str, str]:
        """Returns the rows whose path is `name`, or ends with it after a slash."""
        text = self.groups.get(_group(name), "")
        rows = {}
        found = text.find(f"/{name}\0")
        while found >= 0:
            line = text[text.rindex("\n", 0, found) + 2 : text.index("\n", found)]
            path, _, value = line.partition("\0")
            rows[path] = value
            found = text.find(f"/{name}\0", found + 1)
        return rows

    def has_ending(self, name: str) -> bool:
        return f"/{name}\0" in self.groups.get(_group(name), "")

    def rows(self) -> dict[str, str]:
        rows = {}
        for text in self.groups.values():
            for line in text.strip("\n").split("\n"):
                path, _, value = line[1:].partition("\0")
                rows[path] = value
        return rows


def _group(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2][:2]
