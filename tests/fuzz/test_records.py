"""The files of tasks, handoffs, secret pointers and skills."""

import yaml
from hypothesis import given
from hypothesis import strategies as st

from crumbs.base.text import one_line, unix_lines
from crumbs.handoffs import file as handoff
from crumbs.handoffs.file import Handoff
from crumbs.model import block
from crumbs.model.frontmatter import trim
from crumbs.secret_pointers import file as secret
from crumbs.skills import file as skillfile
from crumbs.tasks import timeline as tasklog
from crumbs.tasks.task import Task, searchable
from tests.fuzz.inputs import damaged, made_of, texts

NOW = "2026-03-02T09:14:00Z"
TASK = f"""---
id: t7k2m9x4qa
title: Move jobs to Dramatiq
state: in_progress
priority: high
criteria: [Tests pass, "No Celery, anywhere"]
created: {NOW}
order: 2
mine: kept
---

Celery loses tasks.

## Timeline

- {NOW} started
- {NOW} decision: Use Redis (memory k3f9a2x7mq)
- {NOW} note: Two
  lines.
- By hand

## Links

None yet.
"""
HANDOFF = f"""---
agent: claude
session: s1
updated: {NOW}
branch: main
---

## Asked

- Fix the greeting

## Next steps

Run the tests. Then commit.

## Mine

By hand.
"""
POINTER = f"---\nname: stripe\nwhere: env:STRIPE_KEY\npurpose: Billing\ncreated: {NOW}\n---\n\nBy hand.\n"

lines = texts.map(one_line)
prose = made_of("## Timeline", "\n- ", " (memory a)", NOW).map(lambda text: trim(unix_lines(text)))


def told(task):
    fields = {key: value for key in dir(Task) if isinstance(value := getattr(task, key), str | tuple)}
    return fields, task.description, [entry.data() for entry in task.timeline]


@given(lines.filter(bool), st.lists(lines.filter(bool), max_size=3, unique=True), prose, st.lists(prose.filter(bool)))
def test_a_task_comes_back(title, criteria, description, notes):
    task = Task("tasks/a.md")
    task.title, task.criteria, task.description, task.reason = title, tuple(criteria), description, title
    for note in notes:
        task.note(NOW, "note", note.strip())
        task.note(NOW, "lesson", note.strip(), "k3f9a2x7mq")
    assert told(Task(task.file, task.render())) == told(task)


@given(damaged(st.just(TASK), "status: ", "order: ", "\n- ", "\n## Timeline\n", NOW), prose)
def test_any_task_file_takes_a_note_and_a_state(text, note):
    assert searchable(text, "tasks/a.md")[0].title
    task = Task("tasks/a.md", text)
    task.state = "done"
    task.note(NOW, tasklog.PASSED, note.strip())
    again = Task(task.file, task.render())
    assert told(again) == told(task)
    assert again.render() == task.render()


def sections(record):
    return {name: text.strip() for name, text in record.sections.items() if text.strip()}


@given(damaged(st.just(HANDOFF), "\n## ", "updated: "), prose, lines)
def test_any_handoff_takes_new_steps_and_keeps_the_rest(text, steps, branch):
    record = Handoff("handoff_main_a1.md", text)
    record.set_section(handoff.NEXT_STEPS, steps)
    record.branch = branch
    again = Handoff(record.name, record.render())
    assert (sections(again), again.label(0)) == (sections(record), record.label(0))


@given(damaged(st.just(HANDOFF), "\n## ", block.CLOSE), st.integers(0, 200))
def test_a_handoffs_excerpt_fits(text, room):
    excerpt = Handoff("a.md", text).excerpt(room)[0]
    assert block.size(excerpt) <= room and block.CLOSE not in excerpt


@given(damaged(st.just(POINTER), "where: ", "\n---\n"), lines, lines)
def test_any_pointer_takes_a_new_place(text, where, purpose):
    pointer = secret.parse(text, "secrets/a.md") | {"where": where, "purpose": purpose}
    assert secret.parse(secret.render(pointer, text), "secrets/a.md") == pointer


@given(lines.filter(bool), lines, prose)
def test_a_skill_is_yaml_and_is_known_again(title, description, body):
    name = skillfile.name_for(title)
    text = skillfile.render(name, description, body, "global", "Managed")
    assert skillfile.is_name(name) and yaml.safe_load(text.split("---")[1])["name"] == name
    assert skillfile.is_untouched(text) and not skillfile.is_untouched(text + "x")
    assert skillfile.source_of(text) == "global"
