"""A home that has been lived in, of any size, and everything that only reads it."""

import json
import random
import tempfile
import time
from contextlib import contextmanager
from itertools import accumulate

from crumbs.core.stores import store_for
from crumbs.store import journal
from tests.sandbox import Sandbox
from tests.transcripts.talk import Talk

TYPES = ("fact", "fact", "decision", "lesson", "rule", "preference", "problem", "goal", "reference", "session")
KNOWN = "Jobs run on Dramatiq"
READS = [
    f"show '{KNOWN}'",
    *("recall dramatiq", "recall dramatiq --history", "recall --path app.py", "list", "list --all", "inbox", "verify"),
    *("consent --all", "review", "conflicts", "organize", "decay", "prune", "graph", "graph doctor"),
    *("graph entities --similar", "graph around m000000001", "graph path m000000001 m000000002", "timeline"),
    *("log", "log m000000001", "undo --dry-run", "backup list", "task list --all", "task show", "task ripe"),
    *("task stats", "handoff", "handoff list", "skill list", "taste", "secret list", "ingest --list", "source list"),
    *("import", "sync status", "roots", "profile list", "status", "context", "path", "doctor", "config", "project"),
]


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(folder)


class Prose:
    """Made-up words, as unevenly common as real ones."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
        self._words = ["".join(self._random.choices(syllables, k=3)) for _ in range(20_000)]
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(len(self._words))))

    def __call__(self, length):
        return " ".join(self._random.choices(self._words, cum_weights=self._weights, k=length))


def furnish(box, size):
    """`size` memories, a tenth as many tasks and past changes, and some of every other thing that is kept.

    The cache does not know them yet.
    """
    (box.project / "app.py").write_text("".join(f"line_{n} = {n}\n" for n in range(200)))
    box.git("add", ".")
    box.git("commit", "-qm", "Add the app")
    cited = box.remember(KNOWN, "--cite", "app.py:1-2", "--on-path", "app.py", "--confirmed")
    box.run("remember", "Ask before a deploy", "--scope", "global", "--type", "preference", "--confirmed")
    box.run("consent", "confirm", "Ask before a deploy", "--confirmed")
    box.run("feedback", KNOWN, "used")
    box.run("task", "new", "Retry uploads", "--criterion", "`pytest` passes", "--activate")
    Talk(box).works("Make uploads retry")
    box.run("remember", "Deploys use Argo")
    store, prose = store_for(box.ctx(), "project"), Prose(1)
    root = box.memory_folder.parent
    for folder in ("archive", "inbox", "tasks"):
        (root / folder).mkdir(exist_ok=True)
    text = ""
    for n in range(size):
        text = f"{text} too" if n % 50 == 9 else prose(24)
        file, content = _memory(n, size, text, prose, cited["cites"][0])
        (root / file).write_text(content)
        if n % 10 == 1:
            _record(store, n, size, file, content)
            (root / "tasks" / f"task_{n}.md").write_text(_task(n, size, prose))


def write_notes(folder, size):
    """Another tool's memory, as one file to a note."""
    prose = Prose(2)
    folder.mkdir()
    for n in range(size):
        (folder / f"note_{n}.md").write_text(f"---\nname: {prose(5)}\ntype: project\n---\n\n{prose(24)}\n")
    return folder


def write_list(path, size, seed=3):
    """Another tool's memory, as one long list."""
    prose = Prose(seed)
    path.parent.mkdir(exist_ok=True)
    path.write_text("# Memory\n\n" + "".join(f"- {prose(9)}\n" for _ in range(size)))
    return path


def _time(n, size):
    """Spread over the two years before yesterday."""
    return time.time() - 86400 * (1 + 730 * (1 - n / size))


def _stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _memory(n, size, text, prose, citation):
    folder, status = {7: ("archive", "superseded"), 13: ("inbox", "pending")}.get(n % 20, ("memory", "active"))
    earlier = f"m{max(n - 1, 0):09}"
    optional = [
        (n % 20 == 8, f"supersedes: [{earlier}]"),
        (n % 4 == 2, f"relations: [{{predicate: depends_on, to: {earlier}}}, {{predicate: supports, to: m000000001}}]"),
        (n % 8 == 3, f"relations: [{{predicate: depends_on, entity: {prose(2)}}}]"),
        (n % 40 == 5, f"relations: [{{predicate: contradicts, to: {earlier}}}]"),
        (n % 10 == 0, f"cites: [{json.dumps(citation)}]"),
        (n % 10 < 2, f"subject: subject {n // 10 if n % 30 < 2 else f'of {n}'}"),
        (n % 25 == 0, f"paths: [src/{prose(1)}/**]"),
        (n % 25 == 3, f"expires: {_stamp(time.time() + 90 * 86400)}"),
        (n % 5 == 0, "volatility: volatile"),
    ]
    lines = [f"id: m{n:09}", f"title: {prose(6)}", f"type: {TYPES[n % 10]}", f"status: {status}"]
    lines += [f"created: {_stamp(_time(n, size))}", f"tags: [{prose(1)}, area{n % 7}]", "authority: agent"]
    front = "\n".join(lines + [line for applies, line in optional if applies])
    return f"{folder}/{TYPES[n % 10]}_{n}.md", f"---\n{front}\n---\n\n{text}\n"


def _record(store, n, size, file, content):
    seconds = _time(n, size)
    record = {"id": f"{int(seconds * 1e9):x}-c{n:07}", "time": _stamp(seconds), "action": "remember", "door": "cli"}
    record |= {"agent": "", "session": "", "memories": {f"m{n:09}": [file]}}
    month = f"{store.journal_folder}/{record['time'][:7]}"
    files = journal.stored_edits({file: (None, content.encode())})
    journal.write_record(f"{month}/{record['id']}.json", record | {"files": files})
    with open(f"{month}/{journal.KEYS_FILE}", "ab") as keys:
        keys.write(journal.key_line(record))


def _task(n, size, prose):
    stamp, state = _stamp(_time(n, size)), ("done", "backlog", "blocked")[n // 10 % 3]
    link = {"blocked": f"blocked_by: [t{n - 10:09}]\n", "done": f"closed: {stamp}\n"}.get(state, "")
    front = f"id: t{n:09}\ntitle: {prose(5)}\nstate: {state}\n{link}created: {stamp}\nupdated: {stamp}\n"
    return f"---\n{front}---\n\n## Timeline\n\n- {stamp} created\n- {stamp} note: {prose(12)}\n"
