"""An imported memory and the note that it was copied from, when a live root shows that note too.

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


class Copies:
    def __init__(self, ctx: Context, catalogs: Sequence[Catalog]) -> None:
        self._own = [catalog for catalog in catalogs if catalog.store.is_own]
        # Each folder of live notes, under every spelling that a memory's `source` may have for it.
        self._folders: dict[str, Catalog] = {}
        for catalog in catalogs:
            if catalog.store.is_flat:
                self._folders |= dict.fromkeys(_spellings(ctx, catalog.store.root), catalog)

    def live_file(self, copy: Memory) -> tuple[Catalog, str] | None:
        """The live root that a memory was imported from, and its source's path inside that."""
        source = copy.source.partition("#")[0]
        for folder, catalog in self._folders.items():
            if copy.imported and source.startswith(folder):
                return catalog, source.removeprefix(folder)
        return None

    def has_fallen_behind(self, copy: Memory) -> bool:
        """Whether its source says something else by now. A copy whose source was deleted still holds."""
        place = self.live_file(copy)
        if not place or copy.is_reworded:
            return False
        catalog, file = place
        for note in catalog.at_file(file):
            live_text = one_line(note.body or note.description)
            if file == "MEMORY.md" or "#" in copy.source:  # The copy is of one part.
                return one_line(copy.body) not in live_text
            return one_line(copy.body) != live_text
        return False

    def has_reworded_copy(self, note: Memory) -> bool:
        if note.file == "MEMORY.md":  # Its facts are copied, and known, one by one.
            return False
        from crumbs.model.mentions import link_name

        for catalog in self._own:
            for copy in catalog.imported_as(link_name(note.file)):
                place = self.live_file(copy)
                is_of_this_note = place and (place[0].store.root, place[1]) == (note.root, note.file)
                if is_of_this_note and copy.status == "active" and copy.is_reworded:
                    return True
        return False


def _spellings(ctx: Context, folder: str) -> list[str]:
    """Absolute, from the user's home, and from the checkout's top. Each ends with a slash."""
    spellings = [folder]
    for start, written in ((ctx.user_home, "~/"), (os.path.realpath(ctx.user_home), "~/"), (checkout_top(ctx), "")):
        if folder.startswith(start + os.sep):
            spellings.append(written + folder[len(start) + 1 :])
    return [spelling.replace(os.sep, "/").rstrip("/") + "/" for spelling in spellings]
