"""source"""

from __future__ import annotations

import shlex
from collections import Counter
from typing import Any

from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.model.times import age
from crumbs.recall.wording import tally
from crumbs.sources.manage import KINDS, add_source, check_sources, list_sources, remove_source, source_policy
from crumbs.sources.mirror import sync_sources
from crumbs.sources.outside import CREDENTIALS
from crumbs.sources.search import search_sources
from crumbs.sources.wording import MODES, ON_DISAGREEMENT, connected_results

_NONE = "`crumbs source add --help` shows how to connect one."
_SHOWN_FAILURES = 10


def _show_all(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for source in data["sources"]:
        notes = [source["kind"], source["mode"] or "not bound here"]
        notes += [count(source["documents"], "document")] * bool(source["documents"])
        if source["mode"] in ("mirror", "hybrid"):
            notes.append(f"synced {age(source['synced'], ctx.clock())}" if source["synced"] else "not synced yet")
        command = source["settings"].get("command")
        place = shlex.join(map(str, command)) if isinstance(command, list) else source["settings"].get("url", "")
        lines.append(f"{terminal.bold(source['name'])}  {place}  ({', '.join(notes)})")
        lines += [f"    {line}" for line in _missing_token(source)]
        if error := source["last_error"]:
            lines.append(f"    The last {error['during']} failed {age(error['time'], ctx.clock())}: {error['message']}")
    return "\n".join(lines) or f"No sources. {_NONE}"


def _missing_token(source: dict[str, Any]) -> list[str]:
    is_missing = source["key_is_set"] is False
    return [f"{source['settings']['key_variable']} is not set; export the token in it."] if is_missing else []


def _show_added(data: dict[str, Any], ctx: Context) -> str:
    source = data["source"]
    verb = {"created": "Added", "updated": "Updated", "unchanged": "Nothing to change in"}[data["outcome"]]
    steps = f"`crumbs source check {source['name']}` tries it"
    steps += "" if source["mode"] == "live" else ", and `crumbs source sync` mirrors it"
    return "\n".join(
        [f"{verb} {source['name']} ({source['kind']}, {source['mode']}). {steps}.", *_missing_token(source)]
    )


def _show_checked(data: dict[str, Any], ctx: Context) -> str:
    lines = [
        f"{source['name']} works: {source['found']}." if source["ok"] else f"{source['name']} failed: {source['error']}"
        for source in data["sources"]
    ]
    return "\n".join(lines) or f"No source is bound to this project. {_NONE}"


def _sync(ctx: Context, **given: Any) -> dict[str, Any]:
    def progress(name: str, done: int, total: int) -> None:
        if total >= 20:
            terminal.progress(f"Syncing {name}", done, total)

    return sync_sources(ctx, progress=progress, **given)


def _show_synced(data: dict[str, Any], ctx: Context) -> str:
    lines, is_several = [], len({source["project"] for source in data["sources"]}) > 1
    for source in data["sources"]:
        said = tally(source["counts"])
        reasons = Counter(skip["reason"] for skip in source["skipped"])
        said += [f"{number:,} skipped ({why})" for why, number in reasons.items()]
        summary = ", ".join(said) or ("failed" if source["error"] else "nothing new")
        lines.append(f"{source['name']}{' in ' + source['project'] if is_several else ''}: {summary}.")
        if source["counts"]["unlisted"]:
            kept = count(source["counts"]["unlisted"], "document")
            lines.append(f"    Kept {kept} that it did not list; --full removes what is really gone.")
        lines += [f"    {source['error']}"] if source["error"] else []
        lines += [f"    Not read: {failure['title']}" for failure in source["failed"][:_SHOWN_FAILURES]]
        withheld = [skip["title"] for skip in source["skipped"] if skip["reason"] == CREDENTIALS]
        lines += [f"    Seems to hold credentials: {title}" for title in withheld[:_SHOWN_FAILURES]]
    return "\n".join(lines) or f"No source is mirrored in this project. {_NONE}"


def _show_removed(data: dict[str, Any], ctx: Context) -> str:
    others, documents = data["still_bound"], count(data["documents"], "document")
    text = f"Removed {data['name']}" + f" here; it is still bound to {count(len(others), 'project')}" * bool(others)
    if data["documents"]:
        text += f". Deleted {documents}" if data["purged"] else f". Kept {documents}, which --purge deletes"
    return text + "."


def _any_failed(data: dict[str, Any]) -> bool:
    return any(source["error"] for source in data["sources"])


COMMANDS = (
    Command(
        "source",
        "Connect wikis, MCP servers and web search, read-only.",
        list_sources,
        _show_all,
        examples=["crumbs source"],
    ),
    Command(
        "source list", "List the sources and how each fares.", list_sources, _show_all, examples=["crumbs source list"]
    ),
    Command(
        "source add",
        "Define a source, or change one, and bind it to this project.",
        add_source,
        _show_added,
        [
            Operand("name", "The label on its results. A kind's own name needs no --kind."),
            Option("--kind", "What it is.", "KIND", choices=tuple(KINDS)),
            Option("--mode", "Search it live, mirror it into documents/, or both.", "MODE", choices=MODES),
            Option("--project", "Bind it to this project or folder instead.", "NAME", key="projects", repeats=True),
            Option("--url", "Its address: HTTPS, except on this machine.", "URL"),
            Option("--key-variable", "The name of the environment variable that holds its token.", "NAME"),
            Option("--command", "For mcp and command: the program with its arguments, in quotes.", "COMMAND"),
            Option("--env", "Another variable that the program gets.", "NAME", repeats=True),
            Option("--search-tool", "For mcp: the tool that searches.", "TOOL"),
            Option("--fetch-tool", "For mcp: the tool that reads one result.", "TOOL"),
            Option("--argument", "For mcp: a fixed argument of those.", "NAME=VALUE", key="arguments", repeats=True),
            Option("--app-id", "For feishu and lark: the app whose secret the token is.", "ID"),
            Option("--space", "For feishu and lark: only this wiki space.", "ID", key="spaces", repeats=True),
            Option("--knowledge-id", "For dify: the knowledge base.", "ID"),
            Option("--query", "Mirror what this search finds, not everything.", "QUERY", key="queries", repeats=True),
            Option("--timeout", "Seconds that one request or one search may take.", "N"),
        ],
        details="It makes no request. With a known name, it changes only what you give, and an empty value unsets it.",
        examples=[
            "crumbs source add notion",
            'crumbs source add handbook --kind mcp --command "python3 server.py" --mode mirror',
            "crumbs source add web --kind brave --key-variable BRAVE_KEY",
        ],
    ),
    Command(
        "source check",
        "Try a source with a real request.",
        check_sources,
        _show_checked,
        [Operand("name", "By default, each of this project's.", optional=True)],
        failed=_any_failed,
        examples=["crumbs source check"],
    ),
    Command(
        "source sync",
        "Bring this project's mirrors up to date.",
        _sync,
        _show_synced,
        [
            Operand("name", "By default, each that is mirrored.", optional=True),
            Option("--full", "Read everything again, and believe a listing that is empty."),
            Option("--everywhere", "In every project."),
        ],
        failed=_any_failed,
        examples=["crumbs source sync", "crumbs source sync notion --full"],
    ),
    Command(
        "source search",
        "Search the live sources, and show each one's results apart.",
        search_sources,
        lambda data, ctx: connected_results(data, ctx.clock()),
        [
            Operand("query", "What to look for.", takes="words"),
            Option("--source", "Only this source, whatever its mode.", "NAME", key="sources", repeats=True),
            Option("--limit", "Results from each source.", "N"),
            Option("--cached", "Search earlier web results, with no request.", key="cache", const="only"),
            Option("--fresh", "Search the web again, even for a query that is cached.", key="cache", const="never"),
            Option("--save", "Keep the results as documents, where `recall` and grep find them."),
        ],
        failed=_any_failed,
        examples=["crumbs source search refund policy", "crumbs source search dramatiq retries --source web --save"],
    ),
    Command(
        "source policy",
        "Show or set what an agent does when this project's sources disagree.",
        source_policy,
        lambda data, ctx: f"{data['policy']}: {ON_DISAGREEMENT[data['policy']]}",
        [Operand("policy", "ask (the user), or choose (and explain).", optional=True)],
        examples=["crumbs source policy choose"],
    ),
    Command(
        "source remove",
        "Unbind a source from this project. Its definition goes with its last project.",
        remove_source,
        _show_removed,
        [
            Operand("name", "The source."),
            Option("--everywhere", "From every project."),
            Option("--purge", "Also delete its mirrored and saved documents."),
        ],
        examples=["crumbs source remove notion --purge"],
    ),
)
