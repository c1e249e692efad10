"""What one host keeps for itself reaches the others, and so do the notes that it does not load itself."""

import pytest

from crumbs.base.hosts import claude_project_name
from tests.notes import Shop
from tests.sandbox import snapshot

pytestmark = pytest.mark.host

FACT = "Invoices are numbered per year"


def test_codex_sees_claudes_own_memory_and_claude_gets_its_index_once(lab, box):
    claude, codex = lab.host("claude"), lab.host("codex")
    folder = box.home / ".claude" / "projects" / claude_project_name(str(box.project)) / "memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text(f"- {FACT}\n")
    before = snapshot(folder)
    lab.crumbs("install")
    box.remember("Jobs run on Dramatiq")

    in_claude = claude.ask("How does the numbering of invoices work, per year?").first
    in_codex = codex.ask("hello").first

    assert "Jobs run on Dramatiq" in in_claude  # So the hooks did run.
    assert in_claude.count(FACT) == 1
    assert "from claude]" in next(line for line in in_codex.splitlines() if FACT in line)
    assert snapshot(folder) == before
    assert box.log == ""


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_claudes_own_notes_arrive_at_a_prompt_a_file_and_a_failure_with_no_import(lab, box, name):
    shop = Shop(box)
    shop.commit(
        {"src/cart.py": "total = 0\n", "build.sh": "echo 'error: ledger schema is newer than the client'; exit 1"}
    )
    shop.native("pdf-blur", "Fixed in #5251 by clamping.", "Blurry receipts need the scale clamped")
    shop.native("rounding", "`src/cart.py` rounds once.", "Totals are rounded once, at the end")
    shop.native("ledger", "The build says `ledger schema is newer than the client`.", "Regenerate the ledger client")
    shop.native_crowd()
    (shop.native_folder / "MEMORY.md").write_text("- [Billing](billing-case-0.md)\n")  # Else Claude lists every note.
    host = lab.host(name)
    lab.crumbs("install")

    script = [host.read(box.project / "src/cart.py"), host.shell("sh build.sh"), "done"]
    turn = host.ask("#5251 is back", *host.permissive, script=script)

    expected = ("Blurry receipts", "Totals are rounded once", "Regenerate the ledger client")
    arrived = [[text in step for text in expected] for step in turn.steps]
    assert arrived == [[True, False, False], [True, True, False], [True, True, True]]
    assert box.log == ""
