"""Words a memory's headline and the result of a write. The CLI and MCP both use it, so they say the same."""

from __future__ import annotations

from crumbs.base.text import count
from crumbs.model.times import age

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from crumbs.memories.results import MemoryList, Named, Outcome, WriteResult
    from crumbs.model.shapes import MemoryData

_OPENINGS: dict[Outcome, str] = {
    "created": "Saved",
    "duplicate": "Already known:",
    "pending": "Proposed",
    "updated": "Updated",
    "unchanged": "Nothing to change in",
    "forgotten": "Forgot",
    "restored": "Restored",
    "superseded": "Kept",
    "shared": "Shared",
    "accepted": "Accepted",
    "rejected": "Rejected",
    "verified": "Verified",
    "enforced": "Now enforcing",
    "unenforced": "Not enforcing",
}
_ENFORCED = {
    "first": "the first call in each conversation that meets it is held",
    "ask": "you are asked about each call that meets it",
    "deny": "each call that meets it is refused",
}
_MOST_AGENTS = 3
# These fields' own names would not fit after "it took the new".
_FIELD_NOUNS = {"expires": "expiry", "pinned": "pin", "passes_to": "descendants"}


def named(memory: Named) -> str:
    return f'{memory["id"]} "{memory["title"]}"'


def headline(memory: MemoryData, now: float) -> str:
    """Returns one line with the id, the title, and in brackets what else a reader should know."""
    notes: list[str] = [memory["type"]]
    if memory["scope"] != "project":
        notes.append(memory["scope"])
    if memory["origin"]:
        notes.append(f"from {memory['origin']}")
    if memory["role"]:
        notes.append(f"for the role {memory['role']}")
    notes += memory["marks"]
    if memory["status"] != "active":
        notes.append(memory["status"])
    if memory["pinned"]:
        notes.append("pinned")
    notes.append(age(memory["created"] or "", now))
    return f"{memory['id']}  {memory['title']}  ({', '.join(notes)})"


def listing(result: MemoryList, now: float) -> str:
    lines = [headline(memory, now) for memory in result["memories"]]
    left_out = result["total"] - len(lines)
    if left_out:
        lines.append(f"… and {count(left_out, 'more memory', 'more memories')}.")
    return "\n".join(lines) or "No memories."


def receipt(result: WriteResult, dashes: str = "--") -> str:
    """Says what a write did. The first line is meant for the user. `dashes` start an argument's name."""
    if result["outcome"] == "conflict":
        return _conflict(result, dashes)

    memory = result["memory"]
    quote = result.get("quote")
    lines = [on_users_word(result) if quote and quote["counted"] else _summary(result)]
    if quote and quote["why"]:
        lines.append(f"The quote did not count: {quote['why']}.")
        if quote["why"].startswith("the text"):
            lines.append("It counts at once if you save it again in the user's own words, with nothing added.")
    lines += _enforcement(result)
    if memory["status"] == "archived" and memory["expires"]:
        lines.append(f"It expired at {memory['expires']}, so it is in the archive.")
    if result["outcome"] == "shared":
        fate = "stays until your other worktrees have the file" if result.get("is_kept") else "is archived"
        lines.append(f"Your own copy {fate}. The shared one is seen on branches that have {memory['path']}")
    lines += result.get("losses", [])
    lines += _sources_still_loaded(result)
    lines += redactions(result["redacted"])
    if result["redacted"] and memory["status"] == "active":
        lines.append(f"If that was no secret, the user can run: crumbs edit {memory['id']} --text TEXT --not-secret")

    for old in result.get("reverses", []):
        lines.append(reversal(old))
        if memory["status"] == "active":
            lines.append(f"If so: crumbs supersede {old['id']} --by {memory['id']}")
    similar = only_similar(result)
    lines += [f"Similar, and still active: {named(other)}" for other in similar]
    if similar and memory["status"] == "active":
        lines.append(f"If one is now wrong: crumbs supersede {similar[0]['id']} --by {memory['id']}")
    return "\n".join(lines)


def on_users_word(result: WriteResult) -> str:
    """Returns the one line that tells the user what their quoted words have changed, and how to undo it."""
    return f"{_summary(result).removesuffix('.')}, as you said. To undo it: crumbs undo {result['quote']['change']}"


