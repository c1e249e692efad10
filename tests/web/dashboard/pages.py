"""Reading a page as a browser would."""

from html.parser import HTMLParser

from crumbs.web.dashboard.page import dashboard_page
from crumbs.web.survey.survey import survey

HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(1)>"></style></svg>[x](javascript:alert(1))'


class Page(HTMLParser):
    """`tags` has each element's name and attributes, and `panels` the words under each id."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.panels, self.text, self._open = source, [], {}, "", []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag != "meta":
            self._open.append((tag, dict(attributes).get("id")))

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        if data.strip() and self._open[-1][0] != "style":
            self.text += f"{data.strip()} "
            for id in filter(None, dict(self._open).values()):
                self.panels[id] = self.panels.get(id, "") + f"{data.strip()} "

    @property
    def links(self):
        return [attributes["href"] for _, attributes in self.tags if "href" in attributes]

    def assert_inert(self):
        assert not {tag for tag, _ in self.tags} & {"script", "img", "image", "link", "iframe", "form", "object", "use"}
        assert not [name for _, its in self.tags for name in its if name.startswith("on") or name in ("src", "style")]
        assert all(link.startswith(("file:///", "#")) for link in self.links)
        assert "url(" not in self.source and "@import" not in self.source
        (policy,) = (its["content"] for _, its in self.tags if its.get("http-equiv") == "Content-Security-Policy")
        assert policy.startswith("default-src 'none';") and "unsafe" not in policy


def look(ctx):
    """The survey and its page."""
    data = survey(ctx)
    return data, Page(dashboard_page(ctx, data))
