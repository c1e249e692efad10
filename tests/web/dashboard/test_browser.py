from pathlib import Path

import pytest

from tests.web.dashboard.pages import HOSTILE
from tests.web.running import CHROMIUM, chromium, new_page
from tests.web.shop import Shop

pytestmark = pytest.mark.slow  # These tests need Chromium.


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_both_pages_are_styled_load_nothing_and_fit_the_window(box):
    shop = Shop(box)
    shop.save("hostile", "user", 0, "A hostile note.", title=HOSTILE)
    shop.save("long", "user", 0, "A long word.", title="W" * 100)
    graph = box.root / "graph.html"
    graph.write_text(box.run("graph", "--isolated", "--format", "html", cwd=shop.folder).stdout, encoding="utf-8")
    with chromium(box.home) as browser:
        for path in (Path(box.json("dashboard", "--no-open", cwd=shop.folder)["path"]), graph):
            colours, requests = set(), []
            for scheme, width in (("light", 1280), ("dark", 360)):
                page = new_page(browser, width, color_scheme=scheme)
                page.on("request", lambda request, requests=requests: requests.append(request.url))
                page.goto(path.as_uri())
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                assert page.get_by_text(HOSTILE).first.is_visible()
                assert page.errors == []
                colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert len(colours) == 2 and set(requests) == {path.as_uri()}
