import pytest

from crumbs.model.globs import alternatives, literal, matches_path
from crumbs.model.shell import runs, simple_commands


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("db/migrations/**", "db/migrations/2026/001.sql", "old/db/migrations/001.sql"),
        ("db/migrations", "db/migrations/001.sql", "db/migrations_old/001.sql"),
        ("*.py", "src/deep/a.py", "a.pyc"),
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("**/test_*.py", "test_a.py", "a_test.py"),
        ("src/**/*.{ts,tsx}", "src/a/b/c.tsx", "src/c.js"),
        ("/Makefile", "Makefile", "docs/Makefile"),
        ("[Mm]akefile", "docs/makefile", "Rakefile"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("v?.txt", "v1.txt", "v10.txt"),
    ],
)
def test_path_patterns(pattern, yes, no):
    assert any(matches_path(one, yes) and literal(one) in yes for one in alternatives(pattern))
    assert not any(matches_path(one, no) for one in alternatives(pattern))


def test_many_stars_stay_cheap():
    assert not matches_path("*a" * 50 + "b", "a" * 200)


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("git push", "git push origin main", True),
        ("git push", "cd api && git  push", True),
        ("git push", "GIT_TRACE=1 sudo /usr/bin/git -C api push", True),
        ("git push", "bash -lc 'make; git push'", True),
        ("git push", "git commit -m 'then git push'", False),
        ("git push", "echo git push", False),
        ("git push", "git stash push", False),
        ("git push", "git pushy", False),
        ("git push", "cat <<'EOF'\ngit push\nEOF", False),
        ("git push --force", "git push origin --force", True),
        ("git push --force", "git push origin", False),
        ("rm -rf", "rm -fr build", True),
        ("pytest", "uv run pytest -q", True),
        ("./deploy.sh", "bash scripts/deploy.sh prod", True),
        ("kubectl * prod*", "kubectl get pods -n production", True),
        ("git push", "# it's ready\ngit push  # that's all", True),
        ("git push", "true # then git push", False),
        ("rm -rf", "rm -r -f build", True),
        ("git commit -m 'wip'", 'git commit -m "wip"', True),
        ("pytest", "pip install pytest", False),
        ("install", "sudo install -m 755 a b", True),
    ],
)
def test_command_patterns(pattern, line, expected):
    assert any(runs(pattern, words) for words in simple_commands(line)) == expected
    assert not expected or literal(pattern) in line
