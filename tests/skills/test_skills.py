import json
from pathlib import Path

import pytest
import yaml

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.memories.remember import remember
from crumbs.memories.revise import forget
from crumbs.recall.recall import list_memories
from crumbs.skills.export import export_skills, list_skills, unexport_skills
from crumbs.skills.file import is_name, name_for
from crumbs.skills.placing import write_skill

STEPS = "1. Bump the version.\n2. Run `make release`.\n\n---\n\nThen push the tag."


def save(box, text=STEPS, title="Release a version", cwd=None, **details):
    return remember(box.ctx(cwd, user_present=True), text, title=title, type="skill", **details)


def actions(data):
    return [file["action"] for skill in data["skills"] for file in skill["files"]]


def paths(box, data):
    return [Path(f["path"]).parents[1].relative_to(box.root).as_posix() for s in data["skills"] for f in s["files"]]


def test_a_skill_replaces_the_one_with_its_name_and_only_its_trigger_is_injected(box):
    fact = remember(box.ctx(), "Releases are monthly.", title="Release a version")["memory"]
    old, new = save(box), save(box, "Run `just ship`.", "release a version.")
    assert [memory["id"] for memory in new["superseded"]] == [old["memory"]["id"]]
    assert {memory["id"] for memory in list_memories(box.ctx())["memories"]} == {fact["id"], new["memory"]["id"]}
    context = box.injected()
    assert "release a version." in context and "just ship" not in context
    assert "just ship" in box.run("show", new["memory"]["id"]).stdout


def test_skills_whose_long_first_lines_only_start_alike_are_both_kept(box):
    start = "When the nightly build fails " + "again and " * 12
    assert [save(box, start + end, None)["superseded"] for end in ("on Linux", "on macOS")] == [[], []]


def test_names_suit_every_host_and_keep_titles_apart():
    titles = ["Build C++", "Build C#", "Build C", "发布", "部署", "Déployer l’app", "x " * 80, "x " * 81, "???"]
    names = [name_for(title) for title in titles]
    assert all(map(is_name, names)) and len(set(names)) == len(names)
    assert (names[2], names[5]) == ("build-c", "deployer-lapp")


@pytest.mark.parametrize(
    "description", ['Use when: "a" # b --- c \\ d', "null", "é 発 \u2028\x85\x7f 🚀", "long " * 300]
)
@pytest.mark.parametrize("name", ["no", "404", "2026-01-01", "a-b"])
def test_the_front_matter_is_standard_yaml(box, name, description):
    text = write_skill(box.ctx(), name=name, description=description, body=STEPS, out="-")["text"]
    _, head, body = text.split("---", 2)
    fields = yaml.safe_load(head)
    assert (set(fields), fields["name"], body.strip()) == ({"name", "description", "metadata"}, name, STEPS)
    assert 0 < len(fields["description"]) <= 1024 and fields["description"][:3] == description[:3]
    assert "---" not in description or fields["description"] == description


def test_where_the_files_go(box):
    save(box)
    assert paths(box, export_skills(box.ctx())) == ["home/.agents/skills"]
    (box.home / ".claude").mkdir()
    everywhere = export_skills(box.ctx())
    assert paths(box, everywhere) == ["home/.agents/skills", "home/.claude/skills"]
    assert "Only in the project project. Release a version" in everywhere["skills"][0]["text"]
    assert list(box.project.iterdir()) == [box.project / ".git"]
    assert paths(box, export_skills(box.ctx(), local=True)) == ["project/.agents/skills", "project/.claude/skills"]
    codex = box.ctx(env={"CODEX_HOME": str(box.root / "codex")})
    assert paths(box, export_skills(codex, agents=["codex,gemini"])) == ["codex/skills", "home/.gemini/skills"]
    export_skills(box.ctx(), "release-a-version", out="docs/RELEASE.md")
    assert (box.project / "docs" / "RELEASE.md").read_text().endswith(STEPS + "\n")


