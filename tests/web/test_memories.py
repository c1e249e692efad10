"""Finding, reading and editing memories in Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from crumbs.base.listener import ServerReply
from tests.web.running import button, expect_refusal, listening, visit

pytestmark = pytest.mark.slow  # These tests need Chromium.


def test_search_as_you_type_and_the_keys(page, shop):
    visit(page, shop.server, "inbox")
    page.keyboard.press("/")
    expect(page.get_by_label("Search memories")).to_be_focused()
    page.keyboard.type("drama")
    expect(page.locator(".entry strong")).to_have_text(["Jobs run on Dramatiq"])
    page.keyboard.press("ArrowDown")
    reader = page.locator(".reader")
    expect(reader.locator(".prose li")).to_have_count(3)
    expect(reader.locator("pre")).to_contain_text("@dramatiq.actor")
    expect(reader.locator(".facts").last).to_contain_text("Jobs run on Celery")
    page.keyboard.press("Escape")
    expect(reader).to_contain_text("Choose a memory")
    page.keyboard.press("/")
    page.keyboard.press("Escape")
    expect(page.locator(".entry")).to_have_count(shop.server.get("/memories")["total"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(reader.locator(".title")).to_have_text(shop.server.get("/memories")["memories"][1]["title"])
    page.keyboard.press("Enter")
    expect(reader).to_be_focused()
    page.keyboard.press("Tab")
    expect(button(page, "Edit")).to_be_focused()
    reader.locator(".prose").get_by_role("link").click()
    expect(page.locator(".reader .title")).to_have_text("Order emails were sent twice")


def test_filters_and_projects(page, shop):
    visit(page, shop.server, "memories")
    page.get_by_label("Type", exact=True).select_option("rule")
    page.get_by_label("Scope").select_option("team")
    page.reload()
    expect(page.locator(".entry strong")).to_have_text(["Money is integer cents"])
    page.get_by_label("Project").select_option(label="warehouse")
    expect(page.locator(".entry", has_text="Stock is counted")).to_be_visible()
    page.get_by_role("link", name="Tasks").click()
    expect(page.locator("main")).to_contain_text("No tasks yet")


def test_a_long_list_is_paged(box, page, server):
    folder = box.drop("first.md", "Note 0").parent
    for n in range(1, 120):
        (folder / f"{n}.md").write_text(f"Note {n}")
    visit(page, server, "memories")
    button(page, "Next page").click()
    expect(page.locator(".pager")).to_have_text("51–100 of 120")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".entry")).to_have_count(20)
    expect(button(page, "Next page")).to_be_disabled()


def test_a_memorys_life(box, page, server):
    def stored():
        return box.json("show", "Deploys")["memory"]

    def press(name, receipt):
        button(page, name).click()
        expect(page.locator(".toast")).to_contain_text(receipt)

    visit(page, server, "memories")
    page.keyboard.press("n")
    page.get_by_label("Text").fill("Deploy on **Monday**.")
    page.get_by_label("Title").fill("Deploys")
    page.get_by_label("Tags").fill("ops, deploy")
    page.keyboard.press("Control+Enter")
    button(page, "Edit").click()
    page.get_by_label("Text").fill("Deploy on **Tuesday**.")
    page.locator("form").get_by_label("Type", exact=True).select_option("rule")
    page.get_by_label("Description").fill("Early in the week")
    press("Save", "Saved")
    expect(page.locator(".entry")).to_contain_text("Deploy on Tuesday.")
    press("Pin", "Pinned")
    wanted = {"body": "Deploy on **Tuesday**.", "type": "rule", "tags": ["ops", "deploy"], "pinned": True}
    assert stored().items() >= (wanted | {"authority": "user", "description": "Early in the week"}).items()
    press("Forget", "Forgotten")
    assert stored()["status"] == "deleted"
    press("Restore", "Restored")
    button(page, "Share").click()
    button(page.get_by_role("dialog"), "Share").click()
    expect(page.locator(".entry .badge")).to_have_text("team")
    assert Path(stored()["path"]).is_relative_to(box.project / ".crumbs")


def test_a_change_meanwhile_is_caught_and_nothing_typed_is_lost(box, page, server):
    id = box.remember("The pool holds 20")["id"]
    page.on("dialog", lambda warning: warning.accept())
    visit(page, server, f"memories?id={id}")
    page.keyboard.press("e")
    page.get_by_label("Text").fill("The pool holds 30")
    box.run("edit", id, "--text", "The pool holds 40", "--tag", "database")
    page.reload()
    button(page, "Save").click()
    expect(page.locator(".trouble ins").first).to_contain_text("40")
    expect(page.locator(".trouble p.ins")).to_contain_text("tags: database")
    expect(page.get_by_label("Text")).to_have_value("The pool holds 30")
    assert box.json("show", id)["memory"]["body"] == "The pool holds 40"
    expect_refusal(page, 409)
    button(page, "Save mine over it").click()
    expect(page.locator(".reader .title")).to_have_text("The pool holds 30")
    assert box.json("show", id)["memory"]["tags"] == ["database"]


def test_a_role_is_shown_changed_and_cleared(box, page, server):
    id = box.remember("Migrations lack a rollback", "--role", "reviewer")["id"]
    visit(page, server, f"memories?id={id}")
    facts = page.locator(".reader .facts").first
    expect(facts).to_contain_text("Only for the rolereviewer")
    button(page, "Edit").click()
    page.get_by_label("Role").fill("planner")
    button(page, "Save").click()
    expect(facts).to_contain_text("Only for the roleplanner")
    assert box.json("show", id)["memory"]["role"] == "planner"
    button(page, "Edit").click()
    page.get_by_label("Role").fill("")
    button(page, "Save").click()
    expect(facts).not_to_contain_text("Only for the role")
    assert box.json("show", id)["memory"]["role"] is None


def test_an_edit_of_a_file_that_was_deleted_is_saved_anew(box, page, server):
    memory = box.remember("The pool holds 20")
    visit(page, server, f"memories?id={memory['id']}&edit=true")
    page.get_by_label("Text").fill("The pool holds 30")
    Path(memory["path"]).unlink()
    button(page, "Save").click()
    button(page, "Save as a new memory").click()
    expect(page.locator(".entry strong")).to_have_text(["The pool holds 30"])
    expect_refusal(page, 404)


def test_an_edit_of_a_memory_that_was_retired_meanwhile_is_not_buried_with_it(box, page, server):
    id = box.remember("The pool holds 20")["id"]
    visit(page, server, f"memories?id={id}&edit=true")
    page.get_by_label("Text").fill("The pool holds 30")
    box.run("forget", id)
    button(page, "Save").click()
    expect(page.locator(".trouble")).to_contain_text("was retired while you were editing")
    expect(page.locator(".trouble button")).to_have_text(["Save as a new memory"])
    expect_refusal(page, 409)
    page.locator(".trouble button").click()
    expect(page.locator(".entry strong")).to_have_text(["The pool holds 30"])


def test_a_new_memory_that_was_left_unsaved_is_offered_again(page, server):
    visit(page, server, "memories?id=new")
    page.get_by_label("Text").fill("Deploy on Monday")
    button(page, "Close").click()
    button(page, "Draft").click()
    expect(page.get_by_label("Text")).to_have_value("Deploy on Monday")
    button(page, "Save").click()
    expect(button(page, "New")).to_be_visible()


def test_stored_words_are_shown_whole(box, page, server):
    box.remember("We use Redis for locks.", "--title", "Redis")
    box.remember("Celery lost tasks.", "--title", "Celery")
    id = box.remember("The pool holds 20. More stalls it.", "--title", "The pool holds 20")["id"]
    box.run("feedback", id, "wrong", "--note", "see POOL_SIZE in db_pool.py")
    visit(page, server, "memories")
    shown = set(page.locator(".entry p").all_inner_texts())
    assert shown == {"We use Redis for locks.", "Celery lost tasks.", "More stalls it."}
    visit(page, server, "review")
    expect(page.locator(".notice")).to_have_text("Reported wrong: see POOL_SIZE in db_pool.py")


def test_a_copied_file_is_told_from_its_original(box, page, server):
    memory = box.remember("The pool holds 20")
    copy = box.drop("copy.md", Path(memory["path"]).read_text().replace("holds 20", "holds 40"))
    visit(page, server, f"memories?id={memory['id']}")
    page.locator(".reader").get_by_role("link", name="The pool holds 40").click()
    button(page, "Pin").click()
    expect(page.locator(".entry:has(.icon)")).to_contain_text("The pool holds 40")
    assert "pinned: true" in copy.read_text()
    page.goto("about:blank")
    page.errors[:] = [error for error in page.errors if "409" not in error]


def test_markdown(box, page, server):
    text = (
        "# Guide\n\n## Steps\n\n3. one\n   - inner *soft*\n4. two\n\n> quoted\n\n"
        "| a | b |\n|---|---|\n| `x\\|y` | ~~z~~ |\n\n"
        "Keep snake_case_name, src/**/*.py and 2 * 3 * 4. See https://example.com/a_(b)_c.\n\n```\n**raw** <b>\n```"
    )
    box.drop("guide.md", text)
    visit(page, server, "memories?id=guide")
    shown = {"h4": "Steps", "ol[start='3'] ul em": "soft", "blockquote": "quoted", "td s": "z", "pre": "**raw** <b>"}
    for selector, words in (shown | {"a": "https://example.com/a_(b)_c", "td code": "x|y", "em": "soft"}).items():
        expect(page.locator(f".prose {selector}")).to_have_text(words)
    expect(page.locator(".prose")).to_contain_text("Keep snake_case_name, src/**/*.py and 2 * 3 * 4.")


def test_wrapped_lines_are_joined_and_other_breaks_stay(box, page, server):
    start = "The nightly run failed on every device, because a double tap is **off by"
    reason = "default on phones** and the harness never turned it on before it tapped."
    box.drop("nightly.md", f"# Nightly\n\n{start}\n{reason}\n**Why:** taps\nare slow\n")
    visit(page, server, "memories?id=nightly")
    lines = page.locator(".prose p").inner_text().split("\n")
    assert lines == [f"{start} {reason}".replace("**", ""), "Why: taps", "are slow"]


def test_the_browser_keeps_the_interface_and_another_local_page_apart(page, server):
    post = """(url) => fetch(url, { method: "POST", mode: "no-cors", body: '{"text": "Planted"}' }).catch(() => {})"""
    with listening(ServerReply(200, {"Content-Type": "text/html"})) as (origin, requests):
        visit(page, server, "memories")
        page.evaluate(post, origin)
        assert requests == []
        page.goto(origin)
        page.evaluate(post, f"http://127.0.0.1:{server.port}/api/memories?token={server.token}")
        page.goto("about:blank")
    assert server.get("/memories")["total"] == 0
    assert any("Content Security Policy" in error for error in page.errors)
    page.errors.clear()


def test_stored_text_stays_text(box, page, server):
    with listening(ServerReply(200, {})) as (origin, requests):
        markup = f'<img src="{origin}/tag" onerror="window.ran=1"><script>window.ran=1</script>'
        links = "[a](javascript:window.ran=1) [b](JaVaScRiPt:alert(1)) [c](data:text/html,x) [d](//x) [e](/api/routes)"
        text = f"{markup}\n\n![pixel]({origin}/pixel.png) {links} [[Other]]\n\n" + ">" * 5000 + "[" * 20000
        box.remember("Other")
        id = box.remember(text, "--title", markup, "--tag", "<b>")["id"]
        box.remember(text, "--scope", "global")
        box.run("task", "new", markup)
        for place in ("inbox", "tasks", "activity", "context", f"graph?id={id}", f"memories?id={id}"):
            visit(page, server, place)
            expect(page.locator("main")).to_contain_text("<img src=")
            assert page.locator("main :is(img, script, b)").count() == 0
            assert page.evaluate("() => window.ran") is None
        targets = [link.get_attribute("href") for link in page.locator(".prose a").all()]
        assert targets == [f"{origin}/tag", "#/memories?link=Other"]
        assert requests == []
        page.goto(f"{origin}/visited")  # A request would have been seen.
        assert requests[0] == "/visited"
