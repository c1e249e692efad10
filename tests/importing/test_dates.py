"""A memory is as old as the note that it came from."""

import os
import subprocess

import pytest

from crumbs.base import git

JANUARY, MARCH = "2024-01-05T10:00:00Z", "2024-03-05T10:00:00Z"


def commit(box, when):
    env = {"PATH": os.environ["PATH"], "HOME": str(box.home), "GIT_AUTHOR_DATE": when}
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "add", "-A"], cwd=box.project, env=env, check=True)
    subprocess.run(["git", *author, "commit", "-qm", "Notes"], cwd=box.project, env=env, check=True)


@pytest.mark.parametrize(
    ("text", "created", "updated"),
    [
        ("---\ncreated: 2020-02-03\n---\n", "2020-02-03T00:00:00Z", MARCH),
        ("---\nmetadata:\n  modified: 2023-02-03T04:05:06.909Z\n---\n", "2023-02-03T04:05:06Z", ""),
        ("---\nmodified: 2024-02-01\n---\n", JANUARY, "2024-02-01T00:00:00Z"),
        ("# Jobs\n\nDate: 2019-07-01\n\n", "2019-07-01T00:00:00Z", MARCH),
        ("", JANUARY, MARCH),
    ],
)
def test_front_matter_comes_before_git(user, box, text, created, updated):
    user.put("adr/café [1].md", text + "Use Celery.")
    commit(box, JANUARY)
    user.put("adr/café [1].md", text + "Use Dramatiq.")
    commit(box, MARCH)
    user.run()
    assert [(memory.created, memory.updated) for memory in user.memories] == [(created, updated)]


def test_touching_or_committing_a_note_is_no_change(user, box):
    path = user.put("memory-bank/a.md", "Use Celery.")
    os.utime(path, (86400, 86400))
    user.run()
    path.touch()
    assert user.actions() == {"unchanged": 1}
    commit(box, MARCH)
    assert user.actions() == {"unchanged": 1}
    assert user.saying("Celery").created == "1970-01-02T00:00:00Z"


def test_one_call_dates_all_files_and_cannot_fetch(user, box, monkeypatch):
    for number in range(5):
        user.put(f"app{number}/memory-bank/a.md", f"Note {number}.")
    commit(box, JANUARY)
    protocols = []
    real_run = git.run

    def run(env, folder, *arguments, **options):
        if "--format=%x01%at" in arguments:
            protocols.append(env["GIT_ALLOW_PROTOCOL"])
        return real_run(env, folder, *arguments, **options)

    monkeypatch.setattr(git, "run", run)
    user.run()
    assert (protocols, {memory.created for memory in user.memories}) == (["none"], {JANUARY})
