"""A note that quotes an error arrives when a command prints it, and at no other failure."""

import pytest

from tests.notes import names


@pytest.fixture(autouse=True)
def notes(shop):
    shop.note("driver", "Tests stop with `Timed out waiting for WebDriver on port 4445`. Start the emulator first.")
    shop.note("postgres", "Fresh clones hit ModuleNotFoundError: No module named 'psycopg2' because it is an extra.")
    shop.note("lockfile", "CI printed:\n\n```\nERR_PNPM_OUTDATED_LOCKFILE\n```\n\nCommit the lockfile.")
    shop.note("rename", 'The build says "failed to rename app ... Directory not empty (os error 66)".')
    shop.note("totals", "`test_totals` once said `AssertionError: expected 3 to equal 4`, from `cart.total`.")
    shop.note("vague", 'It "failed to fetch", with "exit code 1". Run `pnpm exec vitest run --project browser`.')
    shop.index()


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("12:01:07 \x1b[31mError: Timed out waiting for WebDriver on port 9515\x1b[0m", "driver"),
        (
            "Traceback (most recent call last):\nModuleNotFoundError: No module named 'psycopg2'",
            "postgres",
        ),
        (" ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with a frozen lockfile", "lockfile"),
        (
            "building\n" * 900 + "error: failed to rename app /tmp/b7/Shop.app: Directory not empty (os error 39)",
            "rename",
        ),
        ("ModuleNotFoundError: No module named 'yaml'", ""),
        ("FAILED tests/test_cart.py::test_totals\nAssertionError: expected 3 to equal 4\n1 failed", ""),
        ("E       assert cart.total == 4\nE        +  where 3 = cart.total", ""),
        ("TypeError: Failed to fetch\nCommand failed with exit code 1", ""),
        ("Command failed: pnpm exec vitest run --project browser", ""),
        ("", ""),
    ],
    ids=range(10),
)
def test_only_a_strong_match_is_given(shop, output, expected):
    assert names(shop.fail(output)) == ([expected] if expected else [])


def test_it_comes_once_with_the_sentence_that_has_the_fix(shop):
    error = "Timed out waiting for WebDriver on port 1"
    assert "Start the emulator first." in shop.fail(error)
    assert shop.fail(error) == ""


@pytest.mark.parametrize(
    ("agent", "command", "expected"),
    [
        ("claude", "make e2e 2>&1 | tail -5", ["driver"]),
        ("claude", "make e2e", []),
        ("codex", "make e2e", ["driver"]),
        ("codex", "grep -rn WebDriver src | head", []),
    ],
)
def test_a_failure_that_the_host_does_not_report_is_seen_in_the_output(box, agent, command, expected):
    output = "Error: Timed out waiting for WebDriver on port 1"
    response = output if agent == "codex" else {"stdout": output}
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response}
    assert names(box.injected("PostToolUse", call, agent=agent)) == expected


def test_a_commonplace_error_brings_up_only_a_note_that_is_about_it(shop):
    shop.note("release", "The release went out, though once we saw `write failed: No space left on device`.")
    shop.note("pushing", "Our hook once ended with `error: failed to push some refs`.")
    shop.index()
    full = "cp: write failed: No space left on device"
    assert shop.fail(full) + shop.fail("error: failed to push some refs to 'origin'") == ""
    shop.note("disk", "Prune the images.", "What to do at `write failed, No space left on device`")
    shop.index()
    assert names(shop.fail(full)) == ["disk"]


def test_the_error_in_the_summary_line_of_pytest_counts(shop):
    shop.note("locks", "`sqlite3.OperationalError: database is locked` means that a fixture left a cursor open.")
    shop.index()
    assert names(shop.fail("FAILED t.py::test_a - sqlite3.OperationalError: database is locked")) == ["locks"]
