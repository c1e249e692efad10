// Lists the standing instructions that are due to be confirmed again.

import { get, post } from "../lib/api.js";
import { button, dialog, field, select, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import {
  badge,
  card,
  cardList,
  emptyState,
  listSection,
  memoryBadges,
  memoryLink,
  memoryRow,
  page,
  textBelowTitle,
} from "../lib/parts.js";
import { refresh } from "../lib/router.js";

const OVERRIDE_REASONS = [
  ["exception", "That was an exception"],
  ["too-broad", "It is too broad"],
  ["badly-worded", "It is badly worded"],
  ["outdated", "It is outdated: archive it"],
];
const WHEN_EMPTY = "What you typed yourself is never asked about, unless you choose that.";

export default async function consentView() {
  const { memories } = await get("/consent", { all: true });
  const due = memories.filter((memory) => memory.consent.due);
  const notDue = memories.filter((memory) => !memory.consent.due);
  return page(
    "Confirmations",
    "You are asked again about global instructions that you did not write, less often each time.",
    confirmAllButton(due),
    due.length ? cardList(due, instructionCard) : emptyState("consent", "Nothing is due", WHEN_EMPTY),
    listSection("Not due", notDue, notDueRow),
  );
}

/** A sensitive instruction is left out, since it has to be confirmed by itself. */
function confirmAllButton(due) {
  const ordinary = due.filter((memory) => memory.consent.risk !== "sensitive");
  if (ordinary.length < 2) return null;
  const text = ordinary.length === due.length ? "Confirm all" : "Confirm all but the sensitive";
  return button(text, () => confirm(ordinary));
}

function notDueRow(memory) {
  const { asked } = memory.consent;
  return memoryRow(memory, asked === "never" ? "never asked about" : `asked ${asked}`);
}

function instructionCard(memory) {
  const { risk, backlog, last_answer: lastAnswer } = memory.consent;
  const isSensitive = risk === "sensitive";
  return card(
    h(
      ".meta",
      memoryBadges({ ...memory, marks: [] }),
      isSensitive && badge("sensitive", "bad"),
      backlog && badge("used while you were away", "warn"),
      lastAnswer && lastAnswer !== "confirmed" && badge(`last answer: ${lastAnswer}`, "warn"),
    ),
    h("h2", memoryLink(memory)),
    textBelowTitle(memory),
    memory.applies_to && h("p.muted", `Only for ${memory.applies_to}.`),
    h(
      "footer.actions",
      button("Confirm", () => confirm([memory]), { look: "primary" }),
      !isSensitive && button("Confirm and stop asking", () => confirm([memory], { always: true })),
      button("Override", () => openOverrideDialog(memory)),
      button("Reject", () => reject(memory), { look: "quiet" }),
    ),
  );
}

async function confirm(memories, { always } = {}) {
  await post("/consent/confirm", { refs: memories.map((memory) => memory.id), always });
  toast(`Confirmed ${count(memories.length, "instruction")}.`);
  refresh();
}

async function reject(memory) {
  await post("/consent/reject", { refs: [memory.id] });
  toast("Rejected. It stays due until you confirm or forget it.");
  refresh();
}

function openOverrideDialog(memory) {
  const wording = field("Better wording", h("textarea", { name: "text", rows: 4, value: memory.body }));
  const limit = field("The kind of task where it holds", h("input", { name: "applies_to", value: memory.applies_to }));
  const fieldsByReason = { "too-broad": [limit, wording], "badly-worded": [wording] };
  const extraFields = h(".stack");
  const showFields = (reason) => fill(extraFields, fieldsByReason[reason]);
  const reasons = select("Reason", OVERRIDE_REASONS, "", showFields, { name: "because" });

  async function override(values) {
    const text = values.text === memory.body ? null : values.text;
    await post("/consent/override", { ...values, ref: memory.id, text });
    toast("Recorded.");
    refresh();
  }

  const content = [field("Why did you go against it?", reasons), extraFields];
  dialog("Override this instruction", content, "Override", override);
}
