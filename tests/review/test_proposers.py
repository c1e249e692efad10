"""A proposal names the agent that made it."""

from crumbs.memories.remember import remember
from crumbs.memories.revise import edit, forget


def test_each_kind_of_proposal_names_its_agent(box):
    def as_agent(name):
        return box.ctx(door="mcp", agent=name)

    mine = box.remember("Indent with tabs", "--confirmed")
    edit(as_agent("codex"), mine["id"], text="Indent with spaces")
    forget(as_agent("gemini"), mine["id"])
    rule = remember(as_agent("claude"), "Answer briefly", scope="global")["memory"]
    remember(as_agent(""), "Use metric units", scope="global")
    box.run("edit", rule["id"], "--text", "Answer very briefly")
    assert {proposal["title"]: proposal["proposed_by"] for proposal in box.json("inbox")["memories"]} == {
        "Indent with spaces": "codex",
        "Forget: Indent with tabs": "gemini",
        "Answer very briefly": "claude",
        "Use metric units": None,
    }
    assert "proposed by: codex" in box.run("inbox").stdout
