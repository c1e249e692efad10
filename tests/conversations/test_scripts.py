"""A command of several lines is kept on one, and still says what was run."""

import pytest

from tests.conversations.past import Past, keep, kept_files


@pytest.mark.parametrize(
    ("script", "kept"),
    [
        ("cd api\n\nmake build\n", "cd api; make build"),
        ("# It's the API.\ncd api &&\n  make \\\n  build |\n tail", "cd api && make build | tail"),
        ("for f in a b; do\n  make $f\ndone", "for f in a b; do make $f; done"),
        ('python -c "import a\na.go()"\nmake', 'python -c "import a ⏎ a.go()"; make'),
        ("python <<EOF\n# Go\ngo()\nEOF", "python <<EOF ⏎ # Go ⏎ go() ⏎ EOF"),
        ("make a # first\nmake b", "make a # first ⏎ make b"),
    ],
)
def test_its_lines_stay_apart(box, script, kept):
    Past(box, "then").asks("Build it").runs(script, "error: no rule")
    keep(box)
    assert f" {kept}\n" in kept_files(box)[0].read_text(encoding="utf-8")
