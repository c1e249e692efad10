import pytest

from crumbs.model.fields import FIELDS, names_merged
from crumbs.model.memory import Memory, title_from
from crumbs.review.merging import merged, obstacle
from crumbs.review.rules import local_steps

STEPS = "1. Tag it.\n2. Build:\n```\nmake\n\n3. not a step\n```\n3. Push it,\nand wait."


def memories(*given):
    fields = [{"body": one} if isinstance(one, str) else one for one in given]
    return [Memory(**{"id": f"m{n}", "file": str(n), "title": title_from(f["body"])} | f) for n, f in enumerate(fields)]


def steps(action, *given):
    return [step for step in local_steps(memories(*given)) if step.action == action]


@pytest.mark.parametrize(
    "pair",
    [
        ("Use the uv installer.", "use  uv\ninstaller"),
        ("Deploys need **approval**!", "Deploys need approval."),
        ("Jobs run on Dramatiq.", "Jobs run on Dramatiq. Workers start with `make worker`."),
        ("订单服务使用缓存。", "订单服务使用缓存"),
        ({"body": "Port 5433.", "title": "Staging"}, "Port 5433"),
    ],
)
def test_repeats_are_merged(pair):
    assert [step.files for step in steps("merge", *pair)] == [("0", "1")]


@pytest.mark.parametrize(
    "pair",
    [
        ("Use npm.", "Never use npm."),
        ("The API is safe to restart.", "The API is not safe to restart."),
        ("Der Neustart ist sicher.", "Der Neustart ist nicht sicher."),
        ("Python >= 3.11", "Python < 3.11"),
        ("Port 5433.", "Port 5434."),
        ("Version 1.5", "Version 15"),
        ("Offset 5", "Offset -5"),
        ("Prefer uv to pip.", "Prefer pip to uv."),
        ("Migrate before deploys.", "Migrate after deploys."),
        ("Use uv.", "Use uv in CI."),
        ("Use uv.", "Use uv?"),
        ("Use uv.", "Use uv. That no longer holds."),
        ("Use uv.", "Use uv. But CI has pip."),
        ("Use uv.", "These are myths. Use uv."),
        ("Copy with cp -R", "Copy with cp -r"),
        ("Edit `Makefile`", "Edit `makefile`"),
        ("Edit `the Makefile now`", "Edit `makefile now`"),
        ("Write it in C", "Write it in C#"),
        ("Run cd ..", "Run cd ."),
        ("if x:\n  a\n  b", "if x:\n  a\nb"),
        ("Build with:\n```\nmake Debug\n```", "Build with:\n```\nmake debug\n```"),
        ("Build with:\n~~~\nmake Debug\n~~~", "Build with:\n~~~\nmake debug\n~~~"),
        ({"body": "Port 5433.", "title": "Staging"}, {"body": "Port 5433.", "title": "Analytics"}),
        ({"body": "Frozen.", "expires": "2099-01-01T00:00:00Z"}, "Frozen."),
        ({"body": "Ask first.", "applies_to": "deploys"}, "Ask first."),
        ({"body": "Ask first.", "risk": "harmless"}, "Ask first."),
        ({"body": "On Redis.", "subject": "cache"}, {"body": "On Redis.", "subject": "queue"}),
        ({"body": "Use uv.", "type": "rule"}, {"body": "Use uv.", "type": "goal"}),
        ({"body": "", "title": "One"}, {"body": "", "title": "One"}),
    ],
)
def test_different_facts_are_not(pair):
    assert steps("merge", *pair) == []


@pytest.mark.parametrize(
    ("pair", "is_refused"),
    [
        (("Use npm for installs.", "Never use npm for installs."), True),
        (("Restarts are safe. Ask Ann.", "Restarts aren't safe."), True),
        (("The timeout is 30 seconds.", "Timeout: 60 seconds"), True),
        (("Needs Python >= 3.11.", "Needs Python < 3.11."), True),
        (("The cache is enabled.", "The cache is disabled."), True),
        (("Jobs run on Dramatiq.", "The job queue uses Redis 7."), False),
        (("Never commit to main.", "Do not commit directly to main."), False),
    ],
)
def test_texts_that_may_disagree_are_not_even_joined(pair, is_refused):
    assert bool(obstacle(memories(*pair))) == is_refused