def test_only_an_untouched_export_is_replaced_or_removed(box):
    save(box)
    path = Path(export_skills(box.ctx())["skills"][0]["files"][0]["path"])
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert actions(export_skills(box.ctx())) == ["unchanged"]
    save(box, "Run `just ship`.")
    assert actions(export_skills(box.ctx())) == ["written"]
    exported = path.read_text()
    unmarked = "".join(line for line in exported.splitlines(keepends=True) if "Managed" not in line)
    for theirs in ("", "---\nname: release-a-version\n---\nMine.", unmarked, exported + "My note.\n"):
        path.write_text(theirs)
        assert actions(export_skills(box.ctx())) == ["kept"]
        assert path.read_text() == theirs
    assert "edited after the export" in box.run("skill", "export", code=1).stdout
    assert actions(unexport_skills(box.ctx())) == ["kept"]


def test_two_projects_do_not_replace_or_remove_each_others_exports(box):
    other = box.repository("other")
    save(box), save(box, "Something else.", cwd=other)
    export_skills(box.ctx())
    assert actions(export_skills(box.ctx(other))) == ["kept"]
    with pytest.raises(NotFound):
        unexport_skills(box.ctx(other))
    assert actions(export_skills(box.ctx(other), name="release-other")) == ["written"]


def test_an_export_outlives_uninstall_and_its_skill_until_it_is_removed(box):
    skill = save(box)["memory"]
    box.run("install", "--agent", "codex", "--yes")
    path = Path(export_skills(box.ctx(), agents=["codex"])["skills"][0]["files"][0]["path"])
    box.run("uninstall", "--yes")
    forget(box.ctx(), skill["id"])
    assert path.exists()
    assert actions(unexport_skills(box.ctx(), "Release a version")) == ["removed"]
    assert not path.parent.exists()


def test_import_does_not_bring_an_export_back(box):
    save(box)
    export_skills(box.ctx(), out="skills")
    (box.project / "skills" / "mine.md").write_text("Lint before you push.\n")
    box.run("import", "--from", box.project / "skills", "--apply")
    assert sorted(m["body"] for m in list_memories(box.ctx(), all=True)["memories"]) == [STEPS, "Lint before you push."]


def test_a_pasted_skill_file_keeps_its_name_and_description(box):
    save(box, "---\nname: pdf-forms\ndescription: Fill PDF forms.\n---\n\nUse pdftk.", None)
    (skill,) = export_skills(box.ctx(), out="-")["skills"]
    assert skill["name"] == "pdf-forms" and skill["text"].count("description:") == 1
    assert 'description: "Fill PDF forms."' in skill["text"]


def test_other_peoples_skills_are_exported_only_by_name(box):
    save(box, scope="team")
    assert [skill["name"] for skill in list_skills(box.ctx())["skills"]] == ["release-a-version"]
    with pytest.raises(NotFound):
        export_skills(box.ctx())
    assert json.loads(box.run("--json", "skill", "export", "release-a-version").stdout)["ok"]


@pytest.mark.parametrize(
    ("error", "given"),
    [
        (UsageError, {"name": "../up"}),
        (UsageError, {"out": "x", "local": True}),
        (UsageError, {"agents": ["emacs"]}),
        (CrumbsError, {"name": "remember"}),
        (CrumbsError, {"agents": ["claude-desktop"]}),
        (CrumbsError, {"ref": "Only a fact"}),
    ],
)
def test_refusals_write_nothing(box, error, given):
    save(box), remember(box.ctx(), "Only a fact")
    with pytest.raises(error):
        export_skills(box.ctx(), **given)
    assert list(box.root.rglob("SKILL.md")) == []


def test_a_file_that_is_no_markdown_is_not_taken_for_a_folder(box):
    (box.project / "notes.txt").write_text("Mine")
    assert "is a file; give --out a folder" in box.run("taste", "--out", "notes.txt", code=1).stderr
