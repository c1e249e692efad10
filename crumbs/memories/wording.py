"""Words an operation's result. The CLI and MCP say the same things in the same way."""

from __future__ import annotations

from crumbs.base.text import count
from crumbs.model.claim import place
from crumbs.model.times import age

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]

_DETAILS = (
    *("description", "created", "updated", "expires", "tags", "keywords", "paths", "commands", "subject"),
    *("aspect", "applies_to", "evidence", "verify_with", "verified", "risk", "policy", "unattended"),
    *("authority", "source", "author", "written_for", "passes_to", "supersedes", "forgets", "path"),
)
_MOST_LISTED = 6
_NOUNS = {"expires": "expiry", "pinned": "pin", "passes_to": "descendants"}


def named(memory: Data) -> str:
    return f'{memory["id"]} "{memory["title"]}"'


def headline(memory: Data, now: float) -> str:
    notes = [memory["type"], *[memory["scope"]] * (memory["scope"] != "project")]
    notes += [f"from {memory['origin']}"] * bool(memory["origin"]) + memory["marks"]
    notes += [memory["status"]] * (memory["status"] != "active") + ["pinned"] * memory["pinned"]
    return f"{memory['id']}  {memory['title']}  ({', '.join([*notes, age(memory['created'] or '', now)])})"


def listing(data: Data, now: float) -> str:
    lines = [headline(memory, now) for memory in data["memories"]]
    if more := data["total"] - len(lines):
        lines.append(f"… and {count(more, 'more memory', 'more memories')}.")
    return "\n".join(lines) or "No memories."


def results(data: Data, now: float) -> str:
    blocks = []
    for memory in data["memories"]:
        lines = [memory["excerpt"]] * (memory["excerpt"] not in ("", memory["title"]))
        lines += [f"Replaced by {named(newer)}" for newer in memory.get("replaced_by", ())]
        if memory.get("tied_by"):
            lines.append(f"It names {_some_of(memory['tied_by'], '; ')}.")
        if "why" in memory:
            lines += [_why(memory), *_derived(memory)]
        blocks.append("\n    ".join([headline(memory, now), *lines, memory["path"]]))
    blocks = blocks or ["No memory matches."]
    blocks += [f"Read {typed} as {meant}." for typed, meant in data.get("corrections", {}).items()]
    if unmatched := [word for word in data["unmatched_terms"] if word not in data.get("corrections", {})]:
        blocks.append("In no memory: " + ", ".join(unmatched))
    return "\n".join(blocks)


def _why(memory: Data) -> str:
    signals = " + ".join(f"{name} {value:.2f}" for name, value in memory["why"]["signals"].items())
    return f"Matched {', '.join(memory['why']['matched']) or 'no word'}. Score {memory['score']:.2f} = {signals}"


def _derived(memory: Data) -> list[str]:
    """A line for each kind of anchor that its text has."""
    lines = []
    for kind, names in memory.get("anchors", {}).items():
        if names:
            lines.append(f"derived {kind}: {_some_of(names, '; ' if kind in ('commands', 'errors') else ', ')}")
    return lines


def _some_of(names: list[str], separator: str) -> str:
    text = separator.join(names[:_MOST_LISTED])
    return f"{text} and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else text


def whole(data: Data, now: float) -> str:
    memory = data["memory"]
    details = [
        f"{key}: {', '.join(value) if isinstance(value, list) else value}" for key in _DETAILS if (value := memory[key])
    ]
    details += [f"basis: {memory['basis']}"] * (memory["basis"] != "unverified")
    details += [f"volatility: {memory['volatility']}"] * (memory["volatility"] != "immutable")
    details += [f"option: {option}" for option in memory["options"]]
    details += [f"outcome, {one.get('time', '')[:10]}: {one.get('text', '')}" for one in memory["outcomes"]]
    details += [f"{r.get('predicate')}: {r.get('to') or r.get('entity')}" for r in memory["relations"]]
    details += [f"cites: {place(cite)}" for cite in memory["cites"]]
    if memory["manual"]:
        details.append("manual: it is given only on request, or by its triggers")
    if not memory["derive"]:
        details.append("derive: off")
    details += _derived(memory)
    details += [f"replaced by: {named(newer)}" for newer in memory["replaced_by"]]
    body = "" if memory["body"] == memory["title"] else memory["body"]
    return "\n\n".join(filter(None, [headline(memory, now), body, "\n".join(details)]))


