"""Quotes a little of a conversation on one line, and says who spoke or what was done."""

from __future__ import annotations

from crumbs.base.text import one_line, shorten
from crumbs.model.terms import terms
from crumbs.search.excerpt import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.conversations.file import Entry

# In characters.
_LONGEST_EXCERPT = 320
_LEAST_ROOM = 30  # With less left, no further entry is begun.
_LONGEST_REASON = 140
_LONGEST_ANNOUNCEMENT = 240

_FEWEST_WORDS_OF_A_REASON = 4
_ANNOUNCING = ("let me ", "let's ", "i'll ", "i will ", "i need to ", "i'm going to ")


def best_part(entries: list[Entry], wanted: set[str]) -> str:
    """Returns the part of an entry that has the most wanted terms, and as much as fits of the entries after it."""
    if not entries:
        return ""
    parts = [excerpt(_text_of(entry), wanted) for entry in entries]
    counts = [len(wanted.intersection(terms(part))) for part in parts]
    best = counts.index(max(counts))
    shown = _labelled(entries[best], parts[best])
    if not one_line(_text_of(entries[best])).endswith(parts[best].removeprefix("… ")):
        return shown
    for entry in entries[best + 1 :]:
        room = _LONGEST_EXCERPT - len(shown) - 1
        if room < _LEAST_ROOM:
            break
        shown += " " + shorten(_labelled(entry, one_line(_text_of(entry))), room)
    return shown


def reason_for_edit(entries: list[Entry], path: str) -> str:
    """Returns what the user had asked, and what the agent said just before, when it first edited the file."""
    asked = None
    said = None
    for entry in entries:
        is_telling = len(entry.text.split(maxsplit=_FEWEST_WORDS_OF_A_REASON)) >= _FEWEST_WORDS_OF_A_REASON
        if entry.kind == "user" and (is_telling or not asked):
            asked = entry
            said = None
        elif entry.kind == "agent":
            said = entry
        elif entry.kind == "edited" and (entry.text + "/").startswith(path + "/"):
            break
    spoken = [entry for entry in (asked, said) if entry and entry.text]
    return " ".join(_labelled(entry, shorten(one_line(entry.text), _LONGEST_REASON)) for entry in spoken)


def only_announces(reply: str) -> bool:
    """True for a short reply that ends by saying what comes next, such as "Now let me look at the tests"."""
    if len(reply) > _LONGEST_ANNOUNCEMENT:
        return False
    text = one_line(reply).lower().replace("’", "'").replace("! ", ". ").replace(",", "")
    last = text.rpartition(". ")[2].removeprefix("now ").removeprefix("first ").removeprefix("next ")
    return text.endswith(":") or (last.startswith(_ANNOUNCING) and not last.startswith("let me know"))


def _text_of(entry: Entry) -> str:
    return " > ".join([entry.text, *entry.error])


def _labelled(entry: Entry, text: str) -> str:
    return f"{entry.kind.capitalize()}: {text}" if entry.is_speech else f"[{entry.kind}] {text}"