@pytest.mark.parametrize(
    ("text", "type"),
    [
        ("Never edit migrations.", "rule"),
        ("The user prefers tabs.", "preference"),
        ("We decided on Postgres.", "decision"),
        ("Root cause: a stale lock.", "lesson"),
        ("Known issue: uploads stall.", "problem"),
        ("See https://example.com/runbook", "reference"),
        (f"To release:\n{STEPS}", "skill"),
        ("Always-on display drains the battery.", None),
        ("Don't know why it fails.", None),
        ("Preferences live in settings.py.", None),
        ("https://example.com is down on Sundays.", None),
        ({"body": "Never trust the cache.", "type": "lesson"}, None),
    ],
)
def test_only_a_plain_fact_with_a_telling_start_is_retyped(text, type):
    assert [step.type for step in steps("retype", text)] == [type] * bool(type)


def test_a_split_moves_the_steps_word_for_word_and_leaves_the_rest():
    (memory,) = memories(f"Releases are monthly.\n\nTo release:\n{STEPS}\n\nAnn signs off.")
    (step,) = local_steps([memory])
    effect = step.effect([memory])
    (fields,) = effect.changes
    (skill,) = effect.added
    assert fields == {"body": "Releases are monthly.\n\nSee the skill [[How to release]].\n\nAnn signs off."}
    assert (skill.type, skill.title, skill.body) == ("skill", "How to release", f"To release:\n{STEPS}")


@pytest.mark.parametrize(
    "given",
    [f"Three reasons:\n{STEPS}", "A.\nTo go:\n1. One\n2. Two", {"body": f"A.\nTo go:\n{STEPS}", "type": "rule"}],
)
def test_other_lists_are_left_whole(given):
    assert steps("split", given) == []


def test_tags_take_their_usual_spelling_and_reach_the_untagged():
    tags = ["deploy", "deploy", "deploy", "Deploys", "http", "https", "ci_cd", "ci-cd"]
    given = [{"body": f"Note {n}", "tags": (tag,)} for n, tag in enumerate(tags)] + ["A deploy is slow", "Plain http"]
    found = [(step.files, step.add, step.remove) for step in steps("retag", *given)]
    assert found == [(("3",), ("deploy",), ("Deploys",)), (("6",), ("ci-cd",), ("ci_cd",)), (("8",), ("deploy",), ())]


def another_value(name):
    """A value of that field which is not its default."""
    default = FIELDS[name].default
    return not default if isinstance(default, bool) else "other"


@pytest.mark.parametrize("name", names_merged("same"))
def test_a_field_that_must_be_the_same_keeps_memories_apart(name):
    pair = memories("Use uv.", {"body": "Use uv.", name: another_value(name)})
    assert obstacle(pair) == f"they differ in `{name}`"


@pytest.mark.parametrize("name", names_merged("same or unset"))
def test_a_field_that_may_be_unset_is_taken_from_the_memory_that_has_it(name):
    unset, one, two = memories("Use uv.", {"body": "Use uv.", name: "one"}, {"body": "Use uv.", name: "two"})
    assert obstacle([unset, one]) == ""
    assert merged([unset, one])[name] == "one"
    assert obstacle([one, two]) == f"they differ in `{name}`"


@pytest.mark.parametrize("name", names_merged("united"))
def test_a_united_field_gets_each_value_once(name):
    a, b, c = [{"text": word} if FIELDS[name].kind == "records" else word for word in "abc"]
    pair = memories({"body": "Use uv.", name: (a, b)}, {"body": "Use uv.", name: (b, c)})
    assert merged(pair)[name] == (a, b, c)
