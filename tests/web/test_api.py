"""What the routes give, and what they keep from a browser."""

import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crumbs.base import processes
from crumbs.base.listener import Request
from crumbs.base.settings import SETTINGS
from crumbs.core.stores import store_for
from crumbs.recall.recall import recall
from crumbs.store.change import Change
from crumbs.web.routes import ROUTES
from crumbs.web.site import WebSite
from tests.web.running import serving

pytestmark = pytest.mark.slow


def titles(data):
    return [memory["title"] for memory in data["memories"]]


def test_the_numbers_are_the_command_lines(box, shop):
    def cli(*words):
        data = box.json(*words, cwd=shop.folder, code=None)
        data.pop("format", None)
        return data

    get = shop.server.get
    assert get("/memories")["total"] == cli("list")["total"]
    assert get("/context", agent="codex") == cli("context", "--agent", "codex")
    assert get("/graph/around", ref="Redis", depth=2) == cli("graph", "around", "Redis", "--depth", "2")
    assert get("/consent", all="true") == cli("consent", "--all")
    for route in (route for route in ROUTES if route.method == "GET" and not route.required and "{" not in route.path):
        if command := re.fullmatch(r"`([^`]+)`", route.summary):
            assert get(route.path.removeprefix("/api")) == cli(*command[1].split()), route.path
    assert get("/waiting") == {
        "inbox": len(cli("inbox")["memories"]),
        "consent": 3,
        "conflicts": len(cli("conflicts")["conflicts"]),
        "review": cli("review")["total"],
    }


def test_a_second_memory_on_a_subject_is_a_conflict_until_it_says_how_they_relate(server):
    first = server.post("/memories", text="Jobs run on Celery", subject="queue")["memory"]["id"]
    second = {"text": "Reports run on cron", "subject": "queue"}
    assert server.post("/memories", **second)["outcome"] == "conflict"
    assert server.post("/memories", **second, coexists=[first])["outcome"] == "created"


def test_a_search_ranks_as_recall_does_and_finds_half_a_word(box, shop):
    def found(query, **filters):
        return titles(shop.server.get("/memories", query=query, **filters))

    assert found("background queue")[0] == titles(recall(box.ctx(shop.folder), "background queue"))[0]
    assert found("meil") == ["Product search uses Meilisearch"]
    assert found("celery", status="retired") == ["Jobs run on Celery"]
    assert found("", type="rule", tags="DEPLOY") == ["Migrations are append-only", "Deploy early in the week"]
    assert found("", scope="team") == ["Money is integer cents"]
    assert found("", tags=["jobs", "deploy"], since="7d") == ["Jobs run on Dramatiq"]
    assert found("zzzz") == []


def test_pages_cover_the_list_once(box, server):
    folder = box.drop("first.md", "Note 0").parent
    for n in range(1, 120):
        (folder / f"{n}.md").write_text(f"Note {n}")
    pages = [server.get("/memories", offset=offset) for offset in (0, 50, 100, 150)]
    assert [(len(page["memories"]), page["total"]) for page in pages] == [(50, 120), (50, 120), (20, 120), (0, 120)]
    assert len({title for page in pages for title in titles(page)}) == 120
    assert pages[0]["types"] == {"fact": 120}


def test_a_request_has_the_users_authority(server):
    saved = server.post("/memories", text="Answer briefly.", type="rule", scope="global")["memory"]
    assert (saved["status"], saved["authority"]) == ("active", "user")
    assert [(change["who"], change["door"]) for change in server.get("/log")["changes"]] == [("user", "web")]


def test_a_write_asks_for_the_daily_backup_and_a_read_does_not(box, monkeypatch):
    site, started = WebSite(box.ctx(env={"CRUMBS_BACKUP_AUTO": "true"}, door="web", user_present=True)), []
    monkeypatch.setattr(processes, "start_detached", lambda command, env: started.append(command[-2:]))

    def send(method, body=b""):
        headers = {"host": "127.0.0.1", "content-type": "application/json"}
        assert site.respond(Request(method, f"/api/memories?token={site.access.token}", headers, body)).status == 200

    send("POST", b'{"text": "Jobs run on Dramatiq"}')
    os.utime(box.crumbs_home / "state" / "autobackup" / "first-save", (0, 0))
    send("GET")
    assert started == []
    send("POST", b'{"text": "The pool holds 20"}')
    assert started == [["backup", "--auto"]]


def test_of_edits_that_race_from_one_revision_one_wins(box, server):
    path = f"/memories/{box.remember('The pool holds 20')['id']}"
    revision = server.get(path)["revision"]

    def edit(size):
        return server.send("POST", f"/api{path}/edit", {"text": f"The pool holds {size}", "revision": revision}).status

    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(edit, range(6)))
    assert sorted(statuses) == [200, *[409] * 5]
    assert server.get(path)["memory"]["body"] == f"The pool holds {statuses.index(200)}"


