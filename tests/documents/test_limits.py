"""The limits at their real size. `python -m tests.documents.large` takes documents just within them."""

import zipfile

import pytest

from crumbs.documents.convert.limits import MB
from tests.documents.samples import docx, unzipped
from tests.stress.capped import Cap

pytest.importorskip("resource")


@pytest.mark.parametrize("claimed", [None, 1000], ids=["as declared", "declared as small"])
def test_what_passes_a_limit_is_refused_cheaply_and_the_rest_go_on(box, claimed):
    with open(box.project / "huge.txt", "wb") as huge:
        huge.truncate(100 * MB + 1)
    with zipfile.ZipFile(box.project / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in unzipped(docx("")).items():
            with archive.open(name, "w") as part:
                part.writelines([content, *[b" " * MB] * 501 * (name == "officeDocument.xml")])
        if claimed:
            archive.getinfo("officeDocument.xml").file_size = claimed
    (box.project / "small.txt").write_text("Words.")
    said = Cap(box, megabytes=100, seconds=20).run("ingest", ".", codes=(1,)).stdout
    assert "huge.txt: it is too large (more than 100 MB)" in said
    assert f"bomb.docx: it is {'corrupt' if claimed else 'too large (it unpacks to more than 500 MB)'}" in said
    assert said.endswith("1 added, 2 failed.\n")


@pytest.mark.slow
def test_a_large_text_takes_a_small_multiple_of_its_size(box):
    """One emoji makes Python hold a whole text in four bytes a character."""
    (box.project / "log.txt").write_text("🚢 Zeppelins\n" + f"{'-' * 2000}\n" * 6000, encoding="utf-8")
    done = Cap(box, megabytes=200, seconds=60).run("ingest", "log.txt")
    assert done.stderr == "Converting log.txt (11 MB), which takes a while.\n"
    assert "Zeppelins" in box.run("recall", "zeppelins").stdout
