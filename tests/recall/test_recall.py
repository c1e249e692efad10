import pytest

from crumbs.memories.remember import remember
from crumbs.model import times
from crumbs.recall.recall import recall

NOTES = {
    "queue": "Background jobs run on Dramatiq because Celery lost tasks on deploys.",
    "user": "Call get_user_by_id rather than querying the table.",
    "cache": "Sessions are cached in Memcached for an hour.",
    "s3": "Uploads are stored in S3.",
    "cafe": "The café menu service is read-only.",
    "chinese": "订单服务使用redis缓存会话",
    "russian": "Миграции базы данных запускаются вручную",
    "cpp": "The codec is written in C++.",
    "sharp": "The desktop client is written in C#.",
    "wrap": "Write a wrap-up at the end of each sprint.",
    "find": "DO NOT USE FIND / on the build machines.",
    "path": "Connection pooling lives in src/db/pool.py.",
    "migration": "Applied migrations are never edited.",
    "undo": "Rollbacks need two approvals.",
    "folder": "Generated clients go in the gen directory.",
}


@pytest.fixture
def ask(box):
    folder = box.memory_folder
    folder.mkdir(parents=True)
    for name, text in NOTES.items():
        (folder / f"{name}.md").write_text(f"---\nid: {name}\n---\n{text}", encoding="utf-8")
    return lambda query, **options: recall(box.ctx(), query, **options)


def ids(result):
    return [memory["id"] for memory in result["memories"]]


def test_the_right_memory_comes_first(ask):
    expected = {
        "which background job runner do we use?": "queue",
        "getUserById": "user",
        "get-user-by-id": "user",
        "caching": "cache",
        "S3": "s3",
        "cafe": "cafe",
        "缓存": "chinese",
        "redis": "chinese",
        "订单服务用什么缓存": "chinese",
        "миграция": "russian",
        "c++": "cpp",
        "C#": "sharp",
        "wrap-up": "wrap",
        "DO NOT USE FIND /": "find",
        "db/pool.py": "path",
        "migartions": "migration",
        "who wrote the codec": "cpp",
        "folder": "folder",
        "how do I roll back?": "undo",
    }
    assert {query: ids(ask(query))[:1] for query in expected} == {query: [id] for query, id in expected.items()}


def test_nothing_in_a_question_is_syntax(ask):
    for query in ('"', "*", "a OR (b", "NEAR(x y)", "'; DROP memories; --", "\\", "%_", "\ud800", "x" * 50_000):
        assert ids(ask(query)) == []


def test_a_word_that_appears_nowhere_is_listed_and_the_rest_is_found(ask):
    result = ask("Dramatiq zeppelin")
    assert (ids(result), result["unmatched_terms"]) == (["queue"], ["zeppelin"])
    assert ask("migartions")["corrections"] == {"migartions": "migrations"}


def test_a_question_about_nothing_in_the_store_finds_nothing(ask):
    assert ids(ask("what is the airspeed of an unladen swallow")) == []
    assert ids(ask("how long should I bake a chocolate cake, an hour?")) == []


def test_a_few_words_of_a_long_question_are_chance(ask):
    assert ids(ask("which knitting patterns suit a beginner with one hour for evening sessions in winter?")) == []
    assert ids(ask("one hour for evening sessions")) == ["cache"]


@pytest.mark.parametrize("name", ["Celery", "celery"])
def test_a_name_at_the_start_of_a_memory_is_enough_in_a_long_question(box, name):
    box.drop("queue.md", "---\nid: queue\n---\nAvoid Celery, as it lost tasks on deploys.")
    box.drop("mail.md", "---\nid: mail\n---\nAvoid attachments over ten megabytes.")
    question = "what made the team move nightly report generation away from {} last spring?"
    assert ids(recall(box.ctx(), question.format(name))) == ["queue"]
    assert ids(recall(box.ctx(), question.format("attachments"))) == []


def test_a_keyword_is_enough_in_a_long_question(box):
    saved = remember(box.ctx(), "Use Dramatiq", keywords=["queue"])["memory"]["id"]
    assert ids(recall(box.ctx(), "which queue suits nightly report generation for big customers?")) == [saved]


