"""Ingests documents on both sides of the limits, under a cap, while other commands and hooks use the store.

python -m tests.documents.large [CASE...]
"""

import random
import sys
import tempfile
import threading
import time
import zipfile
from itertools import count

from crumbs.documents.convert.limits import MB
from tests.documents import samples
from tests.sandbox import Sandbox
from tests.stress.capped import Cap

MEGABYTES, SECONDS = 1500, 600
_CHANCE = random.Random(1)
_WORDS = ["".join(_CHANCE.choices("abcdefghilmnoprstu", k=_CHANCE.randint(2, 9))) for _ in range(20_000)]
_SENTENCES = [" ".join(_CHANCE.choices(_WORDS, k=12)) + ", a key to pass." for _ in range(50_000)]
_LOOK = '<rPr><rFonts ascii="Calibri" hAnsi="Calibri" eastAsia="Calibri" cs="Calibri"/><lang val="en-GB"/></rPr>'


def _fill(file, megabytes, line, start="", end=""):
    """Each holds the needle once, as its last sentence."""
    size = file.write(start.encode())
    for number in count():
        if size > megabytes * MB:
            break
        size += file.write(line.format(n=number, s=_SENTENCES[number % len(_SENTENCES)]).encode())
    file.write((line.format(n=0, s="Zeppelins moor here") + end).encode())


def plain(megabytes, line, start="", end=""):
    def write(path):
        with open(path, "wb") as file:
            _fill(file, megabytes, line, start, end)

    return write


def packed(empty, part, megabytes, line, start, end):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in samples.unzipped(empty).items():
                if name != part:
                    archive.writestr(name, content)
            with archive.open(part, "w") as file:
                _fill(file, megabytes, line, start, end)

    return write


def _word(megabytes):
    line = f"<p><r>{_LOOK}<t>{{s}}</t></r>{f'<r>{_LOOK}<t>.</t></r>' * 4}</p>"
    return packed(samples.docx(""), "officeDocument.xml", megabytes, line, "<document><body>", "</body></document>")


_ROW = '<row><c t="inlineStr"><is><t>{s}</t></is></c>' + '<c s="1" t="n"><v>{n}</v></c>' * 5 + "</row>"
# The file, how it is written, and the reason if it is refused.
CASES = {
    "99.txt": (plain(99, "{s} 🚢\n"), None),
    "99.csv": (plain(99, '{n};"{s}";2026-03-01;{n},50\r\n', "id;note;due;cost\r\n"), None),
    "99.html": (plain(99, "<p>{s} {s}</p>\n", "<html><body>"), None),
    "99.rtf": (plain(99, "\\pard {s} {s}\\par\n", "{\\rtf1 ", "}"), None),
    "499.docx": (_word(499), None),
    "200.xlsx": (packed(samples.xlsx(""), "worksheet.xml", 200, _ROW, "<worksheet>", "</worksheet>"), None),
    "101.txt": (plain(101, "{s}\n"), "more than 100 MB"),
    "501.docx": (_word(501), "more than 500 MB"),
}


class Bystander(threading.Thread):
    """Starts a conversation, saves and recalls every few seconds, and notes the longest that each of these took."""

    def __init__(self, box):
        super().__init__()
        self.done, self.failures = threading.Event(), []
        self._steps = {
            "hook": lambda: "Tugs leave" in box.injected(),
            "remember": lambda: not box.run("remember", f"Berth {time.time_ns()} is free.", code=None).returncode,
            "recall": lambda: "Tugs leave" in box.run("recall", "tugs", code=None).stdout,
        }
        self.longest = dict.fromkeys(self._steps, 0.0)

    def run(self):
        while not self.done.wait(3):
            for name, step in self._steps.items():
                start = time.monotonic()
                try:
                    assert step()
                except Exception as error:
                    self.failures.append((name, error))
                self.longest[name] = max(self.longest[name], time.monotonic() - start)


def trial(name):
    write, reason = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        box.remember("Tugs leave at nine.", "--pin")  # Or later memories would crowd it out of the start.
        write(box.project / name)
        cap, bystander = Cap(box, MEGABYTES, SECONDS), Bystander(box)
        bystander.start()
        try:
            said = cap.run("ingest", name, codes=(1 if reason else 0,)).stdout
        finally:
            bystander.done.set()
            bystander.join()
        line = f"{name}: {cap.cost.seconds:.1f} s, {cap.cost.megabytes} MB; meanwhile at most "
        line += ", ".join(f"{step} {seconds:.1f} s" for step, seconds in bystander.longest.items())
        if reason:
            assert reason in said, said
        else:
            assert "Zeppelins moor" in cap.run("recall", "zeppelins").stdout
            line += f"; then recall {cap.cost.seconds:.1f} s, {cap.cost.megabytes} MB"
        print(line, flush=True)
        assert not (bystander.failures or box.log), (bystander.failures, box.log)


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        trial(case)