def _enforcement(result: WriteResult) -> list[str]:
    memory = result["memory"]
    is_users = memory["authority"] == "user" and result["outcome"] in ("created", "updated", "accepted", "duplicate")
    if memory["enforce"] and memory["status"] == "active" and (is_users or result["outcome"] == "enforced"):
        return [f"It is enforced: {_ENFORCED[memory['enforce']]}."]
    if not memory["enforce"] and any(old["enforce"] for old in result["superseded"]):
        return [f"The old one was enforced, and this is not; `crumbs edit {memory['id']} --enforce HOW` sets that."]
    return []


def reversal(old: MemoryData) -> str:
    return f"This probably reverses {named(old)}, which is still active."


def only_similar(result: WriteResult) -> list[MemoryData]:
    """Returns the similar memories that are not named as reversed."""
    reversed_ids = [old["id"] for old in result.get("reverses", [])]
    return [other for other in result["similar"] if other["id"] not in reversed_ids]


def _summary(result: WriteResult) -> str:
    memory = result["memory"]
    outcome = result["outcome"]
    kind = memory["type"] if memory["scope"] == "project" else f"{memory['scope']} {memory['type']}"
    sentence = f"{_OPENINGS[outcome]} {kind} {named(memory)}"
    if memory["role"]:
        sentence += f" for the role {memory['role']}"
    if outcome == "shared":
        sentence += "; commit the repository's .crumbs/ folder to pass it on"

    if outcome == "pending" and memory["forgets"]:
        sentence = f"Proposed to forget {_all_named(result['awaiting'])}"
    elif result["awaiting"]:
        sentence += f" in place of {_all_named(result['awaiting'])}"
    if result["superseded"]:
        sentence += f", which replaces {_all_named(result['superseded'])}"
    if result["contested"]:
        sentence += f", which contests {_all_named(result['contested'])} of another store"
    if result.get("changed"):
        nouns = [_FIELD_NOUNS.get(name, name) for name in result["changed"]]
        sentence += f"; it took the new {', '.join(nouns)}"

    if outcome == "pending":
        sentence += f"; nothing changes until the user runs `crumbs inbox accept {memory['id']}`"
    if outcome == "forgotten" and "quote" not in result:
        sentence += f"; `crumbs restore {memory['id']}` brings it back"
    return sentence + "."


def _sources_still_loaded(result: WriteResult) -> list[str]:
    """Warns of each file that a retired memory was imported from, if an agent still loads that file by itself."""
    retired = result["superseded"]
    if result["outcome"] == "forgotten":
        retired = [result["memory"], *retired]
    lines = []
    for memory in retired:
        if memory["loaded_by"] and memory["source"]:
            # The user may have few of them, so a long list would only confuse.
            agents = ", ".join(memory["loaded_by"]) if len(memory["loaded_by"]) <= _MOST_AGENTS else "several agents"
            file = memory["source"].partition("#")[0]
            lines.append(f"The old text came from {file}, which is still loaded by {agents}; change it there too.")
    return list(dict.fromkeys(lines))


def redactions(kinds: list[str]) -> list[str]:
    """Returns the line that reports redacted secrets, or no line if there were none."""
    if not kinds:
        return []
    distinct = ", ".join(dict.fromkeys(kinds))
    return [f"Redacted {count(len(kinds), 'secret')} before saving ({distinct})."]


def _conflict(result: WriteResult, dashes: str) -> str:
    subject = result["memory"]["subject"]
    return (
        f"Not saved: the subject {subject!r} is taken by {_all_named(result['similar'])}.\n"
        f"Name each with `{dashes}supersedes` if it is now untrue, `{dashes}refines` if this adds detail to it, "
        f"or `{dashes}coexists` if both hold."
    )


def _all_named(memories: Sequence[MemoryData]) -> str:
    return ", ".join(named(memory) for memory in memories)


def failure(message: str, details: Mapping[str, Sequence[MemoryData]], now: float) -> str:
    """Returns an error's message, followed by the memories that its details offer as `candidates`."""
    lines = [message]
    for memory in details.get("candidates", ()):
        lines.append(f"  {headline(memory, now)}")
        lines.append(f"      {memory['path']}")
    return "\n".join(lines)
