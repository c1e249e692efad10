// Shows exactly what an agent is given when a conversation starts.

import { get, workspace } from "../lib/api.js";
import { select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { emptyState, memoryRow, page, rowList, section } from "../lib/parts.js";
import { go } from "../lib/router.js";

const LEFT_OUT_BATCH_SIZE = 20;
const CONVERSATIONS = [
  ["", "Main conversation"],
  ["true", "Subagent"],
];

export default async function contextView({ agent, subagent }) {
  const context = await get("/context", { agent, subagent });
  const agents = [["", "Any agent"], ...Object.entries(workspace.agents)];
  const menus = [
    select("Agent", agents, agent, (chosen) => go("context", { agent: chosen, subagent })),
    select("Conversation", CONVERSATIONS, subagent, (chosen) => go("context", { agent, subagent: chosen })),
  ];
  const introduction = subagent
    ? "Exactly what a subagent is given at its start, if its host has a hook for that."
    : "Exactly what an agent is given when a conversation starts.";
  return page("Context", introduction, menus, givenText(context), leftOutSection(context.left_out));
}

function givenText(context) {
  if (!context.text) {
    return emptyState("context", "Nothing is given", "There is no memory for this conversation, or its budget is 0.");
  }
  return h(".stack", budgetCard(context), h("pre.given", context.text));
}

function budgetCard({ bytes, budget, shown, left_out: leftOut }) {
  const size = h("strong", `${number(bytes)} of ${number(budget)} bytes`);
  const given = count(shown.length, "memory", "memories");
  const counts = h("span.muted", `${given} given, ${number(leftOut.length)} left out`);
  const bar = h("progress", { max: budget || 1, value: bytes, "aria-label": "Share of the budget in use" });
  return h(".card", h(".spread", size, counts), bar);
}

function leftOutSection(memories) {
  if (!memories.length) return null;
  return section(
    "Left out",
    h("p.muted", "There is no room for these, or they are settled or old. An agent still finds them by searching."),
    rowList(memories, memoryRow, LEFT_OUT_BATCH_SIZE),
  );
}
