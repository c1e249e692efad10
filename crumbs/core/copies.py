"""Chooses between an imported memory and the note that it was copied from, when a live root shows that note too.

Only one of the two is given. While they say the same, it is the copy. Once the note has changed, it is the note,
unless the user has put the copy in their own words.
"""

from __future__ import annotations

import os

from crumbs.base.text import one_line
from crumbs.core.stores import checkout_top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


class LiveFile:
    """A path inside a live root."""

    def __init__(self, catalog: Catalog, file: str) -> None:
        self.catalog = catalog
        self.file = file


class Copies:
    def __init__(self, ctx: Context, catalogs: Sequence[Catalog]) -> None:
        self._own = [catalog for catalog in catalogs if catalog.store.is_own]
        # Each folder of live notes, under every spelling that a memory's `source` may have for it.
        self._folders: dict[str, Catalog] = {}
        for catalog in catalogs:
            if catalog.store.is_flat:
                self._folders |= dict.fromkeys(_spellings(ctx, catalog.store.root), catalog)

    def live_file(self, copy: Memory) -> LiveFile | None:
        """Returns the place in a live root that a memory was imported from."""
        source = copy.source.partition("#")[0]
        for folder, catalog in self._folders.items():
            if copy.imported and source.startswith(folder):
                return LiveFile(catalog, source.removeprefix(folder))
        return None

    def has_fallen_behind(self, copy: Memory) -> bool:
        """True if the copy's source says something else by now. A copy whose source was deleted still holds."""
        source = self.live_file(copy)
        if not source or copy.is_reworded:
            return False
        is_copy_of_a_part = source.file == "MEMORY.md" or "#" in copy.source
        notes = source.catalog.at_file(source.file)
        if not notes and not is_copy_of_a_part:  # The file may have been renamed.
            notes = source.catalog.with_title(copy.title)
        if len(notes) != 1:
            return False
        live_text = one_line(notes[0].body or notes[0].description)
        if is_copy_of_a_part:
            return one_line(copy.body) not in live_text
        return one_line(copy.body) != live_text

    def has_reworded_copy(self, note: Memory) -> bool:
        if note.file == "MEMORY.md":  # Its facts are copied, and known, one by one.
            return False
        from crumbs.model.mentions import link_name

        for catalog in self._own:
            for copy in catalog.imported_as(link_name(note.file)):
                source = self.live_file(copy)
                is_of_this_note = source and source.catalog.store.root == note.root and source.file == note.file
                if is_of_this_note and copy.status == "active" and copy.is_reworded:
                    return True
        return False


def _spellings(ctx: Context, folder: str) -> list[str]:
    """Spells a folder as an absolute path, from the user's home, and from the checkout's top. Each ends in a slash."""
    spellings = [folder]
    for start, written in ((ctx.user_home, "~/"), (os.path.realpath(ctx.user_home), "~/"), (checkout_top(ctx), "")):
        if folder.startswith(start + os.sep):
            spellings.append(written + folder.removeprefix(start + os.sep))
    return [spelling.replace(os.sep, "/").rstrip("/") + "/" for spelling in spellings]