def receipt(data: Data, dashes: str = "--") -> str:
    """What a write did. Its first line is the one for the user. `dashes` start an argument's name."""
    memory = data["memory"]
    if data["outcome"] == "conflict":
        return _conflict(data, dashes)
    kind = memory["type"] if memory["scope"] == "project" else f"{memory['scope']} {memory['type']}"
    what = f"{kind} {named(memory)}"
    first = {
        "created": f"Saved {what}",
        "duplicate": f"Already known: {what}",
        "pending": f"Proposed {what}",
        "updated": f"Updated {what}",
        "unchanged": f"Nothing to change in {what}",
        "forgotten": f"Forgot {what}",
        "restored": f"Restored {what}",
        "superseded": f"Kept {what}",
        "shared": f"Shared {what}; commit the repository's .crumbs/ folder to pass it on",
        "accepted": f"Accepted {what}",
        "rejected": f"Rejected {what}",
        "verified": f"Verified {what}",
    }[data["outcome"]]
    if data["outcome"] == "pending" and memory["forgets"]:
        first = f"Proposed to forget {', '.join(map(named, data['awaiting']))}"
    elif data.get("awaiting"):
        first += f" in place of {', '.join(map(named, data['awaiting']))}"
    if data.get("superseded"):
        first += f", which replaces {', '.join(map(named, data['superseded']))}"
    if data.get("contested"):
        first += f", which contests {', '.join(map(named, data['contested']))} of another store"
    if data.get("changed"):
        first += f"; it took the new {', '.join(_NOUNS.get(key, key) for key in data['changed'])}"
    if data["outcome"] == "pending":
        first += f"; nothing changes until the user runs `crumbs inbox accept {memory['id']}`"
    if data["outcome"] == "forgotten":
        first += f"; `crumbs restore {memory['id']}` brings it back"
    lines = [first + "."]
    if memory["status"] == "archived" and memory["expires"]:
        lines.append(f"It expired at {memory['expires']}, so it is in the archive.")
    if data["outcome"] == "shared":
        lines.append(f"Your own copy is archived. The shared one is seen on branches that have {memory['path']}")
    retired = [*[memory] * (data["outcome"] == "forgotten"), *data.get("superseded", ())]
    lines += dict.fromkeys(_still_loaded(old) for old in retired if old["loaded_by"] and old["source"])
    lines += redactions(data.get("redacted", []))
    lines += [f"Similar, and still active: {named(other)}" for other in data.get("similar", ())]
    if data.get("similar") and memory["status"] == "active":
        lines.append(f"If one is now wrong: crumbs supersede {data['similar'][0]['id']} --by {memory['id']}")
    return "\n".join(lines)


def _still_loaded(memory: Data) -> str:
    agents, file = ", ".join(memory["loaded_by"]), memory["source"].partition("#")[0]
    return f"The old text came from {file}, which is still loaded by {agents}; change it there too."


def redactions(kinds: list[str]) -> list[str]:
    """The line that tells of them, if there are any."""
    return [f"Redacted {count(len(kinds), 'secret')} before saving ({', '.join(dict.fromkeys(kinds))})."] * bool(kinds)


def _conflict(data: Data, dashes: str) -> str:
    first = data["memory"]
    return "\n".join(
        [
            f"Not saved: the subject {first['subject']!r} is taken by {', '.join(map(named, data['similar']))}.",
            f"Name each with `{dashes}supersedes` if it is now untrue, `{dashes}refines` if this adds detail to it, "
            f"or `{dashes}coexists` if both hold.",
        ]
    )


def failure(message: str, details: Data, now: float) -> str:
    """An error, with the candidates that it offers."""
    return "\n".join([message, *(f"  {headline(m, now)}\n      {m['path']}" for m in details.get("candidates", ()))])
