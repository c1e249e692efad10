"""What one host keeps for itself reaches the others, and is not handed back to it."""

import pytest

from crumbs.base.hosts import claude_project_name
from tests.sandbox import snapshot

pytestmark = pytest.mark.host

FACT = "Invoices are numbered per year"


def test_codex_sees_claudes_own_memory_and_claude_gets_it_once(lab, box):
    claude, codex = lab.host("claude"), lab.host("codex")
    folder = box.home / ".claude" / "projects" / claude_project_name(str(box.project)) / "memory"
    folder.mkdir(parents=True)
    note = f"---\nname: invoices\ndescription: {FACT}\nmetadata:\n  type: project\n---\n{FACT}, from 0001.\n"
    (folder / "invoices.md").write_text(note)
    (folder / "MEMORY.md").write_text(f"- [Invoices](invoices.md) — {FACT}\n")
    before = snapshot(folder)
    lab.crumbs("install")
    box.remember("Jobs run on Dramatiq")

    in_claude = claude.ask("How does the numbering of invoices work, per year?").first
    in_codex = codex.ask("hello").first

    assert "Jobs run on Dramatiq" in in_claude  # So the hooks did run.
    assert in_claude.count(FACT) == 1
    assert f"(invoices.md) — {FACT}" in in_claude  # As its own index has it.
    assert "from claude]" in next(line for line in in_codex.splitlines() if FACT in line)
    assert snapshot(folder) == before
    assert box.log == ""
