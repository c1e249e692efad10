"""Long notes at a prompt: what it names outright counts, and words in common deep inside a note do not."""

import pytest

from tests.notes import names


@pytest.fixture(autouse=True)
def notes(shop):
    shop.commit({"src/cart.py": "", "web/app.ts": ""})
    shop.note("pdf-blur-5251", "#5251: the scale was not clamped.")
    shop.note("digest", "Fixed: #5251, #5252, #5253, #5254.")
    shop.note("rounding", "`cart.py` calls `roundHalfEven` once. Later it said `error: ledger has drifted apart`.")
    shop.note("mixed", "The avatar is round.\n\nAn upload is slow.\n\nThe dialog is blue.\n\nWe resize nothing.")
    shop.note("exports", "Done in two steps.", "Invoice exports are streamed as CSV")
    shop.note("ports", "Many things.\n\nThe staging database listens on port 5433.")
    shop.index()


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("#5251 is back", ["pdf-blur-5251"]),
        ("have another look at https://github.com/acme/shop/issues/5251 please", ["pdf-blur-5251"]),
        ("#5253?", ["digest"]),
        ("#9999 is back", []),
        ("could we make a start on tidying up src/cart.py this afternoon", ["rounding"]),
        ("I think roundHalfEven should go somewhere more sensible in the long run", ["rounding"]),
        ("got this just now, any idea?\nerror: ledger has drifted apart", ["rounding"]),
        ("resize the avatar in the upload dialog", []),
        ("add a column to the invoice exports", ["exports"]),
        ("which port is the staging database on?", ["ports"]),
        ("ok, continue", []),
    ],
)
def test_what_a_prompt_gets(shop, prompt, expected):
    assert names(shop.prompt(prompt)) == expected


def test_a_note_with_no_description_is_given_by_its_sentence_that_matches(box, shop):
    box.remember("# Operations\n\n" + "Nothing to see. " * 90 + "\n\nThe billing queue drains at midnight. It is slow.")
    assert "- Operations … The billing queue drains at midnight. It is slow. [" in shop.prompt("billing queue drains?")


def test_a_number_counts_only_where_it_is_an_issues(shop):
    shop.note("crash", "The crash on start was issue #7.")
    shop.note("flicker", "The flicker was #333.")
    shop.index()
    prompts = ["#7 is back", "do #7 from the list first", "#333 is back", "set the border color to #333"]
    found = [names(shop.prompt(prompt, session=prompt)) for prompt in prompts]
    assert found == [["crash"], [], ["flicker"], []]


def test_a_start_that_comes_with_the_first_prompt_leaves_room_for_its_memories(box):
    box.remember("The payment gateway sandbox rejects amounts above 999 euros. " + "So says their support. " * 8)
    folder = box.memory_folder
    for number in range(160):
        (folder / f"{number}.md").write_text(f"---\ncreated: 2099-01-01\n---\nWidget {number} {'is blue ' * 9}\n")
    prompt = {"prompt": "Why does the payment gateway sandbox reject large amounts?"}
    given = box.injected("BeforeAgent", prompt, agent="gemini")
    start, _, at_prompt = given.partition("</crumbs-memory>")
    assert "Widget" in start
    assert "999 euros" in at_prompt
    assert len(given.encode()) <= 9500
