// Shows a plan of merges and changes of type or tags, which the user approves item by item or all at once.

import { get, post, writableScopes } from "../lib/api.js";
import { button, dialog, field, select, toast, wordOptions } from "../lib/controls.js";
import { cardDiff } from "../lib/diff.js";
import { h } from "../lib/dom.js";
import { count, withCode } from "../lib/format.js";
import { badge, card, cardList, emptyState, memoryLink, page } from "../lib/parts.js";
import { go, refresh } from "../lib/router.js";

const MOST_NAMED = 3;
const WHEN_EMPTY = "Near duplicates, wrong types and tags spelt in two ways would show up here.";

export default async function organizeView(params) {
  const scopes = writableScopes();
  const scope = scopes.includes(params.scope) ? params.scope : scopes[0];
  const plan = await get("/organize", { scope });

  /** `action` is "apply" or "dismiss". The view is drawn again after a failure too, since the plan may be outdated. */
  async function decide(action, items) {
    try {
      await post(`/organize/${action}`, { scope, plan: plan.plan, items: items.map((item) => item.id) });
    } finally {
      refresh();
    }
    toast(`${action === "apply" ? "Applied" : "Dismissed"} ${count(items.length, "item")}.`);
  }

  function confirmAll() {
    const question = `Apply ${count(plan.items.length, "item")}?`;
    const explanation = h("p", "They are one change, which Activity can undo.");
    dialog(question, explanation, "Apply all", () => decide("apply", plan.items));
  }

  const actions = [
    select("Scope", wordOptions(scopes), scope, (chosen) => go("organize", { scope: chosen })),
    button("Ask the model", () => openModelDialog(scope)),
    plan.items.length > 1 && button("Apply all", confirmAll),
  ];
  const items = plan.items.length
    ? cardList(plan.items, (item) => itemCard(item, decide))
    : emptyState("organize", "Nothing to organize", WHEN_EMPTY);
  const notes = planNotes(plan).map((note) => h("p.muted", note));
  const introduction = "Suggestions for a tidier store. None is carried out until you approve it.";
  return page("Organize", introduction, actions, h(".stack", items, notes));
}

function openModelDialog(scope) {
  async function makePlan(values) {
    await post("/organize", { ...values, scope, model: true });
    refresh();
  }

  const warning = "This store's memories are sent to your model backend. Nothing changes until you approve it.";
  const instruction = h("input", { name: "instruction", placeholder: "Merge the notes about deploys" });
  const content = [h("p.muted", warning), field("Instruction", instruction, "Optional")];
  dialog("Ask the model for a plan", content, "Make a plan", makePlan);
}

function planNotes(plan) {
  const notes = [];
  if (plan.backend) {
    const from = plan.instruction ? ` from “${plan.instruction}”` : "";
    notes.push(`Planned by ${plan.backend}${from}, which saw ${plan.considered} of ${plan.active} memories.`);
  }
  if (plan.more > 0) notes.push(`${count(plan.more, "more item")} can follow in the next plan.`);
  return [...notes, ...plan.dropped];
}

function itemCard(item, decide) {
  return card(
    h(".meta", badge(item.action)),
    memoriesHeading(item.memories),
    h("p.muted", withCode(item.reason)),
    cardDiff(item),
    h(
      "footer.actions",
      button("Apply", () => decide("apply", [item]), { look: "primary" }),
      button("Dismiss", () => decide("dismiss", [item]), { look: "quiet" }),
    ),
  );
}

function memoriesHeading(memories) {
  const heading = h("h2");
  for (const memory of memories.slice(0, MOST_NAMED)) {
    if (heading.hasChildNodes()) heading.append(h("span.muted", " + "));
    heading.append(memoryLink(memory));
  }
  if (memories.length > MOST_NAMED) heading.append(` and ${memories.length - MOST_NAMED} more`);
  return heading;
}
