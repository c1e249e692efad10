"""What `recall` and `show` need in order to offer conversations beside the memories."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count, decode, shorten
from crumbs.conversations import excerpts, file
from crumbs.conversations.index import ConversationIndex
from crumbs.conversations.resuming import resume_command
from crumbs.conversations.search import ConversationSearch
from crumbs.model.memory import Memory
from crumbs.model.names import SHORTEST_PREFIX
from crumbs.model.terms import terms
from crumbs.search.excerpt import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.conversations.index import Kept
    from crumbs.conversations.results import ConversationDetails
    from crumbs.conversations.search import ConversationHit
    from crumbs.store.layout import Store

_SHARE_IN_PROMPT = 0.9
_SHORTEST_SESSION_PREFIX = 8
_FEWEST_WORDS_TOGETHER = 2


class Passage:
    """One page of a conversation. Its `memory` has the page as its body, and an id that opens it at that page."""

    def __init__(self, kept: Kept, page: int) -> None:
        self.kept = kept
        self.body = file.body_in(decode(files.read(kept.path) or b""))
        self._pages = file.pages_of(self.body)
        self.pages = len(self._pages)
        self.page = min(page, self.pages)
        self.excerpt = ""
        self.hit: ConversationHit | None = None
        labels = kept.labels
        memory = Memory(
            id=kept.ref(self.page),
            type="conversation",
            authority="import",
            title=labels.title,
            created=labels.created,
            updated=labels.updated,
            body=self._pages[self.page - 1],
            file=kept.file,
        )
        self.memory = kept.store.placed(memory)

    def entries(self) -> list[file.Entry]:
        return file.entries_on(self._pages, self.page)

    def describe_in(self, details: ConversationDetails) -> None:
        labels = self.kept.labels
        details["session"] = labels.session
        details["agent"] = labels.agent
        details["branch"] = labels.branch or None
        details["resume"] = resume_command(labels)


class Wanted:
    """Says which conversations count: those that went on `since`, began before `until`, and were held with `agent`."""

    def __init__(self, since: str = "", until: str = "", agent: str = "") -> None:
        self._since = since
        self._until = until
        self._agent = agent

    def includes(self, kept: Kept) -> bool:
        labels = kept.labels
        if self._agent and labels.agent.lower() != self._agent.lower():
            return False
        if self._until and labels.created >= self._until:
            return False
        return labels.updated >= self._since


class Found:
    """The conversations that answer a question, best first, and the question's words that none of them has."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.unmatched: set[str] | None = None  # None if there were none to search.


def find(
    ctx: Context,
    stores: Sequence[Store],
    query: str,
    now: str,
    *,
    limit: int,
    wanted: Wanted,
    paths: Sequence[str] = (),
    least_share: float = 0.0,
) -> Found:
    """`paths` are spellings of a file that they must have edited. `least_share` of the question must be on one page."""
    found = Found()
    hits: list[ConversationHit] = []
    for store in stores:
        with ConversationIndex(ctx, store) as index:
            search = ConversationSearch(index, query, now)
            among = {kept.doc for path in paths for kept, _ in index.editing(path)} if paths else None
            hits += search.best(wanted.includes, limit, among)
        unmatched = set(search.question.unmatched)
        found.unmatched = unmatched if found.unmatched is None else found.unmatched & unmatched
    hits.sort(key=lambda hit: -hit.score)
    good_hits = [hit for hit in hits if hit.share >= least_share]
    found.passages = [matching_passage(hit) for hit in good_hits[:limit]]
    if least_share:
        found.passages = [passage for passage in found.passages if _has_words_together(passage)]
    return found


def _has_words_together(passage: Passage) -> bool:
    """One word of several, or words that stand far apart, are most likely there in another sense."""
    asked = passage.hit.subject if passage.hit else []
    shown = set(terms(f"{passage.kept.labels.title} {passage.excerpt}"))
    words_shown = {query.word for query in asked if not shown.isdisjoint(query.accepted)}
    return len(words_shown) >= min(_FEWEST_WORDS_TOGETHER, len({query.word for query in asked}))


def matching_passage(hit: ConversationHit) -> Passage:
    passage = Passage(hit.kept, hit.page)
    passage.hit = hit
    passage.excerpt = excerpts.best_part(passage.entries(), hit.terms)
    return passage