def test_an_edit_of_a_file_that_changed_is_refused(box, server):
    memory = box.remember("The pool holds 20")
    path, old = f"/memories/{memory['id']}", server.get(f"/memories/{memory['id']}")["revision"]
    Path(memory["path"]).write_text(Path(memory["path"]).read_text().replace("holds 20", "holds 40"))
    refusal = server.post(f"{path}/edit", 409, text="The pool holds 30", revision=old)
    assert refusal["memory"]["body"] == server.get(path)["memory"]["body"] == "The pool holds 40"
    assert server.post(f"{path}/edit", text="The pool holds 30", revision=refusal["revision"])["outcome"] == "updated"


def test_projects_are_switched_by_name(box, shop):
    names = {Path(project["folder"]).name: project["name"] for project in shop.server.get("/workspace")["projects"]}
    other = shop.server.get("/memories", project=names["warehouse"], scope="project")
    assert (sorted(names), titles(other)) == (["storefront", "warehouse"], ["Stock is counted on Sundays."])
    with serving(box, box.home) as outside:
        assert outside.get("/workspace")["project"] is None
        assert outside.get("/memories", project=names["warehouse"], scope="project") == other


def test_secret_pointers_are_never_served(box, shop):
    ctx, server = shop.by("user"), shop.server
    store = store_for(ctx, "project")
    (pointer,) = Path(store.root, "secrets").iterdir()
    with Change(ctx, store, "import") as change:  # As a restored export writes it: in the journal.
        change.put("secrets/copy.md", pointer.read_bytes())
    change = server.get("/log")["changes"][0]["id"]
    paths = [route.path for route in ROUTES if route.method == "GET" and "{" not in route.path]
    paths += ["/api/memories?query=stripe+key&status=all", "/api/log?diff=true&limit=999", f"/api/log?ref={change}"]
    paths += [
        f"/api/{kind}/{ref}"
        for kind in ("memories", "tasks")
        for ref in (pointer.name, f"..%2Fsecrets%2F{pointer.name}")
    ]
    served = [server.send("GET", path).text for path in paths] + [json.dumps(server.post("/undo", ref=change))]
    assert "STRIPE_LIVE_KEY" in pointer.read_text()
    assert [text for text in served if "STRIPE_LIVE_KEY" in text or "secrets/copy" in text] == []


def test_no_command_is_defined_or_set_off(box, server):
    ran = box.root / "ran"
    command = f"{sys.executable} -c \"open('{ran}', 'w')\""
    box.run("source", "add", "tickets", "--kind", "command", "--command", command)
    box.run("source", "add", "notes", "--kind", "mcp", "--command", command)
    id = box.remember("The pool holds 20", "--verify-with", command)["id"]
    for path in (f"/sources/{name}/{action}" for name in ("tickets", "notes") for action in ("check", "sync")):
        assert "starts a program" in server.post(path, 409)["error"]
    server.post("/review/keep", refs=[id])
    assert str(ran) not in json.dumps(server.get("/sources")) and not ran.exists()
    taken = {name for route in ROUTES for name in route.arguments}
    assert taken.isdisjoint({"verify_with", "run", "command", "backend", "fix", "purge", "cites", "origin", "out"})
    server.post(f"/memories/{id}/edit", 400, verify_with="true")


def test_only_harmless_settings_can_be_changed(box, server):
    assert server.post("/config/set", key="recall.limit", value="7")["value"] == 7
    assert box.json("config", "get", "recall.limit")["value"] == 7
    assert server.post("/config/unset", key="recall.limit")["source"] == "default"
    assert "a whole number from 1 to 100" in server.post("/config/set", 400, key="recall.limit", value="0")["error"]
    assert "needs the argument `value`" in server.post("/config/set", 400, key="recall.limit")["error"]
    typed = {"key": "tasks.test_commands", "value": "make check, ./ci/all,"}
    assert server.post("/config/set", **typed)["value"] == ["make check", "./ci/all"]
    closed = [setting["key"] for setting in server.get("/config")["settings"] if not setting["editable"]]
    assert {key for key in SETTINGS if key.startswith(("backend.", "openai.", "embeddings.", "sync."))} <= set(closed)
    for key in closed:
        assert "crumbs config set" in server.post("/config/set", 409, key=key, value="1")["error"]
        server.post("/config/unset", 409, key=key)


@pytest.mark.parametrize("query", [{"limit": 501}, {"offset": -1}, {"limit": "x"}, {"status": "x"}, {"scope": "x"}])
def test_a_wrong_filter_is_a_usage_error(server, query):
    assert server.get("/memories", 400, **query)["kind"] == "usage"
