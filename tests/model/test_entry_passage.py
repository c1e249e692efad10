"""A passage that is quoted in a memory's line."""

from crumbs.model import codec
from crumbs.model.entry import entry

OPENING = (
    "The pool raises `concurrent use forbidden` whenever "
    + "two requests share one connection and " * 4
    + "both write."
)
LATER = "Take the lock first."


def test_a_title_cut_from_the_passage_is_not_said_twice():
    memory, _ = codec.parse(f"{OPENING}\n\n{LATER}\n", "pool.md")
    assert entry(memory, 50, passage=OPENING).startswith(f"- {OPENING} [")
    assert entry(memory, 50, passage=LATER).startswith(f"- {memory.title} … {LATER} [")
