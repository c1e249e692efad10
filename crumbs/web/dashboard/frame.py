"""The document around a page. Its policy allows the one style sheet and nothing else."""

from __future__ import annotations

import base64
import hashlib
import os
import time

from crumbs import __version__
from crumbs.assets import PACKAGE
from crumbs.base import files
from crumbs.base.text import decode, encode, unix_lines
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.survey.pages import OPENING


def document(kind: str, title: str, subtitle: object, now: float, *body: object) -> str:
    """`kind` names the page, and the style sheet that it has besides the common ones."""
    style = "".join(map(_asset, ("static/style/theme.css", "dashboard/page.css", f"dashboard/{kind}.css")))
    allowed = base64.b64encode(hashlib.sha256(encode(style)).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{allowed}'; base-uri 'none'; form-action 'none'"
    logo = Markup(_asset("static/icon.svg").replace(' xmlns="http://www.w3.org/2000/svg"', ' aria-hidden="true"'))
    made = time.strftime("%d %B %Y, %H:%M %Z", time.localtime(now)).lstrip("0")
    header = h(
        "header.top",
        h("p.brand", logo, "crumbs", h("span", kind)),
        h("p.made", f"As of {made}"),
        h("div", h("h1", title), h("p.muted", subtitle)),
    )
    footer = h(
        "footer.end", f"Written by crumbs {__version__}. To search, edit and review, run ", h("code", "crumbs ui")
    )
    return (
        f'{OPENING}<head>\n<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{h('title', f'{title} · crumbs {kind}')}\n<style>{style}</style>\n</head>\n"
        f"{h('body', header, h('main', body), footer)}\n</html>\n"
    )


def _asset(name: str) -> str:
    return unix_lines(decode(files.read(os.path.join(PACKAGE, "web", *name.split("/"))) or b""))
