PYPROJECT = '''\
[project]
name = "shop"
description = """
[tool.ruff]
"""
requires-python = ">=3.11"
dependencies = [
    "httpx>=0.27",  # ]
]

[tool.pytest.ini_options]
addopts = "-q"
'''
PACKAGE = '{\n "config": {"name": "x"},\n "name": "web",\n "scripts": {\n  "test": "vitest {a}"\n }\n}\n'
CARGO = '[package]\nname = "core"\nedition.workspace = true\n\n[dependencies.serde]\nversion = "1"\n'
GO = "module x.io/a\n\ngo 1.22\n\nrequire (\n\tx.io/b v1.0.0\n\tx.io/c v2.0.0 // indirect\n)\nexclude (\n\td v1\n)\n"


def test_manifests_give_cited_proposals(user):
    for name, text in {"pyproject.toml": PYPROJECT, "package.json": PACKAGE, "Cargo.toml": CARGO, "go.mod": GO}.items():
        user.put(name, text)
    assert user.actions() == {}
    user.run("repo")
    assert {memory.source: memory.body for memory in user.memories} == {
        "pyproject.toml:2-2": "The Python package is called `shop`.",
        "pyproject.toml:6-6": "The project needs Python `>=3.11`.",
        "pyproject.toml:7-9": "The Python package depends on `httpx>=0.27`.",
        "pyproject.toml:11-11": "Python tests run with pytest, which pyproject.toml configures.",
        "package.json:3-3": "The npm package is called `web`.",
        "package.json:4-6": "package.json has these scripts: `test` (`vitest {a}`).",
        "Cargo.toml:2-2": "The Rust crate is called `core`.",
        "Cargo.toml:5-6": "The Rust crate depends on `serde`.",
        "go.mod:1-1": "The Go module is `x.io/a`.",
        "go.mod:3-3": "The project needs Go `1.22` or later.",
        "go.mod:6-6": "The Go module depends on `x.io/b v1.0.0`.",
    }
    assert {(memory.status, memory.paths) for memory in user.memories} == {("pending", ())}
    assert user.actions("repo") == {"unchanged": 11}


def test_an_accepted_fact_changes_by_proposal_and_a_rejected_one_stays_out(user, box):
    user.put("go.mod", "module a\ngo 1.22\n")
    user.run("repo")
    box.run("inbox", "reject", user.saying("module").id)
    box.run("inbox", "accept", "--all")
    user.put("go.mod", "module a\n\ngo 1.22\n")
    assert user.actions("repo") == {"update": 1, "retired": 1}
    assert user.saying("1.22").source == "go.mod:3-3"
    for old, new in (("1.22", "1.23"), ("1.23", "1.22")):
        user.put("go.mod", f"module a\n\ngo {new}\n")
        assert user.actions("repo") == {"add": 1, "retired": 1}
        assert user.actions("repo") == {"unchanged": 1, "retired": 1}
        assert user.texts == [f"The project needs Go `{old}` or later."]
        box.run("inbox", "accept", "--all")
        assert user.texts == [f"The project needs Go `{new}` or later."]


def test_a_broken_manifest_is_named_and_the_rest_are_read(user):
    user.put("package.json", "{")
    user.put("go.mod", "module a\n")
    assert user.skipped("repo")["package.json"].startswith("it is not valid JSON")
    assert len(user.memories) == 1


def test_a_fact_goes_stale_with_its_manifest_and_an_import_anchors_it_anew(user, box):
    user.put("go.mod", "module a\ngo 1.22\n")
    user.run("repo")
    user.put("go.mod", "module a\ngo  1.22\n")
    assert user.actions("repo") == {"update": 1, "unchanged": 1}
    box.run("inbox", "accept", "--all")
    assert [cite["state"] for cite in box.json("verify")["citations"]] == ["holding"] * 2
    user.put("go.mod", "module a\ngo 1.22 // Old\n")
    assert "go.mod:2 changed" in box.run("verify", code=1).stdout
    assert user.actions("repo") == {"update": 1, "unchanged": 1}
    box.run("verify")
