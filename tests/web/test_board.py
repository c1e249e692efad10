"""Parents and blockers on the task board, in Chromium."""

import pytest
from playwright.sync_api import expect

from crumbs.tasks.writing import new_task
from tests.web.running import button, expect_refusal, visit

pytestmark = pytest.mark.slow  # These tests need Chromium.


def add(box, title, **details):
    return new_task(box.ctx(user_present=True), title, **details)["task"]["id"]


def column(page, name):
    return page.get_by_role("region", name=name)


def ticket(within, title):
    return within.locator(f".ticket:has(strong:text-is('{title}'))")


def move(page, title, name):
    ticket(page, title).click()
    button(page.get_by_role("dialog"), name).click()


def test_a_card_follows_its_blockers(box, page, server):
    add(box, "Ship", blocked_by=[add(box, "Build"), add(box, "Test")])
    visit(page, server, "tasks")
    expect(ticket(page, "Ship")).to_contain_text("Waits for “Build” and 1 more")
    move(page, "Build", "Mark done")
    expect(ticket(column(page, "Blocked"), "Ship")).to_contain_text("Waits for “Test”")
    move(page, "Test", "Mark done")
    expect(ticket(column(page, "Backlog"), "Ship")).not_to_contain_text("Waits")
    move(page, "Build", "Reopen")
    expect(page.locator(".toast")).to_contain_text("“Ship” is now blocked")
    expect(ticket(column(page, "Blocked"), "Ship")).to_contain_text("Waits for “Build”")


def test_a_task_is_free_while_its_blocker_is_gone(box, page, server):
    ship = add(box, "Ship")
    build = add(box, "Build")
    creation = server.get("/log")["changes"][0]["id"]
    server.post(f"/tasks/{ship}/block", blocked_by=[build])
    server.post("/undo", ref=creation)
    visit(page, server, "tasks")
    expect(ticket(column(page, "Backlog"), "Ship")).to_be_visible()
    assert box.json("task", "show", ship)["task"]["state"] == "backlog"
    page.get_by_role("link", name="Activity").click()
    button(page, "Undo").first.click()
    expect(page.locator(".toast")).to_contain_text("Undone")
    page.get_by_role("link", name="Tasks").click()
    expect(ticket(column(page, "Blocked"), "Ship")).to_contain_text("Waits for “Build”")


def test_unblocking_names_the_links_that_it_drops(box, page, server):
    ship = add(box, "Ship", blocked_by=[add(box, "Build")])
    visit(page, server, "tasks")
    ticket(page, "Ship").drag_to(column(page, "Backlog"))
    expect(page.get_by_role("dialog")).to_contain_text("It still waits for “Build”")
    assert box.json("task", "show", ship)["task"]["state"] == "blocked"
    button(page, "Unlink and unblock").click()
    expect(page.locator(".toast")).to_contain_text("It no longer waits for “Build”")
    button(page, "Undo").click()
    expect(ticket(column(page, "Blocked"), "Ship")).to_contain_text("Waits for “Build”")
    assert "It no longer waits for" in box.run("task", "unblock", ship).stdout


def test_parents_and_blockers_are_set_and_seen(box, page, server):
    release = add(box, "Release")
    build = add(box, "Build")
    visit(page, server, f"tasks?id={release}")
    button(page, "Add subtask").click()
    page.get_by_label("Title").fill("Ship")
    page.get_by_role("combobox", name="Waits for").select_option(label="Build")
    button(page, "Save").click()
    expect(ticket(column(page, "Blocked"), "Ship")).to_contain_text("Part of “Release”")
    task = box.json("task", "show", "Ship")["task"]
    assert (task["parent"], task["waiting_on"]) == (release, [build])

    ticket(page, "Ship").click()
    expect(page.locator(".timeline")).to_contain_text("by “Build”")
    button(page.get_by_role("dialog"), "Build").click()
    button(page.get_by_role("dialog", name="Build"), "Ship").click()
    button(page.get_by_role("dialog", name="Ship"), "Edit").click()
    button(page, "Remove Build").click()
    page.get_by_role("combobox", name="Part of").select_option(label="No other task")
    button(page, "Save").click()
    expect(ticket(column(page, "Backlog"), "Ship")).not_to_contain_text("Part of")

    move(page, "Release", "Block")
    page.get_by_role("combobox", name="Waits for").select_option(label="Ship")
    button(page, "Block task").click()
    expect(ticket(column(page, "Blocked"), "Release")).to_contain_text("Waits for “Ship”")

    move(page, "Ship", "Block")
    page.get_by_role("combobox", name="Waits for").select_option(label="Release")
    button(page, "Block task").click()
    expect(page.get_by_role("dialog")).to_contain_text("cycle (“Ship” waits for “Release” waits for “Ship”)")
    expect_refusal(page, 409)


def test_a_new_task_is_in_sight_in_a_long_backlog(box, page, server):
    for n in range(24):
        add(box, f"Task {n}")
    visit(page, server, "tasks")
    button(page, "New task").click()
    page.get_by_label("Title").fill("The newest")
    button(page, "Save").click()
    expect(page.locator(".toast")).to_contain_text("Added to Backlog")
    expect(ticket(page, "The newest")).to_be_in_viewport()


def test_artifacts_are_seen_and_added_inside_the_project(box, page, server):
    ship = add(box, "Ship")
    for name in ("first.log", "run & more.log"):
        (box.project / name).write_text("ok")
    box.run("task", "evidence", ship, "--artifact", "first.log")
    visit(page, server, f"tasks?id={ship}")
    button(page, "Add artifact").click()
    for path, problem, status in (("../other.log", "not inside the project", 400), ("gone.log", "There is no", 404)):
        page.get_by_label("File or folder").fill(path)
        button(page.get_by_role("dialog"), "Add").click()
        expect(page.locator(".problem")).to_contain_text(problem)
        expect_refusal(page, status)
    page.get_by_label("File or folder").fill("run & more.log")
    button(page.get_by_role("dialog"), "Add").click()
    expect(page.locator("dt:text-is('Artifacts') + dd code")).to_have_text(["first.log", "run & more.log"])
    assert box.json("task", "show", ship)["task"]["artifacts"] == ["first.log", "run & more.log"]


def test_the_fitness_label_is_set_and_taken_back(box, page, server):
    ship = add(box, "Ship", criteria=["`make test` passes"])
    shown = page.locator("dt:text-is('Fitness') + dd")
    visit(page, server, f"tasks?id={ship}")
    button(page, "Set fitness").click()
    page.get_by_role("combobox", name="Label").select_option("human")
    page.get_by_label("Why").fill("it touches billing")
    button(page, "Save").click()
    expect(shown).to_have_text("Human, since it touches billing your label")
    assert box.json("task", "show", ship)["task"]["fitness"]["by_user"]

    button(page, "Set fitness").click()
    page.get_by_role("combobox", name="Label").select_option("auto")
    button(page, "Save").click()
    expect(shown).to_have_text("Machine, since every criterion is a command")
    assert not box.json("task", "show", ship)["task"]["fitness"]["by_user"]
