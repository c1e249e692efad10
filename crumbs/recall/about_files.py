"""Ranks the memories about a file, and lists the anchors of a memory. Both are derived from the memories' text."""

from __future__ import annotations

from crumbs.anchors.outdated import is_note
from crumbs.anchors.ties import Target
from crumbs.core.stores import project_root
from crumbs.model.mentions import commands_in, mentions_of, names_of_kind
from crumbs.model.terms import terms
from crumbs.search.corpus import Corpus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import TypedDict

    from crumbs.anchors.ties import Tie
    from crumbs.base.context import Context
    from crumbs.core.view import View
    from crumbs.model.memory import Memory

    class Anchors(TypedDict):
        files: list[str]
        folders: list[str]
        symbols: list[str]
        numbers: list[str]
        commits: list[str]
        commands: list[str]
        errors: list[str]


# What each signal adds to the strength of a memory's tie to the file.
_ASKED = 2.0  # How well it matches what the user has asked.
_FILE_NAME = 0.5  # How well it matches the words in the file's name.
_OTHER_FILES = 0.8  # How closely it is tied to the other files in hand.
_OUTDATED = -0.4
_REPORTED_USE = 0.25
_MOST_FROM_OTHER_FILES = 2.0
_LEAST_WEIGHT_OF_A_QUESTION = 8.0  # So that matching all of a one-word prompt is not a perfect match.
_MOST_READ = 40


class Match:
    """A memory that is tied to a file. `asked` is how well it matches the user's words, from 0 to about 1."""

    def __init__(self, memory: Memory, path: str, tie: Tie, asked: float, score: float) -> None:
        self.memory = memory
        self.path = path
        self.tie = tie
        self.asked = asked
        self.score = score

    @property
    def names_the_file(self) -> bool:
        return self.tie.mentions > 0


class FileSearch:
    """Ranks the memories about one file after another, each in the light of the files before it.

    `asked` are search terms from the user's prompts. `earlier` is the `strengths` of an earlier search, to go on from.
    """

    def __init__(
        self, ctx: Context, view: View, asked: Sequence[str] = (), earlier: Mapping[str, float] | None = None
    ) -> None:
        self._view = view
        self._top = project_root(ctx)
        self._corpus = Corpus(view.catalogs)
        self._asked = self._matching(asked)
        # How closely each memory is tied to the files so far, by its store and number.
        self.strengths = dict(earlier or {})

    def matches(self, path: str, keep: Callable[[Memory], bool], most: int = _MOST_READ) -> list[Match]:
        """Returns the file's memories, best first. `path` is from the checkout's top."""
        if is_note(path):
            return []
        doubts = self._view.overlay.doubts
        target = Target(self._top, path, doubts.checkout())
        by_name = self._matching(terms(path.rpartition("/")[2].rpartition(".")[0]))
        found = []
        for position, catalog in enumerate(self._view.catalogs):
            ties = target.ties(catalog)
            scores = {}
            for doc, tie in ties.items():
                key = f"{catalog.store.key} {doc}"
                scores[doc] = tie.strength
                scores[doc] += _ASKED * self._asked[position].get(doc, 0.0)
                scores[doc] += _FILE_NAME * by_name[position].get(doc, 0.0)
                scores[doc] += _OTHER_FILES * min(_MOST_FROM_OTHER_FILES, self.strengths.get(key, 0.0))
                self.strengths[key] = self.strengths.get(key, 0.0) + tie.strength
            best = sorted(sorted(scores), key=lambda doc: -scores[doc])[:most]
            for doc, memory in catalog.numbered(best).items():
                # Paths that someone chose for a memory stand in place of those that it happens to name.
                if not memory.paths and keep(memory):
                    score = scores[doc] + _OUTDATED * doubts.outdatedness(memory) + _REPORTED_USE * doubts.worth(memory)
                    found.append(Match(memory, path, ties[doc], self._asked[position].get(doc, 0.0), score))
        return sorted(found, key=best_first)

    def _matching(self, wanted: Sequence[str]) -> list[dict[int, float]]:
        """Scores each store's memories against these terms, by their numbers in its catalog."""
        self._corpus.look_up(wanted)
        rarities = {term: self._corpus.rarity(term) for term in wanted if self._corpus.frequency(term)}
        weight = max(_LEAST_WEIGHT_OF_A_QUESTION, sum(rarities.values()))
        return self._corpus.scores({term: rarity / weight for term, rarity in rarities.items()})


def best_first(match: Match) -> tuple[float, str, str]:
    return -match.score, match.memory.title, match.memory.id


def anchors_of(view: View, memory: Memory) -> Anchors:
    """Files and folders are those of the checkout that the text can only mean, where they are now."""
    from crumbs.anchors.errortext import errors_quoted_in

    mentions = mentions_of(memory)
    files = names_of_kind(mentions, "file")
    folders = []
    checkout = view.overlay.doubts.checkout(memory.root)
    if checkout:
        unsure = names_of_kind(mentions, "folder")
        files = [checkout.file_named(name) for name in files + unsure]
        folders = [checkout.folder_named(name) for name in unsure]
    text = memory.body if memory.derive else ""
    return {
        "files": [path for path in dict.fromkeys(files) if path and not is_note(path)],
        "folders": [path for path in dict.fromkeys(folders) if path],
        "symbols": names_of_kind(mentions, "symbol"),
        "numbers": [f"#{name}" if name.isdigit() else name for name in names_of_kind(mentions, "number")],
        "commits": names_of_kind(mentions, "commit"),
        "commands": commands_in(text),
        "errors": errors_quoted_in(text),
    }
