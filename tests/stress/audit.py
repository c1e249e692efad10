"""What writers were promised, and whether a store's files keep it. The files are read without crumbs' parser."""

import re
from collections import Counter, defaultdict

PADDING = " and so on" * 900  # So that a file spans several pages of the disk.
_MEMORY = re.compile(rf"---\nid: (\w+)\n.*?\n---\n\n(topic\w+) version (\d+)(?:{PADDING})? ends\n", re.DOTALL)
_SAID = re.compile(r"topic\w+ version \d+")


def wording(topic, version):
    return f"{topic} version {version}{PADDING * (version % 3 == 2)} ends"


class Promises:
    """Only what crumbs has acknowledged. A write that was killed may or may not have been made."""

    def __init__(self):
        self.versions = {}  # By topic. Each edit or replacement has a higher one.
        self.ids = set()
        self.notes = set()  # Lines of the one task, which every writer adds to.
        self.evidence = set()  # The same from hooks, which is filed later.
        self.requests = {}  # The number of each conversation's last finished turn.


def check_files(root, promises):
    """Holds whenever no change is half made. Returns the ids of the active memories."""
    ids, active, versions = set(), set(), defaultdict(list)
    for path in (path for path in root.glob("*/*.md") if path.parent.name in ("memory", "archive")):
        if path.name != "MEMORY.md":
            found = _MEMORY.fullmatch(path.read_text())
            assert found, f"torn: {path}"
            assert found[1] not in ids, f"twice: {path}"
            ids.add(found[1])
            if path.parent.name == "memory":
                active.add(found[1])
                versions[found[2]].append(int(found[3]))
    assert not (lost := promises.ids - ids), f"lost: {lost}"
    assert not (split := [topic for topic, its in versions.items() if len(its) > 1]), f"half replaced: {split}"
    behind = [topic for topic, version in promises.versions.items() if max(versions[topic], default=-1) < version]
    assert not behind, f"lost: {behind}"
    lines = _timeline(root)
    assert not (wrong := [note for note in promises.notes if lines[note] != 1]), f"lost or doubled: {wrong}"
    return active


def check_index(root):
    folder = root / "memory"
    lines = [line for line in (folder / "MEMORY.md").read_text().split("\n") if line.startswith("- [")]
    listed = sorted((re.search(r"\]\((.*?)\)", line)[1], _SAID.search(line)[0]) for line in lines)
    paths = (path for path in folder.glob("*.md") if path.name != "MEMORY.md")
    present = sorted((path.name, _SAID.search(path.read_text().partition("\n---\n")[2])[0]) for path in paths)
    assert listed == present, f"the index is wrong about {set(listed) ^ set(present)}"


def check_hook_writes(root, promises):
    """Holds once what busy or killed hooks left has been picked up."""
    lines = _timeline(root)
    assert not (wrong := [file for file in promises.evidence if lines[file] != 1]), f"lost or doubled: {wrong}"
    handoffs = "".join(path.read_text() for path in root.glob("handoffs/*.md"))
    for session, turn in promises.requests.items():
        turns = map(int, re.findall(rf"Work for {session} turn (\d+)", handoffs))
        assert max(turns, default=-1) >= turn, f"lost: turn {turn} of {session}"


def _timeline(root):
    (task,) = root.glob("tasks/*.md")
    return Counter(line.partition(": ")[2] for line in task.read_text().split("## Timeline")[1].split("\n"))
