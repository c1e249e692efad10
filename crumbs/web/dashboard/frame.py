"""Builds the HTML document around a page. Its security policy allows the one style sheet and nothing else."""

from __future__ import annotations

import base64
import hashlib
import os
import time
from typing import Literal

from crumbs import __version__
from crumbs.assets import PACKAGE
from crumbs.base import files
from crumbs.base.text import decode, encode, unix_lines
from crumbs.web.dashboard.markup import Markup, h

# Each kind of page has a style sheet of that name, besides the common ones.
PageKind = Literal["dashboard", "graph"]

# Every page starts with this, which tells it from a file that must not be replaced.
OPENING = '<!doctype html>\n<html lang="en" data-generator="crumbs">\n'


def document(kind: PageKind, title: str, subtitle: str, now: float, *content: object) -> str:
    style = (
        _read_asset("static/style/theme.css") + _read_asset("dashboard/page.css") + _read_asset(f"dashboard/{kind}.css")
    )
    footer_text = f"Written by crumbs {__version__}. To search, edit and review, run "
    footer = h("footer.end", footer_text, h("code", "crumbs ui"))
    lines = [
        "<head>",
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_policy(style)}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        h("title", f"{title} · crumbs {kind}"),
        f"<style>{style}</style>",
        "</head>",
        h("body", _header(kind, title, subtitle, now), h("main", content), footer),
        "</html>",
    ]
    return OPENING + "\n".join(lines) + "\n"


def _policy(style: str) -> str:
    style_hash = base64.b64encode(hashlib.sha256(encode(style)).digest()).decode()
    return f"default-src 'none'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'"


def _header(kind: PageKind, title: str, subtitle: str, now: float) -> Markup:
    icon = _read_asset("static/icon.svg")
    logo = Markup(icon.replace(' xmlns="http://www.w3.org/2000/svg"', ' aria-hidden="true"'))
    date = time.strftime("%d %B %Y, %H:%M %Z", time.localtime(now)).lstrip("0")
    return h(
        "header.top",
        h("p.brand", logo, "crumbs", h("span", kind)),
        h("p.made", f"As of {date}"),
        h("div", h("h1", title), h("p.muted", subtitle)),
    )


def _read_asset(name: str) -> str:
    content = files.read(os.path.join(PACKAGE, "web", *name.split("/"))) or b""
    return unix_lines(decode(content))
