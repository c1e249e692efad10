"""Finds the store here for each one that comes in an export or a backup."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.store.identity import Identity
from crumbs.store.projects import place_for

if TYPE_CHECKING:
    from crumbs.store.layout import StoreIdentity


class Placing:
    """`places` gives the path under the home at which each incoming store goes, by the path that it came with.

    `unclaimed` has the places that no checkout here uses, and that none will find by itself.
    """

    def __init__(self, ctx: Context, identity_files: Mapping[str, bytes | None]) -> None:
        self.places: dict[str, str] = {}
        self.unclaimed: list[str] = []
        for name, content in identity_files.items():
            incoming = Identity(name, cast("StoreIdentity", fastjson.from_file(content)))
            place = place_for(ctx, name, incoming)
            if place != name and (place in identity_files or place in self.places.values()):
                place = name  # They were two stores where they came from, so they stay two.
            self.places[name] = place
            can_be_found = incoming.has_checkout() or incoming.remotes or incoming.root_commit
            if place == name and incoming.paths and not can_be_found:
                self.unclaimed.append(place)
