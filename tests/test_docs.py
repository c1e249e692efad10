import re
import shlex

import pytest

from crumbs.cli.table import MODULES, with_subcommands
from crumbs.model.fields import FIELDS
from tests import reference
from tests.sandbox import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_reference_is_current():
    for path, text in reference.pages().items():
        assert read(path) == text, "run: python -m tests.reference"


@pytest.mark.parametrize("page", [*PAGES, *sorted((CHECKOUT / "commands").glob("*.md"))], ids=lambda page: page.name)
def test_every_command_flag_and_link_that_a_page_names_exists(page):
    for name, rest in re.findall(r"(?:`|^|^\$ )crumbs ([a-z]+)\b([^`\n#|]*)(?:`|$)", read(page), re.MULTILINE):
        is_prose = name == "help" or (name not in MODULES and f"`crumbs {name}" not in read(page))
        if not is_prose:
            flags = {option.flag for command in with_subcommands(name) for option in command.options}
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= flags | {"--json", "--home", "--profile", "--help"}
    for link in re.findall(r"\]\(([\w./-]+\.md)[#)]", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", read(page))):
        assert (page.parent / link).exists()


def test_the_readme_lists_every_page_and_the_format_page_every_key():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in read(PAGES[0])] == []
    assert [key for key in FIELDS if f"`{key}`" not in read(CHECKOUT / "docs" / "format.md")] == []


def test_the_readmes_example_prints_what_it_shows(box):
    def plain(text):
        return re.sub(r"\S*/memory/\S+|\b[a-z][0-9a-z]{9}\b", "…", text).strip()

    (example,) = re.findall(r"(?s)```console\n(.*?)```", read(PAGES[0]))
    for step in example.split("$ crumbs ")[1:]:
        command, _, shown = step.replace("\\\n", "").partition("\n")
        assert plain(box.run(*shlex.split(command)).stdout) == plain(shown)
