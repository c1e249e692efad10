"""Measures recall and the prompt hook on retrieval sets, through the product's own operations.

    python -m tests.bench.quality SET.json [SET.json ...] [--part tuning|held-out] [--embeddings URL --model NAME]

A set is {"corpora": [{"memories": [{"key", "text", "date"?}], "queries": [{"query", "relevant": [key]}]}]}.
Each corpus becomes a store. With two sets, each one's queries are also put to the other's stores, where
recall and the prompt hook should stay silent.

Two queries in five are held out, by a hash of their text. Try changes with `--part tuning`, and report the rest.
"""

import argparse
import hashlib
import json
import tempfile
from pathlib import Path
from statistics import mean

from crumbs.base.context import Context
from crumbs.core.stores import store_for
from crumbs.lifecycle.at_prompt import strong_matches
from crumbs.model.memory import Memory
from crumbs.recall.recall import recall
from crumbs.store.change import Change

# Written by a model for this benchmark.
CHATTER = """ok, continue|yes|no|thanks!|go ahead|looks good|do it|try again|keep going|sounds good to me|ok|y|next|
continue please|great, thank you|hmm, that's not right|what do you think?|why?|undo that|stop|wait|carry on|perfect|
yes please do that|that works|nice work|can you explain?|never mind|let's move on|one more time|are you sure?|
same again|fix it|it still fails|please finish|lgtm|commit it|what's left?|show me|good morning"""


def part_of(question):
    return "held-out" if hashlib.sha256(question.encode()).digest()[0] % 5 < 2 else "tuning"


def load(path, part):
    corpora = json.loads(path.read_text())["corpora"]
    if part:
        for corpus in corpora:
            corpus["queries"] = [query for query in corpus["queries"] if part_of(query["query"]) == part]
    return corpora


def build(folder, corpus, env):
    ctx = Context(env | {"HOME": str(folder), "CRUMBS_DIR": str(folder / "store")}, str(folder))
    keys = {}
    with Change(ctx, store_for(ctx, "project"), "benchmark") as change:
        for number, memory in enumerate(corpus["memories"]):
            created = memory.get("date", "2026-01-01") + "T12:00:00Z"
            draft = Memory(id=f"m{number:05}", body=memory["text"].replace("\r", "").strip(), created=created)
            keys[change.add(draft).id] = memory["key"]
    return ctx, keys


def measure(stores, foreign):
    places, given, quiet, empty, still = [], [], [], [], []
    for (ctx, keys), corpus in stores:
        for query in corpus["queries"]:
            found = [keys[memory["id"]] for memory in recall(ctx, query["query"], limit=10)["memories"]]
            places.append(next((n for n, key in enumerate(found, 1) if key in query["relevant"]), float("inf")))
            given.append(any(keys[m.id] in query["relevant"] for m in strong_matches(ctx, query["query"])))
        quiet += [not strong_matches(ctx, query) for query in foreign]
        empty += [not recall(ctx, query)["memories"] for query in foreign]
        still += [not strong_matches(ctx, prompt.strip()) for prompt in CHATTER.split("|")]
    figures = {
        "hit@5": [place <= 5 for place in places],
        "MRR@10": [1 / place for place in places],
        "prompt: right memory given": given,
        "prompt: silent on the other set": quiet,
        "prompt: silent on chatter": still,
        "recall: empty on the other set": empty,
    }
    return {name: mean(values) for name, values in figures.items() if values}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--part", choices=("tuning", "held-out"), help="the queries to ask; all by default")
    parser.add_argument("--embeddings", default="")
    parser.add_argument("--model", default="")
    arguments = parser.parse_args()
    env = {"CRUMBS_EMBEDDINGS_URL": arguments.embeddings, "CRUMBS_EMBEDDINGS_MODEL": arguments.model}
    sets = {path.name: load(path, arguments.part) for path in arguments.sets}
    for name, corpora in sets.items():
        others = [corpus for other, group in sets.items() if other != name for corpus in group]
        with tempfile.TemporaryDirectory() as scratch:
            stores = [(build(Path(scratch, str(n)), corpus, env), corpus) for n, corpus in enumerate(corpora)]
            figures = measure(stores, [query["query"] for corpus in others for query in corpus["queries"]])
        print(name, *(f"  {label:34}{value:.3f}" for label, value in figures.items()), sep="\n")


if __name__ == "__main__":
    main()
