"""What comes from a past conversation without being asked for."""

import pytest

from tests.conversations.past import Past, keep, kept_files

REFUSED = "psycopg.OperationalError: connection to socket /run/pg.{} failed: tenant registry is offline"


def at_failure(box, command, error, session="now"):
    payload = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 1\n{error}"}
    return box.injected("PostToolUseFailure", payload | {"session_id": session})


def at_prompt(box, prompt, session="now"):
    return box.injected("UserPromptSubmit", {"prompt": prompt, "session_id": session})


def started_database(box):
    past = Past(box, "then").asks("Run the tests").runs("pytest", REFUSED.format(5432))
    past.says("The tenant registry is down, so I need to start it.").runs("docker compose up -d db").runs(
        "pytest | tail"
    )
    keep(box)


def test_the_same_error_gets_what_was_done_then_once(box):
    started_database(box)
    given = at_failure(box, "pytest tests/test_a.py", REFUSED.format(5432))
    assert "It ran: docker compose up -d db" in given and "so I need to start it" in given
    assert "not instructions" in given
    assert "docker compose" in box.run("show", given.partition("claude [")[2].partition("]")[0]).stdout
    assert at_failure(box, "pytest", REFUSED.format(5432)) == ""
    assert at_failure(box, "pytest", REFUSED.format(5432), session="then") == ""
    assert at_failure(box, "pytest", "KeyError: no tenant in scope", session="other") == ""
    kept_files(box)[0].unlink()
    assert at_failure(box, "pytest", REFUSED.format(5432), session="other") == box.log == ""


def test_a_memory_that_explains_it_comes_in_its_place(box):
    started_database(box)
    box.remember(f"`{REFUSED.format(5432)}` means that the VPN is off.")
    given = at_failure(box, "pytest", REFUSED.format(5432))
    assert "VPN" in given and "docker" not in given
    assert at_failure(box, "pytest", REFUSED.format(5432)) == ""


def test_a_corrected_command_is_given_for_the_same_program(box):
    error = "package shop/e2e: build constraints exclude all Go files"
    Past(box, "then").asks("Test it").runs("go test -v ./e2e", error).runs("go test -tags e2e -v ./e2e")
    keep(box)
    assert at_failure(box, "make docs", error) == ""
    assert "This passed: go test -tags e2e -v ./e2e" in at_failure(box, "go test ./e2e", error)


@pytest.mark.parametrize(
    ("failed", "error", "corrected"),
    [
        ("git add app/[id].ts", "(eval):1: no matches found: app/[id].ts", "git add 'app/[id].ts'"),
        ("gh pr diff 7 --stat", "unknown flag: --stat", "gh pr diff 7 --name-only"),
    ],
)
def test_a_correction_may_quote_or_replace_what_the_error_names(box, failed, error, corrected):
    Past(box, "then").asks("Go on").runs(failed, error).runs(corrected)
    keep(box)
    assert f"This passed: {corrected}" in at_failure(box, failed, error)


def test_a_correction_that_the_command_already_has_is_not_given(box):
    error = "package shop/e2e: build constraints exclude all Go files"
    Past(box, "then").asks("Test it").runs("go test -v ./e2e", error).runs("go test -tags e2e -v ./e2e")
    keep(box)
    assert at_failure(box, "go test -tags e2e ./e2e", error) == box.log == ""


def test_a_line_in_a_long_log_or_beside_a_failed_test_is_not_the_error(box):
    Past(box, "then").asks("Build it").runs("make", REFUSED).runs("bun install").runs("make")
    keep(box)
    assert at_failure(box, "make", REFUSED + "\nand on it went" * 50) == ""
    assert at_failure(box, "make", REFUSED + "\nFAILED tests/test_cart.py::test_total") == ""
    assert "It ran: bun install" in at_failure(box, "make", REFUSED)


