"""While an ingest fills the index, `recall` leaves that to it."""

from crumbs.core.stores import store_for
from crumbs.documents import storage
from crumbs.documents.cleaning import CleanText
from crumbs.documents.indexing import indexing_afterwards
from crumbs.documents.swap import Swap


def test_recall_does_not_index_the_pages_of_a_stores_first_ingest(box):
    box.remember("Tugs leave at nine.")
    ctx = box.ctx()
    store = store_for(ctx, None)
    document = storage.NewDocument("./a.txt", "Masts", CleanText("Zeppelins moor here."), "a.txt", "a.txt")
    with indexing_afterwards(ctx, store):
        with Swap(ctx, store) as swap:
            storage.save(swap, document)
        assert "moor here" not in box.run("recall", "zeppelins", code=None).stdout
    assert "moor here" in box.run("recall", "zeppelins").stdout