def answer_to(hit: ConversationHit) -> str:
    """Returns part of the reply that ended the turn whose prompt has the hit's terms. It is empty if no prompt has.

    When they are only in a reply, the user is most likely quoting that.
    """
    has_asked = False
    answer = ""
    for entry in file.entries_in(Passage(hit.kept, hit.page).body):
        if entry.kind == "user" and answer:
            break
        if entry.kind == "user" and entry.page <= hit.page:
            has_asked = len(hit.terms.intersection(terms(entry.text))) >= _SHARE_IN_PROMPT * len(hit.terms)
        elif entry.kind == "agent" and has_asked and not excerpts.only_announces(entry.text):
            answer = entry.text
    return excerpt(answer, hit.terms)


def that_edited(
    ctx: Context, stores: Sequence[Store], paths: Sequence[str], *, limit: int | None, wanted: Wanted
) -> Found:
    """Returns the conversations that changed a file, the latest first. Each excerpt says why."""
    edits: dict[str, tuple[Kept, int, str]] = {}
    for store in stores:
        with ConversationIndex(ctx, store) as index:
            for path in paths:
                edits |= {kept.path: (kept, page, path) for kept, page in index.editing(path)}
    recent = [edit for edit in edits.values() if wanted.includes(edit[0])]
    recent.sort(key=lambda edit: (edit[0].labels.updated, edit[0].id), reverse=True)
    found = Found()
    for kept, page, path in recent[:limit]:
        passage = Passage(kept, page)
        passage.excerpt = excerpts.reason_for_edit(file.entries_in(passage.body), path)
        found.passages.append(passage)
    return found


def paths_ending_in(ctx: Context, stores: Sequence[Store], name: str) -> list[str]:
    """Returns the edited files that have this name, or whose path ends in these folders and name."""
    paths = []
    for store in stores:
        with ConversationIndex(ctx, store) as index:
            paths += index.paths_ending_in(name)
    return paths


def latest(ctx: Context, stores: Sequence[Store], *, limit: int, wanted: Wanted) -> Found:
    """Returns the conversations that went on last, each with how it began."""
    recent = []
    for store in stores:
        with ConversationIndex(ctx, store) as index:
            recent += [kept for kept in index.everything() if wanted.includes(kept)]
    recent.sort(key=lambda kept: (kept.labels.updated, kept.id), reverse=True)
    found = Found()
    for kept in recent[:limit]:
        passage = Passage(kept, 1)
        passage.excerpt = excerpts.best_part(passage.entries(), set())
        found.passages.append(passage)
    return found


def look_up(ctx: Context, stores: Sequence[Store], ref: str) -> tuple[Kept, int] | None:
    """Finds a conversation by its id, the host's id, the start of either, or its file. An id may end in `.PAGE`."""
    ref = ref.strip()
    id, _, page = ref.partition(".")
    has_page = page.isascii() and page.isdigit() and len(page) < 10
    if not has_page:
        id = ref
    matches = []
    for store in stores:
        with ConversationIndex(ctx, store) as index:
            matches += [kept for kept in index.everything() if _is_named(ctx, kept, id)]
    matches = [kept for kept in matches if id == kept.labels.session] or matches
    if len(matches) > 1:
        raise CrumbsError(f"{shorten(ref, 80)!r} names {len(matches)} conversations; give the whole id of one.")
    return (matches[0], int(page) if has_page else 1) if matches else None


def _is_named(ctx: Context, kept: Kept, ref: str) -> bool:
    if len(ref) >= SHORTEST_PREFIX and kept.id.startswith(ref):
        return True
    if ref.endswith(".md"):
        return ref == os.path.basename(kept.file) or ctx.absolute(ref) == kept.path
    if len(ref) >= _SHORTEST_SESSION_PREFIX:
        return kept.labels.session.startswith(ref)
    return bool(ref) and ref == kept.labels.session


def page_of(kept: Kept, page: int) -> Passage:
    pages = len(kept.page_lengths)
    if not 1 <= page <= pages:
        raise UsageError(f"There is no page {page} of {kept.id}; it has {count(pages, 'page')}.")
    return Passage(kept, page)
