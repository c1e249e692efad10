"""The rules of docs/architecture.md, checked on the source."""

import ast
import graphlib
import json
import subprocess
import sys

import pytest

from tests.sandbox import CHECKOUT

# A package imports only from those before it.
ORDER = (
    *("", "assets", "base", "model", "store", "search", "anchors", "transcripts", "llm", "core"),
    *("memories", "install", "tasks", "documents", "conversations", "sources", "recall", "graph", "handoffs"),
    *("records", "skills", "secret_pointers", "trust", "sync", "distill", "importing", "sharing", "review", "history"),
    *("lifecycle", "admin", "hooks", "mcp", "web", "cli", "__main__"),
)
INTERFACES = ("hooks", "mcp", "web", "cli")
# What an interface may import from a feature, besides its `results` and `wording`.
PUBLIC = {
    "store": {"seen"},
    "admin": {
        "after_writing",
        "configuring",
        "doctor",
        "first_minute",
        "install",
        "overview",
        "proof",
        "restoring",
        "serving",
        "uninstall",
    },
    "core": {"config", "doubts.giving", "project", "switch"},
    "distill": {"backend", "learning", "queued", "run"},
    "documents": {"ingest", "manage"},
    "graph": {"diagram", "entities", "queries", "relate"},
    "handoffs": {"file", "handoff"},
    "history": {"backup", "decay", "decisions", "erase", "log", "prune", "restore", "undo"},
    "importing": {"conversations", "export", "run", "source"},
    "lifecycle": {"echo", "events", "rescue", "start_context"},
    "memories": {"remember", "revise"},
    "recall": {"answer", "recall"},
    "records": {"request", "session", "timeline"},
    "review": {"apply", "conflicts", "inbox", "organize", "picking", "queue", "resolve", "walk"},
    "secret_pointers": {"pointers"},
    "sharing": {"lineage", "profiles", "roots", "share"},
    "skills": {"export", "taste"},
    "sources": {"definition", "kinds", "manage", "mirror", "search"},
    "sync": {"autosync", "run"},
    "tasks": {"commits", "evidence", "leasing", "reading", "states", "timeline", "transitions", "writing"},
    "transcripts": {"copilot_text", "goose", "hermes", "usage", "vscode"},
    "trust": {"checks", "consent", "feedback", "verify", "verify_wording"},
}
# These are operations that only the browser has, so they read stores as a feature does.
WEB_OPERATIONS = ("crumbs.web.browsing.", "crumbs.web.survey.", "crumbs.web.dashboard.run")

