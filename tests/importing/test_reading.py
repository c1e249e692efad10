"""Files as other tools and people write them."""

import os
from pathlib import Path

import pytest
import yaml

FOLDCRUMBS = Path(__file__).parent / "fixtures" / "foldcrumbs"
TOKEN = "ghp_" + "a1B2" * 9


def front_matter(memory):
    return yaml.safe_load(Path(memory.path).read_text().split("---\n")[1])


def test_a_foldcrumbs_store_keeps_statuses_expiries_and_relations(user):
    assert user.skipped(FOLDCRUMBS) == {
        ".recalls.json": "it is not Markdown",
        "MEMORY.md": "it only lists the notes beside it",
    }
    assert len(user.memories) == 13
    retired = {m.title: m.status for m in user.memories if m.file.startswith("archive/") and not m.expires}
    assert retired == {"Job queue is Celery": "superseded", "Gateway timeout": "superseded", "Try GraphQL": "deleted"}
    assert (user.saying("APM").status, user.saying("audit").expires) == ("archived", "2030-01-15T23:59:59Z")
    assert user.saying("Dramatiq").supersedes == (user.saying("Redis").id,)
    (relation,) = user.saying("Never edit").relations
    assert (relation["predicate"], relation["to"]) == ("depends_on", user.saying("PostgreSQL").id)
    flaky = user.saying("test_checkout_total")
    assert (flaky.type, flaky.created, flaky.authority) == ("lesson", "2026-12-25T04:04:54Z", "import")
    assert flaky.relations[0]["entity"] == "system timezone"
    assert front_matter(flaky)["source_fields"][0]["outcome_note"] == "fixed CI"
    assert (user.saying("Maria").confidence, user.saying("refund_line").type) == (0.5, "session")
    assert user.actions(FOLDCRUMBS) == {"unchanged": 13}


def test_foldcrumbs_retiring_a_memory_retires_ours(user):
    text = (FOLDCRUMBS / "decision_primary_database.md").read_text()
    user.run(user.put("old/db.md", text))
    assert user.actions(user.put("old/db.md", text.replace("status: active", "status: archived"))) == {"update": 1}
    assert user.saying("PostgreSQL").file.startswith("archive/")
    assert user.actions(user.put("old/db.md", text)) == {"update": 1}
    assert user.saying("PostgreSQL").file.startswith("memory/")


@pytest.mark.parametrize(
    ("front", "paths"),
    [
        ('globs: ["src/**"]', ("src/**",)),
        ("globs: **/*.{ts,tsx}", ("**/*.{ts,tsx}",)),
        ("globs: Dockerfile, compose*.yml", ("Dockerfile", "compose*.yml")),
        ("globs: *.py\nalwaysApply: true", ()),
        ("globs: src/**,!src/gen/**\nalwaysApply: false", ("src/**", "!src/gen/**")),
        ('globs: "!*.lock"', ("**", "!*.lock")),
        ('applyTo: "**/*.go,**/go.mod"', ("**/*.go", "**/go.mod")),
    ],
)
def test_globs_become_path_triggers(user, front, paths):
    user.run(user.put("x/r.mdc", f"---\ndescription: See [a](b): c\n{front}\n---\n# Pins\n\nPin versions.\n"))
    memory = user.saying("Pin")
    assert (memory.paths, memory.type, memory.title) == (paths, "rule", "Pins")
    assert (memory.description, memory.body) == ("See [a](b): c", "# Pins\n\nPin versions.")


def test_an_imported_glob_fires(user, box):
    user.put(".cursor/rules/db.mdc", "---\nglobs: db/**/*.sql\n---\nMigrations are append only.\n")
    user.run()
    payload = {"tool_name": "Edit", "tool_input": {"file_path": str(box.project / "db/a/1.sql")}}
    assert "append only" in box.injected("PreToolUse", payload)


def test_notes_of_other_tools(user):
    linked = "# ADR 5\n\n- [decision] Queues are FIFO #jobs\n\n## Relations\n\n- depends_on [[ADR 4]]"
    user.put("n/ADR 5 queues.md", f"---\ntitle: ADR 5\ntype: note\npermalink: a/5\ntags:\n- jobs\n---\n\n{linked}\n")
    user.put("n/project_x.md", '---\nname: x\ndescription: "状态机"\nmetadata: \n  type: reference\n---\n见 [[y]]\n')
    user.put("n/git/basics.md", "# Design\n\nSmall classes.\n\n# Testing\n\n```\n# no heading\n```\n")
    user.put("n/go.mdc", '---\ndescription: "Go workflows use the DSL."\nglobs: **/*\n---\n')
    assert user.actions("n") == {"add": 4}
    adr = user.saying("FIFO")
    assert (adr.body, adr.tags, adr.relations) == (linked, ("jobs",), ({"predicate": "depends_on", "entity": "ADR 4"},))
    assert front_matter(adr)["source_fields"] == [{"type": "note", "permalink": "a/5"}]
    assert (user.saying("见").type, user.saying("见").description) == ("reference", "状态机")
    assert (user.saying("Small").title, user.saying("DSL").paths) == ("basics", ("**/*",))
    assert user.actions("n") == {"unchanged": 4}


