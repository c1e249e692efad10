"""How a text gets into the store: cleaned in pieces, written aside, and swapped in."""

import os
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest

from crumbs.base import files
from crumbs.base.errors import Unreachable
from crumbs.base.locks import Busy, Lock
from crumbs.core.stores import store_for
from crumbs.documents import catalogs, cleaning
from crumbs.documents.catalogs import SEARCHED_FOLDERS
from crumbs.documents.convert import formats
from crumbs.documents.ingest import ingest
from crumbs.documents.manage import remove_documents
from crumbs.documents.swap import Swap
from crumbs.recall.recall import recall
from crumbs.store.catalog import Catalog
from tests.sandbox import snapshot

KEY = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 9 + "-----END PRIVATE KEY-----"


def keep(box, word, **options):
    """The folder of a document of three pages."""
    (box.project / "plan.md").write_text(f"# Part\n\n{f'{word} ' * 500}\n\n" * 3, encoding="utf-8")
    return Path(ingest(box.ctx(**options), ["plan.md"])["documents"][0]["path"]).parent


def versions(folder):
    return [content.split()[-1].decode() for content in snapshot(folder).values()]


def test_the_store_is_free_while_pages_are_written_and_removed(box, monkeypatch):
    keep(box, "first")
    path, seen = store_for(box.ctx(), None).lock_path, []

    def watched(function):
        def call(*arguments, **options):
            try:
                with Lock(path, 0):
                    seen.append("free")
            except Busy:
                seen.append("locked")
            return function(*arguments, **options)

        return call

    for name in ("Staged", "remove_tree", "remove"):
        monkeypatch.setattr(files, name, watched(getattr(files, name)))
    keep(box, "later")
    remove_documents(box.ctx(), "plan.md", apply=True)
    assert (set(seen), len(seen) > 3) == ({"free"}, True)


def test_a_recall_during_an_ingest_leaves_the_new_pages_to_it(box, monkeypatch):
    def found():
        return [hit["source"] for hit in recall(box.ctx(), "first")["memories"]]

    keep(box, "first")
    for name in ("a.txt", "b.txt"):
        (box.project / name).write_text("The first crane.")
    monkeypatch.setattr("crumbs.documents.ingest._BATCH_FILES", 1)
    during = []
    ingest(box.ctx(), ["a.txt", "b.txt"], progress=lambda *counts: during.append(found()))
    assert (during, sorted(found())) == ([["plan.md"]] * 2, ["a.txt", "b.txt", "plan.md"])


def test_indexing_goes_on_in_steps_until_it_is_done(box, monkeypatch):
    monkeypatch.setattr(catalogs, "_STEP_SECONDS", 0)
    (box.project / "long.md").write_text(f"# Part\n\n{'word ' * 400}\n" * 250)
    ingest(box.ctx(), ["long.md"])
    with closing(Catalog(box.ctx(), SEARCHED_FOLDERS["document"].of(store_for(box.ctx(), None)), None)) as catalog:
        assert catalog.size()[0] == 250


class Killed(BaseException):
    pass


@pytest.mark.parametrize("steps", range(5))
def test_a_kill_leaves_the_old_text_or_the_new_for_the_next_run(box, monkeypatch, steps):
    folder, left = keep(box, "first"), iter(range(steps))

    def rename(*arguments, real=files.rename, **options):
        if next(left, None) is None:
            monkeypatch.setattr(Swap, "_clean_up", lambda self: None)
            raise Killed
        real(*arguments, **options)

    monkeypatch.setattr(files, "rename", rename)
    with pytest.raises(Killed):
        keep(box, "later")
    monkeypatch.undo()
    (box.project / "other.txt").write_text("Words.")
    ingest(box.ctx(), ["other.txt"])
    assert versions(folder) == ["first" if steps < 4 else "later"] * 3
    assert len(os.listdir(folder.parent)) == 2


def test_a_failed_write_keeps_the_old_text_and_leaves_nothing(box):
    folder = keep(box, "first")
    with Lock(store_for(box.ctx(), None).lock_path, 0), pytest.raises(Unreachable):
        keep(box, "later", env={"CRUMBS_STORE_LOCK_WAIT": "0"})
    assert (versions(folder), os.listdir(folder.parent)) == (["first"] * 3, [folder.name])


def test_a_file_of_the_users_among_the_pages_stays(box):
    (keep(box, "first") / "notes.txt").write_text("mine")
    assert versions(folder := keep(box, "later")) == ["later"] * 3 + ["mine"]
    remove_documents(box.ctx(), "plan.md", apply=True)
    assert versions(folder) == ["mine"]


@pytest.mark.parametrize("secret", [KEY, "mysql -u root -pX9kq2Lm4Vb7z", "password: X9kq2Lm4Vb7z"], ids=range(3))
def test_no_cut_between_pieces_lets_a_secret_through(monkeypatch, secret):
    monkeypatch.setattr(cleaning, "_LONGEST_SECRET", 400)
    text = f"{'word ' * 20}{secret} {'word ' * 200}"
    for size in range(90, 440, 3):
        monkeypatch.setattr(cleaning, "_PIECE_LENGTH", size)
        clean = cleaning.CleanText(text)
        assert " ".join(clean.lines()).split() == cleaning.clean(text)[0].split()
        assert len(clean.redacted) == 1


@pytest.mark.parametrize(
    "typed",
    [
        "the\xa0café office",
        "the ca\xadfé of\u200bfice",
        "the café o\ufb03ce",
        unicodedata.normalize("NFD", "the café office"),
    ],
    ids=["no-break space", "invisible", "ligature", "decomposed"],
)
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.html"])
def test_grep_finds_a_phrase_as_it_looks(box, name, typed):
    (box.project / name).write_text(typed, encoding="utf-8")
    (kept,) = ingest(box.ctx(), [name])["documents"]
    assert "the café office" in Path(kept["path"]).read_text(encoding="utf-8")


def test_a_file_that_does_not_fit_in_memory_stops_no_other(box, monkeypatch):
    def convert(data, *rest, real=formats.convert):
        if data == b"Huge.":
            raise MemoryError
        return real(data, *rest)

    monkeypatch.setattr(formats, "convert", convert)
    (box.project / "a.txt").write_text("Huge.")
    (box.project / "b.txt").write_text("Small.")
    result = ingest(box.ctx(), ["."])
    assert (result["counts"]["created"], "machine's memory" in result["failed"][0]["reason"]) == (1, True)
