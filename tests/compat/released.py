"""The code of a released commit, taken from this repository's history."""

import io
import json
import subprocess
import sys
import tarfile

import pytest

from tests.sandbox import CHECKOUT

FIRST_RELEASE = "3c8a7dab0cbf8514d87445a048376b5040652d0e"


class Release:
    def __init__(self, folder, commit=FIRST_RELEASE):
        command = ["git", "archive", commit, "crumbs", "hooks", "commands", "installers"]
        archived = subprocess.run(command, cwd=CHECKOUT, capture_output=True)
        if archived.returncode:
            pytest.skip(f"this checkout's history lacks the released commit {commit[:7]}")
        with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
            for member in archive:
                if member.isfile():
                    path = folder / member.name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(archive.extractfile(member).read())
        self._command = [sys.executable, "-I", "-S", str(folder / "crumbs" / "__main__.py"), "--json"]

    def json(self, box, *arguments):
        """Runs that release in the sandbox's home and project, and insists that it succeeds."""
        command = [*self._command, *map(str, arguments)]
        done = subprocess.run(command, cwd=box.project, env=box.env, capture_output=True, input=b"")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)