def test_a_file_cannot_claim_authority_or_act_on_other_memories(user, box):
    mine = box.remember("Use pnpm.")["id"]
    user.run(user.put("a.md", f"---\nid: {mine}\nauthority: user\npinned: true\nsupersedes: [{mine}]\n---\nUse npm.\n"))
    theirs = user.saying("Use npm.")
    assert (theirs.authority, theirs.pinned, theirs.supersedes) == ("import", False, ())
    assert user.texts == ["Use npm.", "Use pnpm."]


def test_an_ambiguous_expiry_is_reported(user):
    (warning,) = user.run(user.put("a.md", "---\nexpires: 01/02/2031\n---\nFreeze.\n"))["warnings"]
    assert "`expires: 01/02/2031` is ignored" in warning["reason"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(user, encoding):
    user.put("CLAUDE.md", "# Café\r\n\r\nNaïve “quotes”\r\nstay.\r\n".encode(encoding))
    user.run()
    assert [(m.title, m.body) for m in user.memories] == [("Café", "Naïve “quotes”\nstay.")]


def test_a_stray_nul_does_not_make_a_file_binary(user):
    user.put("n/a.md", "Use tabs.\0\nAlways.\n")
    user.put("n/b.md", b"\x89PNG\0\0\0\rIHDR\0\0\1")
    assert (user.skipped("n"), user.texts) == ({"b.md": "it is not text"}, ["Use tabs.\nAlways."])


def test_a_huge_section_is_split(user):
    lines = [f"Line {n} of the long section." for n in range(5000)]
    user.put("CLAUDE.md", "# Big\n## Part\n" + "\n".join(lines))
    user.run()
    parts = sorted(user.memories, key=lambda memory: memory.title)
    assert [part.title for part in parts] == ["Big › Part", "Big › Part (part 2)", "Big › Part (part 3)"]
    assert "\n".join(part.body for part in parts).split("\n") == lines


def test_facts_that_live_only_in_an_index_are_kept(user):
    user.put("m/deploy.md", "Deploys go through Argo.")
    user.put("m/db.md", "The database is Postgres.")
    user.put(
        "m/MEMORY.md",
        "# Memory\n\n- [Deploy](deploy.md) — deploys go through Argo, slowly\n- [DB](db.md) — on port 5433\n"
        "- [Lost](gone.md) — Maria owns billing\n- CI needs TZ=UTC\n\n## Releases\nIn this order:\n- tag\n- push\n",
    )
    user.run("m")
    assert user.texts == [
        "CI needs TZ=UTC",
        "Deploys go through Argo.",
        "In this order:\n- tag\n- push",
        "The database is Postgres.",
        "[Lost](gone.md) — Maria owns billing",
    ]
    assert front_matter(user.saying("Argo"))["source_fields"] == [{"index_hint": "deploys go through Argo, slowly"}]
    assert user.saying("Postgres").description == "DB: on port 5433"


def test_our_own_words_are_never_imported(user, box):
    from crumbs.install.editors.marked import MARKER, Block
    from crumbs.model.index import render_index

    user.put("n/AGENTS.md", Block("Ours.").add("Theirs.\n").text)
    user.put("n/GEMINI.md", Block("Ours.").add("").text)
    user.put("n/ours.mdc", f"---\n# {MARKER}\n---\nOurs.\n")
    user.put("n/MEMORY.md", render_index([(0, b"- Ours")]))
    assert set(user.skipped("n")) == {"GEMINI.md", "ours.mdc", "MEMORY.md"}
    assert set(user.skipped(box.memory_folder).values()) == {"it is in crumbs' own folder"}
    assert user.texts == ["Theirs."]


def test_credentials_and_transcripts_are_not_even_opened(user, box, monkeypatch):
    names = [".env", "credentials.md", "secrets/db.md", "talk.jsonl", ".specstory/a.md", "config.yaml"]
    never = {str(user.put(f"n/{name}", "hidden")) for name in names} | {str(user.put("~/private.md", "hidden"))}
    user.put("CLAUDE.md", "See @n/.env and @n/credentials.md and @n/config.yaml and @~/private.md here.")
    (box.project / "n/env.md").symlink_to(".env")
    (box.project / "n/out.md").symlink_to(box.home / "private.md")
    (box.project / "n/home").symlink_to(box.home)
    os.mkfifo(box.project / "n/pipe.md")
    opened, real_open = set(), open
    monkeypatch.setattr("builtins.open", lambda p, *a, **k: opened.add(str(p)) or real_open(p, *a, **k))
    assert set(user.skipped()) == {".env", "credentials.md", "config.yaml", "private.md"}
    assert len(user.skipped("n")) == 10
    assert "credentials" in user.skipped("n/.env")[".env"]
    assert str(box.project / "CLAUDE.md") in opened
    assert not never & {os.path.realpath(path) for path in opened}
    assert len(user.memories) == 1


def test_secrets_are_removed_from_text_titles_and_the_plan(user, box):
    user.put("CLAUDE.md", f"# Use {TOKEN}\n\nGH={TOKEN}\n")
    assert TOKEN not in box.run("import", "--json").stdout
    assert user.run()["redacted"] == ["access token"] * 2
    assert not [p for p in box.crumbs_home.rglob("*") if p.is_file() and b"a1B2a1B2" in p.read_bytes()]
    assert user.actions() == {"unchanged": 1}