SOURCES = {
    ".".join(path.relative_to(CHECKOUT).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in (CHECKOUT / "crumbs").rglob("*.py")
}


def package(module):
    name = [*module.split("."), ""][1]
    return "" if name == "__init__" else name


def nodes():
    return ((module, node) for module, tree in SOURCES.items() for node in ast.walk(tree))


def imports():
    """Every import, also those inside functions."""
    for module, node in nodes():
        if isinstance(node, ast.Import):
            yield from ((module, alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((module, "." * node.level + (node.module or ""), alias.name) for alias in node.names)


def running_nodes(node):
    """The nodes below one, without those that only a type checker reads."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from running_nodes(child)


def modules_used_by(module):
    """The modules of crumbs that one imports when it runs, at its top or inside a function."""
    used = set()
    for node in running_nodes(SOURCES[module]):
        if isinstance(node, ast.Import):
            used.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            used.add(node.module)
            used.update(f"{node.module}.{alias.name}" for alias in node.names)
    return used & SOURCES.keys()


def uses(*names):
    """The modules that name one of these, such as `os.replace`."""
    return {m for m, node in nodes() if isinstance(node, ast.Attribute | ast.Name) and ast.unparse(node) in names}


def test_a_package_imports_only_from_those_before_it():
    assert {package(module) for module in SOURCES} == set(ORDER)
    ours = [(importer, imported) for importer, imported, _ in imports() if imported.startswith("crumbs")]
    assert [(a, b) for a, b in ours if ORDER.index(package(b)) > ORDER.index(package(a))] == []


def test_no_modules_import_each_other_in_a_circle():
    sorter = graphlib.TopologicalSorter({module: modules_used_by(module) for module in SOURCES})
    # A circle raises an error that names its modules.
    assert sorted(sorter.static_order()) == sorted(SOURCES)


def test_interfaces_import_only_the_public_modules_of_features():
    used = {}
    for module in SOURCES:
        if package(module) not in INTERFACES or module.startswith(WEB_OPERATIONS):
            continue
        for imported in modules_used_by(module):
            feature, _, name = imported.removeprefix("crumbs.").partition(".")
            is_open_to_all = feature in ("assets", "base", "model", *INTERFACES) or name in ("results", "wording")
            if not is_open_to_all:
                used.setdefault(feature, set()).add(name)
    assert used == PUBLIC


def test_only_the_standard_library_is_imported():
    assert {name for _, name, _ in imports() if name.split(".")[0] not in {*sys.stdlib_module_names, "crumbs"}} == set()


def test_private_names_stay_in_their_module():
    private = [(a, b, name) for a, b, name in imports() if b.startswith("crumbs") and name.startswith("_")]
    assert {name for *_, name in private} <= {"__version__"}


def test_packages_import_nothing():
    assert [module for module, *_ in imports() if module.endswith("__init__")] == []


def test_only_the_base_layer_changes_files():
    changing = ("os.replace", "os.rename", "os.remove", "os.unlink", "os.mkdir", "os.makedirs", "shutil.rmtree")
    assert {package(module) for module in uses(*changing, "shutil.move", "shutil.copy", "shutil.copytree")} == {"base"}
    methods = [(m, node.attr) for m, node in nodes() if isinstance(node, ast.Attribute)]
    assert [pair for pair in methods if pair[1] in ("write_text", "write_bytes")] == []


def test_only_interfaces_touch_the_environment_or_the_console():
    touching = uses("os.environ", "os.getenv", "print", "input", "sys.stdout", "sys.stdin", "sys.exit")
    assert {package(module) for module in touching} <= {*INTERFACES, "__main__"}


STARTUP = {"os", "os.path", "posixpath", "ntpath", "genericpath", "stat", "_stat", "_collections_abc", "__future__"}
EVERY_HOOK = STARTUP | {"gc", "_json", "_blake2", "select", "fcntl", "msvcrt", "errno"}
OF_SQLITE = "functools _functools collections _collections operator _operator itertools keyword reprlib types"
LISTING = """
import sys
sys.path.append(sys.argv.pop(1))
before = set(sys.modules)
from crumbs.__main__ import main
main()
print(*set(sys.modules) - before, file=sys.stderr)
"""


@pytest.mark.parametrize(
    ("event", "more"),
    [
        ("SessionStart", set()),
        ("SubagentStart", set()),
        ("PreToolUse", set()),
        ("PostToolUse", set()),
        ("UserPromptSubmit", {"_sqlite3", "math", *OF_SQLITE.split()}),
    ],
)
def test_a_hook_imports_next_to_nothing(box, event, more):
    box.remember("Jobs run on Dramatiq", "--on-path", "jobs/**")
    box.run("config", "set", "recall.limit", "3")
    (box.home / ".claude" / "projects").mkdir(parents=True)
    box.run("roots", "add", box.home / ".claude")
    transcript = box.root / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": {"usage": {"input_tokens": 5}}}) + "\n")
    payload = {
        "cwd": str(box.project),
        "session_id": "s",
        "transcript_path": str(transcript),
        "prompt": "Dramatiq jobs?",
    }
    payload |= {"tool_name": "Edit", "tool_input": {"file_path": "app.py"}}
    for _ in range(3):  # Until the caches are warm.
        command = [sys.executable, "-I", "-S", "-c", LISTING, CHECKOUT, "hook", "claude", event]
        done = subprocess.run(command, input=json.dumps(payload), env=box.env, capture_output=True, text=True)
    loaded = done.stderr.split()
    assert ("crumbs.lifecycle.events" in loaded, box.log) == (True, "")
    assert {name for name in loaded if not name.startswith("crumbs")} - EVERY_HOOK - more == set()