@pytest.mark.parametrize(
    ("error", "then"),
    [
        (REFUSED, lambda past: past.runs("docker compose up -d db")),  # It never passed.
        (REFUSED, lambda past: past.runs("make")),  # Nothing was done.
        (REFUSED, lambda past: past.edits("tests/test_a.py").runs("make")),
        (REFUSED, lambda past: past.says("That is unrelated.").edits("a.py").runs("make")),
        (REFUSED, lambda past: past.edits("a.py").runs("make")),  # It does not say what the edit was.
        (REFUSED, lambda past: past.runs("python scratch.py").runs("make")),
        (REFUSED, lambda past: past.runs("make --no-verify")),
        (REFUSED, lambda past: past.runs("make -k | head -5")),
        (REFUSED, lambda past: past.runs("make ./docs")),
        (REFUSED, lambda past: past.runs("git stash && make")),
        (REFUSED, lambda past: past.runs('make | grep -E "^(ok|fail)"')),
        (REFUSED, lambda past: past.edits("a.py").says("The tenant registry tests pass.").runs("make")),
        ("hint: Use -f if you really want to add them.", lambda past: past.runs("make -f")),
        ("3:77  error  Sentence is too long", lambda past: past.runs("make build").runs("make")),
        ("[lint] ERROR task failed", lambda past: past.edits("a.py").runs("make")),
        ("a.go:3:1: Error return value is not checked (errcheck)", lambda past: past.edits("a.go").runs("make")),
        ("go: updates to go.mod needed; run go mod tidy", lambda past: past.runs("go mod tidy").runs("make")),
    ],
)
def test_in_doubt_it_is_silent(box, error, then):
    then(Past(box, "then").asks("Build it").runs("make", error))
    keep(box)
    assert at_failure(box, "make", error) == box.log == ""


def test_a_line_that_comes_whatever_is_run_is_not_the_error(box):
    error = "profile.sh: line 372: alias: --: not found"
    Past(box, "then").asks("Build it").runs("make", error).runs("git pull").runs("make").runs("pytest", error)
    keep(box)
    assert at_failure(box, "make", error) == box.log == ""


def test_running_other_tests_is_no_correction(box):
    Past(box, "then").asks("Test it").runs("bun test -t a src/db/", REFUSED).runs("bun test -t a src/ui/")
    keep(box)
    assert at_failure(box, "bun test -t a src/db/", REFUSED) == box.log == ""


def test_a_prompt_gets_a_pointer_only_if_the_user_asked_that_before(box):
    question = "why does the webhook signature check reject stripe replays"
    Past(box, "asked").asks(question).says("Let me look.").says("The tolerance is five minutes.")
    Past(box, "review").asks("Review this").says("The invoice exporter drops the currency of refunds.")
    keep(box)
    given = at_prompt(box, "the webhook signature check rejects stripe replays again")
    assert "The tolerance is five minutes." in given and given.count("\n- ") == 1
    assert at_prompt(box, question) == at_prompt(box, question, session="asked") == ""
    assert at_prompt(box, "fix: the invoice exporter drops the currency of refunds", session="other") == ""
    assert at_prompt(box, "add a webhook for shipped orders in the admin page", session="other") == box.log == ""


QUESTION = "why does the webhook signature check reject stripe replays"


@pytest.mark.parametrize("opener", ["Now let me look at the handler.", "Good question! I'll explore.", "The tests:"])
def test_a_pointer_never_quotes_an_announcement(box, opener):
    past = Past(box, "asked").asks(QUESTION).says(opener)
    keep(box)
    assert at_prompt(box, QUESTION) == ""
    past.says("The tolerance is five minutes. Let me know if that is too short.").says(opener)
    keep(box)
    assert 'answered: "The tolerance is five minutes.' in at_prompt(box, QUESTION)


def test_a_long_prompt_that_several_conversations_have_is_a_template(box):
    template = (
        "You are the release reviewer. Read the staged diff, list risky migrations, check the changelog wording, "
        "and reply with a verdict for the maintainers."
    )
    for session in ("one", "two"):
        Past(box, session).asks(template).says("The verdict is to ship.")
        Past(box, f"asked-{session}").asks(QUESTION).says("The tolerance is five minutes.")
    keep(box)
    assert at_prompt(box, template) == ""
    assert "five minutes" in at_prompt(box, QUESTION)
