import contextlib
import json
import os
import re
import shlex
import subprocess

import pytest

from crumbs.cli.table import MODULES, with_subcommands
from crumbs.model.fields import FIELDS
from tests import reference
from tests.conversations.past import Past
from tests.sandbox import CHECKOUT, CRUMBS

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
SLASH_COMMANDS = sorted((CHECKOUT / "commands").glob("*.md"))
CUT = "[…]"  # It marks where the README leaves out part of an output.


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_reference_is_current():
    for path, text in reference.pages().items():
        assert read(path) == text, "run: python -m tests.reference"


@pytest.mark.parametrize("page", [*PAGES, *SLASH_COMMANDS], ids=lambda page: page.name)
def test_every_command_and_flag_that_a_page_names_exists(page):
    for name, rest in re.findall(r"(?:`|^|^\$ )crumbs ([a-z]+)\b([^`\n#|]*)(?:`|$)", read(page), re.MULTILINE):
        is_prose = name == "help" or (name not in MODULES and f"`crumbs {name}" not in read(page))
        if not is_prose:
            flags = {option.flag for command in with_subcommands(name) for option in command.options}
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= flags | {"--json", "--home", "--profile", "--help"}


def without_code_blocks(page):
    return re.sub(r"(?ms)^```.*?^```", "", read(page))


def anchors(page):
    """The anchor of each heading, as GitHub makes it."""
    headings = re.findall(r"(?m)^#+ (.*)", without_code_blocks(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, *SLASH_COMMANDS], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_to_one_heading(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchors(target).count(anchor) == 1, f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_format_page_every_key():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in read(PAGES[0])] == []
    assert [key for key in FIELDS if f"`{key}`" not in read(CHECKOUT / "docs" / "format.md")] == []


def test_getting_started_uses_the_commands_of_the_short_help(box):
    listed = set(re.findall(r"(?m)^  ([a-z]+)  ", box.run("--help").stdout))
    used = set(re.findall(r"(?m)^crumbs ([a-z]+)", read(CHECKOUT / "docs" / "getting-started.md")))
    assert used == listed and len(listed) == 12


@pytest.fixture
def readme_project(box):
    """The README's made-up project, as Claude Code left it. It has more notes than a start has room for."""
    project = box.repository("home/shop")
    (project / "src").mkdir()
    (project / "src" / "cart.py").write_text("def total(items):\n    return sum(item.cents for item in items)\n")
    (project / "CLAUDE.md").write_text("# Testing\n\nRun pytest before each commit.\n")
    box.git("add", ".", cwd=project)
    box.git("commit", "-m", "Add the cart", cwd=project)

    past = Past(box, "3adfe6bb-f386-43bd-b3a6-f003e66773af", cwd=project, days_ago=21)
    past.asks("Move the jobs off Celery")
    past.says("Celery lost tasks on every deploy, so the jobs now run on Dramatiq.")

    notes = past.path.parent / "memory"
    notes.mkdir()
    cart = "src/cart.py adds prices in cents. Floats once overcharged 212 orders."
    (notes / "cart-totals.md").write_text(f"---\nname: Cart totals\ncreated: 2020-01-01\n---\n\n{cart}\n")
    for number in range(89):
        text = f"The price list of supplier {number} arrives each week, by email."
        (notes / f"supplier-{number}.md").write_text(f"---\nname: Supplier {number}\n---\n\n{text}\n")

    (box.home / ".codex").mkdir()
    return project


def in_a_terminal(box, project, command, typed=""):
    """All that the command prints there, without what is typed."""
    pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminal")
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = box.env | {"NO_COLOR": "1"}
    process = subprocess.Popen([*CRUMBS, *shlex.split(command)], cwd=project, env=environment, **streams)
    os.close(theirs)
    output = b""
    with contextlib.suppress(OSError):  # Linux ends the output with an error.
        while chunk := os.read(ours, 65536):
            output += chunk
    os.close(ours)
    assert process.wait(timeout=60) == 0
    return output.decode().replace("\r\n", "\n").removeprefix(typed)


def assert_shows(box, shown, printed):
    """Compares them apart from ids, dates, line breaks and the README's cuts."""

    def plain(text):
        text = text.replace(str(box.home), "/home/you")
        text = re.sub(r"\b[a-z][0-9a-z]{9}\b|(?<=shop-)\w+|\d{4}-\d\d-\d\d|\d+(?= d ago)", "ID", text)
        return " ".join(text.split())

    pattern = ".*".join(re.escape(plain(part)) for part in shown.split(CUT))
    assert re.fullmatch(pattern, plain(printed)), printed


def test_the_readmes_examples_print_what_they_show(box, readme_project):
    def run(example, typed=""):
        command, _, shown = example.removeprefix("$ crumbs ").replace("\\\n", "").partition("\n")
        shown = re.sub(r"(?m)(\[y/N\]) y$", r"\1", shown)
        assert_shows(box, shown, in_a_terminal(box, readme_project, command, typed))

    def before_tool(name, **arguments):
        payload = {"tool_name": name, "tool_input": arguments}
        return json.loads(box.hook("claude", "PreToolUse", payload, cwd=readme_project))["hookSpecificOutput"]

    install, note, recall, rule, refusal = re.findall(r"(?s)```(?:console|text)\n(.*?)```", read(PAGES[0]))
    run(install, typed="y\n\ny\n")

    assert "overcharged" not in box.injected("SessionStart", cwd=readme_project)
    given = before_tool("Read", file_path=str(readme_project / "src" / "cart.py"))
    assert_shows(box, note, given["additionalContext"])

    run(recall)

    run(rule)
    answer = before_tool("Bash", command="git push origin main")
    assert answer["permissionDecision"] == "deny"
    assert_shows(box, refusal, answer["permissionDecisionReason"])
