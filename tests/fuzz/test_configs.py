"""Agents' settings, damaged at random: the edit is exact to another parser and can be undone, or it is refused."""

import json
import os
import tomllib
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from crumbs.admin.install import install
from crumbs.admin.uninstall import uninstall
from crumbs.install.editors import jsonc, toml
from crumbs.install.editors import yaml as our_yaml
from crumbs.install.editors.editor import Refused
from crumbs.install.editors.marked import Block
from crumbs.install.editors.structured import Structured
from tests.fuzz.inputs import damaged, made_of, share
from tests.install import wiring
from tests.install.test_contract import AS_SAVED
from tests.install.test_editors import OURS, SERVER, WANT

THEIRS = {"model": "m", "hooks": {"Start": [{"command": "theirs"}], "Stop": []}, "servers": {"other": {"args": ["a"]}}}
SAMPLES = {
    "jsonc": [json.dumps(THEIRS), json.dumps(THEIRS, indent=2), '{"hooks": {"Start": []}, "servers": null}\n'],
    "toml": [
        'model = "m"\n\n[[hooks.Start]]\ncommand = "theirs"  # mine\n\n[servers.other]\nargs = [\n  "a",\n]\n',
        "servers.other.args = ['a']\n[hooks]\nStart = []\n",
    ],
    "yaml": [
        yaml.safe_dump(THEIRS),
        "hooks:\n  Start:\n    - command: |+\n        theirs\n\n# mine\nservers:\n  other: {args: [a]}\nlast: >\n  x",
        "servers: {}\nhooks:\n  Stop: &a\n  - 'it''s'\n  Start:\n  - - a\ncopy: *a\n",
    ],
}
SYNTAXES = {"jsonc": (jsonc, jsonc.parse), "toml": (toml, tomllib.loads), "yaml": (our_yaml, yaml.safe_load)}


def configs(syntax):
    samples = st.sampled_from([*SAMPLES[syntax], *(text.lstrip("\ufeff") for text in AS_SAVED[syntax])])
    return damaged(samples, "\n", "\n  ", "\n# mine\n", " // mine\n", "/* mine */", "hooks", "\n\n", "\n...\n")


def foreign(value):
    """Without our entries, and without the tables and lists that are then empty."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if item != SERVER and (kept := foreign(item))}
    return [foreign(item) for item in value if item != OURS] if isinstance(value, list) else value and repr(value)


def ended(text):
    """A block scalar on a last line without its end gains one when an entry is put below it."""
    return text.removesuffix("\n") + "\n"


@pytest.mark.parametrize("name", SYNTAXES)
@given(draws=st.data())
def test_foreign_entries_survive_or_the_file_is_refused(name, draws):
    (syntax, read), text = SYNTAXES[name], draws.draw(configs(name))
    editor = Structured(syntax, WANT)
    try:
        added = editor.add(text).text
    except Refused:
        return
    removed = editor.remove(added).text
    assert editor.add(added).text == added and wiring.LAUNCHER not in removed
    try:
        before = foreign(read(ended(text)) or {})
    except (yaml.YAMLError, RecursionError, ValueError):
        return  # Its host cannot read it either.
    assert (read(added)["hooks"]["Start"][-1], read(added)["servers"]["crumbs"]) == (OURS, SERVER)
    assert foreign(read(ended(added))) == foreign(read(ended(removed)) or {}) == before


@given(made_of("\n", "```\n", "~~~", "# Notes\n", "<!--", "-->"))
def test_a_block_leaves_any_markdown_as_it_was(text):
    with suppress(Refused):
        added = Block("Use memory.").add(text).text
        assert added.startswith(text) and Block("Use memory.").add(added).text == added
        assert Block("Use memory.").remove(added).text == text


@share(0.3)
@given(st.sampled_from(wiring.SITES), st.data())
def test_uninstall_gives_back_every_byte(box, monkeypatch, site, draws):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    agent, local = site
    originals = {}
    for path, syntax in wiring.configs(wiring.site_of(box, agent, local)).items():
        originals[path] = draws.draw(configs(syntax)).encode(draws.draw(st.sampled_from(["utf-8", "utf-8-sig"])))
        wiring.put(path, originals[path])
    installed = wiring.files_of(install(box.ctx(), [agent], local=local))
    untouched = [path for path, original in originals.items() if path.read_bytes() == original]
    assert uninstall(box.ctx(), [agent], local=local)["ok"]
    assert untouched == [path for path in originals if installed[path]["action"] == "refused"]
    assert {path: path.exists() and path.read_bytes() for path in originals} == originals