def long_note(box, id, description, sentence):
    filler = "Nothing else of interest happened. " * 20
    box.drop(f"{id}.md", f"---\nid: {id}\ntitle: Notes\ndescription: {description}\n---\n{filler}{sentence}")


def test_words_deep_in_a_long_note_must_be_much_of_the_question(box):
    long_note(box, "fonts", "Fonts load late", "The spinner covers the garden theme.")
    assert ids(recall(box.ctx(), "which covers protect garden tomatoes against frost overnight?")) == []
    assert ids(recall(box.ctx(), "which fonts protect against late flashes overnight?")) == ["fonts"]
    assert ids(recall(box.ctx(), "what covers the garden theme?")) == ["fonts"]
    assert ids(recall(box.ctx(), "spinner zeppelin")) == ["fonts"]


def test_words_in_the_headline_count_for_more_than_the_same_words_further_down(box):
    long_note(box, "a-passing", "Fonts load late", "Uploads time out.")
    long_note(box, "b-about", "Uploads time out", "Fonts load late. Uploads time out.")
    long_note(box, "a-twice", "Fonts load late", "Uploads time out. Uploads time out.")
    first = recall(box.ctx(), "uploads time out", explain=True)["memories"][0]
    assert (first["id"], first["why"]["signals"]["wording of the headline"]) == ("b-about", 1.0)


def test_keywords_tags_and_filters(box):
    ctx = box.ctx()
    rule = remember(ctx, "Use Dramatiq", keywords=["queue"], tags=["Jobs"], type="rule")["memory"]["id"]
    fact = remember(ctx, "The support queue is long")["memory"]["id"]
    assert set(ids(recall(ctx, "queue"))) == {rule, fact}
    assert ids(recall(ctx, "queue", type="rule")) == ids(recall(ctx, "queue", tags=["jobs"])) == [rule]
    assert ids(recall(ctx, "queue", since="2099-01-01")) == ids(recall(ctx, "queue", scope="global")) == []


def test_a_date_in_the_question_finds_what_was_saved_then(box):
    def at(day):
        return box.ctx(clock=lambda: times.seconds(f"{day}T12:00:00Z"))

    days = ("2026-03-02", "2026-06-10", "2026-09-20")
    saved = [
        remember(at(day), f"Outage caused by {cause}")["memory"]["id"] for day, cause in zip(days, "xyz", strict=True)
    ]
    questions = ("outage in March", "outage on 2026-06-10", "the outage of 10 June 2026", "what happened yesterday")
    assert [ids(recall(at("2026-09-21"), question))[0] for question in questions] == [saved[n] for n in (0, 1, 1, 2)]


def test_freshness_and_authority_settle_ties_and_nothing_more(box):
    for name, lines, text in (
        ("old", "created: 2020-01-01\nauthority: agent", "Staging database port is 5433"),
        ("new", "created: 2099-01-01\nauthority: agent", "Staging database port is 5434"),
        ("user", "created: 2099-01-01", "Staging database lives in Dublin"),
    ):
        box.drop(f"{name}.md", f"---\nid: {name}\n{lines}\n---\n{text}")
    assert ids(recall(box.ctx(), "staging database port")) == ["new", "old", "user"]


def test_results_show_the_matching_part_the_history_and_the_reasons(box):
    old = box.remember("Filler sentence here. " * 40 + "The broker is RabbitMQ. " + "More filler. " * 40)
    new = box.remember("The broker is Redis", "--supersedes", old["id"])
    assert ids(box.json("recall", "rabbitmq")) == []
    (found,) = box.json("recall", "rabbitmq", "--history", "--explain")["memories"]
    assert found["excerpt"].startswith("… The broker is RabbitMQ.")
    assert (found["status"], found["replaced_by"][0]["id"], found["why"]["matched"]) == (
        "superseded",
        new["id"],
        ["rabbitmq"],
    )
    assert sum(found["why"]["signals"].values()) == pytest.approx(found["score"], abs=0.01)
    text = box.run("recall", "broker", "--explain").stdout
    assert all(part in text for part in (new["id"], "(fact, just now)", new["path"], "rare words"))
