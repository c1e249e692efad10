"""Prints how long the interface takes in headless Chromium: python -m tests.web.speed

The list has 10,000 memories and the graph 1,000 nodes. Each figure is the median of five runs, with a warm cache.
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from crumbs.model.fields import TYPES
from tests.bench.speed import Notes
from tests.sandbox import Sandbox
from tests.web.running import button, chromium, new_page, serving, visit

RUNS = 5
WAITING = """async ([selector, start]) => {
    while (!document.querySelector(selector)?.textContent.startsWith(start)) await new Promise(requestAnimationFrame);
}"""
# Pans by a key in each of 60 frames, and gives the mean time from one to the next.
PANNING = """async () => {
    const [canvas, start] = [document.querySelector("canvas"), performance.now()];
    for (let n = 0; n < 60; n++) {
        canvas.dispatchEvent(new KeyboardEvent("keydown", { key: n % 2 ? "ArrowLeft" : "ArrowRight" }));
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 60;
}"""


def write_graph(folder, size):
    """Clusters of 25 around a hub, with some links inside each and a few between them."""
    notes, chance = Notes(size), random.Random(1)
    folder.mkdir(parents=True)
    for n, (title, body) in enumerate(notes.all):
        hub = n - n % 25
        others = {chance.randrange(hub, n) if n > hub else chance.randrange(n or 1), hub if n % 2 else n}
        others |= {chance.randrange(size)} if n % 20 == 0 else set()
        links = "".join(f"  - predicate: supports\n    to: m{other:09}\n" for other in others - {n})
        head = f"id: m{n:09}\ntitle: {title}\ntype: {chance.choice(list(TYPES))}\n" + f"relations:\n{links}" * bool(
            links
        )
        (folder / f"{n}.md").write_text(f"---\n{head}---\n\n{body}\n")


def until(page, selector, start=""):
    """Looks in every frame, where Playwright's own waiting would add pauses."""
    return lambda: page.evaluate(WAITING, [selector, start])


def milliseconds(action, wait):
    start = time.perf_counter()
    action()
    wait()
    return (time.perf_counter() - start) * 1000


def the_list(page, server, notes):
    def pager(text):
        return until(page, ".pager", text)

    with page.expect_response(lambda response: "/waiting" in response.url):
        yield "Open the list", milliseconds(lambda: visit(page, server, "memories"), pager("1–50"))
    yield "Turn a page", milliseconds(button(page, "Next page").click, pager("51–100"))
    search = page.get_by_label("Search memories")
    yield "Search, from the last key", milliseconds(lambda: search.fill(notes.words[50][:-1]), pager("1–50"))
    yield "Open a memory", milliseconds(page.locator(".entry").first.click, until(page, ".title"))


def the_graph(page, server):
    with page.expect_response(lambda response: "/waiting" in response.url):
        first = milliseconds(lambda: visit(page, server, "graph"), until(page, "canvas[aria-busy]"))
        yield "Open the graph", first
        yield "Until it has settled", first + milliseconds(lambda: None, until(page, "canvas[aria-busy=false]"))
    yield "A frame while panning", page.evaluate(PANNING)


def report(measure):
    runs = [dict(measure()) for _ in range(RUNS + 1)][1:]
    for name in runs[0]:
        print(f"| {name} | {median(run[name] for run in runs):,.0f} ms |")


def main(root):
    box, notes = Sandbox(root), Notes(10_000)
    other = box.repository("graph")
    notes.write(box.memory_folder)
    write_graph(Path(box.json("path", cwd=other)["path"]), 1000)
    with chromium(box.home) as browser:
        page = new_page(browser)
        with serving(box) as server:
            report(lambda: the_list(page, server, notes))
            page.goto("about:blank")
        with serving(box, other) as server:
            report(lambda: the_graph(page, server))
        assert page.errors == [], page.errors


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        main(root)
