import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from crumbs.base import http
from crumbs.core.stores import store_for
from crumbs.documents import storage
from crumbs.sources.manage import add_source, check_sources, list_sources
from crumbs.sources.mirror import sync_sources
from crumbs.sources.search import search_sources
from tests.sources import services


class ConnectedProject:
    """A project with sources, all on loopback. Each method gives the result for its one source."""

    def __init__(self, box, stack):
        self.ctx, self._stack = box.ctx(env=services.ENV), stack

    def serve(self, mock):
        return self._stack.enter_context(services.serving(mock))

    def connect(self, kind, name="wiki", path="", **settings):
        mock = self.serve(getattr(services, kind.title())())
        self.add(name, kind=kind, url=mock.url + path, key_variable="WIKI_TOKEN", **settings)
        return mock

    def add(self, name="wiki", **settings):
        return add_source(self.ctx, name, **settings)

    def sync(self, **options):
        synced = self._only(sync_sources(self.ctx, **options))
        return synced | synced["counts"]

    def search(self, query, **options):
        return self._only(search_sources(self.ctx, query, **options))

    def titles(self, query, **options):
        found = self.search(query, **options)
        assert found["error"] is None
        return [result["title"] for result in found["results"]]

    def check(self):
        return self._only(check_sources(self.ctx))

    def listed(self):
        return self._only(list_sources(self.ctx))

    @property
    def documents(self):
        """Each document's first page, by title."""
        stored = storage.documents_by_key(store_for(self.ctx, "project")).values()
        return {document.title: Path(document.path).read_text(encoding="utf-8") for document in stored}

    def _only(self, data):
        (source,) = data["sources"]
        return source


@pytest.fixture
def project(box):
    with ExitStack() as stack:
        yield ConnectedProject(box, stack)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between attempts, which are noted and not taken."""

    class Clock:
        monotonic, time = time.monotonic, time.time
        sleep = (asked := []).append

    monkeypatch.setattr(http, "time", Clock)
    return Clock.asked


@pytest.fixture
def notion(project):
    mock = project.connect("notion")
    mock.put("p1", "Refunds", "Refunds take 14 days.")
    mock.put("p2", "Deploys", "Deploys go out on Tuesdays.")
    mock.put("p3", "On call", "The pager rotates weekly.")
    return mock
